"""The best and worst rank of each point.

A's best rank breaks the fewest of the conditions "A is at least B"; its worst rank breaks the
fewest of "B is above A". Every function found on the way narrows the search for every point.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.rows import Rows
from prefdsl.compiler.search.fewest import Check, Fewest, Held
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
        self.not_below = among(relation, Verdict.BETTER, Verdict.NOT_WORSE, Verdict.EQUAL)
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
            broken = int(self.best[point] - self.floor[point])
        else:
            conditions = above(rivals, point, strict=True)
            broken = int(self.ceiling[point] - self.worst[point])
        if not broken:
            return
        weights = np.ones(len(rivals), dtype=np.int64)
        not_below = self.not_below[np.ix_(rivals, rivals)]
        implies = not_below if upward else not_below.T
        fewest = Fewest(weights, self.checker(conditions), self.model.settings.check_time, implies)
        if fewest.improve(broken):
            broken = fewest.weight(fewest.best)
        if upward:
            self.best[point] = self.floor[point] + broken
        else:
            self.worst[point] = self.ceiling[point] - broken

    def checker(self, conditions: Rows) -> Check:
        def check(kept: Ints) -> Held | Ints:
            outcome = self.model.find(self.points, conditions.take(kept))
            if isinstance(outcome, Refuted):
                return kept[outcome.core]
            self.reached(outcome.ranks, outcome.ranks)
            upper, lower = outcome.ranks[conditions.points[:, :2].T]
            return Held(upper + conditions.strict > lower)

        return check

    def reached(self, at_least: Ints, at_most: Ints) -> None:
        """Take note of an admitted function whose ranks lie between these."""
        np.minimum(self.best, at_most, out=self.best)
        np.maximum(self.worst, at_least, out=self.worst)
