"""AST nodes for functions, sums, calculus, probability and matrices."""

from workings.syntax.names import Name
from workings.syntax.node import Node, define_node


@define_node
class Infinity(Node):
    pass


@define_node
class EllipsisNode(Node):
    """An ellipsis for omitted terms, factors, rows or columns."""

    vertical: bool = False


@define_node
class TextNode(Node):
    """Plain text inside a formula. It is never parsed as LaTeX."""

    text: str


@define_node
class Brackets(Node):
    """Explicit brackets: a group, a tuple, an interval with a `shape` such as "[)", or a set "{}".

    Printers insert the brackets that precedence requires, without this node. `given` follows a conditioning bar, as in
    f(x | θ).
    """

    items: tuple[Node, ...]
    shape: str = "()"
    given: tuple[Node, ...] = ()


@define_node
class Apply(Node):
    """A call of a built-in function: exp, log, sqrt, abs, factorial, binomial, Phi, Gamma, max, det, tr, norm..."""

    function: str
    arguments: tuple[Node, ...]


@define_node
class Call(Node):
    """A call of a user-defined function, such as S(b), ℓ'(θ) or f(x | θ)."""

    function: Node
    arguments: tuple[Node, ...]
    given: tuple[Node, ...] = ()


@define_node
class Sum(Node):
    """A summation Σ. An index or limit that is not written is None."""

    body: Node
    index: Name | None = None
    lower: Node | None = None
    upper: Node | None = None


@define_node
class Product(Node):
    """An indexed product Π. An index or limit that is not written is None."""

    body: Node
    index: Name | None = None
    lower: Node | None = None
    upper: Node | None = None


@define_node
class Integral(Node):
    body: Node
    variable: Name
    lower: Node | None = None
    upper: Node | None = None


@define_node
class EvaluationBar(Node):
    """An evaluation bar: `body` at `upper` minus `body` at `lower`, or `body` at `lower` if `upper` is None."""

    body: Node
    variable: Name | None
    lower: Node
    upper: Node | None = None


@define_node
class Derivative(Node):
    """A derivative or gradient. A second derivative has two entries in `variables`."""

    body: Node
    variables: tuple[Node, ...]
    partial: bool = True


@define_node
class Limit(Node):
    body: Node
    variable: Name
    target: Node


@define_node
class Moment(Node):
    """E, Var or SD of one argument, or Cov or Corr of two."""

    operator: str
    arguments: tuple[Node, ...]
    given: tuple[Node, ...] = ()


@define_node
class Probability(Node):
    event: Node
    given: tuple[Node, ...] = ()


@define_node
class Indicator(Node):
    event: Node


@define_node
class DistributionNode(Node):
    """A named distribution: N(μ, σ²), Binomial(n, p), t(2). Exponential and Gamma are parameterized by rate."""

    family: str
    parameters: tuple[Node, ...]


@define_node
class Quantile(Node):
    """The quantile of `distribution` at the probability `level`: t₀.₉₇₅(12). The standard Normal has no parameters."""

    distribution: DistributionNode
    level: Node


@define_node
class Transpose(Node):
    body: Node


@define_node
class Prime(Node):
    """A prime in the source. It is a transpose or a derivative, depending on `body`."""

    body: Node


@define_node
class Matrix(Node):
    rows: tuple[tuple[Node, ...], ...]


@define_node
class Cases(Node):
    """A piecewise expression, as (value, condition) pairs. The condition None means "otherwise"."""

    branches: tuple[tuple[Node, Node | None], ...]


def strip_brackets(node: Node) -> Node:
    """Return `node` without its outer grouping brackets. Tuples and conditioning bars are kept."""
    while isinstance(node, Brackets) and len(node.items) == 1 and not node.given:
        node = node.items[0]
    return node
