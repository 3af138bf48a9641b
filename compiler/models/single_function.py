"""Models that admit exactly one value function."""

from abc import abstractmethod
from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from prefdsl.compiler.models.base import Model
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.criteria import CriterionSet
from prefdsl.ir.points import Points

if TYPE_CHECKING:
    from prefdsl.compiler.families.splines.function import AdditiveFunction


class SingleFunction(Model):
    rests_on = "one function"

    @abstractmethod
    def lead(self, operands: Points) -> tuple[float | Fraction, Floats]:
        """The left side's value less the right's, exactly 0 for a tie; and that by criterion."""

    @abstractmethod
    def contributions(self, points: Points) -> Floats:
        """Each point's score, split into a column for each criterion."""

    @abstractmethod
    def ranks(self, points: Points) -> Ints:
        """1 for the best; ties share the better rank."""

    @abstractmethod
    def thresholds(self) -> dict[str, float]:
        """The least score of each class but the worst."""

    @abstractmethod
    def classes(self, points: Points) -> Ints:
        """The index of each point's class."""

    def scores(self, points: Points) -> Floats:
        return np.asarray(self.contributions(points).sum(axis=1))

    def scores_on(self, points: Points, on: CriterionSet | None) -> Floats:
        """The part of each score that some criteria contribute."""
        if on is None:
            return self.scores(points)
        return np.asarray(self.contributions(points)[:, on.criteria].sum(axis=1))

    @property
    def function(self) -> "AdditiveFunction | None":
        """Its pieces, if a marginal can bend at other places than its criterion's levels."""
        return None

    def interval(self, quantity: Callable[[Floats], Floats]) -> tuple[float, float] | None:
        """If the function is a mean of draws, the credible interval of something about weights.

        `quantity` takes a row of the criteria's weights for each draw, at any scale.
        """
        return None
