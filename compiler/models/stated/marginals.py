"""The random marginals of the stated distribution: each is a weight times a mix of extreme shapes.

A monotone marginal mixes single increments, and a concave or convex one mixes hinges. Its mix is
uniform on a simplex. A free marginal has a mix (b, 1 − b) for each coefficient b of its spline.
Values are positions: 0 at the criterion's worst end, and 1 at its best.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from prefdsl.compiler.families.splines.spline import Spline
from prefdsl.compiler.numerics.bernstein import subdivision
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.criteria import Direction

_DENSE = 48
"""With more shapes than this, a table of features costs more than a look-up of the knots."""
_GRID = np.linspace(0, 1, 65)
_INTERVALS = 8, 40
"""The fewest in the grid of a piece, and in that of a whole spline."""


@dataclass(frozen=True, eq=False)
class Marginal:
    criterion: int
    spline: Spline
    """On positions, so it is increasing or free."""
    lows: Floats
    highs: Floats
    """The ends of each point's cell."""
    overhang: float = 0.0
    """How far below 0 an increment or a hinge may go. `shape_rows` then keep the shape."""

    @property
    def size(self) -> int:
        return 2 * (self.spline.size + 1) if self.spline.is_free else self.spline.size

    @property
    def simplex_size(self) -> int:
        return 2 if self.spline.is_free else self.size

    @property
    def concentration(self) -> float:
        """Of its weight's Dirichlet. A free marginal spans only a part of its weight, so it gets
        more, and then spans as much as any other on average."""
        return (self.spline.size + 2) / self.spline.size if self.spline.is_free else 1.0

    @cached_property
    def unknown(self) -> Ints:
        """The points whose cell is an interval."""
        return np.flatnonzero(self.lows != self.highs)

    @cached_property
    def known(self) -> Floats:
        """An unknown cell is at 0, where it adds nothing."""
        return np.where(self.lows == self.highs, self.lows, 0.0)

    def at_points(self, points: Ints) -> "Marginal":
        return replace(self, lows=self.lows[points], highs=self.highs[points])

    def features(self, positions: Floats) -> Floats:
        """For each position, the value there of each extreme shape."""
        features = self.spline.features(positions)
        if self.spline.is_free:
            pairs = np.zeros((len(positions), self.size))
            pairs[:, 0], pairs[:, 2::2] = (1 - features.sum(axis=1)).round(15), features
            return pairs
        return self._on_mix(features)

    def widened(self) -> "Marginal":
        """With a simplex so wide that it holds every spline of the shape."""
        return replace(self, overhang=2.0**self.spline.degree * self.spline.needs_polynomials)

    def shape_rows(self) -> Floats:
        """On a widened mix: the certificates' Bernstein coefficients on a grid, which suffice."""
        spline = self.spline
        if not self.overhang:
            return np.zeros((0, self.size))
        grid = np.linspace(0, 1, 1 + max(_INTERVALS[0], _INTERVALS[1] // spline.pieces))
        ends = np.column_stack([1 - grid, grid])
        parts = subdivision(spline.certificates.shape[1] - 1, ends[:-1], ends[1:])
        rows = [spline.bend_rows]
        for certificate, local in zip(spline.certificates, spline.local, strict=True):
            rows.append(np.concatenate(parts @ certificate) @ np.eye(self.size)[local])
        return self._on_mix(np.vstack(rows))

    def position(self, points: Ints | int, shares: Floats) -> Floats:
        """So far through the points' cells. Levels are discrete, and take equal parts."""
        lows, highs = self.lows[points], self.highs[points]
        if steps := max(len(self.spline.criterion.levels) - 1, 0):
            count = np.rint((highs - lows) * steps) + 1
            return np.asarray((np.rint(lows * steps) + np.floor(shares * count)) / steps)
        return np.asarray(lows + shares * (highs - lows))

    def values(self, mixes: Floats) -> Floats:
        """A row of the known cells' values for each row of mixes."""
        if self._knots is None:
            return mixes @ self._table.T
        return self._coefficients(mixes).take(self._knots, axis=1)

    def values_at(self, mixes: Floats, positions: Floats) -> Floats:
        """The same of a monotone marginal, with a row of positions for each row of mixes."""
        if self.size == 1:
            return mixes * positions
        places, shares = self.spline.shares(positions.ravel())
        own = np.take_along_axis(self._coefficients(mixes), 1 + places.reshape(len(mixes), -1), 1)
        return np.asarray(np.vecdot(own.reshape(shares.shape), shares).reshape(positions.shape))

    def spans(self, mixes: Floats) -> Floats:
        """From a free marginal's lowest value to its highest."""
        is_polygon = self.spline.degree == 1
        values = mixes[:, ::2] if is_polygon else mixes @ self.features(_GRID).T
        return np.asarray(np.ptp(values, axis=1))

    def _on_mix(self, rows: Floats) -> Floats:
        """From rows on the increments."""
        if bend := self.spline.bend:
            runs = self.spline.runs[::bend]
            rows = np.cumsum(rows[:, ::bend] * runs, axis=1) / np.cumsum(runs)
        return self._stretched(rows)

    def _stretched(self, rows: Floats) -> Floats:
        """The map from a widened simplex, which is its own transpose."""
        if not self.overhang:
            return rows
        return np.asarray(rows + self.overhang * (self.size * rows - rows.sum(1, keepdims=True)))

    def _coefficients(self, mixes: Floats) -> Floats:
        """Of the B-splines, the first included."""
        if self.spline.is_free:
            return mixes[:, ::2]
        mixes = self._stretched(mixes)
        if bend := self.spline.bend:
            runs = self.spline.runs[::bend]
            slopes = np.cumsum((mixes / np.cumsum(runs))[:, ::-1], axis=1)[:, ::-1]
            mixes = (slopes * runs)[:, ::bend]
        return np.cumulative_sum(mixes, axis=1, include_initial=True)

    @cached_property
    def _table(self) -> Floats:
        return self.features(self.known)

    @cached_property
    def _knots(self) -> Ints | None:
        breaks = self.spline.breaks
        is_large = self.spline.degree == 1 and self.size > _DENSE
        is_on_knots = is_large and np.isin(self.known, breaks).all()
        return np.searchsorted(breaks, self.known) if is_on_knots else None


def as_weighted(marginal: Marginal) -> Iterator[Marginal]:
    """A free straight line is a rising one and a falling one, each with a weight of its own.

    The difference of two exponential weights is one such weight with a random sign.
    """
    spline = marginal.spline
    if not spline.is_free or spline.size > 1:
        yield marginal
        return
    rising = replace(spline, criterion=replace(spline.criterion, direction=Direction.INCREASING))
    for positions in marginal.lows, 1 - marginal.lows:
        yield Marginal(marginal.criterion, rising, positions, positions)
