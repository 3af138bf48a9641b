"""Models that admit many value functions."""

from abc import abstractmethod
from dataclasses import dataclass

from prefdsl.compiler.model import Model
from prefdsl.compiler.rows import Rows
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.criteria import Points


@dataclass(frozen=True, eq=False)
class Found:
    """An admitted function meets the conditions."""

    ranks: Ints
    """Each point's exact rank under it: 1 for the best, and ties share the better rank."""


@dataclass(frozen=True, eq=False)
class Refuted:
    """No admitted function meets the conditions."""

    core: Ints
    """Conditions that are enough to rule every function out."""


class FunctionSet(Model):
    @abstractmethod
    def find(self, points: Points, conditions: Rows) -> Found | Refuted:
        """Look for an admitted function that meets conditions on the points' values.

        The conditions hold no thresholds. Doubt and the time limit raise UncertainError.
        """

    @abstractmethod
    def sample_scores(self, points: Points) -> Floats:
        """A row of rough scores for each of some well-spread admitted functions.

        They guide searches and never prove anything.
        """
