"""The recursive-descent expression grammar: terms, factors, and the dispatch of operands to grammar rules."""

from collections.abc import Callable
from dataclasses import replace

from workings.limits import MAX_FORMULA_NESTING_DEPTH, MAX_TERM_OPERATOR_COUNT
from workings.notation.reader import (
    arrays,
    calculus,
    distributions,
    events,
    functions,
    moments,
    names,
    numerals,
    relations,
    scripts,
    sums,
)
from workings.notation.reader.elementary import parse_modulo
from workings.notation.reader.items import (
    END,
    NotationItem,
    NotationItemKind,
    has_relation,
    has_sign,
    make_depth_error,
    split_items,
)
from workings.notation.reader.parser import Parser
from workings.notation.reader.vocabulary import ELEMENTARY_FUNCTIONS
from workings.notation.source import ReadingError
from workings.notation.tokens import VARIABLE
from workings.syntax import (
    Add,
    Apply,
    Div,
    EllipsisNode,
    Infinity,
    LogicalOperation,
    Matrix,
    Neg,
    Node,
    Number,
    get_factors,
    make_product,
    make_sum,
)

# Juxtaposed factors, each with its first item.
type _FactorRun = list[tuple[NotationItem, Node]]


_TERM_SIGNS: frozendict[str, Callable[[Node], Node]] = frozendict(
    {
        "+": lambda term: term,
        "-": Neg,
        "±": lambda term: Apply("pm", (term,)),
        "∓": lambda term: Neg(Apply("pm", (term,))),
    }
)
_ENCLOSING = frozendict({"||": "abs", "‖‖": "norm", "⌊⌋": "floor", "⌈⌉": "ceiling", "⟨⟩": "inner"})
_COMMAND_RULES: frozendict[str, Callable[[Parser, NotationItem], Node]] = frozendict(
    {
        "frac": calculus.parse_fraction,
        "int": calculus.parse_integral,
        "partial": calculus.parse_partial,
        "nabla": calculus.parse_gradient,
        "sum": sums.parse_sum_or_product,
        "prod": sums.parse_sum_or_product,
        "sqrt": functions.parse_root,
        **dict.fromkeys(ELEMENTARY_FUNCTIONS.values(), functions.parse_elementary),
        "binom": lambda parser, item: Apply(
            "binomial", tuple(parser.parse_items(argument, item) for argument in item.arguments)
        ),
        "infinity": lambda parser, item: Infinity(),
        "dots": lambda parser, item: EllipsisNode(),
        "vdots": lambda parser, item: EllipsisNode(vertical=True),
        **dict.fromkeys(("matrix", "vmatrix", "array", "cases"), arrays.parse_environment),
    }
)
# Rules for a NAME item, in priority order. One that does not match returns None and consumes nothing.
_NAME_RULES: tuple[Callable[[Parser, NotationItem], Node | None], ...] = (
    moments.parse_moment,
    events.parse_probability,
    events.parse_indicator,
    distributions.parse_distribution_or_quantile,
    functions.parse_function,
    sums.parse_named_operator,
    calculus.parse_inline_derivative,
    names.parse_delta,
    names.parse_name,
)


