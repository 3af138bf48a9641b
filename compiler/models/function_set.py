"""Models that admit many value functions: `find`, `find_many` and `sample`."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from prefdsl.compiler.models.comparing import Comparing, Lead
from prefdsl.compiler.models.finding.knowledge import Knowledge
from prefdsl.compiler.models.finding.outcomes import NO, UNKNOWN, YES, Answers, Found, Refuted
from prefdsl.compiler.models.finding.rank_checks import RankChecks
from prefdsl.compiler.models.finding.ratios import Ratio, least_by_bisection
from prefdsl.compiler.models.finding.route import FindRoute, Route
from prefdsl.compiler.models.finding.search import PairSearch
from prefdsl.compiler.statements.operands import lead
from prefdsl.compiler.statements.rows import Rows, above
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.diagnostics import TimeLimitError
from prefdsl.ir.points import Points
from prefdsl.ir.spec import Spec

__all__ = ["NO", "UNKNOWN", "YES", "Answers", "Found", "FunctionSet", "Refuted"]


class FunctionSet(Comparing):
    """A kind supplies `kept` and `find`. The rest works from those, and `route` only speeds it."""

    _last_routes: tuple[Route, ...] = ()

    @property
    @abstractmethod
    def kept(self) -> Spec:
        """The spec with only the statements that every admitted function meets."""

    @abstractmethod
    def find(self, points: Points, conditions: Rows) -> Found | Refuted:
        """Look for an admitted function that meets conditions on the points' values.

        The conditions hold no thresholds, and may be none. Doubt and the time limit raise
        UncertainError. A search passes the same `points` object many times.
        """

    def find_many(
        self,
        points: Points,
        upper: ArrayLike,
        lower: ArrayLike,
        *,
        strict: bool,
        until: int | None = None,
        thresholds: bool = False,
    ) -> Answers:
        """For each pair: can `upper` be above `lower`, or level with it unless `strict`?

        Index `len(points)` names the top score, which all the questions of a call may ask to
        reach. With `thresholds`, index `len(points) + k` names the least value of class k + 1,
        which a point may be asked to be strictly above or below.

        Doubt and the time limit leave UNKNOWN. So may the rest of a row, once it holds `until`.
        """
        try:
            routes = self._routes(points, thresholds)
        except TimeLimitError:
            return np.full(np.broadcast(upper, lower).shape, UNKNOWN, dtype=np.int8)
        self._last_routes = ()  # Ctrl-C may leave a route half way through a change.
        answers = PairSearch(routes[0].known, upper, lower, strict, until).run(
            routes, self.settings
        )
        self._last_routes = routes
        return answers

    def sample(self, points: Points) -> Floats:
        """A row of rough scores for each of some well-spread admitted functions.

        They guide searches and never prove anything.
        """
        return -self.any_ranks(points)[None].astype(np.float64)

    def any_ranks(self, points: Points) -> Ints:
        """The points' exact ranks under some admitted function."""
        outcome = self.find(points, above(np.arange(0), 0, strict=False))
        assert isinstance(outcome, Found), "some function is admitted"
        return outcome.ranks

    @property
    def parts(self) -> Sequence["FunctionSet"]:
        """Connected sets of admitted functions: one for each known repair of the statements."""
        return (self,)

    @property
    def has_all_parts(self) -> bool:
        return True

    def every_part(self) -> Sequence["FunctionSet"]:
        """Raises UncertainError if the repairs are too many to list."""
        return self.parts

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

    def least_ratio(self, ratio: Ratio) -> float:
        """Of a ratio that has a value under some function. None need reach the least."""
        return least_by_bisection(self.find, ratio)

    def route(self, known: Knowledge) -> Route | None:
        """A quicker way than `find` to answer batches of questions on these points."""
        return None

    def rank_checks(self, points: Points, *, for_all: bool) -> RankChecks | None:
        """A quicker way than `find` to make the checks on the ranks of all the points, or one."""
        return None

    def _routes(self, points: Points, thresholds: bool) -> tuple[Route, ...]:
        """The routes to try in turn. Those of the last points are kept, with all that they know."""
        known = self._last_routes[0].known if self._last_routes else None
        if known and known.points is points and known.has_thresholds == thresholds:
            return self._last_routes
        self.settings.check_time()
        known = Knowledge(self.find, self.kept, points, thresholds=thresholds)
        quick = self.route(known) if self.settings.tuning.quick_routes else None
        return (quick, FindRoute(known)) if quick else (FindRoute(known),)
