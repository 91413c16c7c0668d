"""Logit, probit and Poisson regression."""
