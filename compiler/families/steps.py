"""The steps between knots as columns of a linear program, and the few of them that rows need."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from prefdsl.compiler.families.features import Integers
from prefdsl.compiler.families.knot_chains import ChainFeatures
from prefdsl.compiler.numerics.exact.numbers import EPSILON, ROOMY
from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.statements import NONE

_LARGEST = 2**40
_NOISE = 1e-7
_BYTE = 32
"""Four numbers below this add up within 8 bits."""


@dataclass(frozen=True, eq=False, kw_only=True)
class StepFeatures(ChainFeatures):
    @staticmethod
    def of(
        codes: Ints, lengths: Ints, owners: Ints, signs: Ints, on_range: Bools
    ) -> "StepFeatures":
        """`codes` counts the steps below each point."""

        def cells(chosen: Ints | slice) -> Integers:
            chains = zip(codes[chosen].T, lengths.tolist(), strict=True)
            return np.hstack([code[:, None] > np.arange(n) for code, n in chains]).view(np.int8)

        return StepFeatures(
            exact=lambda chosen: (cells(chosen), 1),
            scales=[1] * len(owners),
            rough=lambda: cells(slice(None)).astype(np.float64),
            error=EPSILON,
            owners=owners,
            directions=signs,
            on_range=on_range,
            knots=codes + np.cumsum(lengths + 1) - (lengths + 1),
            lengths=lengths,
            tops=np.arange(len(owners)) + np.repeat(np.arange(len(lengths)) + 1, lengths),
        )

    @cached_property
    def is_hinged(self) -> Bools:
        """The chains that have hinges in the place of steps."""
        return np.zeros(len(self.lengths), dtype=bool)

    @cached_property
    def knot_scales(self) -> Integers:
        """The scale of the column that leads to each knot."""
        return np.ones(len(self.chain), dtype=np.int64)

    @cached_property
    def knot_units(self) -> Floats:
        """In which linear programs take those columns. No further point changes them."""
        return np.ones(len(self.chain))

    def has_small_cells(self, rows: Rows) -> bool:
        """Then the corners of a linear program are fractions of few digits."""
        return not (rows.has_factors or self.is_hinged.any())

    def cell_type(self, factor: int) -> type:
        """It holds a few heights times such a factor."""
        largest = factor * self._largest_scale
        return np.int8 if largest < _BYTE else np.int64 if largest < ROOMY else object

    def heights(self, knots: Ints, tops: Ints) -> Integers:
        """The columns that lead to `tops`, at knots of the same chains."""
        return np.asarray(knots >= tops)

    def column_tops(self, knots: Ints) -> Ints:
        """Those of the columns that stand in for steps to these knots."""
        return knots

    def with_thresholds(self, count: int) -> "StepFeatures":
        if not count:
            return self
        codes = np.pad(self.knots - self.firsts, (0, count))
        codes[-count:, -count:] = np.eye(count)
        lengths = np.pad(self.lengths, (0, count), constant_values=1)
        owners = np.pad(self.owners, (0, count), constant_values=NONE)
        signs = np.pad(self.directions, (0, count))
        return StepFeatures.of(codes, lengths, owners, signs, np.pad(self.on_range, (0, count)))

    def useful_steps(self, *parts: Rows) -> tuple[Ints, Ints]:
        """The knots that steps lead to, and whether each goes up (1) or down (-1).

        A step up is worth having only from a knot that some row wants low to the next that some
        row wants high. Any other could move on to such a place and do no row any harm.
        """
        wanted = self._wanted(parts)
        used = np.flatnonzero(wanted.any(axis=0))
        before, top = used[:-1], used[1:]
        chain, sides = self.chain[top], np.array([1, -1])
        is_useful = wanted[:, top] & wanted[::-1, before] & (chain == self.chain[before])
        side, place = np.nonzero(is_useful & (sides[:, None] * self.chain_signs[chain] >= 0))
        return top[place], sides[side]

    def useful_columns(self, rows: Rows) -> Ints | None:
        """Neighbouring steps that the rows do not tell apart are quicker found as equal columns."""
        if not self.is_hinged.any():
            return None
        return np.searchsorted(self.tops, np.unique(self.useful_steps(rows)[0]))

    def steps_beside(self, high: Ints, low: Ints) -> tuple[Ints, Ints]:
        """For each pair of points' knots, the steps that wanting one high and one low makes useful.

        A step past the end of a chain goes neither way.
        """
        chains, sides = self.sided_chains
        high, low = high[:, chains], low[:, chains]
        tops = np.hstack([np.where(sides > 0, high, low), np.where(sides > 0, low, high) + 1])
        firsts, lengths = np.tile(self.firsts[chains], 2), np.tile(self.lengths[chains], 2)
        is_real = (tops > firsts) & (tops <= firsts + lengths)
        return tops * is_real, np.tile(sides, 2) * is_real

    def cells(self, rows: Rows, tops: Ints, sides: Ints) -> Integers:
        """What each row gains from each of these steps."""
        kind = self.cell_type(int(np.max(rows.sizes)))
        cells: Integers = np.zeros((len(rows), len(tops)), dtype=kind)
        chains = self.chain[tops]
        for points, signs in zip(rows.points.T, rows.signs.T.astype(kind), strict=True):
            # Few rows have more than two points.
            if len(used := np.flatnonzero(signs)):
                some = slice(None) if len(used) == len(rows) else used
                heights = self.heights(self.knots[points[some]][:, chains], tops)
                cells[some] += signs[some, None] * heights.astype(kind, copy=False)
        return np.asarray(cells * sides.astype(kind))

    def balanced(self, rows: Rows, tops: Ints, cells: Integers) -> Floats:
        """The cells for a linear program: per unit of each column and of each row's size.

        Those of a value far past its range are cut off, as solvers refuse them and only propose.
        """
        floats = cells.astype(np.float64)
        if self.has_small_cells(rows):
            return floats
        floats /= self.knot_units[tops]
        if rows.has_factors:
            floats /= np.reshape(rows.sizes, (-1, 1))
        return np.clip(floats, -_LARGEST, _LARGEST, out=floats)

    @cached_property
    def _largest_scale(self) -> int:
        return int(self.knot_scales.max(initial=1))

    def _wanted(self, parts: Sequence[Rows]) -> Bools:
        """The knots that some row wants high, and those that some row wants low."""
        wanted = np.zeros((2, len(self.chain)), dtype=bool)
        for rows in parts:
            wanted[0, self.knots[rows.points[rows.signs > 0]]] = True
            wanted[1, self.knots[rows.points[rows.signs < 0]]] = True
        return wanted


def whole_multiple(values: Floats) -> Ints:
    """Integers in proportion: exactly, if the values are near fractions of few digits."""
    largest = np.abs(values).max(initial=0) or 1.0
    scale = 1.0
    while scale * largest < 1e6:
        errors = np.abs(values * scale - np.rint(values * scale))
        if errors.max(initial=0) <= _NOISE * max(1, scale * largest / 100):
            return np.rint(values * scale).astype(np.int64)
        fraction = Fraction(values[errors.argmax()] * scale).limit_denominator(10**5)
        scale *= max(fraction.denominator, 2)
    return np.rint(values * (_LARGEST / largest)).astype(np.int64)


def scores_at(knots: Ints, marginals: Ints) -> Ints:
    """A row for each row of knots, and a column for each function."""
    scores = marginals[knots[:, 0]]
    for column in knots.T[1:]:
        scores += marginals[column]
    return scores
