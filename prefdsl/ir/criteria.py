"""Criteria, and points in the space that they span."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import IntEnum, StrEnum
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from prefdsl.ir.arrays import Bools, Floats, Ints, Objects, frozen
from prefdsl.ir.diagnostics import Span
from prefdsl.ir.wording import shortest

_FLOAT_DIGITS = 15
"""A float tells all decimals of this many digits apart."""


class Direction(IntEnum):
    """The sign that a criterion's slope must have."""

    DECREASING = -1
    FREE = 0
    INCREASING = 1


class Curvature(StrEnum):
    """The shape of a marginal, drawn against the value."""

    ANY = "any"
    LINEAR = "linear"
    CONCAVE = "concave"
    CONVEX = "convex"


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
    curvature: Curvature = Curvature.ANY
    is_ordered: bool = True
    """False for `categories`: free levels whose order means nothing."""

    @property
    def linear_weights(self) -> int:
        """One, or one for each step between levels."""
        return max(1, len(self.levels) - 1)

    def show(self, value: float) -> str:
        """A value as the user would type it."""
        return self.levels[int(value)] if self.levels else shortest(value)

    def show_range(self) -> str:
        return f"{self.show(self.low)}..{self.show(self.high)}"


@dataclass(frozen=True, slots=True)
class CriterionSet:
    """A `group`, or the one criterion that a rule or an `on` names."""

    name: str
    criteria: tuple[int, ...]
    """Ascending indices of all the criteria in it, at any depth."""
    members: tuple[str, ...] = ()
    """The criteria and groups that a `group` line lists."""
    span: Span | None = None


@dataclass(frozen=True, eq=False)
class Points:
    """Rows of criterion values. The first `len(names)` have names; the rest are profiles."""

    values: Floats
    names: tuple[str, ...] = ()
    spelled: NDArray[np.bytes_] | None = None
    """The decimal text of cells with more digits than a float holds; b"" will do elsewhere."""
    upper: "Points | None" = None
    """If some cells are intervals, their high ends; `values` then has the low ends.

    A cell `?` runs from -inf to inf, until `within` cuts it to its criterion's range.
    """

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

    def label(
        self, row: int, criteria: tuple[Criterion, ...], on: CriterionSet | None = None
    ) -> str:
        if row < len(self.names):
            return self.names[row]
        if on and not on.name:
            cells = [
                f"{criteria[at].name} = {self.cell(row, at, criteria[at])}" for at in on.criteria
            ]
        else:
            cells = [self.cell(row, column, each) for column, each in enumerate(criteria)]
        return f"({', '.join(cells)})"

    def cell(self, row: int, column: int, criterion: Criterion) -> str:
        """As the user would type it."""
        low = float(self.values[row, column])
        high = low if self.upper is None else float(self.upper.values[row, column])
        if low == high:
            return criterion.show(low)
        return "?" if math.isinf(low) else f"{criterion.show(low)}..{criterion.show(high)}"

    @property
    def is_unknown(self) -> Bools:
        """Which cells are intervals."""
        return np.asarray(self.values != (self if self.upper is None else self.upper).values)

    def within(self, criteria: Sequence[Criterion]) -> "Points":
        """With each `?` as the range of its criterion."""
        if self.upper is None:
            return self
        lows, highs = np.array([(each.low, each.high) for each in criteria]).T
        is_open = np.isinf(self.values)
        upper = replace(self.upper, values=np.where(is_open, highs, self.upper.values))
        return replace(self, values=np.where(is_open, lows, self.values), upper=upper)

    def at_ends(self, is_high: Bools) -> "Points":
        """Known points, with the chosen cells at their high ends and the others at their low."""
        if self.upper is None:
            return self
        values = np.where(is_high, self.upper.values, self.values)
        if self.spelled is None and self.upper.spelled is None:
            return Points(values, self.names)
        return Points(values, self.names, np.where(is_high, _spelled(self.upper), _spelled(self)))

    def followed_by(self, other: "Points") -> "Points":
        """The rows of both, without names."""
        return joined([self, other], self.values.shape[1])

    def used_by(self, rows: Ints) -> tuple["Points", Ints]:
        """The named points and the given rows alone, and those rows' new numbers. -1 stays."""
        kept = np.union1d(np.arange(len(self.names)), rows[rows >= 0])
        return self.take(kept, self.names), np.where(rows < 0, rows, np.searchsorted(kept, rows))

    def take(self, rows: Ints | list[int] | slice, names: tuple[str, ...] = ()) -> "Points":
        spelled = None if self.spelled is None else self.spelled[rows]
        upper = None if self.upper is None else self.upper.take(rows)
        if upper is not None and (upper.values == self.values[rows]).all():
            upper = None
        return Points(self.values[rows], names, spelled, upper)


def joined(blocks: Sequence[Points], width: int, names: tuple[str, ...] = ()) -> Points:
    values = np.concatenate([np.zeros((0, width)), *(block.values for block in blocks)])
    spelled = upper = None
    if any(block.spelled is not None for block in blocks):
        spelled = np.concatenate([_spelled(block) for block in blocks])
    if any(block.upper is not None for block in blocks):
        upper = joined([block if block.upper is None else block.upper for block in blocks], width)
    return Points(values, names, spelled, upper)


def _spelled(points: Points) -> NDArray[np.bytes_]:
    return np.zeros(points.values.shape, "S1") if points.spelled is None else points.spelled


def with_observed_ranges(criteria: tuple[Criterion, ...], points: Points) -> tuple[Criterion, ...]:
    """Each range that is not declared comes to span the points; with none, it is 0..0."""
    tops = points.values if points.upper is None else points.upper.values
    is_given = True if points.upper is None else np.isfinite(tops)
    lows = points.values.min(axis=0, initial=np.inf, where=is_given)
    highs = tops.max(axis=0, initial=-np.inf, where=is_given)
    ends = zip(criteria, *np.where(lows <= highs, [lows, highs], 0.0).tolist(), strict=True)
    return tuple(
        each if each.declared_range or each.levels else replace(each, low=low, high=high)
        for each, low, high in ends
    )
