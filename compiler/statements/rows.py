"""Conditions on values: signed sums of U(point) and class thresholds, at least or above 0.

Every model lowers its statements to these rows, and puts its own features in the place of U.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE, Form, Relation

SIGNS = np.array([(1, -1, 0, 0), (1, -1, -1, 1), (1, 0, 0, 0), (0, 0, 0, 0)])
"""Of a statement's four points, by its form. A rule has its own factors."""


@dataclass(frozen=True, eq=False)
class Rows:
    """Row i is Σ signs[i, k]·U(points[i, k]), and for an assignment − signs[i, 0]·threshold.

    The signs are 1, -1 or 0, but in a rule any integers that sum to 0, the first above 0.
    """

    points: Ints
    signs: Ints
    strict: Bools
    threshold: Ints
    """Threshold k is the least value of class k + 1; NONE in a row without one."""
    statement: Ints

    def __len__(self) -> int:
        return len(self.strict)

    @property
    def has_factors(self) -> bool:
        return bool(np.abs(self.signs).max(initial=0) > 1)

    @property
    def sizes(self) -> Ints | int:
        """Each row's largest factor, by which its rounding errors grow."""
        return np.abs(self.signs).max(axis=1) if self.has_factors else 1

    def take(self, chosen: Ints | Bools) -> "Rows":
        return Rows(*(column[chosen] for column in vars(self).values()))

    def over(self, features: NDArray[Any]) -> NDArray[Any]:
        """The rows without their thresholds, given a row of features for each point."""
        total = np.zeros((len(self), features.shape[1]), dtype=features.dtype)
        for points, signs in zip(self.points.T, self.signs.T, strict=True):
            if signs.any():
                total += signs[:, None] * features[points]
        return total


def statement_rows(spec: Spec) -> Rows:
    """A tie gives a weak row each way; an assignment a row for each threshold that bounds it."""
    statements = spec.statements
    signs = SIGNS[statements.form] + (0 if statements.factors is None else statements.factors)
    assigned = statements.form == Form.ASSIGNMENT
    lowest, highest = statements.classes.T
    forward = np.flatnonzero(~assigned | (lowest > 0))
    backward = np.flatnonzero(
        np.where(assigned, highest < len(spec.classes) - 1, statements.relation == Relation.TIE)
    )
    is_strict = ~assigned & (statements.relation == Relation.STRICT)
    statement = np.concatenate([forward, backward])
    return Rows(
        points=statements.points[statement],
        signs=np.concatenate([signs[forward], -signs[backward]]),
        strict=np.concatenate([is_strict[forward], assigned[backward]]),
        threshold=np.where(
            assigned[statement], np.concatenate([lowest[forward] - 1, highest[backward]]), NONE
        ),
        statement=statement,
    )


def above(upper: ArrayLike, lower: ArrayLike, *, strict: ArrayLike) -> Rows:
    """The conditions that points are above, or at least level with, other points."""
    first, second, is_strict = np.broadcast_arrays(np.atleast_1d(upper), lower, strict)
    count = len(first)
    points = np.full((count, 4), NONE)
    points[:, 0], points[:, 1] = first, second
    signs = np.zeros((count, 4), dtype=np.int64)
    signs[:, :2] = 1, -1
    return Rows(points, signs, is_strict.astype(bool), np.full(count, NONE), np.full(count, NONE))


def stacked(*parts: Rows) -> Rows:
    columns = zip(*(vars(part).values() for part in parts), strict=True)
    return Rows(*(np.concatenate(column) for column in columns))
