"""Models that admit many value functions."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from prefdsl.compiler.models.comparing import Comparing, Lead
from prefdsl.compiler.models.search import classes, ranks, winners
from prefdsl.compiler.models.search.finder import Found, Refuted
from prefdsl.compiler.statements.operands import lead
from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.arrays import Floats
from prefdsl.ir.criteria import Points
from prefdsl.ir.requests import Verdict
from prefdsl.ir.spec import Spec
from prefdsl.results.order import CODE, VerdictMatrix

__all__ = ["Found", "FunctionSet", "Refuted"]


class FunctionSet(Comparing):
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

    @property
    def parts(self) -> Sequence["FunctionSet"]:
        """Connected sets of admitted functions: one for each known repair of the statements."""
        return (self,)

    @property
    def hull(self) -> "FunctionSet | None":
        """A convex set that holds every admitted function, if the parts are several or not all."""
        return None

    def find_lead(self, operands: Points, side: int, *, strict: bool) -> Lead | None:
        found = self.find(operands, lead(operands, side, strict=strict))
        if isinstance(found, Refuted):
            return None
        if len(operands) == 2:
            return Lead(int(np.sign(found.ranks[1] - found.ranks[0])))
        return Lead(side) if strict else self.find_lead(operands, side, strict=True) or Lead(0)
