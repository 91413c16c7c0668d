"""The steps that only a concrete distribution or data set can decide.

`Laws` keeps a ledger of what a problem has stated. To judge a step, it puts exact values in place of the
probabilities, moments, densities and sums over data, and lets the algebra compare what is left.
"""

from workings.checker.laws.listening import Laws

__all__ = ["Laws"]
