"""Exact probability and regression that shows its work, and checks yours."""

from sympy import Rational, sqrt, symbols

from workings import checker, inference, likelihood, probability, regression, sheets
from workings.answer import Answer
from workings.checker import *
from workings.errors import WorkingsError
from workings.inference import *
from workings.likelihood import *
from workings.probability import *
from workings.regression import *
from workings.sheets import *

__all__ = ["Answer", "Rational", "WorkingsError", "sqrt", "symbols"]
__all__ += probability.__all__
__all__ += inference.__all__
__all__ += regression.__all__
__all__ += likelihood.__all__
__all__ += sheets.__all__
__all__ += checker.__all__