class ExpressionParser(Parser):
    """The precedence levels, from lowest to highest: union, intersection, terms, quotients, runs and factors."""

    def parse_items(self, items: list[NotationItem], owner: NotationItem) -> Node:
        parser = ExpressionParser([item for item in items if item.sign != "gap"], owner, self.context, self.depth)
        expression = parser.parse_union()
        if parser.peek_item().sign == "mod":
            expression = parse_modulo(parser, expression)
        if parser.peek_item() is not END:
            raise parser.make_unexpected_error()
        return expression

    def make_unexpected_error(self) -> ReadingError:
        if (item := self.peek_item()) is not END:
            return ReadingError(f"Unexpected {item.text or 'group'}.", item.position)
        if self.items:
            return ReadingError("Expected an operand after this.", self.items[-1].position)
        return ReadingError("Expected an operand here.", self.owner.position)

    def parse_union(self) -> Node:
        operands = [self.parse_intersection()]
        while self.peek_item().sign == "∪":
            self.take_item()
            operands.append(self.parse_intersection())
        return LogicalOperation("or", tuple(operands)) if len(operands) > 1 else operands[0]

    def parse_intersection(self) -> Node:
        operands = [self.parse_terms()]
        while self.peek_item().sign in ("∩", "∖"):
            operands.append(
                self.parse_terms() if self.take_item().sign == "∩" else LogicalOperation("not", (self.parse_terms(),))
            )
        return LogicalOperation("and", tuple(operands)) if len(operands) > 1 else operands[0]

    def parse_terms(self) -> Node:
        terms: list[Node] = []
        while not terms or self.peek_item().sign in _TERM_SIGNS:
            terms.append(self.parse_term())
            if self.peek_item().sign == "|" and self.peek_item(1).kind is NotationItemKind.SCRIPT:
                terms = calculus.apply_evaluation_bar(self, terms)
        return make_sum(terms)

    def parse_term(self, is_end: Callable[[Parser], bool] = lambda parser: False) -> Node:
        signs = self.take_signs()
        runs, operators = [self.parse_run(is_end)], ""
        while self.peek_item().sign in ("*", "/") and not is_end(self):
            if len(operators) == MAX_TERM_OPERATOR_COUNT:
                raise ReadingError(
                    f"A term has more than {MAX_TERM_OPERATOR_COUNT} × and ÷ operators.", self.peek_item().position
                )
            operators += self.take_item().sign
            operand_signs = self.take_signs()
            runs.append(self.parse_run(is_end))
            runs[-1][0] = runs[-1][0][0], _apply_signs(runs[-1][0][1], operand_signs)
        return _apply_signs(self.build_quotients(runs, operators), signs)

    def take_signs(self) -> list[str]:
        signs = []
        while self.peek_item().sign in _TERM_SIGNS:
            signs.append(self.take_item().sign)
            if len(signs) > MAX_FORMULA_NESTING_DEPTH:
                raise make_depth_error(self.peek_item(-1).position)
        return signs

    def parse_run(self, is_end: Callable[[Parser], bool]) -> _FactorRun:
        """Parse juxtaposed factors."""
        run = [(self.peek_item(), self.parse_factor())]
        while (item := self.peek_item()).starts_operand and not is_end(self):
            if (
                item.kind is NotationItemKind.NUMBER is self.peek_item(-1).kind
                and not item.font
                and self.peek_item(1).sign != "{}"
            ):
                raise ReadingError("Two numbers are adjacent. Insert an operator between them.", item.position)
            run.append((item, self.parse_factor()))
        if len(run) == 2 and numerals.is_mixed_number(run[0][1], run[1][1]):
            return [(run[0][0], self.make_ambiguous(run[0][1] * run[1][1], Add((run[0][1], run[1][1]))))]
        return run

    def build_quotients(self, runs: list[_FactorRun], operators: str) -> Node:
        """Join `runs` by `operators`. In `a/b c`, both `b c` and `b` are readings of the denominator."""
        if not operators:
            return _multiply_run(runs[0])
        ambiguous_lengths = {index: _count_denominator_factors(runs[index - 1], run) for index, run in enumerate(runs)
                  if index and operators[index - 1] == "/" and len(run) > 1}  # fmt: skip
        preferred = _join_runs(runs, operators, ambiguous_lengths)
        if not ambiguous_lengths:
            return preferred
        alternative_lengths = {
            index: 1 if length == len(runs[index]) else len(runs[index]) for index, length in ambiguous_lengths.items()
        }
        return self.make_ambiguous(preferred, _join_runs(runs, operators, alternative_lengths))

    def parse_factor(self) -> Node:
        item = self.peek_item()
        if not item.starts_operand and item.sign != "not":
            raise self.make_unexpected_error()
        if self.depth == MAX_FORMULA_NESTING_DEPTH:
            raise make_depth_error(item.position)
        self.depth += 1
        factor = scripts.parse_scripts(self, self.parse_operand(self.take_item()))
        self.depth -= 1
        return factor

    def parse_operand(self, item: NotationItem) -> Node:
        match item.kind:
            case NotationItemKind.NUMBER:
                return events.parse_indicator(self, item) or numerals.parse_number(self, item)
            case NotationItemKind.NAME if item.note == VARIABLE or (
                item.text in self.context.matrices and not item.font and not has_relation(self.peek_item().children)
            ):
                return names.parse_name(self, item)
            case NotationItemKind.NAME:
                return next(filter(None, (rule(self, item) for rule in _NAME_RULES)))
            case NotationItemKind.TEXT:
                return names.parse_name(self, item)
            case NotationItemKind.GROUP:
                return _parse_group(self, item)
            case NotationItemKind.SIGN:
                return LogicalOperation("not", (self.parse_factor(),))
            case NotationItemKind.COMMAND if item.text == "error":
                raise self.make_error(item.note, item)
        return _COMMAND_RULES.get(item.text, names.parse_accent)(self, item)


