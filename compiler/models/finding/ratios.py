"""The least ratio of two conditions over a set of functions, by bisection on `find`.

top / bottom can be below p / q exactly when some function has p·bottom − q·top > 0. The search
halves the exponent first and the digits then, and ends on the simplest fraction that is left.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from prefdsl.compiler.models.finding.outcomes import Find, Found
from prefdsl.compiler.statements.rows import Rows, above, stacked
from prefdsl.ir.points import Points
from prefdsl.ir.statements import NONE

_PRECISION = Fraction(1, 10**8)
_LARGEST_FACTOR = 2**61
_REACH = 2**50
"""A ratio beyond this, or its inverse, is lost in a float's rounding."""


@dataclass(frozen=True, eq=False)
class Ratio:
    """(U(1) − U(0)) / (U(2) − U(0)) on three points, each side with a sign.

    It is taken over the functions with a top of at least 0 and a bottom above 0.
    """

    points: Points
    signs: tuple[int, int] = 1, 1

    @property
    def sides(self) -> Rows:
        """The top and the bottom, as those conditions."""
        top, bottom = (1, 0)[:: self.signs[0]], (2, 0)[:: self.signs[1]]
        return above(*np.transpose([top, bottom]), strict=[False, True])

    def below(self, bound: Fraction) -> Rows:
        """The conditions that it is below a bound."""
        top, bottom = -self.signs[0] * bound.denominator, self.signs[1] * bound.numerator
        terms = sorted([(top, 1), (bottom, 2), (-top - bottom, 0)], reverse=True)
        signs, points = np.array([*terms, (0, NONE)]).T
        none = np.array([NONE])
        return stacked(self.sides, Rows(points[None], signs[None], np.array([True]), none, none))


def least_by_bisection(find: Find, ratio: Ratio) -> float:
    """The ratio has a value under some function."""

    def can_be_below(bound: Fraction) -> bool:
        return isinstance(find(ratio.points, ratio.below(bound)), Found)

    low, high = Fraction(1, _REACH), Fraction(_REACH)
    if can_be_below(low):
        return 0.0
    while high > low * (1 + _PRECISION):
        middle = Fraction(math.sqrt(low * high))
        room = min((high - middle) / 8, (middle - low) / 8)
        trial = _simplest(middle - room, middle + room)
        if max(trial.as_integer_ratio()) > _LARGEST_FACTOR:
            break
        low, high = (low, trial) if can_be_below(trial) else (trial, high)
    return float(_simplest(low, high))


def _simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction of the least denominator between two, by continued fractions."""
    if (whole := math.ceil(low)) <= high:
        return Fraction(whole)
    return whole - 1 + 1 / _simplest(1 / (high - whole + 1), 1 / (low - whole + 1))
