"""A marginal's mean over an interval, by Gauss-Legendre quadrature, which is exact on each piece.

Over levels it is the mean of the levels in the interval.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from prefdsl.ir.arrays import Floats
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.points import Points

Curve = Callable[[Floats], Floats]
"""Gives a number, or a row of them, for each value."""


def ends_of(points: Points, criteria: Sequence[Criterion]) -> Iterator[tuple[Floats, Floats]]:
    """For each criterion, the low and the high ends of its cells."""
    points = points.within(criteria)
    highs = points.values if points.upper is None else points.upper.values
    return zip(points.values.T, highs.T, strict=True)


def at_cells(
    curve: Curve, criterion: Criterion, breaks: Floats, degree: int, lows: Floats, highs: Floats
) -> Floats:
    """The curve at each known cell, and its mean over each other one.

    It is a polynomial of at most this degree between two breaks, and past the first and the last.
    """
    found = curve(lows)
    if (is_interval := lows < highs).any():
        lows, highs = lows[is_interval], highs[is_interval]
        if criterion.levels:
            sums = _running_sums(curve(np.arange(len(criterion.levels), dtype=np.float64)))
            totals = sums[highs.astype(np.int64) + 1] - sums[lows.astype(np.int64)]
            found[is_interval] = (totals.T / (highs - lows + 1)).T
        else:
            found[is_interval] = _means(curve, breaks, degree, lows, highs)
    return found


def _means(curve: Curve, breaks: Floats, degree: int, lows: Floats, highs: Floats) -> Floats:
    """Each interval is a part of a piece, then whole pieces, then a part of another."""
    nodes, weights = np.polynomial.legendre.leggauss(degree // 2 + 1)

    def integrals(starts: Floats, ends: Floats) -> Floats:
        """Halved, so that no width overflows."""
        middles, radii = starts / 2 + ends / 2, ends / 2 - starts / 2
        heights = np.array([curve(middles + node * radii) for node in nodes])
        return np.asarray((heights.T @ weights / 2 * radii).T)

    first, last = np.searchsorted(breaks, lows, "right"), np.searchsorted(breaks, highs) - 1
    has_break = first <= last
    first, last = first * has_break, last * has_break
    start, end = np.where(has_break, [breaks[first], breaks[last]], highs)
    sums = _running_sums(integrals(breaks[:-1], breaks[1:]))
    totals = integrals(lows, start) + (sums[last] - sums[first]) + integrals(end, highs)
    return np.asarray((totals.T / (highs / 2 - lows / 2)).T)


def _running_sums(terms: Floats) -> Floats:
    return np.cumsum(np.insert(terms, 0, 0.0, axis=0), axis=0)
