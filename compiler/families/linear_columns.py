"""The columns that a linear function weighs: a criterion's value, or a step between two levels."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

import numpy as np

from prefdsl.compiler.numerics.exact.numbers import Vector, decimal_values, integers
from prefdsl.ir.arrays import Floats, Objects
from prefdsl.ir.criteria import Criterion, Points


class LinearFeatures:
    def __init__(self, criteria: tuple[Criterion, ...], *, canonical: bool = False) -> None:
        """The columns are in the canonical order of the criteria, or else as declared."""
        columns = [
            (index, step, name)
            for index, criterion in enumerate(criteria)
            for step, name in _steps(criterion)
        ]
        self._declared = sorted(
            range(len(columns)), key=lambda at: canonical * (criteria[columns[at][0]].position or 0)
        )
        columns = [columns[at] for at in self._declared]
        self.criteria = criteria
        self.names = tuple(name for _, _, name in columns)
        self.criterion = np.array([index for index, _, _ in columns], dtype=np.int64)
        self.signs = np.array([criteria[index].direction for index in self.criterion], np.int64)
        self._step = np.array([step for _, step, _ in columns], dtype=np.int64)

    def floats(self, points: Points) -> Floats:
        values = points.values[:, self.criterion]
        return np.where(self._step > 0, values >= self._step, values)

    def exact(self, points: Points) -> tuple[Objects, int]:
        """The features as Python integers over one denominator."""
        cells, denominator = decimal_values(points)
        features = cells[:, self.criterion]
        if (stepped := self._step > 0).any():
            features[:, stepped] = (
                integers(self.floats(points)[:, stepped].astype(int)) * denominator
            )
        return features, denominator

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
