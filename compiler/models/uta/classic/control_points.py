"""Knot insertion: control points that bound a free marginal from outside, and close in on it.

A spline is a weighted mean of its control points, so one of them is at least as high as its peak.
Halving the knot intervals gives finer control points, each a weighted mean of coarser ones, and
quarters their distance from the curve. So some line of ever finer ones stays at or above the peak,
and likewise at or below the trough.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from prefdsl.compiler.families.splines.spline import Spline
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.numerics.sparse import spread
from prefdsl.ir.arrays import Floats

Knots = tuple[float, ...]
"""The knots under one B-spline, counted in pieces, so that halving them is exact."""


@dataclass(frozen=True, eq=False)
class ControlPoint:
    knots: Knots
    row: Floats
    """Gives the control point's height from the parameters."""
    on_curve: Floats
    """Gives the marginal's value at the same place."""


class ControlPolygon:
    def __init__(self, spline: Spline, part: slice, width: int) -> None:
        self._spline, self.part, self._width = spline, part, width
        self.name = spline.criterion.name
        self._made: dict[Knots, ControlPoint] = {}
        repeats = np.full(spline.pieces + 1, spline.degree - spline.continuity)
        repeats[[0, -1]] = spline.degree + 1
        self.coarsest = self._over(np.repeat(np.arange(spline.pieces + 1.0), repeats).tolist())
        if places := spline.criterion.places:
            self.coarsest = [self.coarsest[level] for level in np.argsort(places)]
        self.samples = np.array([control.on_curve for control in self.coarsest])

    def finer(self, control: ControlPoint) -> list[ControlPoint]:
        """The control points of the next level in which this one has a share."""
        middles = [(left + right) / 2 for left, right in pairwise(control.knots) if left < right]
        return self._over(sorted([*control.knots, *middles]))

    def _over(self, knots: Sequence[float]) -> list[ControlPoint]:
        size = self._spline.degree + 2
        windows = [tuple(knots[first : first + size]) for first in range(len(knots) - size + 1)]
        self._made |= {each: self._control(each) for each in windows if each not in self._made}
        return [self._made[each] for each in windows]

    def _control(self, knots: Knots) -> ControlPoint:
        """The blossom, at the inner knots, of any piece under the B-spline; best the widest."""
        spline, ends = self._spline, self._spline.breaks / 2
        ends = ends - ends[0]
        piece = max(range(int(knots[0]), int(np.ceil(knots[-1]))), key=spline.widths.__getitem__)
        inner = np.interp(knots[1:-1], np.arange(len(ends)), ends)
        rows = np.zeros((2, self._width))
        rows[0, self.part] = self._blossom(piece, inner, ends)
        own = min(int(np.searchsorted(ends[1:], inner.mean())), spline.pieces - 1)
        rows[1, self.part] = self._blossom(own, np.full_like(inner, inner.mean()), ends)
        return ControlPoint(knots, *rows)

    def _blossom(self, piece: int, places: Floats, ends: Floats) -> Floats:
        points = self._spline.forms[piece]
        for t in (places - ends[piece]) / (ends[piece + 1] - ends[piece]):
            points = points[:-1] + t * (points[1:] - points[:-1])
        return spread(self._spline.local[piece][None], points, self._spline.size).ravel()


def control_polygons(space: Space) -> list[ControlPolygon]:
    """For each free criterion that varies."""
    parts = space.basis.parts()
    free = [(spline, part) for spline, part in parts if spline.is_free and spline.size]
    return [ControlPolygon(spline, part, space.size) for spline, part in free]
