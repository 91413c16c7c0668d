"""Distinguishes function calls such as S(b), and multi-letter names, from products such as x(x − 1)."""

from collections.abc import Iterable, Iterator

from workings.syntax import (
    Apply,
    Brackets,
    Call,
    Chain,
    Derivative,
    Moment,
    Mul,
    Name,
    Node,
    Power,
    Prime,
    Transpose,
    find_names,
    get_factors,
    make_product,
)
from workings.syntax.names import GREEK_LETTERS

_VARIANCE_NAME = Name("V")
_DATA_NAMES = frozenset(Name(letter) for letter in "xyXYn")
_OBJECTIVES = ("SSR", "RSS", "SSE", "WSS", "SS")
# These letters are functions if every occurrence is followed by brackets.
_FUNCTION_LETTERS = frozenset({"V", "f", "g", "h", "F", "G", "L", "l", "ell", "M", "p", "phi", "varphi", "Lambda"})


def find_function_names(formulas: Iterable[Node]) -> set[Name]:
    functions: set[Name] = set()
    called: set[Name] = set()
    bare: set[Name] = set()
    for formula in formulas:
        for node in formula.walk_tree():
            if isinstance(node, Call):
                functions.update(find_names(node.function))
            elif isinstance(node, Chain) and (defined := _find_defined_function(node)) and defined not in bare:
                functions.add(defined)
        for name, brackets in _find_name_uses(formula):
            (bare if brackets is None else called).add(name)
            if brackets and (brackets.given or len(brackets.items) > 1):
                functions.add(name)
    return functions | {name for name in called - bare if _is_usual_function(name)}


def _is_usual_function(name: Name) -> bool:
    return name.letter in _FUNCTION_LETTERS or (len(name.letter) > 1 and name.letter not in GREEK_LETTERS)


def _find_defined_function(chain: Chain) -> Name | None:
    """Return S if `chain` is S(b) = ... and S is not a factor of the right side."""
    match chain:
        case Chain(Apply("log", (inner,)), links):
            return _find_defined_function(Chain(inner, links))
        case Chain(Mul((Name() as name, Brackets(items, _, given))), (link, *_)) if name.letter != "n":
            parameters = [get_parameter_name(item) for item in (*items, *given)]
            factors = {used_name for used_name, brackets in _find_name_uses(link.right) if brackets is None}
            if all(parameters) and name not in factors and name not in parameters and link.relation in ("=", ":=", "≡"):
                return name
    return None


def get_parameter_name(node: Node) -> Name | None:
    """Return the name in an argument such as θ or σ², or None."""
    name = node.base if isinstance(node, Power) else node
    return name if isinstance(name, Name) and name.accent != "bar" else None


def strip_primes(node: Node) -> tuple[Node, int]:
    prime_count = 0
    while isinstance(node, Prime):
        node, prime_count = node.body, prime_count + 1
    return node, prime_count


def _find_name_uses(node: Node) -> Iterator[tuple[Name, Brackets | None]]:
    """Yield each name in `node` with the brackets that follow it, or None. Differentiated names are skipped."""
    match node:
        case Name():
            yield node, None
        case Mul(factors):
            for factor, following in zip(factors, (*factors[1:], None), strict=True):
                if isinstance(name := strip_primes(factor)[0], Name):
                    yield name, _get_brackets(following)
                else:
                    yield from _find_name_uses(factor)
        case Derivative(Name() | Apply("log", (Name(),)), variables):
            yield from ((variable, None) for variable in variables if isinstance(variable, Name))
        case _:
            for child in node.iter_children():
                yield from _find_name_uses(child)


def _get_brackets(node: Node | None) -> Brackets | None:
    """Return the brackets of (x), (x)² or (x)′, or None for another node."""
    match node:
        case Brackets(shape="()" | "[]"):
            return node
        case Power(base) | Transpose(base) | Prime(base):
            return base if isinstance(base, Brackets) and base.shape in ("()", "[]") else None
    return None


