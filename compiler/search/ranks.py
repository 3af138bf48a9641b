"""The best and worst rank of each point.

A's best rank breaks the fewest of the conditions "A is at least B"; its worst rank breaks the
fewest of "B is above A". Every function found on the way narrows the search for every point.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.search.fewest import Fewest, Held
from prefdsl.compiler.search.finder import Finder, Refuted, above, among
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.criteria import Points
from prefdsl.ir.diagnostics import UncertainError
from prefdsl.ir.requests import Verdict


@dataclass(frozen=True, eq=False)
class RankRanges:
    best: Ints
    worst: Ints
    unknown: Bools
    """Where the two are only bounds on the range."""


def search(model: Finder, points: Points) -> RankRanges:
    return RankSearch(model, points).run()


class RankSearch:
    def __init__(self, model: Finder, points: Points) -> None:
        self.model, self.points = model, points
        relation = model.relation(points)
        self.contested = among(relation, Verdict.OPEN, Verdict.NOT_BETTER, Verdict.UNKNOWN)
        """[a, b]: b may or may not be above a."""
        self.floor = 1 + among(relation, Verdict.WORSE).sum(axis=1)
        self.ceiling = self.floor + self.contested.sum(axis=1)
        self.best, self.worst = self.ceiling.copy(), self.floor.copy()
        """Ranks that are known to be reached or passed."""

    def run(self) -> RankRanges:
        count = len(self.points)
        best, worst = self.floor.copy(), self.ceiling.copy()
        unknown = best < worst
        for point in np.flatnonzero(unknown).tolist():
            # Doubt about one point leaves the others to be settled.
            with suppress(UncertainError):
                self.model.settings.step("ranks", point, count)
                self.settle(point, upward=True)
                best[point] = self.best[point]
                self.settle(point, upward=False)
                worst[point] = self.worst[point]
                unknown[point] = False
        return RankRanges(best, worst, unknown)

    def settle(self, point: int, *, upward: bool) -> None:
        rivals = np.flatnonzero(self.contested[point])
        if upward:
            conditions = above(point, rivals, strict=False)
            broken = self.best[point] - self.floor[point]
        else:
            conditions = above(rivals, point, strict=True)
            broken = self.ceiling[point] - self.worst[point]

        def check(kept: Ints) -> Held | Ints:
            outcome = self.model.find(self.points, conditions.take(kept))
            if isinstance(outcome, Refuted):
                return kept[outcome.core]
            np.minimum(self.best, outcome.ranks, out=self.best)
            np.maximum(self.worst, outcome.ranks, out=self.worst)
            return Held((outcome.ranks[rivals] < outcome.ranks[point]) == upward)

        weights = np.ones(len(rivals), dtype=np.int64)
        Fewest(weights, check, self.model.settings.check_time).improve(int(broken))
