"""Exact regions, integrals and series, computed within an operation budget."""
