"""The matrix of a problem's rows: dense while that is small, and factored beyond."""

from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from prefdsl.compiler.additive.basis import Basis
from prefdsl.compiler.additive.ranges import refuse_outside
from prefdsl.compiler.uta.conditions import Conditions
from prefdsl.ir.arrays import Bools, Floats
from prefdsl.ir.criteria import Points

if TYPE_CHECKING:
    from prefdsl.compiler.uta.factored import Factored

Matrix: TypeAlias = "Floats | Factored"

_ROWS_AT_ONCE = 4096
"""Keeps the temporary copies small beside a dense matrix."""
_MOST_DENSE_COLUMNS, _MOST_DENSE_CELLS = 250, 20_000_000


def matrix_of(conditions: Conditions, basis: Basis, points: Points, thresholds: int) -> Matrix:
    """Over the basis's parameters, then over the steps from each threshold to the next."""
    refuse_outside(basis.criteria, points)
    width, height = basis.size + thresholds, len(conditions)
    if width > _MOST_DENSE_COLUMNS or max(height, len(points)) * width > _MOST_DENSE_CELLS:
        from prefdsl.compiler.uta.factored import factored  # loads scipy

        return factored(conditions, basis, points, thresholds)
    matrix, features = np.empty((height, width)), basis.features(points)
    is_passed = np.arange(thresholds) <= conditions.threshold[:, None]
    matrix[:, basis.size :] = -conditions.signs[:, :1] * is_passed
    for first in range(0, height, _ROWS_AT_ONCE):
        part = slice(first, first + _ROWS_AT_ONCE)
        matrix[part, : basis.size] = conditions.take(part).over(features)
    return matrix


def stacked(upper: Matrix, lower: Matrix) -> Matrix:
    if not isinstance(upper, np.ndarray):
        return upper.above(upper.alike(lower) if isinstance(lower, np.ndarray) else lower)
    if not isinstance(lower, np.ndarray):
        return lower.alike(upper).above(lower)
    return np.vstack([upper, lower]) if len(upper) else lower


def widened(matrix: Matrix, count: int) -> Matrix:
    """With further columns of zeros."""
    if isinstance(matrix, np.ndarray):
        return np.hstack([matrix, np.zeros((len(matrix), count))]) if count else matrix
    return matrix.widened(count)


def less(matrix: Matrix, chosen: Bools, row: Floats) -> Matrix:
    """With one row taken from each of the chosen."""
    if isinstance(matrix, np.ndarray):
        return matrix - chosen[:, None] * row
    return matrix.less(chosen, row)


def gram(matrix: Matrix, chosen: Bools) -> Floats:
    """Aᵀ A of some rows."""
    if not isinstance(matrix, np.ndarray):
        return matrix[chosen].gram(np.ones(int(chosen.sum())))
    total = np.zeros((matrix.shape[1],) * 2)
    for first in range(0, len(chosen), _ROWS_AT_ONCE):
        part = slice(first, first + _ROWS_AT_ONCE)
        rows = matrix[part][chosen[part]]
        total += rows.T @ rows
    return total
