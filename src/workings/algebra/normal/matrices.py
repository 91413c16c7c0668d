"""Operations on words, which are products of matrices: transposes, inverses, traces and cancellation."""

from collections.abc import Callable

from workings.algebra.budget import UndecidedError
from workings.algebra.normal.atoms import (
    UNIT_DIMENSION,
    ExpectationAtom,
    FunctionAtom,
    InverseAtom,
    TraceAtom,
    TransposeAtom,
    VariableAtom,
    VariableKind,
)
from workings.algebra.normal.forms import Atom, Monomial, NormalForm, Shape, make_constant, multiply_forms, sum_forms
from workings.algebra.normal.powers import make_rational_power, make_reciprocal
from workings.syntax import Name

type Word = tuple[Atom, ...]
# The letters that denote a column of ones.
ONES_VECTOR_LETTERS = ("1", "iota")


def get_word_shape(word: Word) -> Shape:
    first, last = word[0].shape, word[-1].shape
    assert first and last
    return first[0], last[1]


def word_to_form(word: Word) -> NormalForm:
    return Monomial((), word).form


def require_scalar(form: NormalForm) -> NormalForm:
    if form.has_words:
        raise UndecidedError("a matrix is used where a scalar is required")
    return form


def map_words(form: NormalForm, transform: Callable[[Word], NormalForm]) -> NormalForm:
    """Apply `transform` to each word of `form`, extended linearly."""
    return sum_forms(NormalForm({Monomial(term.powers): value}) * transform(term.word) for term, value in form)


def dimension_to_form(dimension: str) -> NormalForm:
    """Return the number of rows or columns that `dimension` denotes."""
    if dimension.isdigit():
        return make_constant(int(dimension))
    return VariableAtom(Name(dimension), VariableKind(positive=True, integer=True)).form


def transpose_form(form: NormalForm) -> NormalForm:
    return simplify_words(map_words(form, lambda word: word_to_form(transpose_word(word)))) if form.has_words else form


def transpose_word(word: Word) -> Word:
    return tuple(map(_transpose_letter, reversed(word)))


def _transpose_letter(letter: Atom) -> Atom:
    match letter:
        case TransposeAtom():
            return letter.letter
        case VariableAtom() if letter.kind.symmetric:
            return letter
        case InverseAtom() | ExpectationAtom() if transpose_form(letter.body) == letter.body:
            return letter
    return TransposeAtom(letter)


def make_oriented_letter(body: NormalForm, build: Callable[[NormalForm], Atom]) -> NormalForm:
    """Return `build(body)` in a canonical orientation. The operation `build` must commute with transposition."""
    other = transpose_form(body)
    return build(body).form if _rank_orientation(body) <= _rank_orientation(other) else TransposeAtom(build(other)).form


def _rank_orientation(form: NormalForm) -> tuple[int, str]:
    return form.key.count("'"), form.key


def invert_matrix(form: NormalForm) -> NormalForm:
    if not form.has_words:
        return make_reciprocal(form)
    leading = _get_leading_term(form)
    scale = make_reciprocal(NormalForm({Monomial(leading.powers): form.terms[leading]}))
    body = form * scale
    if len(body) == 1 and all(_is_square((letter,)) for letter in leading.word):
        return simplify_words(scale * multiply_forms(map(_invert_letter, reversed(leading.word))))
    return scale * make_oriented_letter(body, lambda matrix: InverseAtom(matrix, get_word_shape(leading.word)))


def _is_square(word: Word) -> bool:
    rows, columns = get_word_shape(word)
    return rows == columns


def _invert_letter(letter: Atom) -> NormalForm:
    if (body := _get_inverse_operand(letter)) is not None:
        return body
    return make_oriented_letter(letter.form, lambda matrix: InverseAtom(matrix, get_word_shape((letter,))))


def _get_inverse_operand(letter: Atom) -> NormalForm | None:
    """Return A if `letter` is A⁻¹, and None otherwise."""
    if isinstance(letter, TransposeAtom) and isinstance(letter.letter, InverseAtom):
        return transpose_form(letter.letter.body)
    return letter.body if isinstance(letter, InverseAtom) else None


def _get_leading_term(form: NormalForm) -> Monomial:
    return max(form.terms, key=lambda term: (len(term.word), min(term.word, transpose_word(term.word)), term))


def simplify_words(form: NormalForm) -> NormalForm:
    """Return `form` with inverses cancelled and each 1×1 subword extracted as a scalar."""
    return map_words(form, _simplify_word) if form.has_words else form


def _simplify_word(word: Word) -> NormalForm:
    simplified = _cancel_inverse(word)
    if simplified is not None:
        return simplify_words(simplified)
    start = None
    for position, letter in enumerate(word):
        rows, columns = get_word_shape((letter,))
        start = position if rows == UNIT_DIMENSION else start
        if columns == UNIT_DIMENSION and start is not None:
            number = word[start : position + 1]
            return _word_to_scalar(number) * _simplify_word(word[:start] + word[position + 1 :])
    return word_to_form(word)


def _word_to_scalar(word: Word) -> NormalForm:
    """Convert the 1×1 `word` to a scalar. For a column of ones, 1′1 is its length."""
    last = word[-1]
    if (
        isinstance(last, VariableAtom)
        and last.name.letter in ONES_VECTOR_LETTERS
        and word == (*transpose_word((last,)), last)
    ):
        return dimension_to_form(get_word_shape((last,))[0])
    return TraceAtom(word_to_form(min(word, transpose_word(word)))).form


def _cancel_inverse(word: Word) -> NormalForm | None:
    """Rewrite (A + B)⁻¹A as I − (A + B)⁻¹B, with the leading word A on either side. Return None without a match."""
    for position, letter in enumerate(word):
        if (body := _get_inverse_operand(letter)) is None:
            continue
        leading = _get_leading_term(body)
        scale = make_reciprocal(NormalForm({Monomial(leading.powers): body.terms[leading]}))
        rest, length = body * scale - word_to_form(leading.word), len(leading.word)
        if word[position + 1 : position + 1 + length] == leading.word:
            return (
                word_to_form(word[:position])
                * (scale - letter.form * rest)
                * word_to_form(word[position + 1 + length :])
            )
        if position >= length and word[position - length : position] == leading.word:
            return (
                word_to_form(word[: position - length])
                * (scale - rest * letter.form)
                * word_to_form(word[position + 1 :])
            )
    return None


def make_trace(form: NormalForm, dimension: str) -> NormalForm:
    """Return the trace of `form`, a square matrix of size `dimension`."""
    return map_words(form, lambda word: _make_word_trace(word) if word else dimension_to_form(dimension))


def _make_word_trace(word: Word) -> NormalForm:
    rotations = [word[position:] + word[:position] for position in range(len(word))]
    for rotation in rotations:
        if (simplified := _simplify_word(rotation)) != word_to_form(rotation):
            return make_trace(simplified, get_word_shape(rotation)[0])
    return TraceAtom(word_to_form(min(*rotations, *map(transpose_word, rotations)))).form


def make_determinant(form: NormalForm) -> NormalForm:
    word = next(iter(form.terms)).word if form else ()
    if not word or form != word_to_form(word) or not all(_is_square((letter,)) for letter in word):
        return FunctionAtom("det", min(form, transpose_form(form), key=repr)).form
    return multiply_forms(
        FunctionAtom("det", word_to_form(min((letter,), transpose_word((letter,))))).form
        if (body := _get_inverse_operand(letter)) is None
        else make_rational_power(make_determinant(body), -1)
        for letter in word
    )
