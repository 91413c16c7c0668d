"""Steps that state the score equations, and solve those that have a closed form."""

from collections.abc import Iterator

import sympy as sp

from workings.answer import Prose, Step
from workings.answer.steps import format_list
from workings.likelihood.explanation.context import DerivationContext
from workings.likelihood.explanation.steps import introduce_steps
from workings.likelihood.solver.solution import MleSolution
from workings.likelihood.solver.stages import SolverStage, StageKind
from workings.syntax import Call, Cases, Chain, Name, equation, make_relation, sympy_to_ast


def explain_scores(context: DerivationContext, solution: MleSolution) -> Iterator[Step]:
    write, problem = context.write, context.problem
    qualifier = (
        Prose(t" for {format_list([*map(write, solution.score_parameters)])}")
        if problem.unknowns[1:]
        else ", its derivative,"
    )
    scores = (
        context.derive_derivative(parameter).with_link("=", sympy_to_ast(0)) for parameter in solution.score_parameters
    )
    yield from introduce_steps(Prose(t"Set the score{qualifier} to 0:"), scores)
    roots = [stage for stage in solution.stages if stage.kind == StageKind.ROOT]
    for stage in roots:
        context.define_estimator(stage.parameter, stage.solution)
    for stage in roots:
        yield from _explain_root(context, solution, stage)
    if candidates := solution.stages[-1].candidates:
        yield from _explain_candidates(context, solution.stages[-1], candidates)
    elif unsolved := [stage for stage in solution.stages if stage.kind == StageKind.UNSOLVED]:
        reason = Prose(
            t"No closed form for {format_list([write(stage.parameter, hats=True) for stage in unsolved])} was "
            t"found. On data, the maximum is sought at the ends of the range and at the roots of the score "
            t"equation{'s' * (len(unsolved) > 1)}"
        )
        yield from introduce_steps(reason, map(write.write_unsolved_equation, unsolved), boxed=True)


def _explain_candidates(
    context: DerivationContext, stage: SolverStage, candidates: tuple[sp.Expr, ...]
) -> Iterator[Step]:
    write = context.write
    names = [Name.from_symbol(stage.parameter).with_subscripts(index) for index in range(1, len(candidates) + 1)]
    for candidate in candidates:
        context.verify_root(stage.parameter, candidate, _collect_terms(context, stage))
    yield Step(_collect_terms(context, stage), "Clear the fractions and collect terms:")
    yield from introduce_steps(
        "One root is positive and one is negative. On its side of 0, the score is positive below each and negative "
        "above it, so both are peaks:",
        map(equation, names, map(write, candidates), strict=True),
    )
    first, second = (Call(write.log_likelihood.function, (name,)) for name in names)
    cases = Cases(((names[0], make_relation(first, "≥", second)), (names[1], None)))
    yield Step(equation(write(stage.parameter, hats=True), cases), "The estimator is the higher peak:", boxed=True)


def _explain_root(context: DerivationContext, solution: MleSolution, stage: SolverStage) -> Iterator[Step]:
    write, problem, parameter = context.write, context.problem, stage.parameter
    context.verify_statement(
        equation(
            write(problem.statistics.sum_over_sample(problem.differentiate_log(parameter)), hats=True), sympy_to_ast(0)
        )
    )
    reason = "Clear the fractions and collect terms:"
    if problem.unknowns[1:]:
        used = [write(other, hats=True) for other in stage.eliminated]
        first = Prose(t"put in {format_list(used)} and ") if used else ""
        reason = Prose(t"In the equation for {write(parameter)}, {first}collect terms:")
    yield Step(context.verify_statement(_collect_terms(context, stage)), reason)
    chain = equation(*(write(form, hats=True) for form in (parameter, *solution.list_forms(stage))))
    is_final = solution.has_closed_form and parameter not in solution.clipped and not solution.has_boundary_case
    yield Step(
        context.verify_statement(chain),
        "Just one root lies in range:" if stage.has_rejected_roots else "So",
        boxed=is_final,
    )


def _collect_terms(context: DerivationContext, stage: SolverStage) -> Chain:
    """The equation with the parameter's terms on the left, and the rest on the right without a leading minus."""
    rest, left = stage.equation.as_independent(stage.parameter, as_Add=True)
    side = -1 if (-rest or left).could_extract_minus_sign() else 1
    return equation(context.write(side * left, hats=True), context.write(-side * rest, hats=True))
