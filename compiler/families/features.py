"""A family of functions on some points: U(point) = features(point)·x, for the x that it allows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prefdsl.compiler.numerics.exact.numbers import (
    EPSILON,
    ROOMY,
    Vector,
    integers,
    signs_of,
    unit_rows,
)
from prefdsl.compiler.numerics.exact.ranks import exact_ranks
from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.arrays import Bools, Floats, Ints, Objects
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.points import Points
from prefdsl.ir.statements import NONE

Integers = NDArray[Any]
"""Python integers, or machine integers so small that sums of a few cannot overflow."""


@dataclass(frozen=True, eq=False)
class Function:
    exact: Objects
    """The x for the exact features, as integers: only its direction matters."""
    floats: Floats
    """The x for the float features, of largest magnitude 1."""


@dataclass(frozen=True, eq=False)
class Core:
    """Rows that no function of the family meets together."""

    rows: Ints
    conditions: Ints

    @staticmethod
    def of(members: Ints, stated: int) -> "Core":
        """The conditions are numbered after the stated rows."""
        return Core(members[members < stated], members[members >= stated] - stated)


@dataclass(frozen=True, eq=False)
class Slope:
    """A polynomial that must be at least 0 on [0, 1]: a piece's slope or bend, with its sign."""

    name: str
    columns: Ints
    floats: Floats
    """Its Bernstein coefficients are floats @ x[columns], for the x of the float features."""
    exact: Objects
    """The same for the exact features, as integers, but for one positive factor."""


@dataclass(frozen=True, eq=False)
class Features:
    exact: Callable[[Ints], tuple[Integers, int]]
    """The features of some points, as integers over one denominator."""
    scales: Sequence[Fraction | int]
    rough: Callable[[], Floats]
    error: float
    owners: Ints
    """Each column's criterion; NONE for a threshold."""
    directions: Ints
    on_range: Bools
    """The columns that vary on the criteria's ranges. An admitted x is not 0 on all of them."""
    slopes: tuple[Slope, ...] = ()
    """They give their columns a direction, in place of a sign for each."""
    rises: Floats | None = None
    """If hinges reach past the ranges: how far each float feature climbs within them."""

    @property
    def width(self) -> int:
        return len(self.owners)

    @property
    def admits_zero(self) -> bool:
        """If no criterion varies, there is no other function."""
        return not self.on_range.any()

    def is_left_out(self, function: Function) -> bool:
        """Is it 0 all over the ranges, though some function of the family is not?"""
        return not (self.admits_zero or function.exact[self.on_range].any())

    @cached_property
    def floats(self) -> Floats:
        """The exact features over the scales, to within `error`. None is above 1 in magnitude."""
        return self.rough()

    @cached_property
    def signs(self) -> Ints:
        signs = self.directions.copy()
        for slope in self.slopes:
            signs[slope.columns] = 0
        return signs

    @cached_property
    def units(self) -> Objects:
        """Integers in proportion to the scales."""
        return Vector.of(self.scales).numerators

    @cached_property
    def inverse_units(self) -> Objects:
        """Exact rows times these are in proportion to float rows."""
        return Vector.of([1 / Fraction(scale) for scale in self.scales]).numerators

    @property
    def error_bound(self) -> float:
        """Bounds the error of a float score, for an x whose magnitudes sum to 1."""
        return self.error + (self.width + 8) * EPSILON

    def function(self, exact: Objects) -> Function:
        floats, used = np.zeros(self.width), np.flatnonzero(exact)
        floats[used] = unit_rows(exact[used] * self.units[used])
        return Function(exact, floats)

    def exact_rows(self, rows: Rows) -> tuple[Integers, int]:
        needed, places = np.unique(np.maximum(rows.points, 0), return_inverse=True)
        features, denominator = self.exact(needed)
        if rows.has_factors and features.dtype != object:
            largest = int(np.abs(features).max(initial=1)) * int(np.max(rows.sizes))
            features = features.astype(np.int64 if largest < ROOMY else object)
        total = np.zeros((len(rows), self.width), dtype=features.dtype)
        for points, signs in zip(places.reshape(-1, 4).T, rows.signs.T, strict=True):
            if signs.any():
                total += signs.astype(features.dtype)[:, None] * features[points]
        return total, denominator

    def slacks(self, rows: Rows, function: Function) -> tuple[Ints, Floats]:
        """The rows' exact signs and rough sizes."""
        scores, margin = self._scores(function)
        slacks = (scores[rows.points] * rows.signs).sum(axis=1)
        signs = np.sign(slacks).astype(np.int64)
        if len(doubtful := np.flatnonzero(np.abs(slacks) <= 4 * margin * rows.sizes)):
            signs[doubtful] = signs_of(_times(self.exact_rows(rows.take(doubtful))[0], function))
        return signs, slacks / rows.sizes

    def broken(self, rows: Rows, function: Function) -> Bools:
        return np.asarray(self.slacks(rows, function)[0] < rows.strict)

    def ranks(self, points: Ints, function: Function) -> Ints:
        """1 for the best; ties share the better rank."""
        scores, margin = self._scores(function)
        return exact_ranks(
            scores[points], 2 * margin, lambda close: _times(self.exact(points[close])[0], function)
        )

    def useful_columns(self, rows: Rows) -> Ints | None:
        """If some columns meet the rows whenever any do, and are worth picking out: those."""
        return None

    def freed(self, criteria: Sequence[int]) -> "Features":
        """The family in which these criteria have no direction, and so no curvature but a line."""
        directions = np.where(np.isin(self.owners, criteria), 0, self.directions)
        slopes = tuple(slope for slope in self.slopes if directions[slope.columns[0]])
        return replace(self, directions=directions, slopes=slopes)

    def with_thresholds(self, count: int) -> "Features":
        """Each threshold becomes one more point, whose value is a free column of its own."""
        if not count:
            return self
        height, width = self.floats.shape
        floats = np.pad(self.floats, (0, count))
        floats[height:, width:] = np.eye(count)

        def exact(points: Ints) -> tuple[Integers, int]:
            is_real = points < height
            features, denominator = self.exact(points[is_real])
            whole = np.zeros((len(points), width + count), dtype=features.dtype)
            whole[is_real, :width] = features
            whole[~is_real, points[~is_real] - height + width] = denominator
            return whole, denominator

        return replace(
            self,
            exact=exact,
            scales=[*self.scales, *[1] * count],
            rough=lambda: floats,
            owners=np.pad(self.owners, (0, count), constant_values=NONE),
            directions=np.pad(self.directions, (0, count)),
            on_range=np.pad(self.on_range, (0, count)),
        )

    def _scores(self, function: Function) -> tuple[Floats, float]:
        used = np.flatnonzero(function.floats)
        if 8 * len(used) < self.width:
            scores = self.floats[:, used] @ function.floats[used]
        else:
            scores = self.floats @ function.floats
        return scores, self.error_bound * float(np.abs(function.floats).sum())


class Family(ABC):
    """Columns are in the canonical order of their criteria."""

    noun: str
    """As in "no … agrees with the statements"."""

    def __init__(self, criteria: tuple[Criterion, ...]) -> None:
        self.criteria = criteria
        self.admits_zero = all(criterion.low == criterion.high for criterion in criteria)

    @abstractmethod
    def features(self, points: Points) -> Features: ...

    @abstractmethod
    def column_names(self, points: Points) -> list[str]: ...


def _times(rows: Integers, function: Function) -> Objects:
    used = np.flatnonzero(function.exact)
    if not len(used):
        return np.zeros(len(rows), dtype=object)
    return np.asarray(integers(rows[:, used]) @ function.exact[used])
