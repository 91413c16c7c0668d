"""Answers, their steps as data, and the renderers that display them."""

from workings.answer.answer import Answer
from workings.answer.figures import Bars, Curve, Points, Segments, ShadedArea, Stems
from workings.answer.steps import Figure, Prose, Step

__all__ = ["Answer", "Bars", "Curve", "Figure", "Points", "Prose", "Segments", "ShadedArea", "Stems", "Step"]
