"""Decides equalities and inequalities under a set of facts, by reduction or by evaluation at exact test values."""
