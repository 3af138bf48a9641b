"""The matrix of a problem's rows: dense while that is small, and factored beyond."""

from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from prefdsl.ir.arrays import Bools, Floats

if TYPE_CHECKING:
    from prefdsl.compiler.backends.interior.factored import Factored

Matrix: TypeAlias = "Floats | Factored"

_ROWS_AT_ONCE = 4096
"""Keeps the temporary copies small beside a dense matrix."""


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
