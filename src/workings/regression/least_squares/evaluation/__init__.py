"""Evaluation of a derived solution on data, with validation of the data and of the estimates."""
