"""The steps that evaluate a derived solution on data: each formula, and then its numeric value."""

from collections.abc import Iterator
from dataclasses import replace

import sympy as sp

from workings.algebra.semantics.shapes import is_inverse
from workings.answer import Step
from workings.inference.arithmetic import append_computation
from workings.inference.arithmetic import append_result as stated_value
from workings.regression.fitting.matrices import generate_inverse_steps, make_solution_chain, matrix_to_node
from workings.regression.fitting.number_format import (
    make_linear_sum,
    make_rounded_chain,
    make_value_chain,
    value_to_node,
)
from workings.regression.fitting.sums import (
    ROW_INDEX,
    SAMPLE_SIZE,
    generate_mean_steps,
    generate_sum_steps,
    make_data_table,
)
from workings.regression.least_squares.arguments import choose_unused_letter, find_sums, has_any_name
from workings.regression.least_squares.derivation import InequalityStage, MinimizeDerivation, RegressionEquation
from workings.regression.least_squares.evaluation.sample_evaluator import SampleEvaluator
from workings.regression.least_squares.polynomials import write_polynomial
from workings.regression.least_squares.scalar_converter import is_inner_product
from workings.regression.least_squares.shapes import is_ones
from workings.syntax import (
    Name,
    Node,
    Power,
    StatementList,
    Sum,
    equation,
    find_names,
    get_factors,
    make_product,
    make_relation,
    strip_brackets,
    sympy_to_ast,
)
lazy from workings.regression.least_squares.constraints.optimum_steps import explain_optimum
lazy from workings.regression.least_squares.quadratic_program import ProgramOptimum, QuadraticProgram


def explain_data(sample: SampleEvaluator) -> Iterator[Step]:
    for summation, names in sample.group_by_sample().items():
        yield Step(
            make_data_table(
                {name: sample.columns[name] for name in names if name in sample.input_names}, _get_index(summation)
            )
        )
    values = {name: sample.values[name] for name in sample.input_names if name not in sample.columns}
    if values:
        yield Step(
            StatementList(tuple(make_rounded_chain(name, _value_to_ast(value)) for name, value in values.items()))
        )


def explain_evaluation(
    derivation: MinimizeDerivation, sample: SampleEvaluator, is_inverse_supplied: bool
) -> Iterator[Step]:
    yield from explain_data(sample)
    formulas = derivation.formulas
    constants = (name for name in sample.values if isinstance(name, Name))
    stated: set[Node] = {name for name in constants if name not in formulas and name not in sample.means}
    if columns := [make_relation(name, ":=", formula) for name, formula in formulas.items() if name in sample.columns]:
        yield Step(StatementList(tuple(columns)), "Here")
    scalar_formulas = {name: formula for name, formula in formulas.items() if name not in sample.columns}
    yield from _explain_means(sample, list(scalar_formulas.values()), stated)
    for index, (name, formula) in enumerate(scalar_formulas.items()):
        if not stated.issuperset(find_sums(formula)):
            yield from _explain_sum_tables(sample, list(scalar_formulas.values())[index:], stated)
        is_estimate = name in derivation.original.estimates.values()
        if derivation.objective.is_over_vectors:
            vector_steps = _explain_vector_formula(sample, name, formula, is_inverse_supplied)
            yield from (replace(step, boxed=step.boxed and is_estimate) for step in vector_steps)
        else:
            inner_products = [
                node for node in dict.fromkeys(formula.walk_tree()) if is_inner_product(node) and node not in stated
            ]
            yield from _explain_products(sample, inner_products, "The inner products are")
            stated.update(inner_products)
            values = {
                node: sample.evaluate_node(node)
                for node in formula.walk_tree()
                if node in stated and not sample.evaluate_node(node).is_Matrix
            }
            chain = append_computation(equation(name, formula), values, sample.evaluate_node(name))
            yield Step(chain, "" if index else "Put the numbers into the formulas:", boxed=is_estimate)
        stated.add(name)
    if derivation.regression:
        yield from _explain_fitted_line(derivation.regression, sample)


def explain_program(
    sample: SampleEvaluator,
    stage: InequalityStage,
    program: QuadraticProgram,
    optimum: ProgramOptimum,
    eliminated: dict[Name, Node],
) -> Iterator[Step]:
    """Yield the data, the numeric objective, its minimum under the inequalities, and the eliminated unknowns."""
    yield from explain_data(sample)
    objective, converter = stage.objective, stage.converter
    unknowns = sp.Matrix([unknown.symbol for unknown in objective.unknowns])
    polynomial = write_polynomial(sp.Poly(stage.program.evaluate_objective(unknowns), *unknowns), converter)
    formulas = StatementList(
        (polynomial, *map(converter.sympy_to_node, stage.program.evaluate_slacks(unknowns)), *eliminated.values())
    )
    stated: set[Node] = {name for name in sample.values if isinstance(name, Name) and name not in sample.means}
    yield from explain_sums(sample, [formulas], stated)
    yield from _explain_products(
        sample, list(filter(is_inner_product, dict.fromkeys(formulas.walk_tree()))), "The inner products are"
    )
    terms = sorted(sp.Poly(program.evaluate_objective(unknowns), *unknowns).terms(), key=lambda term: sum(term[0]))
    monomials = (sp.prod(x**power for x, power in zip(unknowns, powers, strict=True)) for powers, _ in terms)
    numeric = make_linear_sum(
        (value, None if x == 1 else sympy_to_ast(x)) for (_, value), x in zip(terms, monomials, strict=True)
    )
    yield Step(equation(objective.definition.first, polynomial), "Multiply out the objective:")
    objective = replace(objective, name=Name(choose_unused_letter("JGH", objective.used_names)))
    yield Step(make_rounded_chain(objective.definition.first, numeric), "With the numbers put in, call it")
    yield from explain_optimum(program, optimum, objective)
    for index, (name, formula) in enumerate(eliminated.items()):
        values = {node: sample.evaluate_node(node) for node in formula.walk_tree() if node in stated}
        chain = append_computation(equation(name, formula), values, sample.evaluate_node(name))
        yield Step(chain, "Likewise, take" if index else "To satisfy the constraints, take", boxed=True)


