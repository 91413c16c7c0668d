"""The second-order check, and the Fisher information."""

from collections.abc import Iterator
from itertools import combinations_with_replacement

from workings.answer import Prose, Step
from workings.answer.steps import format_list
from workings.likelihood.explanation.context import DerivationContext
from workings.likelihood.explanation.steps import introduce_steps
from workings.likelihood.solver.hessian import LikelihoodHessian
from workings.likelihood.solver.solution import MleSolution
from workings.syntax import Call, Chain, Matrix, Name, equation, make_relation, sympy_to_ast


def explain_second_order(context: DerivationContext, solution: MleSolution) -> Iterator[Step]:
    hessian = solution.hessian
    assert hessian is not None
    write, is_single = context.write, len(hessian.parameters) == 1
    derivatives = (context.derive_derivative(*pair) for pair in combinations_with_replacement(hessian.parameters, 2))
    yield from introduce_steps("The second derivative is" if is_single else "The second derivatives are", derivatives)
    if hessian.is_concave and solution.is_unimodal:
        yield Step("It is negative throughout, so the log-likelihood is concave and the root is its maximum.")
        return
    rows = tuple(tuple(write(entry, hats=True) for entry in row) for row in hessian.at_root.tolist())
    name = Name(context.problem.statistics.pick_unused_name("H", "K"), bold=not is_single)
    yield Step(
        equation(name, rows[0][0] if is_single else Matrix(rows)), "At the root, the score equations reduce that to"
    )
    if hessian.unproved_minors:
        conditions = [make_relation(write(minor, hats=True), ">", sympy_to_ast(0)) for minor in hessian.unproved_minors]
        yield Step(Prose(t"So the root is a local maximum provided that {format_list(conditions)}."))
    elif is_single and hessian.unproved_minors is not None and solution.is_unimodal:
        yield Step("That is negative, and the score has no other root in range, so this one is the maximum.")
        return
    elif is_single and hessian.unproved_minors is not None:
        yield Step("That is negative, so the root is a local maximum.")
    elif hessian.unproved_minors is not None:
        yield Step("Its leading determinants alternate in sign from a negative one, so the root is a local maximum.")
    if solution.is_unimodal:
        subject = "The score" if is_single else "Each score, in the order in which they were solved,"
        yield Step(f"{subject} is positive below its root and negative above it, so the maximum is global.")
    elif proof := solution.get_concavity():
        yield Step(f"It is the global maximum, since {proof.reason}.")


def explain_information(context: DerivationContext, hessian: LikelihoodHessian) -> Iterator[Step]:
    write = context.write
    if (matrix := hessian.information) is None:
        return
    if hessian.means:
        means = [Prose(t"{write(total)} has mean {write(mean)}") for total, mean in hessian.means.items()]
        cause = "The score has mean 0, so" if hessian.means_by_score else "Under this distribution,"
        yield Step(Prose(t"{cause} {format_list(means)}."))

    def write_entry(j: int, k: int) -> Chain:
        name = (
            Name("I").with_subscripts(j + 1, k + 1)
            if matrix.rows > 1
            else Call(Name("I"), write.log_likelihood.arguments)
        )
        return equation(name, write(matrix[j, k]))

    is_conditional = context.problem.density.regressors and not context.problem.support.joint_conditions
    qualifier = ", given the regressors," * bool(is_conditional)
    reason = f"The Fisher information of the sample{qualifier} is minus the expected second derivative:"
    yield from introduce_steps(
        reason, (write_entry(j, k) for j, k in combinations_with_replacement(range(matrix.rows), 2))
    )
