"""Translates moments, probabilities and events into normal forms."""

from itertools import pairwise

from workings.algebra.budget import UndecidedError
from workings.algebra.normal.forms import ONE, NormalForm, multiply_forms, sum_forms
from workings.algebra.normal.functions import make_indicator
from workings.algebra.normal.matrices import require_scalar
from workings.algebra.normal.powers import HALF, make_rational_power, make_reciprocal
from workings.algebra.normal.rewriting import find_conditioning_variables, make_covariance, make_expectation
from workings.algebra.semantics.context import TranslationContext
from workings.algebra.semantics.ellipses import is_ellipsis
from workings.algebra.semantics.samples import get_sample_stem
from workings.syntax import (
    Brackets,
    Chain,
    LogicalOperation,
    Moment,
    Mul,
    Name,
    Node,
    Prime,
    StatementList,
    find_names,
)

_COMPARISONS = ("=", "≠", "<", "≤", ">", "≥")


def translate_moment(translator: TranslationContext, node: Moment) -> NormalForm:
    events = [
        condition
        for condition in node.given
        if isinstance(condition, Chain | LogicalOperation) or _is_event(translator, condition)
    ]
    conditions = [condition for condition in node.given if condition not in events and not is_ellipsis(condition)]
    has_dots = any(map(is_ellipsis, node.given))
    given = find_conditioning_variables(
        _translate_condition(translator, condition, has_dots) for condition in conditions
    )
    forms = [translator.translate_node(argument) for argument in node.arguments]
    weight = multiply_forms([translate_event(translator, condition) for condition in events])

    def compute_expectation(form: NormalForm) -> NormalForm:
        return (
            make_expectation(form * weight, given) * make_reciprocal(make_expectation(weight, given))
            if events
            else make_expectation(form, given)
        )

    def compute_covariance(first: NormalForm, second: NormalForm) -> NormalForm:
        return (
            compute_expectation(first * second) - compute_expectation(first) * compute_expectation(second)
            if events
            else make_covariance(first, second, given)
        )

    match node.operator, forms:
        case "E", [form]:
            return compute_expectation(form)
        case "Var" | "Cov", [first, *others] if len(others) < 2:
            return compute_covariance(first, forms[-1])
        case "SD", [form]:
            return make_rational_power(require_scalar(compute_covariance(form, form)), HALF)
        case "Corr", [first, second]:
            inverse_deviations = (
                make_rational_power(require_scalar(compute_covariance(form, form)), -HALF) for form in forms
            )
            return multiply_forms([compute_covariance(first, second), *inverse_deviations])
    raise UndecidedError(f"{node.operator} has the wrong number of arguments")


def _translate_condition(translator: TranslationContext, node: Node, has_dots: bool) -> NormalForm:
    """Translate the condition `node`. If `has_dots`, as in X_1, ..., X_n, then X_1 denotes every X_i."""
    if has_dots and isinstance(node, Name) and len(node.subscripts) == 1 and not node.accent:
        return translator.make_variable(get_sample_stem(node).with_subscripts("i")).form
    return translator.translate_node(node)


def _is_event(translator: TranslationContext, node: Node) -> bool:
    return bool(names := find_names(node)) and all(name in translator.symbol_table.events for name in names)


def translate_event(translator: TranslationContext, node: Node) -> NormalForm:
    """Return the indicator of the event `node`."""
    match node:
        case Name():
            return translator.make_variable(node).form
        case Brackets((inner,), _, ()):
            return translate_event(translator, inner)
        case LogicalOperation("not", (inner,)) | Prime(inner):
            return ONE - translate_event(translator, inner)
        case LogicalOperation("and", operands) | StatementList(operands) | Mul(operands):
            return multiply_forms([translate_event(translator, operand) for operand in operands])
        case LogicalOperation("or", operands):
            return ONE - multiply_forms(ONE - translate_event(translator, operand) for operand in operands)
        case Chain(_, links) if all(link.relation in _COMPARISONS for link in links):
            sides = pairwise(map(translator.translate_scalar, node.sides))
            indicators = [
                make_indicator(left - right, link.relation) for (left, right), link in zip(sides, links, strict=True)
            ]
            is_interval = len(indicators) == 2 and not any(
                translator.translate_node(bound).random for bound in (node.first, node.last)
            )
            return (
                indicators[0] + indicators[1] - ONE
                if is_interval and _is_ordered(translator, node)
                else multiply_forms(indicators)
            )
    raise UndecidedError("it contains an event in an unsupported notation")


def _is_ordered(translator: TranslationContext, chain: Chain) -> bool:
    """Return whether a < b in the `chain` a ≤ X ≤ b. Symbolic bounds are assumed to be in order."""
    relations = {link.relation for link in chain.links}
    width = (translator.translate_node(chain.last) - translator.translate_node(chain.first)).number
    return relations <= {"<", "≤"} and (width is None or width > 0)


def translate_cases(translator: TranslationContext, branches: tuple[tuple[Node, Node | None], ...]) -> NormalForm:
    remaining, terms = ONE, []
    for body, condition in branches:
        taken = remaining * (translate_event(translator, condition) if condition else ONE)
        terms.append(taken * translator.translate_node(body))
        remaining = remaining - taken
    return sum_forms(terms)
