"""Criteria, and points in the space that they span."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import IntEnum
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from prefdsl.ir.arrays import Floats, Ints, Objects, frozen
from prefdsl.ir.diagnostics import Span
from prefdsl.ir.wording import shortest

_FLOAT_DIGITS = 15
"""A float tells all decimals of this many digits apart."""


class Direction(IntEnum):
    """The sign that a criterion's slope must have."""

    DECREASING = -1
    FREE = 0
    INCREASING = 1


@dataclass(frozen=True, slots=True)
class Criterion:
    name: str
    direction: Direction
    low: float
    high: float
    """The declared range, else that of the alternatives and statements. Levels count from 0."""
    span: Span
    declared_range: bool = False
    levels: tuple[str, ...] = ()
    unit: str = ""
    position: int | None = None
    """Its place in the canonical order, which the compiler works out for each model."""

    @property
    def linear_weights(self) -> int:
        """One, or one for each step between levels."""
        return max(1, len(self.levels) - 1)

    def show(self, value: float) -> str:
        """A value as the user would type it."""
        return self.levels[int(value)] if self.levels else shortest(value)

    def show_range(self) -> str:
        return f"{self.show(self.low)}..{self.show(self.high)}"


@dataclass(frozen=True, eq=False)
class Points:
    """Rows of criterion values. The first `len(names)` have names; the rest are profiles."""

    values: Floats
    names: tuple[str, ...] = ()
    spelled: NDArray[np.bytes_] | None = None
    """The decimal text of cells with more digits than a float holds; b"" will do elsewhere."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", frozen(self.values))

    def __len__(self) -> int:
        return len(self.values)

    def decimal(self, row: int, column: int) -> str:
        """The cell's exact value as decimal text."""
        text = b"" if self.spelled is None else self.spelled[row, column]
        return text.decode() if text else repr(float(self.values[row, column]))

    def exact(self, row: int) -> list[Fraction]:
        """The numbers that the row's cells spell: 0.1 is one tenth."""
        return [Fraction(self.decimal(row, column)) for column in range(self.values.shape[1])]

    def integers(self) -> tuple[Objects, int]:
        """The numbers that all the cells spell, as Python integers over one denominator."""
        values = self.values
        places = _FLOAT_DIGITS - 1 - math.floor(math.log10(np.abs(values).max(initial=1)))
        if self.spelled is None and places >= 0:
            scaled = np.rint(values * 10.0**places)
            if (scaled / 10.0**places == values).all():
                whole = scaled.astype(np.int64)
                shared = int(np.gcd.reduce(whole, axis=None, initial=10**places))
                return (whole // shared).astype(object), 10**places // shared
        spelled = [b""] * values.size if self.spelled is None else self.spelled.ravel().tolist()
        ratios = [
            Decimal(text.decode() if text else repr(value)).as_integer_ratio()
            for text, value in zip(spelled, values.ravel().tolist(), strict=True)
        ]
        common = math.lcm(*{denominator for _, denominator in ratios})
        cells = [numerator * (common // denominator) for numerator, denominator in ratios]
        return np.array(cells, dtype=object).reshape(values.shape), common

    def label(self, row: int, criteria: tuple[Criterion, ...]) -> str:
        if row < len(self.names):
            return self.names[row]
        return f"({', '.join(map(Criterion.show, criteria, self.values[row].tolist()))})"

    def followed_by(self, other: "Points") -> "Points":
        """The rows of both, without names."""
        return joined([self, other], self.values.shape[1])

    def take(self, rows: Ints | list[int] | slice, names: tuple[str, ...] = ()) -> "Points":
        spelled = None if self.spelled is None else self.spelled[rows]
        return Points(self.values[rows], names, spelled)


def joined(blocks: Sequence[Points], width: int, names: tuple[str, ...] = ()) -> Points:
    values = np.concatenate([np.zeros((0, width)), *(block.values for block in blocks)])
    if all(block.spelled is None for block in blocks):
        return Points(values, names)
    spelled = [np.zeros(b.values.shape, "S1") if b.spelled is None else b.spelled for b in blocks]
    return Points(values, names, np.concatenate(spelled))


def with_observed_ranges(criteria: tuple[Criterion, ...], points: Points) -> tuple[Criterion, ...]:
    """Each range that is not declared comes to span the points; with none, it is 0..0."""
    values = points.values if len(points) else np.zeros((1, len(criteria)))
    ends = zip(criteria, values.min(axis=0).tolist(), values.max(axis=0).tolist(), strict=True)
    return tuple(
        each if each.declared_range or each.levels else replace(each, low=low, high=high)
        for each, low, high in ends
    )
