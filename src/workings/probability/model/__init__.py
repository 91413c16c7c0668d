"""Random variables, events, and the conditions on their parameters."""
