import pytest
import sympy as sp

from workings.errors import WorkingsError
from workings.inputs.keys import match_keys
from workings.syntax import Name


@pytest.mark.parametrize(
    ("key", "name"),
    [
        ("X", Name("X", ("i",))),
        ("X_i", Name("X", ("i",))),
        ("X", Name("X", bold=True)),
        ("X_1", Name("X", ("i", "1"))),
        ("X_1", Name("X", ("1", "i"))),
        ("lambda", Name("lambda")),
        ("λ", Name("lambda")),
        (sp.Symbol("p", positive=True), Name("p")),
    ],
)
def test_key_omits_font_and_index(key, name):
    assert match_keys({key: 1}, [name, Name("x", ("i",))], index="i") == {name: 1}


def test_ambiguous_key_is_rejected():
    with pytest.raises(WorkingsError, match="fits both"):
        match_keys({"X": 1}, [Name("X", ("i",)), Name("X")], index="i")


def test_unknown_key_error_lists_names():
    with pytest.raises(WorkingsError, match="The names are: X, Y"):
        match_keys({"Z": 1}, [Name("X", ("i",)), Name("Y", ("i",))], index="i")
