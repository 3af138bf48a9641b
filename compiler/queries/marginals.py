"""One function's marginals in tables, and their inverse: the nearest value that adds some points.

A table holds every place where its marginal turns, so between those it is monotone. A binary search
finds the cell in which each monotone run crosses a height, and the Illinois method the place in it.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Protocol

import numpy as np

from prefdsl.compiler.families.splines.function import TIE, AdditiveFunction, outline
from prefdsl.compiler.statements.lowering import at_best_or_worst
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.points import Points
from prefdsl.ir.rules import Bound

_CELLS = 256
_ROUNDS = 40
_NOISE = 1e-13
"""What rounding may leave in a contribution, as a share of the largest."""
_DIGITS = 11
"""Of a value that is found, counted from the width of its range."""


class ValueFunction(Protocol):
    def contributions(self, points: Points) -> Floats: ...
    def scores(self, points: Points) -> Floats: ...
    def ranks(self, points: Points) -> Ints: ...
    def classes(self, points: Points) -> Ints: ...
    def thresholds(self) -> dict[str, float]: ...


class Marginals:
    def __init__(
        self,
        function: ValueFunction,
        criteria: tuple[Criterion, ...],
        pieces: AdditiveFunction | None,
    ) -> None:
        self.function, self.criteria = function, criteria
        turns = [np.zeros(0)] * len(criteria)
        if pieces:
            turns = [outline(each)[0] for each in pieces.marginals]
        self._places = [
            np.arange(len(each.levels), dtype=np.float64)
            if each.levels
            else np.union1d(np.linspace(each.low, each.high, _CELLS + 1), own)
            for each, own in zip(criteria, turns, strict=True)
        ]
        heights = self._heights = self._tabulated(self._places)
        self.floors = np.array([own.min() for own in heights])
        self.ceilings = np.array([own.max() for own in heights])
        self._noise = _NOISE * np.abs([self.floors, self.ceilings]).max()
        spans = self.ceilings - self.floors
        self.tie = TIE * spans.sum()
        """Points that count as none."""
        self.weights = np.where(spans > self.tie, spans, 0.0)

    def swings(self) -> Points:
        """The worst point, and then the same with each criterion in turn at its best."""
        pairs = zip(self._places, self._heights, strict=True)
        worst, best = np.array([xs[[ys.argmin(), ys.argmax()]] for xs, ys in pairs]).T
        return Points(np.where(np.eye(len(best) + 1, len(best), -1, dtype=bool), best, worst))

    def is_straight(self, criterion: int) -> bool:
        places, heights = self._places[criterion], self._heights[criterion]
        line = np.interp(places, places[[0, -1]], heights[[0, -1]])
        return bool(np.abs(heights - line).max() <= self.tie)

    def values_adding(self, points: Points, needed: Floats, bounds: Sequence[Bound] = ()) -> Floats:
        """For each point and criterion, the nearest value that adds so many points; else NaN.

        It lies in the range, or between the range and a value outside it. Where several values
        add as much, the `bounds` choose among them.
        """
        now = at_best_or_worst(points, self.criteria, -1).values
        heights = self.function.contributions(points) + needed[:, None]
        places = [
            np.union1d(own, [column.min(), column.max()])
            for own, column in zip(self._places, now.T, strict=True)
        ]
        cells = np.full((4, *now.shape), np.nan)
        for at, table in enumerate(zip(places, self._tabulated(places), strict=True)):
            each = self.criteria[at]
            own = [b for b in bounds if b.criterion == at and (each.levels or not each.direction)]
            find = self._level if each.levels else self._cell
            cells[:, :, at] = find(each, *table, now[:, at], heights[:, at], own)
        found = self._refined(cells, heights, now)
        for at, each in enumerate(self.criteria):
            if each.low < each.high:
                digits = _DIGITS - int(np.floor(np.log10(each.high - each.low)))
                found[:, at] = found[:, at].round(digits) + 0.0
        return found

    def _tabulated(self, places: list[Floats]) -> list[Floats]:
        longest = max(map(len, places))
        table = np.column_stack([np.resize(own, longest) for own in places])
        heights = self.function.contributions(Points(table))
        return [column[: len(own)] for column, own in zip(heights.T, places, strict=True)]

    def _level(
        self,
        criterion: Criterion,
        places: Floats,
        table: Floats,
        now: Floats,
        heights: Floats,
        bounds: Sequence[Bound],
    ) -> Floats:
        """A cell of no width. Of categories, the nearest is the one that is worth least."""
        found, distance = np.full(len(now), np.nan), np.full(len(now), np.inf)
        order = np.argsort(table, kind="stable")
        for level in order[allowed(places[order], bounds)].tolist():
            steps = np.abs(level - now) * criterion.is_ordered
            is_nearer = (table[level] >= heights - self.tie) & (steps < distance)
            found[is_nearer], distance[is_nearer] = places[level], steps[is_nearer]
        return np.array([found, found, heights, heights])

    def _cell(
        self,
        criterion: Criterion,
        places: Floats,
        table: Floats,
        now: Floats,
        heights: Floats,
        bounds: Sequence[Bound],
    ) -> Floats:
        """The places on either side of the nearest crossing, and the marginal there."""
        cells, distance = np.full((4, len(now)), np.nan), np.full(len(now), np.inf)
        slack = TIE * (criterion.high - criterion.low)
        least, most = np.minimum(now, criterion.low), np.maximum(now, criterion.high)
        for run in _rising_runs(table, self._noise):
            xs, ys = places[run], np.maximum.accumulate(table[run])
            rows = np.flatnonzero((ys[0] < heights) & (heights <= ys[-1] + self.tie))
            wanted = np.minimum(heights[rows], ys[-1])
            upper = np.maximum(np.searchsorted(ys, wanted - self._noise), 1)
            own = np.array([xs[upper - 1], xs[upper], ys[upper - 1], ys[upper]])
            place = _interpolated(own, wanted)
            steps = np.abs(place - now[rows])
            is_within = (least[rows] - slack <= place) & (place <= most[rows] + slack)
            is_nearer = is_within & allowed(place, bounds) & (steps < distance[rows] - slack)
            rows = rows[is_nearer]
            cells[:, rows], distance[rows] = own[:, is_nearer], steps[is_nearer]
        return cells

    def _refined(self, cells: Floats, heights: Floats, now: Floats) -> Floats:
        """The Illinois method: false position, which halves the error of an end that stays."""
        heights = np.minimum(heights, cells[3])
        found, rows = _interpolated(cells, heights), np.arange(len(now))
        last = np.zeros(now.shape, dtype=np.int8)
        for _ in range(_ROUNDS):
            tried = found[rows]
            reached = self.function.contributions(Points(np.where(np.isnan(tried), now, tried)))
            is_off = (np.abs(reached - heights) > self._noise) & (cells[0] != cells[1])
            sides = np.where(is_off, np.where(reached < heights, -1, 1), 0)
            if not (going := is_off.any(axis=1)).any():
                break
            rows, cells = rows[going], cells[:, going]
            tried, reached, sides, last, heights, now = (
                each[going] for each in (tried, reached, sides, last, heights, now)
            )
            for end, side in enumerate((-1, 1)):
                is_moved = sides == side
                cells[end][is_moved], cells[end + 2][is_moved] = tried[is_moved], reached[is_moved]
                stays = is_moved & (last == side)
                cells[3 - end][stays] = (cells[3 - end][stays] + heights[stays]) / 2
            found[rows], last = np.where(sides != 0, _interpolated(cells, heights), tried), sides
        return found


def allowed(values: Floats, bounds: Sequence[Bound]) -> Bools:
    is_allowed = np.ones(len(values), dtype=bool)
    for bound in bounds:
        is_allowed &= bound.allows(values)
    return is_allowed


def _interpolated(cells: Floats, heights: Floats) -> Floats:
    start, end, low, high = cells
    shares = np.divide(heights - low, high - low, out=np.ones_like(low), where=high > low)
    return np.asarray(np.where(shares < 1, start + shares * (end - start), end))


def _rising_runs(table: Floats, noise: float) -> Iterator[Ints]:
    """The longest monotone runs of indices, each from its lowest end to its highest."""
    steps = np.diff(table)
    moving = np.flatnonzero(np.abs(steps) > noise)
    if len(moving):
        turns = moving[1:][np.diff(np.sign(steps[moving])) != 0]
        for first, last in pairwise([0, *turns.tolist(), len(steps)]):
            yield np.arange(first, last + 1)[:: 1 if table[last] > table[first] else -1]