def explain_sums(sample: SampleEvaluator, formulas: list[Node], stated: set[Node]) -> Iterator[Step]:
    """Yield the means and then the sums in `formulas`, and add them to `stated`."""
    yield from _explain_means(sample, formulas, stated)
    yield from _explain_sum_tables(sample, formulas, stated)


def _explain_means(sample: SampleEvaluator, formulas: list[Node], stated: set[Node]) -> Iterator[Step]:
    mean_names = [name for name in sample.means if has_any_name(StatementList(tuple(formulas)), [name])]
    stated.update(mean_names)
    for summation, names in sample.group_by_sample().items():
        if means := {
            sample.get_observed_name(mean_name): sample.evaluate_node(mean_name)
            for mean_name in mean_names
            if sample.get_observed_name(mean_name) in names
        }:
            yield from generate_mean_steps(
                {name: sample.columns[name] for name in means},
                means,
                _get_index(summation),
                summation.upper or SAMPLE_SIZE,
            )


def _explain_sum_tables(sample: SampleEvaluator, formulas: list[Node], stated: set[Node]) -> Iterator[Step]:
    """Yield one table for all the sums whose summands depend only on data and on `stated`."""
    for summation, names in sample.group_by_sample().items():
        available = {*stated, *names, _get_index(summation)}
        evaluable = [
            candidate
            for candidate in find_sums(*formulas)
            if candidate not in stated and available.issuperset(find_names(candidate.body))
        ]
        tabulated = [
            candidate
            for candidate in evaluable
            if (candidate.lower, candidate.upper) == (summation.lower, summation.upper or SAMPLE_SIZE)
            and not find_sums(candidate.body)
        ]
        if tabulated:
            constants = {name: sample.evaluate_node(name) for name in find_names(*tabulated) if name in stated}
            data = {
                name: sample.columns[name] for name in names if has_any_name(StatementList(tuple(tabulated)), [name])
            }
            sum_values = {strip_brackets(candidate.body): sample.evaluate_node(candidate) for candidate in tabulated}
            yield from generate_sum_steps(
                data, sum_values, constants, _get_index(summation), size=summation.upper or SAMPLE_SIZE
            )
            stated.update(tabulated)
    for candidate in find_sums(formulas[0]):
        if candidate not in stated:
            yield Step(make_value_chain(candidate, sample.evaluate_node(candidate)))
            stated.add(candidate)


def _explain_vector_formula(
    sample: SampleEvaluator, name: Name, formula: Node, is_inverse_supplied: bool
) -> Iterator[Step]:
    """Yield the evaluation of a vector's `formula`. For A⁻¹c, the steps are A, c, the inverse and the product."""
    first, *others = get_factors(formula)
    value, right = sample.evaluate_node(name), make_product(others)
    if not (isinstance(first, Power) and is_inverse(first)):
        ones = {
            node: _value_to_ast(sample.evaluate_node(node))
            for node in find_names(formula)
            if is_ones(node) and value.is_Matrix
        }
        formula = formula.substitute_nodes(ones)
        yield Step(make_rounded_chain(name, formula, _value_to_ast(value)), boxed=True)
        return
    yield from _explain_products(sample, [first.base, right], "Multiply, row by column:")
    matrix, inverse, column = map(sample.evaluate_node, (first.base, first, right))
    if matrix.is_Matrix:
        yield from generate_inverse_steps(first.base, matrix, inverse, is_inverse_supplied)
        yield Step(make_solution_chain(name, formula, matrix, inverse, column, value), "Then", boxed=True)
    elif column.is_Matrix:
        yield Step(make_rounded_chain(name, formula, _value_to_ast(value)), "Then", boxed=True)
    else:
        yield Step(
            stated_value(make_rounded_chain(name, formula, value_to_node(column) / value_to_node(matrix)), value),
            "Then",
            boxed=True,
        )


def _explain_products(sample: SampleEvaluator, products: list[Node], reason: str) -> Iterator[Step]:
    for index, product in enumerate(node for node in products if not isinstance(node, Name)):
        factors = [sample.evaluate_node(factor) for factor in get_factors(product)]
        is_small = (
            len(factors) > 1 and all(factor.is_Matrix for factor in factors) and sum(f.cols for f in factors) <= 9
        )
        written_out = [make_product([matrix_to_node(factor) for factor in factors])] if is_small else []
        yield Step(
            make_rounded_chain(product, *written_out, _value_to_ast(sample.evaluate_node(product))),
            "" if index else reason,
        )


def _explain_fitted_line(regression: RegressionEquation, sample: SampleEvaluator) -> Iterator[Step]:
    terms = [(sample.evaluate_node(estimate), x) for estimate, x in regression.regressors.items()]
    if isinstance(regression.response, Name) and any(x for _, x in terms) and all(b.is_number for b, _ in terms):
        chain = make_rounded_chain(
            regression.response.with_accent("hat"), regression.fitted_line, make_linear_sum(terms)
        )
        yield Step(chain, "The fitted values are", boxed=True)


def _value_to_ast(value: sp.Basic) -> Node:
    return matrix_to_node(value) if value.is_Matrix else value_to_node(value)


def _get_index(summation: Sum) -> Name:
    return summation.index or ROW_INDEX
