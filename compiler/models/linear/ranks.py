"""Points that are ranked under many linear functions."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from prefdsl.compiler.families.linear import LinearFamily
from prefdsl.compiler.numerics.exact.numbers import UNDERFLOW, Vector, rounding
from prefdsl.compiler.numerics.exact.ranks import exact_ranks
from prefdsl.ir.arrays import Floats, Ints, Objects
from prefdsl.ir.points import Points


class Scorer:
    def __init__(self, points: Points, features: LinearFamily) -> None:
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
        error_bound = errors + rounding(len(weights)) * np.abs(weights)
        return float(2 * self._largest @ error_bound + UNDERFLOW)

    def ranks_near(
        self, weights: Floats, errors: Floats | float, exact: Callable[[], Vector]
    ) -> Ints:
        return exact_ranks(
            self.floats @ weights,
            self.tolerance(weights, errors),
            lambda close: self.exact[close] @ exact().numerators,
        )
