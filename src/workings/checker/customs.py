"""What the course's usual names mean. A step that holds only by such a custom is not accused, and not passed either."""

from contextlib import suppress
from dataclasses import replace
from functools import cache

from workings.algebra.budget import UndecidedError
from workings.algebra.semantics.samples import get_sample_stem
from workings.algebra.semantics.symbol_table import Declarations, SymbolTable
from workings.checker.claims import Claim
from workings.checker.givens import definitions
from workings.checker.knowledge import Setting
from workings.checker.scope import Scope
from workings.notation.reader import read
from workings.syntax import Chain, Moment, Name, Node, equation, find_names, find_nodes

# Each may use those before it. They are in x and y, and serve for X and Y too.
_REGRESSION = r"""
S_{xx} = \sum (x_i - \bar x)^2; S_{yy} = \sum (y_i - \bar y)^2; S_{xy} = \sum (x_i - \bar x)(y_i - \bar y);
SST_x = S_{xx}; SS_x = S_{xx}; s_{xy} = S_{xy}/(n - 1); s_x^2 = S_{xx}/(n - 1); s_y^2 = S_{yy}/(n - 1); s^2 = s_x^2;
S^2 = s_x^2; r = S_{xy}/\sqrt{S_{xx} S_{yy}};
\hat\beta_1 = S_{xy}/S_{xx}; b_1 = \hat\beta_1; \hat\beta = \hat\beta_1;
\hat\beta_0 = \bar y - \hat\beta_1 \bar x; b_0 = \hat\beta_0; \hat\alpha = \hat\beta_0;
\hat y_i = \hat\beta_0 + \hat\beta_1 x_i;
e_i = y_i - \hat y_i; \hat u_i = e_i; \hat e_i = e_i; \hat\epsilon_i = e_i; \hat\varepsilon_i = e_i
"""
_MATRICES = r"""
\hat\beta = (X'X)^{-1} X'y; b = \hat\beta; \hat y = X\hat\beta; H = X(X'X)^{-1}X'; P = H; M = I - H;
e = y - \hat y; \hat u = e; \hat e = e; \hat\epsilon = e; \hat\varepsilon = e
"""


def customary(claim: Claim, scope: Scope, setting: Setting) -> list[Node]:
    """The names, if there are any, whose usual meanings would make the step hold."""
    with suppress(UndecidedError):
        return _as_moments(claim, scope, setting) or _as_least_squares(claim, scope)
    return []


def _as_moments(claim: Claim, scope: Scope, setting: Setting) -> list[Node]:
    """μ and σ² as the mean and the variance of what the step averages."""
    knowledge, facts = scope.knowledge, setting.facts
    averaged = find_names(
        *(each for moment in find_nodes(Moment, claim.left, claim.right) for each in moment.arguments)
    )
    random = [
        get_sample_stem(name).with_subscripts("i") if name.accent == "bar" else name
        for name in averaged
        if scope.vocabulary.is_random(name)
    ]
    usual = [name for name in find_names(claim.left, claim.right) if name.letter in ("mu", "sigma") and random]
    has_value = {name: facts.reduce_form(scope.value(name**2)).number is not None for name in usual}
    usual = [name for name in usual if has_value[name] or not knowledge.is_tied(scope.translator.make_variable(name))]
    for name in usual:
        subject = next((each for each in random if each.letter.lower() in "".join(name.subscripts).lower()), random[0])
        custom = Moment("E", (subject,)) - name if name.letter == "mu" else Moment("Var", (subject,)) - name**2
        facts = facts.with_equation(knowledge.form(custom))
    return [*usual] if usual and facts.proves_zero(knowledge.form(claim.left - claim.right, setting)) else []


@cache
def _definitions(latex: str) -> list[Chain]:
    return [formula for formula in map(read, latex.split(";")) if isinstance(formula, Chain)]


def _as_least_squares(claim: Claim, scope: Scope) -> list[Node]:
    """The step alone, with the fit, the residuals and the sums of squares of least squares for its undefined names."""
    is_matrix = bool(scope.vocabulary.shapes.shapes)
    customs = _definitions(_MATRICES if is_matrix else _REGRESSION)
    plain = {name: _plain(name, is_matrix) for name in find_names(claim.left, claim.right)}
    heads = {find_names(each.first)[0] for each in customs}
    undefined = [
        name for name in plain if plain[name] in heads and scope.is_free(name) and name not in scope.optimum.aliases
    ]
    has_data = any(name.letter in "xyXY" for name in scope.vocabulary.names)
    if not (undefined and has_data) or scope.optimum.is_identity(claim):
        return []
    if any(scope.translator.make_variable(name) in scope.optimum.objectives for name in undefined):
        return []
    step = equation(claim.left, claim.right).substitute_nodes(dict(plain.items()))
    alone = Scope(SymbolTable([*customs, step], Declarations()))
    for custom in customs:
        definitions.enter(custom.first, custom.last, alone)
    assert isinstance(step, Chain)
    return (
        [*undefined]
        if alone.knowledge.facts.proves_zero(alone.translator.translate_node(step.first - step.last))
        else []
    )


def _plain(name: Name, is_matrix: bool) -> Name:
    """The name as the customs spell it."""
    letter = name.letter.lower() if name.letter in ("Y", "X" * (not is_matrix)) else name.letter
    subscripts = tuple(each.lower() if each in "XY" else each for each in name.subscripts)
    return replace(name, letter=letter, subscripts=subscripts, bold=False)
