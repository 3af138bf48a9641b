"""Exact ranks of points under a linear function, with integers only where floats nearly tie."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from prefdsl.compiler.exact.numbers import UNDERFLOW, Vector, rounding
from prefdsl.compiler.linear.features import LinearFeatures
from prefdsl.ir.arrays import Floats, Ints, Objects
from prefdsl.ir.criteria import Points


class Field:
    """Points that are ranked under many functions."""

    def __init__(self, points: Points, features: LinearFeatures) -> None:
        self.points, self._features = points, features
        self.floats = features.floats(points)
        self._largest = np.abs(self.floats).max(axis=0, initial=0)

    @cached_property
    def exact(self) -> Objects:
        """The features, times one positive number."""
        return self._features.exact(self.points)[0]

    def ranks(self, weights: Vector) -> Ints:
        """1 for the best; ties share the better rank."""
        return self.ranks_near(weights.floats(), 0.0, lambda: weights)

    def tolerance(self, weights: Floats, errors: Floats | float) -> float:
        """Bounds the error of the difference between two float scores."""
        doubt = errors + rounding(len(weights)) * np.abs(weights)
        return float(2 * self._largest @ doubt + UNDERFLOW)

    def ranks_near(
        self, weights: Floats, errors: Floats | float, exact: Callable[[], Vector]
    ) -> Ints:
        scores = self.floats @ weights
        order = np.argsort(-scores)
        close = ~(-np.diff(scores[order]) > self.tolerance(weights, errors))
        starts = np.ones(len(order), dtype=bool)
        if close.any():
            # Runs of close scores lie in the right order, so one exact sort serves them all.
            places = np.flatnonzero(np.append(close, False) | np.insert(close, 0, False))
            values = self.exact[order[places]] @ exact().numerators
            resorted = np.argsort(-values)
            order[places], values = order[places][resorted], values[resorted]
            starts[places[1:]] = values[1:] != values[:-1]
        ranks = np.empty(len(order), np.int64)
        ranks[order] = np.maximum.accumulate(starts * np.arange(1, len(order) + 1))
        return ranks
