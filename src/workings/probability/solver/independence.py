"""The independence test: comparison of the joint distribution with the product of the marginals."""

import itertools
from typing import NamedTuple

import sympy as sp

from workings.errors import WorkingsError
from workings.probability.calculus.positivity import list_trial_points
from workings.probability.calculus.regions import decompose_regions
from workings.probability.calculus.simplification import simplify_value
from workings.probability.families.density import Density, make_interval_constraints
from workings.probability.families.formulas import JointDensity
from workings.probability.model.conditions import find_sign
from workings.probability.model.pointwise import make_evaluator
from workings.probability.model.symbols import find_sources
from workings.probability.model.variables import RandomVariable
from workings.probability.solver.distributions import derive_distribution
from workings.probability.solver.enumeration import count_outcomes, enumerate_outcomes, get_masses
from workings.probability.solver.records import DistributionResult


class JointCell(NamedTuple):
    """A numeric or symbolic `point`, with the joint probability or density and the two marginals there."""

    point: tuple[sp.Expr, sp.Expr]
    joint: sp.Expr
    marginals: tuple[sp.Expr, sp.Expr]

    @property
    def factorizes(self) -> bool:
        return sp.expand(sp.together(self.joint - sp.Mul(*self.marginals)).as_numer_denom()[0]) == 0


def compare_with_marginals(x: RandomVariable, y: RandomVariable) -> tuple[list[DistributionResult], list[JointCell]]:
    """Return the marginals, and either all cells or one cell in which the joint distribution does not factorize."""
    sources = find_sources(x.form, y.form)
    is_joint_density = isinstance(sources[0], JointDensity) and {x.expr, y.expr} == set(sources[0].symbols)
    if not count_outcomes(sources) and not is_joint_density:
        raise WorkingsError("Independence is decided for variables with tables, or for the two of a joint density.")
    solutions = [derive_distribution(x), derive_distribution(y)]
    cells = _list_density_cells(x.expr, y.expr, solutions) if is_joint_density else _list_table_cells(x, y, solutions)
    failing = sorted((cell for cell in cells if not cell.factorizes), key=lambda cell: cell.joint == 0)
    if not failing:
        return solutions, cells
    for cell in failing:
        if find_sign(cell.joint - sp.Mul(*cell.marginals)) and not sp.Tuple(*cell.point).has(x.expr, y.expr):
            return solutions, [cell]
    raise WorkingsError("Whether these variables are independent depends on their parameters. Give numbers instead.")


def _list_table_cells(x: RandomVariable, y: RandomVariable, solutions: list[DistributionResult]) -> list[JointCell]:
    joint: dict[tuple[sp.Expr, sp.Expr], sp.Expr] = {}
    first, second = make_evaluator(x.expr), make_evaluator(y.expr)
    for point, p in enumerate_outcomes(find_sources(x.form, y.form), None).rows:
        key = simplify_value(first(point)), simplify_value(second(point))
        joint[key] = joint.get(key, 0) + p
    rows, columns = (get_masses(solution.distribution) for solution in solutions)
    pairs = joint if len(rows) * len(columns) > len(joint) else itertools.product(rows, columns)
    return [JointCell((a, b), joint[a, b], (rows[a], columns[b])) for a, b in pairs]


def _list_density_cells(x: sp.Expr, y: sp.Expr, solutions: list[DistributionResult]) -> list[JointCell]:
    """Both sides integrate to 1, so they are equal everywhere if they are wherever the joint density is positive."""
    cells = []
    (source,) = find_sources(x)
    distributions = [solution.distribution for solution in solutions if isinstance(solution.distribution, Density)]
    for (f, *x_bounds), (g, *y_bounds) in itertools.product(*(distribution.spans for distribution in distributions)):
        marginals = f.xreplace({distributions[0].symbol: x}), g.xreplace({distributions[1].symbol: y})
        box = [(sp.S.One, make_interval_constraints(x, *x_bounds) + make_interval_constraints(y, *y_bounds))]
        for region in decompose_regions([x, y], [source.get_pieces(), box], None):
            cell = JointCell((x, y), region.density, marginals)
            points = (
                []
                if cell.factorizes
                else sorted(
                    list_trial_points(region._replace(density=region.density - sp.Mul(*marginals))),
                    key=lambda point: len(str(list(point.values()))),
                )
            )
            cells += [cell] + [
                JointCell((p[x], p[y]), cell.joint.xreplace(p), sp.Tuple(*marginals).xreplace(p).args) for p in points
            ]
    return cells
