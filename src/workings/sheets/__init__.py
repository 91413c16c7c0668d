"""Problem sheets, and their documents in LaTeX, HTML and PDF."""

from workings.sheets.random_values import random_data, random_pmf
from workings.sheets.sheet import Sheet

__all__ = ["Sheet", "random_data", "random_pmf"]
