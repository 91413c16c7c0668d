"""Evaluation of an estimator on data."""
