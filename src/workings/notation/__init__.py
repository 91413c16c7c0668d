"""Parsers from LaTeX to formulas, and printers from formulas to LaTeX or plain text."""
