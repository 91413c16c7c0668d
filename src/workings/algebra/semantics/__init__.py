"""Semantic analysis: infers the kind and shape of each name, and translates formulas into normal forms."""
