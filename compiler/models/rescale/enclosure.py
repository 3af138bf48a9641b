"""Linear cuts that enclose the set of `within = K`, which is small beside the polyhedron.

A point w of the set is least in the norm Σ c_j·w_j² for some 1 ≤ c ≤ K². So for the unscaled fit v,
Σ c_j·w_j·(w_j − v_j) ≤ 0, and adding any g·w gives g·w ≤ Σ max over c of (g_j + c·v_j)² / 4c.
That is convex in c, so c is 1 or K². With g = K·v it is Kantorovich's inequality.
"""

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from prefdsl.compiler.numerics.exact.numbers import Vector
from prefdsl.ir.arrays import Floats, Objects

_WORTH_A_CUT = 0.002
"""The least excess, as a share of K·‖v‖²."""


class KantorovichCuts:
    def __init__(self, unscaled: Vector, within: Fraction) -> None:
        self._exact, self._floats, self._within = unscaled.fractions(), unscaled.floats(), within

    @cached_property
    def first_cut(self) -> Objects:
        """A row over (w, t) that is at least 0 all over the set."""
        return self._cut(float(self._within) * self._floats)

    def cut_off(self, point: Vector) -> Objects | None:
        """The cut that a point breaks most, if it breaks one clearly."""
        fit, within = self._floats, float(self._within)
        side = np.where(fit < 0, -1, 1)
        weights, size = point.floats() * side, np.abs(fit)
        outer = 2 * weights - size
        inner = np.clip(within**2 * outer, -within * size, within * size)
        slopes = np.where(np.abs(outer) > within * size, outer, inner) * side
        bound = np.maximum(*((slopes + c * fit) ** 2 / (4 * c) for c in (1, within**2))).sum()
        excess = slopes @ point.floats() - bound
        return self._cut(slopes) if excess > _WORTH_A_CUT * within * (fit @ fit) else None

    def _cut(self, slopes: Floats) -> Objects:
        exact = [_rounded_up(Fraction(slope)) for slope in slopes]
        bound = _rounded_up(
            sum(
                (
                    max((slope + c * weight) ** 2 / (4 * c) for c in (1, self._within**2))
                    for slope, weight in zip(exact, self._exact, strict=True)
                ),
                Fraction(0),
            )
        )
        return Vector.of([*(-slope for slope in exact), bound]).numerators


def _rounded_up(number: Fraction) -> Fraction:
    """To about 30 bits, which keeps the integers of later steps short."""
    step = Fraction(2) ** (number.numerator.bit_length() - number.denominator.bit_length() - 30)
    return math.ceil(number / step) * step