def resolve_calls(node: Node, functions: set[Name]) -> Node:
    """Return `node` with a Call in place of each of `functions` that is followed by brackets."""
    if not functions or isinstance(node, Name):
        return node
    node = node.map_children(lambda child: resolve_calls(child, functions))
    if (
        isinstance(node, Moment)
        and node.operator == "Var"
        and _VARIANCE_NAME in functions
        and _is_weight(node.arguments[0])
    ):
        return Call(_VARIANCE_NAME, node.arguments)
    if not isinstance(node, Mul):
        return node
    factors: list[Node] = []
    for factor in node.factors:
        brackets = _get_brackets(factor)
        if factors and brackets and strip_primes(factors[-1])[0] in functions:
            call = _make_call(factors.pop(), brackets)
            factor = factor.substitute_nodes({brackets: call})
        factors.append(factor)
    return make_product(factors)


def _is_weight(node: Node) -> bool:
    """Return whether `node` is a weight. V(w) is then a function to differentiate, whereas V(X) is a variance."""
    return isinstance(node, Name) and node.letter in ("w", "a", "c", "alpha", "lambda")


def _make_call(function: Node, brackets: Brackets) -> Node:
    """Return a Call, except that SE(β̂) becomes one name, and the bias and MSE of θ̂ expand to their definitions."""
    argument = brackets.items[0] if brackets.items else brackets
    names = find_names(argument)
    is_word = (
        isinstance(function, Name)
        and len(function.letter) > 1
        and function.letter not in (*GREEK_LETTERS, *_OBJECTIVES)
    )
    if not (isinstance(function, Name) and is_word) or not (
        function.letter.lower() == "se" or any(n.accent for n in names)
    ):
        return Call(function, brackets.items, brackets.given)
    if function.letter.lower() in ("bias", "mse") and names == [Name(names[0].letter, accent="hat")]:
        error = argument - argument.substitute_nodes({names[0]: names[0].with_accent("")})
        return Moment("E", (error if function.letter.lower() == "bias" else error**2,))
    if function.letter in ("logit", "expit", "sigmoid"):
        return Call(function, brackets.items)
    return function.with_subscripts(f"({', '.join(str(name.symbol) for name in names)})")


def find_multiletter_names(formulas: Iterable[Node]) -> set[tuple[Node, ...]]:
    """Return the letter sequences that are one name, such as ME: a left side whose letters never occur separately."""
    formulas = list(formulas)
    heads = [node.first for formula in formulas for node in formula.walk_tree() if isinstance(node, Chain)]
    runs = {head.factors for head in heads if isinstance(head, Mul) and all(map(_is_letter, head.factors))}
    joined = [
        [name for formula in formulas for name in find_names(join_multiletter_names(formula, {run}))] for run in runs
    ]
    return {run for run, names in zip(runs, joined, strict=True) if len(set(run)) > 1 and _is_word(run, set(names))}


def _is_word(run: tuple[Node, ...], separate_names: set[Name]) -> bool:
    """Return whether `run` is one name. For capitals, some letters may occur separately, as L does beside LR."""
    is_capitals = all(name.is_capital for name in find_names(*run))
    return not separate_names.issuperset(run) if is_capitals else separate_names.isdisjoint(run)


def _is_letter(node: Node) -> bool:
    return isinstance(node, Name) and node == Name(node.letter) and len(node.letter) == 1 and node not in _DATA_NAMES


def join_multiletter_names(node: Node, words: set[tuple[Node, ...]]) -> Node:
    if not words or isinstance(node, Name):
        return node
    node = node.map_children(lambda child: join_multiletter_names(child, words))
    factors = get_factors(node)
    for word in sorted(words, key=repr):
        for position in range(len(factors) - len(word), -1, -1):
            *first, last = factors[position : position + len(word)] or (node,)
            if (*first, last.base if isinstance(last, Power) else last) == word:
                name = Name("".join(letter.letter for letter in word if isinstance(letter, Name)))
                joined_factor = Power(name, last.exponent) if isinstance(last, Power) else name
                factors = (*factors[:position], joined_factor, *factors[position + len(word) :])
    return make_product(list(factors))
