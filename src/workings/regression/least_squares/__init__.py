"""Symbolic least squares: the objective, the first-order conditions and their solution."""

lazy from workings.regression.least_squares.problem_parser import parse_problem
lazy from workings.regression.least_squares.solution import MinimizeSolution


def minimize(objective: object, over: object, assume: object = ()) -> MinimizeSolution:
    """Return the minimizer of `objective`, which is LaTeX or SymPy and quadratic in the unknowns `over`.

    `assume` lists linear constraints on the unknowns, such as "a + b = 1", and assumptions about the other names.
    """
    return MinimizeSolution(parse_problem(objective, over, assume))
