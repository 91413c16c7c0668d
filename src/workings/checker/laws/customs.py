"""What letters mean by custom when the text does not define them: μ and σ, or the n and p of a Binomial."""

from workings.checker.laws.families import Named
from workings.checker.laws.forms import is_capital
from workings.checker.laws.ledger import Ledger
from workings.syntax import DistributionNode, Moment, Name, Node
from workings.syntax.families import get_family_names

_MOMENTS = {"mu": "E", "sigma": "SD"}
_STANDARD = Name("Z")


def meaning(name: Name, ledger: Ledger) -> Node | None:
    """What a letter stands for, if no law has it as a parameter and only one variable can be meant."""
    if name.accent or not ledger.laws or name in ledger.equal or name**2 in ledger.equal:
        return None
    if ledger.is_example or ledger.is_parameter(name):
        return None
    if name.letter in _MOMENTS and (subject := _subject(name, ledger)):
        return Moment(_MOMENTS[name.letter], (subject,))
    if name.letter == "sigma" and len(name.subscripts) == 2:
        return Moment("Cov", tuple(Name(each.upper()) for each in name.subscripts))
    if name.letter == "rho" and (pairs := {law.names for law in ledger.laws.values() if len(law.names) == 2}):
        return Moment("Corr", pairs.pop())
    return None if name.subscripts else _parameter(name.letter, ledger)


def _subject(name: Name, ledger: Ledger) -> Node | None:
    if len(name.subscripts) == 1:
        label = name.subscripts[0]
        subject = Name(label[0].upper(), accent="bar" if label[1:] else "")
        return subject if label[0].isalpha() and ledger.is_random(subject) else None
    variables = [key for key in ledger.laws if is_capital(key) and key != _STANDARD and not key.accent]  # type: ignore[attr-defined]
    return variables[0] if len(variables) == 1 and not name.subscripts else None


def _parameter(letter: str, ledger: Ledger) -> Node | None:
    found = {
        parameter
        for law in ledger.laws.values()
        if isinstance(law, Named) and not isinstance(law.names[0], DistributionNode)
        for usual, parameter in zip(get_family_names(law.family).parameter_letters, law.parameters, strict=False)
        if usual == letter
    }
    found |= {law.size for law in ledger.laws.values() if law.size and letter == "n"}
    if (
        letter == "q"
        and (p := Name("p"))
        and any("p" in get_family_names(getattr(law, "family", "")).parameter_letters for law in ledger.laws.values())
    ):
        return 1 - p
    return found.pop() if len(found) == 1 and Name(letter) not in found else None
