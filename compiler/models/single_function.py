"""Models that admit exactly one value function."""

from abc import abstractmethod

import numpy as np

from prefdsl.compiler.models.base import Model
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.criteria import Points
from prefdsl.results.comparison import Comparison


class SingleFunction(Model):
    rests_on = "one function"

    @abstractmethod
    def compare(self, operands: Points) -> Comparison:
        """The verdict on A and B, or on A - B and C - D, with the difference by criterion."""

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
