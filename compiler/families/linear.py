"""The linear family: a weight for each criterion, each category, or each step between levels."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prefdsl.compiler.families.features import Family, Features, Integers
from prefdsl.compiler.numerics.exact.numbers import EPSILON, Vector, integers
from prefdsl.compiler.statements.operands import operand_signs
from prefdsl.ir.arrays import Floats, Ints, Objects
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.points import Points
from prefdsl.ir.statements import NONE

_EAGER_CELLS = 50_000
"""Up to this many, it is quicker to make all exact cells at once than a few at a time."""
_TINIEST = float(np.finfo(np.float64).smallest_subnormal)


class LinearFamily(Family):
    noun = "linear function"

    def __init__(self, criteria: tuple[Criterion, ...], *, centred: bool = False) -> None:
        """A constant added to all the categories of a criterion changes no preference.

        If `centred`, their weights sum to 0, and the first in canonical order has no column.
        """
        super().__init__(criteria)
        owners, levels, self.declared_names = zip(
            *((index, *own) for index, each in enumerate(criteria) for own in _weights(each)),
            strict=True,
        )
        """In the order of the spec, in which users give and read weights."""
        self._owners = np.array(owners)

        def place(at: int) -> tuple[int, int]:
            criterion, level = criteria[owners[at]], levels[at]
            return criterion.position or 0, criterion.places[level] if criterion.places else 0

        bases = np.array([c.first if centred and not c.is_ordered else NONE for c in criteria])
        is_implied = (bases[self._owners] == levels) & (bases[self._owners] != NONE)
        self._implied = np.flatnonzero(is_implied)
        self._declared = sorted(np.flatnonzero(~is_implied).tolist(), key=place)
        self.names = tuple(self.declared_names[at] for at in self._declared)
        self.criterion = self._owners[self._declared]
        self.signs = np.array([criteria[index].direction for index in self.criterion], np.int64)
        self._level, self._base = np.array(levels)[self._declared], bases[self.criterion]
        self._categories = np.flatnonzero([not criteria[at].is_ordered for at in self.criterion])
        self._gains: dict[Points, tuple[Objects, int]] = {}

    def floats(self, points: Points) -> Floats:
        values, own = points.values[:, self.criterion], self._categories
        features = np.where(self._level == NONE, values, values >= self._level)
        if len(own):
            values = values[:, own]
            features[:, own] = 1.0 * (values == self._level[own]) - (values == self._base[own])
        return features

    def exact(self, points: Points) -> tuple[Objects, int]:
        """The same as Python integers over one denominator."""
        cells, denominator = points.integers()
        features = cells[:, self.criterion]
        if (stepped := self._level != NONE).any():
            features[:, stepped] = (
                integers(self.floats(points)[:, stepped].astype(int)) * denominator
            )
        return features, denominator

    def gains(self, operands: Points) -> tuple[Objects, int]:
        """The left side's lead in each column, over a denominator."""
        if operands not in self._gains:
            cells, denominator = self.exact(operands)
            self._gains[operands] = integers(operand_signs(operands)) @ cells, denominator
        return self._gains[operands]

    def column_names(self, points: Points) -> list[str]:
        return list(self.names)

    def features(self, points: Points) -> Features:
        """They are measured from the first point, as an offset would swamp the differences."""
        halves = self.floats(points) / 2  # so that no difference overflows
        moved = halves - halves[:1]
        sizes = np.abs(halves).max(axis=0, initial=_TINIEST)
        spans = np.abs(moved).max(axis=0, initial=0)
        spans = np.where(spans > 0, spans, np.maximum(sizes, 1))

        def exact(chosen: Ints) -> tuple[Integers, int]:
            if not len(chosen):
                return np.zeros((0, len(spans)), dtype=object), 1
            cells, denominator = self.exact(points.take(np.append(0, chosen)))
            return cells[1:] - cells[0], denominator

        whole = exact(np.arange(len(points))) if halves.size <= _EAGER_CELLS else None
        return Features(
            exact=exact if whole is None else lambda chosen: (whole[0][chosen], whole[1]),
            scales=[2 * Fraction(span) for span in spans.tolist()],
            rough=lambda: moved / spans,
            error=float((4 * (EPSILON * sizes + _TINIEST) / spans).max(initial=0)),
            owners=self.criterion,
            directions=self.signs,
            on_range=np.array([each.low < each.high for each in self.criteria])[self.criterion],
        )

    @cached_property
    def declared_rows(self) -> Ints:
        """Each of the declared weights, as a sum of the columns' weights."""
        rows = 1 * (np.arange(len(self._owners))[:, None] == self._declared)
        rows[self._implied] -= self._owners[self._implied, None] == self.criterion
        return np.asarray(rows)

    def named(self, values: NDArray[Any]) -> dict[str, float]:
        """In the order of the spec."""
        declared, values = np.zeros(len(self._owners)), values[: len(self.names)]
        declared[self._declared] = values
        for at in self._implied.tolist():
            declared[at] = self.declared_rows[at] @ values
        return dict(zip(self.declared_names, (declared + 0.0).tolist(), strict=True))

    def in_columns(self, declared: Sequence[Fraction]) -> Vector:
        """Weights that are given in the order of the spec."""
        weights = integers(declared)
        for own in self._owners[self._implied, None] == self._owners:
            weights[own] -= weights[own].mean()
        return Vector.of(weights[self._declared].tolist())

    def by_criterion(self, values: Floats) -> Floats:
        """Add up the last axis over the columns of each criterion."""
        return np.asarray(values @ np.eye(len(self.criteria))[self.criterion])


def _weights(criterion: Criterion) -> list[tuple[int, str]]:
    """The name of each, with its category or the level that its step leads to."""
    if not criterion.has_steps:
        return [(NONE, criterion.name)]
    if not criterion.is_ordered:
        return list(enumerate(f"{criterion.name} {category}" for category in criterion.levels))
    names = (f"{criterion.name} {low}..{high}" for low, high in pairwise(criterion.levels))
    return list(enumerate(names, start=1))
