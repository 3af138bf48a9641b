"""The linear family: a weight for each criterion, or for each step between its levels."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

import numpy as np

from prefdsl.compiler.families.features import Family, Features, Integers
from prefdsl.compiler.numerics.exact.numbers import EPSILON, Vector, integers
from prefdsl.ir.arrays import Floats, Ints, Objects
from prefdsl.ir.criteria import Criterion, Points

_EAGER_CELLS = 50_000
"""Up to this many, it is quicker to make all exact cells at once than a few at a time."""
_TINIEST = float(np.finfo(np.float64).smallest_subnormal)


class LinearFamily(Family):
    noun = "linear function"

    def __init__(self, criteria: tuple[Criterion, ...]) -> None:
        super().__init__(criteria)
        declared = [
            (index, step, name)
            for index, criterion in enumerate(criteria)
            for step, name in _steps(criterion)
        ]
        self._declared = sorted(
            range(len(declared)), key=lambda at: criteria[declared[at][0]].position or 0
        )
        columns = [declared[at] for at in self._declared]
        self.names = tuple(name for _, _, name in columns)
        self.declared_names = tuple(name for _, _, name in declared)
        """In the order of the spec, in which users give and read weights."""
        self.criterion = np.array([index for index, _, _ in columns], dtype=np.int64)
        self.signs = np.array([criteria[index].direction for index in self.criterion], np.int64)
        self._step = np.array([step for _, step, _ in columns], dtype=np.int64)

    def floats(self, points: Points) -> Floats:
        values = points.values[:, self.criterion]
        return np.where(self._step > 0, values >= self._step, values)

    def exact(self, points: Points) -> tuple[Objects, int]:
        """The same as Python integers over one denominator."""
        cells, denominator = points.integers()
        features = cells[:, self.criterion]
        if (stepped := self._step > 0).any():
            features[:, stepped] = (
                integers(self.floats(points)[:, stepped].astype(int)) * denominator
            )
        return features, denominator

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

    def named(self, values: Floats) -> dict[str, float]:
        """In the order of the spec."""
        return {self.names[at]: float(values[at]) + 0.0 for at in np.argsort(self._declared)}

    def in_columns(self, declared: Sequence[Fraction]) -> Vector:
        """Weights that are given in the order of the spec."""
        return Vector.of([declared[at] for at in self._declared])

    def by_criterion(self, values: Floats) -> Floats:
        """Add up the last axis over the steps of each criterion."""
        return values @ np.eye(len(self.criteria))[self.criterion]


def _steps(criterion: Criterion) -> list[tuple[int, str]]:
    if not criterion.levels:
        return [(0, criterion.name)]
    names = (f"{criterion.name} {low}..{high}" for low, high in pairwise(criterion.levels))
    return list(enumerate(names, start=1))
