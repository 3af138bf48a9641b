"""One criterion's marginal as a sum of I-splines, from de Boor's algorithm.

The parameters are the increments between neighbouring B-spline coefficients. Each multiplies a
feature that climbs from 0 at the worst value to 1 at the best. So continuity at the knots and the
zero at the worst value need no constraint, and a criterion's weight is the sum of its increments.
A `free` criterion has no weight to sum, so its parameters are the coefficients themselves, less the
first, which is 0.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prefdsl.compiler.numerics.bernstein import basis_at, bernstein_products, bernstein_to_powers
from prefdsl.compiler.numerics.sparse import spread
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.criteria import Criterion, Direction
from prefdsl.results.fit import Piece


@dataclass(frozen=True, eq=False)
class ISplines:
    criterion: Criterion
    breaks: Floats
    """Ascending, both ends included. A single break makes a marginal that is always 0."""
    degree: int = 1
    continuity: int = 0

    @property
    def pieces(self) -> int:
        return len(self.breaks) - 1

    @cached_property
    def size(self) -> int:
        return self.pieces and self.pieces * (self.degree - self.continuity) + self.continuity

    @property
    def is_free(self) -> bool:
        return self.criterion.direction is Direction.FREE

    @cached_property
    def runs(self) -> Floats:
        """The increments of a straight line that climbs by 1."""
        runs = self.runs_between(self.breaks / 2) / self.degree
        return np.asarray(runs / runs.sum())

    def runs_between(self, ends: NDArray[Any]) -> NDArray[Any]:
        """The gaps between the Greville abscissae, times the degree, in floats or integers."""
        knots = self._knot_vector(ends)
        return np.asarray(knots[self.degree :] - knots[: -self.degree])

    @cached_property
    def local(self) -> Ints:
        """For each piece, the parameters that act within it."""
        return self.reach if self.is_free else self.reach[:, 1:]

    @cached_property
    def reach(self) -> Ints:
        """For each piece, its coefficients. The very first has no place, and `forms` ignores it."""
        first = np.arange(self.pieces) * (self.degree - self.continuity)
        return np.asarray(np.maximum(first[:, None] + np.arange(-1, self.degree), 0))

    @cached_property
    def forms(self) -> Floats:
        """For each piece, the matrix from its coefficients to its Bernstein form."""
        forms = -np.diff(self.climbs, axis=2, prepend=1.0, append=0.0)
        forms[0, :, 0] = 0.0
        return forms

    @cached_property
    def slopes(self) -> Floats:
        """For each piece, the matrix from its parameters to the Bernstein form of du/dt."""
        return self.degree * np.diff(self.forms if self.is_free else self.climbs, axis=1)

    def shares(self, values: Floats) -> tuple[Ints, Floats]:
        """For each value, a few coefficients and the share that each has in the marginal there."""
        piece, t = locate(self.breaks, values)
        shares = np.einsum("nk,nki->ni", basis_at(self.degree, t), self.forms[piece])
        if self.criterion.direction is not Direction.DECREASING:
            return self.reach[piece], shares
        last = np.full(len(values), self.size - 1)
        return np.column_stack([self.reach[piece], last]), np.c_[-shares, np.ones(len(values))]

    def features(self, values: Floats) -> Floats:
        """For each value, the row that gives the marginal there from the parameters."""
        if not self.size:
            return np.zeros((len(values), 0))
        if self.is_free:
            return spread(*self.shares(values), self.size)
        if self.degree == 1:  # the usual case, in a fifth of the time
            ends = self.breaks / 2
            features = (values[:, None] / 2 - ends[:-1]) / (ends[1:] - ends[:-1])
            np.minimum(features[:, :-1], 1.0, out=features[:, :-1])
            np.maximum(features[:, 1:], 0.0, out=features[:, 1:])
        else:
            piece, t = locate(self.breaks, values)
            within = np.einsum("nk,nki->ni", basis_at(self.degree, t), self.climbs[piece])
            features = self._rows(piece, within, np.ones(self.size))
        return 1.0 - features if self.criterion.direction is Direction.DECREASING else features

    def coefficients(self, increments: Floats) -> Floats:
        """For each piece, the Bernstein form of the spline that rises so from 0."""
        rises = np.einsum("pki,pi->pk", self.climbs, increments[self.reach[:, 1:]])
        return np.asarray(rises + np.append(0.0, np.cumsum(increments))[self.reach[:, 1:2]])

    def marginal(self, parameters: Floats) -> tuple[Piece, ...]:
        if not self.size:
            return (Piece(self.criterion.low, self.criterion.high, (0.0,)),)
        increments = np.diff(parameters, prepend=0.0) if self.is_free else parameters
        coefficients = self.coefficients(increments)
        # From each piece's start, as a large constant would leave its rounding in every power.
        powers = (coefficients - coefficients[:, :1]) @ bernstein_to_powers(self.degree)
        powers[:, 0] = coefficients[:, 0]
        if self.criterion.direction is Direction.DECREASING:
            powers = 0.0 - powers
            powers[:, 0] += coefficients[-1, -1]
        ends = self.breaks.tolist()
        return tuple(Piece(ends[k], ends[k + 1], tuple(r)) for k, r in enumerate(powers.tolist()))

    def energies(self, widths: Floats) -> Floats:
        """For each piece, at these widths, the matrix of the integral of its squared slope."""
        products = bernstein_products(self.degree - 1)
        return np.asarray(self.slopes.mT @ products @ self.slopes / widths[:, None, None])

    @cached_property
    def widths(self) -> Floats:
        """Each piece's share of the range."""
        widths = np.diff(self.breaks / 2)
        return np.asarray(widths / widths.sum())

    @cached_property
    def climbs(self) -> Floats:
        """Entry [piece, k, i] is Bernstein coefficient k of the piece's i-th feature."""
        if self.degree == 1:
            return np.array([[[0.0], [1.0]]]).repeat(self.pieces, axis=0)
        return self._blossoms(self.breaks / 2)  # halved, so that no difference overflows

    def _rows(self, piece: Ints, within: NDArray[Any], tops: NDArray[Any]) -> NDArray[Any]:
        """Features before those of a value's piece are at their tops, and those after it at 0."""
        local = self.reach[piece, 1:]
        features = np.where(np.arange(self.size) < local[:, :1], tops, 0)
        np.put_along_axis(features, local, within, axis=1)
        return features

    def _knot_vector(self, ends: NDArray[Any]) -> NDArray[Any]:
        repeats = np.full(len(ends), self.degree - self.continuity)
        repeats[[0, -1]] = self.degree
        return np.repeat(ends, repeats)

    def _blossoms(self, ends: NDArray[Any]) -> NDArray[Any]:
        """`climbs` in floats or rationals: blossoms at k right ends and degree - k left ends."""
        degree = self.degree
        knots = self._knot_vector(ends)[self.reach[:, 1:2] + np.arange(2 * degree)]
        points = np.tri(degree + 1, degree, -1, dtype=np.int64)[None, None]
        for step in range(degree):
            at = np.where(np.arange(degree + 1) > step, ends[1:, None], ends[:-1, None])
            left, right = knots[:, None, step:degree], knots[:, None, degree : 2 * degree - step]
            share = ((at[:, :, None] - left) / (right - left))[..., None]
            points = points[:, :, :-1] + share * (points[:, :, 1:] - points[:, :, :-1])
        return np.asarray(points[:, :, 0])


def locate(breaks: Floats, values: Floats) -> tuple[Ints, Floats]:
    """The piece that holds each value, and its place t within the piece."""
    piece = np.searchsorted(breaks[1:-1], values, side="right")
    start, end = breaks[piece] / 2, breaks[piece + 1] / 2
    return piece, (values / 2 - start) / (end - start)
