"""Points in the space of the criteria: alternatives and profiles, with exact or unknown cells."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from prefdsl.ir.arrays import Bools, Floats, Ints, Objects, frozen
from prefdsl.ir.criteria import Criterion, CriterionSet
from prefdsl.ir.near import Near, distance_range

_FLOAT_DIGITS = 15
"""A float tells all decimals of this many digits apart."""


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
    is_below: Bools | None = None
    """The cells of `near` criteria whose value was below the target."""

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
            if criterion.near:
                low = float(self.take([row])._typed(column, criterion.near).values[0, column])
            return criterion.show(low)
        return "?" if math.isinf(low) else f"{criterion.show(low)}..{criterion.show(high)}"

    def offsets(self, column: int) -> Floats:
        """A `near` criterion's distances, negative below the target."""
        distances = self.values[:, column]
        if self.is_below is None:
            return distances
        return np.where(self.is_below[:, column], -distances, distances)

    def as_distances(self, criteria: Sequence[Criterion]) -> "Points":
        """From the values as typed to those that the models take."""
        points, is_below = self, np.zeros(self.values.shape, dtype=bool)
        for column, near in enumerate(each.near for each in criteria):
            if near:
                points = points._mapped(column, near.offset)
                is_below[:, column] = np.signbit(points.values[:, column])
                points = points._mapped(column, lambda text: Decimal(text).copy_abs())
        return replace(points, is_below=is_below) if points is not self else self

    def as_typed(self, criteria: Sequence[Criterion]) -> "Points":
        """The reverse of `as_distances`."""
        points = self
        for column, near in enumerate(each.near for each in criteria):
            if near:
                points = points._typed(column, near)
        return replace(points, is_below=None) if points is not self else self

    def _typed(self, column: int, near: Near) -> "Points":
        return self._mapped(column, near.value, _sides(self)[:, column])

    def _mapped(
        self, column: int, change: Callable[[str], Decimal], is_negated: Bools | None = None
    ) -> "Points":
        """With one column's known cells changed exactly."""
        rows = np.flatnonzero(np.isfinite(self.values[:, column]))
        texts = [self.decimal(row, column) for row in rows.tolist()]
        if is_negated is not None:
            signs = np.where(is_negated[rows], "-", "").tolist()
            texts = [sign + text for sign, text in zip(signs, texts, strict=True)]
        changed = {text: change(text) for text in set(texts)}
        digits = {
            text: b"" if Decimal(repr(float(number))) == number else str(number).encode()
            for text, number in changed.items()
        }
        values, spelled = self.values.copy(), self.spelled
        values[rows, column] = [float(changed[text]) for text in texts]
        if spelled is not None or any(digits.values()):
            own = np.array([digits[text] for text in texts], dtype=np.bytes_)
            spelled = _spelled(self).astype(np.result_type(_spelled(self), own))
            spelled[rows, column] = own
        upper = None if self.upper is None else self.upper._mapped(column, change, is_negated)
        return replace(self, values=values, spelled=spelled, upper=upper)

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
        known = Points(values, self.names, is_below=self.is_below)
        if self.spelled is None and self.upper.spelled is None:
            return known
        return replace(known, spelled=np.where(is_high, _spelled(self.upper), _spelled(self)))

    def column(self, index: int) -> "Points":
        """One criterion's cells; of intervals, the low ends."""
        spelled = None if self.spelled is None else self.spelled[:, [index]]
        return Points(self.values[:, [index]], self.names, spelled)

    def followed_by(self, other: "Points") -> "Points":
        """The rows of both, without names."""
        return joined([self, other], self.values.shape[1])

    def used_by(self, rows: Ints) -> tuple["Points", Ints]:
        """The named points and the given rows alone, and those rows' new numbers. -1 stays."""
        # Sorting is many times quicker than the hashing of `np.unique`.
        kept = np.sort(np.append(np.arange(len(self.names)), rows[rows >= 0]))
        kept = kept[np.diff(kept, prepend=-1) > 0]
        return self.take(kept, self.names), np.where(rows < 0, rows, np.searchsorted(kept, rows))

    def take(self, rows: Ints | list[int] | slice, names: tuple[str, ...] = ()) -> "Points":
        spelled = None if self.spelled is None else self.spelled[rows]
        upper = None if self.upper is None else self.upper.take(rows)
        if upper is not None and (upper.values == self.values[rows]).all():
            upper = None
        is_below = None if self.is_below is None else self.is_below[rows]
        return Points(self.values[rows], names, spelled, upper, is_below)


def joined(blocks: Sequence[Points], width: int, names: tuple[str, ...] = ()) -> Points:
    values = np.concatenate([np.zeros((0, width)), *(block.values for block in blocks)])
    spelled = upper = is_below = None
    if any(block.spelled is not None for block in blocks):
        spelled = np.concatenate([_spelled(block) for block in blocks])
    if any(block.upper is not None for block in blocks):
        upper = joined([block if block.upper is None else block.upper for block in blocks], width)
    if any(block.is_below is not None for block in blocks):
        is_below = np.concatenate([_sides(block) for block in blocks])
    return Points(values, names, spelled, upper, is_below)


def _spelled(points: Points) -> NDArray[np.bytes_]:
    return np.zeros(points.values.shape, "S1") if points.spelled is None else points.spelled


def _sides(points: Points) -> Bools:
    return np.zeros(points.values.shape, bool) if points.is_below is None else points.is_below


def with_observed_ranges(criteria: tuple[Criterion, ...], points: Points) -> tuple[Criterion, ...]:
    """Each range that is not declared comes to span the points; with none, it is 0..0."""
    tops = points.values if points.upper is None else points.upper.values
    is_given = True if points.upper is None else np.isfinite(tops)
    lows = points.values.min(axis=0, initial=np.inf, where=is_given)
    highs = tops.max(axis=0, initial=-np.inf, where=is_given)
    ends = np.where(lows <= highs, [lows, highs], 0.0).T.tolist()

    def observed(column: int, criterion: Criterion) -> Criterion:
        if criterion.declared_range or criterion.levels:
            return criterion
        (low, high), near = ends[column], criterion.near
        if near:
            offsets = points.offsets(column)[np.isfinite(points.values[:, column])].tolist()
            low, high = min(offsets, default=0.0), max(offsets, default=0.0)
            near = Near(near.target, float(near.value(low)), float(near.value(high)))
            low, high = distance_range(low, high)
        return replace(criterion, low=low, high=high, near=near)

    return tuple(map(observed, range(len(criteria)), criteria))
