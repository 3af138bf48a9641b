"""Models that admit many value functions."""

from abc import abstractmethod
from functools import cached_property

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.search import classes, ranks, winners
from prefdsl.compiler.models.search.finder import Found, Refuted
from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.arrays import Floats
from prefdsl.ir.criteria import Points
from prefdsl.ir.requests import Verdict
from prefdsl.ir.spec import Spec
from prefdsl.results.order import CODE, VerdictMatrix

__all__ = ["Found", "FunctionSet", "Refuted"]


class FunctionSet(Model):
    """A kind supplies the abstract methods, and may replace the others by quicker routes."""

    @property
    @abstractmethod
    def kept(self) -> Spec:
        """The spec without the statements that `conflicts = drop` set aside."""

    @abstractmethod
    def find(self, points: Points, conditions: Rows) -> Found | Refuted:
        """Look for an admitted function that meets conditions on the points' values.

        The conditions hold no thresholds. Doubt and the time limit raise UncertainError.
        A search passes the same `points` object many times.
        """

    @abstractmethod
    def sample_scores(self, points: Points) -> Floats:
        """A row of rough scores for each of some well-spread admitted functions.

        They guide searches and never prove anything.
        """

    def relation(self, points: Points) -> VerdictMatrix:
        """`verdicts`, worked out once for the spec's own alternatives."""
        if points is not self.spec.alternatives:
            return self.verdicts(points)
        if (self._relation == CODE[Verdict.UNKNOWN]).any():
            # A later call may have more time.
            unsettled = self._relation
            del self._relation
            return unsettled
        return self._relation

    @cached_property
    def _relation(self) -> VerdictMatrix:
        return self.verdicts(self.spec.alternatives)

    def winners(self, points: Points) -> winners.Winners:
        """Which points can be on top, which must be, and which nothing beats."""
        return winners.search(self, points)

    def rank_ranges(self, points: Points) -> ranks.RankRanges:
        """Each point's best and worst rank."""
        return ranks.search(self, points)

    def possible_classes(self, points: Points) -> classes.ClassTable:
        """The classes that each point can be in."""
        return classes.search(self, points)
