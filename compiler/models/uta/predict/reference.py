"""The reference curve of a criterion: what its marginal is presumed to be, before any statement.

It follows the ranks of the criterion's values, so that a skewed column counts as much as an even
one, and a range that is too wide as much as one that fits. A concave or convex one is then
bent that way.
"""

import numpy as np

from prefdsl.compiler.families.splines.spline import Spline
from prefdsl.ir.arrays import Floats
from prefdsl.ir.criteria import Curvature

_LEAST_LINE = 0.1
"""The straight line's least share in the reference curve."""
_SAMPLING_NOISE = 1 / 3
"""Twice the summed squared distance between ranks and line that evenly drawn values show."""
FEW_VALUES = 5
"""So few say nothing against a declared range, however little of it they fill."""
_TRUST = 4
"""With this power of their number, more values overrule the range: ten can, if they fill a 16th."""
_UNUSED = 0.5
"""The most that the curve rises in the unused ends of a range, beside 1 among the values."""
_LEAST_SHARE = 1e-3
"""Of an even share. It keeps a sliver of a piece from making the program ill conditioned."""
_TAPER = 0.5
"""A concave or convex curve is steeper by this share at one end, and flatter at the other."""


def reference_increments(
    spline: Spline, values: Floats, is_stretched: bool
) -> tuple[Floats, Floats]:
    """Each increment's share of the reference curve, and its mean, in units of that curve.

    The curve is read at the knot averages, which is Schoenberg's approximation and keeps every
    increment positive. A stretched one is scaled to vary as much among the values as the curve.
    """
    halves = spline.breaks / 2
    low, width = halves[0], halves[-1] - halves[0]
    places, averages = (values / 2 - low) / width, (halves - low) / width
    if spline.degree > 1:
        averages = np.append(0.0, np.cumsum(spline.runs))
    curve = _curve(places)
    heights = np.interp(averages, *curve)
    shares = np.maximum(heights[1:] - heights[:-1], _LEAST_SHARE / spline.size)
    if spline.bend:
        shares = _bent(shares[:: spline.bend], spline.runs[:: spline.bend])[:: spline.bend]
    is_stretched |= spline.criterion.curvature is Curvature.LINEAR
    if not is_stretched or places[0] == places[-1]:
        return shares, shares
    wanted = np.interp(places, *curve).std()
    found = np.interp(places, averages, np.append(0, np.cumsum(shares))).std()
    return shares, shares * (wanted / found if found else 1.0)


def _bent(rises: Floats, runs: Floats) -> Floats:
    """A strictly concave curve of the same height, from the least concave one above the given.

    That one comes from pooling adjacent violators.
    """
    pools: list[tuple[float, float, int]] = []
    for rise, run in zip(rises.tolist(), runs.tolist(), strict=True):
        pool = rise, run, 1
        while pools and pools[-1][0] * pool[1] < pool[0] * pools[-1][1]:
            last = pools.pop()
            pool = pool[0] + last[0], pool[1] + last[1], pool[2] + last[2]
        pools.append(pool)
    rises = runs * np.repeat([rise / run for rise, run, _ in pools], [size for *_, size in pools])
    heights = (np.cumsum(rises) - rises / 2) / rises.sum()
    return np.asarray(rises * (1 + _TAPER * (1 - 2 * heights)))


def _curve(places: Floats) -> tuple[Floats, Floats]:
    """The corners of the reference curve over 0..1, given the values' ascending places there.

    It rises by 1 from the least value to the greatest, or over the whole range if they are few.
    The ranks are shrunk toward the line as by James and Stein: wholly, unless they differ from it
    by more than sampling would explain. Past the values the curve goes on at its mean slope, or
    flatter where the range is much too wide.
    """
    edges = np.concatenate(([True], places[1:] > places[:-1], [True])).nonzero()[0]
    if len(edges) < 3:
        return np.array([0.0, 1.0]), np.array([0.0, 1.0])
    distinct, counts, middles = places[edges[:-1]], edges[1:] - edges[:-1], edges[1:] + edges[:-1]
    first, last = distinct.item(0), distinct.item(-1)
    ranks = (middles - middles[0]) / (middles[-1] - middles[0])
    toward_line = (distinct - first) / (last - first) - ranks
    distance = max(float(toward_line**2 @ counts), _SAMPLING_NOISE)
    used = ranks + min(_LEAST_LINE + _SAMPLING_NOISE / distance, 1.0) * toward_line
    slope = min(max((len(places) / FEW_VALUES) ** _TRUST, 1.0), 1 / (last - first))
    rise = slope * (last - first)
    most = max(1 - rise, _UNUSED)
    slope *= most / max(slope * (first + 1 - last), most)
    before, after = slope * first, slope * (1 - last)
    heights = np.concatenate(([0.0], before + rise * used, [before + rise + after]))
    return np.concatenate(([0.0], distinct, [1.0])), heights
