"""Linear rows that close in, from both sides, on "this polynomial slope has its sign on [0, 1]".

On a grid, the sign at each grid point is necessary, and the sign of the Bernstein coefficients
on each interval is sufficient. So the first rows prove "no function", the second prove "this
function", and a finer grid narrows the gap between them.
"""

from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

import numpy as np

from prefdsl.compiler.families.features import Features, Function
from prefdsl.compiler.numerics.bernstein import subdivision, turning_points
from prefdsl.compiler.numerics.exact.numbers import integers, unit_rows
from prefdsl.ir.arrays import Objects


class Grid:
    def __init__(self, features: Features, intervals: int) -> None:
        self._features = features
        places = [Fraction(k, intervals) for k in range(intervals + 1)]
        self._places = [places[:] for _ in features.slopes]

    def necessary(self) -> Objects:
        return self._rows([[(t, t) for t in places] for places in self._places], slice(1))

    def further(self) -> Objects:
        """The rows that, with the necessary ones, are sufficient."""
        return self._rows([list(pairwise(places)) for places in self._places], slice(1, -1))

    def refine(self, function: Function, fineness: int) -> None:
        """Add a grid point near each trough of the function's slope, unless the grid proves it.

        A trough that is well above 0 needs one too, as Bernstein coefficients may lie far below it.
        """
        for slope, places in zip(self._features.slopes, self._places, strict=True):
            exact = slope.exact @ function.exact[slope.columns]
            at, _ = turning_points(unit_rows(exact))
            turns = [Fraction(t).limit_denominator(fineness) for t in at.tolist()]
            for start, end in pairwise(places[:]):
                if (_restricted(len(exact) - 1, start, end) @ exact < 0).any():
                    places += {t for t in turns if start < t < end} or [(start + end) / 2]
            places.sort()

    def _rows(self, intervals: list[list[tuple[Fraction, Fraction]]], part: slice) -> Objects:
        blocks = [np.zeros((0, self._features.width), dtype=object)]
        for slope, own in zip(self._features.slopes, intervals, strict=True):
            local = np.vstack([_restricted(len(slope.exact) - 1, *ends)[part] for ends in own])
            blocks.append(np.zeros((len(local), self._features.width), dtype=object))
            blocks[-1][:, slope.columns] = local @ slope.exact
        return np.vstack(blocks)


@lru_cache(maxsize=4096)
def _restricted(degree: int, start: Fraction, end: Fraction) -> Objects:
    """Row k gives a positive multiple of Bernstein coefficient k on [start, end]."""
    pairs = integers([[t.denominator - t.numerator, t.numerator] for t in (start, end)])
    return np.asarray(subdivision(degree, pairs[:1], pairs[1:])[0])
