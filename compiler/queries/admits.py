"""`query admits`: whether a weight vector is a point of a linear model's set."""

from fractions import Fraction
from typing import Protocol

from prefdsl.ir.requests import Query
from prefdsl.results.comparison import Admission


class LinearModel(Protocol):
    def admits(self, weights: tuple[Fraction, ...]) -> Admission: ...


def answer(model: LinearModel, query: Query) -> Admission:
    return model.admits(query.weights)
