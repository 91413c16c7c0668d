"""Generation of the steps of a working from the solver's record of its method."""
