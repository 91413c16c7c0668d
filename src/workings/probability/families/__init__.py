"""The distributions that a variable can be declared with."""
