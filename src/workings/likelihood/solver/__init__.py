"""Symbolic maximization of a likelihood, with the proof that the result is the maximum."""