def _apply_signs(term: Node, signs: list[str]) -> Node:
    for sign in reversed(signs):
        term = _TERM_SIGNS[sign](term)
    return term


def _multiply_run(run: _FactorRun) -> Node:
    return make_product([operand for _, factor in run for operand in get_factors(factor)])


def _join_runs(runs: list[_FactorRun], operators: str, lengths: dict[int, int]) -> Node:
    operands, signs = [], ""
    for index, run in enumerate(runs):
        length = lengths.get(index, len(run))
        operands += [_multiply_run(subrun) for subrun in (run[:length], run[length:]) if subrun]
        signs += "*" * (length < len(run)) + operators[index : index + 1]
    return _fold_operands(operands, signs)


def _fold_operands(operands: list[Node], signs: str) -> Node:
    """Join `operands` by the "*" and "/" in `signs`.

    A slash divides the factors since the previous fraction, so a/b·c/d is two fractions and a/b/c is a/(bc).
    """
    if not signs:
        return operands[0]
    fractions: list[Div] = []
    factors: list[Node] = []
    for sign, operand in zip("*" + signs, operands, strict=True):
        if sign == "*":
            factors += get_factors(operand)
        elif factors:
            fractions.append(Div(make_product(factors), operand))
            factors = []
        else:
            fractions[-1] = Div(fractions[-1].numerator, fractions[-1].denominator * operand)
    return make_product([*fractions, *factors])


def _count_denominator_factors(numerator_run: _FactorRun, denominator_run: _FactorRun) -> int:
    """Count the factors of the preferred denominator: one in `1/2 x`, `3/8x` and `1/n Σx`, but two in `1/2π`."""
    numerator, denominator = numerator_run[-1][1], denominator_run[0][1]
    if (
        isinstance(numerator, Number)
        and isinstance(denominator, Number)
        and (numerator.value != 1 or denominator_run[1][0].kind is NotationItemKind.GROUP)
    ):
        return 1
    separated_indices = (
        index
        for index, (item, _) in enumerate(denominator_run)
        if index and (item.space or item.sign in ("sum", "int"))
    )
    return next(separated_indices, len(denominator_run))


def _parse_group(parser: Parser, item: NotationItem) -> Node:
    if not item.text:
        return parser.parse_items(item.children, item)
    if item.text == ".|":
        return calculus.parse_evaluation(parser, parser.parse_items(item.children, item), item)
    if len(item.children) == 1 and item.children[0].sign in ("matrix", "array"):
        matrix = parser.parse_items([replace(item.children[0], text="matrix")], item)
        return Apply("det", (matrix,)) if item.text == "||" else matrix
    if item.text in _ENCLOSING:
        return Apply(_ENCLOSING[item.text], relations.parse_arguments(parser, item))
    if item.text == "[]" and has_sign(item.children, ";"):
        rows = split_items(item.children, (";",))
        return Matrix(tuple(tuple(parser.parse_items(cell, item) for cell in split_items(row, (",",))) for row in rows))
    return relations.parse_bracket_contents(parser, item)
