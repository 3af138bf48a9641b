"""The same I-splines in exact arithmetic, for models whose verdicts are proofs.

Every parameter is an increment here, whatever the direction. Each feature is an integer that climbs
from 0 to its scale.
"""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from math import gcd, lcm

import numpy as np

from prefdsl.compiler.families.splines.knots import place_knots
from prefdsl.compiler.families.splines.spline import Spline, degree_and_continuity
from prefdsl.compiler.numerics.bernstein import basis_at_pairs
from prefdsl.compiler.numerics.exact.numbers import Vector, integers, rationals
from prefdsl.ir.arrays import Floats, Objects
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.points import Points
from prefdsl.ir.requests import Shape


@dataclass(frozen=True, eq=False, kw_only=True)
class ExactSpline(Spline):
    knots: list[Fraction]
    """`breaks` has their nearest floats."""
    _by_width: dict[int, tuple[Objects, Objects]] = field(default_factory=dict)

    @staticmethod
    def of(criterion: Criterion, shape: Shape, column: Points) -> "ExactSpline":
        knots = place_knots(criterion, shape, column)
        breaks = np.array(knots, dtype=np.float64)
        return ExactSpline(criterion, breaks, *degree_and_continuity(criterion, shape), knots=knots)

    @cached_property
    def climbs(self) -> Floats:
        numerators, denominators = self._exact_climbs
        return np.asarray(numerators / denominators[:, None], dtype=np.float64)

    def in_one_unit(self, column: Points) -> tuple[Objects, Objects]:
        """The column's values and the knots, as the least integers in proportion."""
        numerators, denominator = column.integers()
        unit = lcm(denominator, self._ends.denominator)
        values = numerators[:, 0] * (unit // denominator)
        ends = self._ends.numerators * (unit // self._ends.denominator)
        common = gcd(*ends, *values) or 1
        return values // common, ends // common

    def exact_features(self, values: Objects, ends: Objects) -> tuple[Objects, Objects]:
        """A row for each value, and each column's scale. Past the ends they change no more."""
        if not self.size:
            return np.zeros((len(values), 0), dtype=object), integers([])
        climbs, scales = self._scaled_climbs(ends)
        values = np.minimum(np.maximum(values, ends[:1]), ends[-1:])
        piece = np.searchsorted(ends[1:-1], values, side="right")
        basis = basis_at_pairs(self.degree, ends[piece + 1] - values, values - ends[piece])
        return self._rows(piece, (basis[:, None] @ climbs[piece])[:, 0], scales), scales

    def exact_slopes(self, scales: Objects) -> Objects:
        """`slopes` for features of these scales, but for a positive factor for each piece."""
        numerators, denominators = self._exact_climbs
        slopes = np.diff(numerators, axis=1) * (scales[self.local] // denominators)[:, None]
        return np.asarray(slopes // np.gcd.reduce(slopes.reshape(self.pieces, -1, 1), 1)[:, None])

    def _scaled_climbs(self, ends: Objects) -> tuple[Objects, Objects]:
        """Whole multiples of `climbs`, and the scales. Most queries come in the same unit."""
        if (width := ends[-1] - ends[0]) not in self._by_width:
            (numerators, denominators), local = self._exact_climbs, self.reach[:, 1:]
            denominators = denominators * np.diff(ends)[:, None] ** self.degree
            scales = np.ones(self.size, dtype=object)
            np.lcm.at(scales, local, denominators)
            self._by_width[width] = numerators * (scales[local] // denominators)[:, None], scales
        return self._by_width[width]

    @cached_property
    def _ends(self) -> Vector:
        return Vector.of(self.knots)

    @cached_property
    def _exact_climbs(self) -> tuple[Objects, Objects]:
        """Numerators [piece, k, i] over denominators [piece, i]."""
        climbs = self._blossoms(rationals(self._ends.numerators))
        above, below = np.frompyfunc(lambda ratio: (int(ratio.p), int(ratio.q)), 1, 2)(climbs)
        denominators = np.lcm.reduce(below, axis=1)
        return above * (denominators[:, None] // below), denominators
