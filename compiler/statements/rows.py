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

_SIGNS = {
    Form.COMPARISON: (1, -1, 0, 0),
    Form.INTENSITY: (1, -1, -1, 1),
    Form.ASSIGNMENT: (1, 0, 0, 0),
}


@dataclass(frozen=True, eq=False)
class Rows:
    """Row i is Σ signs[i, k]·U(points[i, k]), and for an assignment − signs[i, 0]·threshold."""

    points: Ints
    signs: Ints
    strict: Bools
    threshold: Ints
    """Threshold k is the least value of class k + 1; NONE in a row without one."""
    statement: Ints

    def __len__(self) -> int:
        return len(self.strict)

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
    signs = np.array([_SIGNS[form] for form in Form])[statements.form]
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
