"""Certified decimals, and big-integer kernels."""

from workings.exact.long_integers import allow_long_integers

allow_long_integers()
