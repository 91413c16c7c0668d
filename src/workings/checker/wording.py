"""Counterexamples in words."""

from workings.algebra.prover.counterexamples import Counterexample
from workings.answer.steps import format_list
from workings.notation.text import text
from workings.syntax import Matrix, Node


def inline(node: Node) -> str:
    if isinstance(node, Matrix):
        return "[" + "; ".join(", ".join(map(text, row)) for row in node.rows) + "]"
    return text(node)


def described(example: Counterexample) -> str:
    values, outcomes = ([f"{text(name)} = {inline(value)}" for name, value in pairs] for pairs in example[:2])
    parts = (("", values), ("equally likely outcomes at which ", outcomes))
    clauses = [opening + format_list(items) for opening, items in parts if items]
    sides = f"the left side is {inline(example.left)} and the right side {inline(example.right)}"
    return f"with {', and '.join(clauses)}, {sides}" if clauses else sides
