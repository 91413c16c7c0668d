"""Minimization under linear constraints: substitution, bounds, active sets and Lagrange multipliers."""
