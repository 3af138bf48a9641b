"""The matrix of a fit's rows: dense while that is small, and factored beyond."""

import numpy as np

from prefdsl.compiler.backends.interior.matrices import Matrix
from prefdsl.compiler.families.splines.basis import Basis
from prefdsl.compiler.statements.conditions import Conditions
from prefdsl.ir.criteria import Points

_ROWS_AT_ONCE = 4096
"""Keeps the temporary copies small beside a dense matrix."""
_MOST_DENSE_COLUMNS, _MOST_DENSE_CELLS = 250, 20_000_000


def matrix_of(conditions: Conditions, basis: Basis, points: Points, thresholds: int) -> Matrix:
    """Over the basis's parameters, then over the steps from each threshold to the next."""
    width, height = basis.size + thresholds, len(conditions)
    if width > _MOST_DENSE_COLUMNS or max(height, len(points)) * width > _MOST_DENSE_CELLS:
        return _factored(conditions, basis, points, thresholds)
    matrix, features = np.empty((height, width)), basis.features(points)
    is_passed = np.arange(thresholds) <= conditions.threshold[:, None]
    matrix[:, basis.size :] = -conditions.signs[:, :1] * is_passed
    for first in range(0, height, _ROWS_AT_ONCE):
        part = slice(first, first + _ROWS_AT_ONCE)
        matrix[part, : basis.size] = conditions.take(part).over(features)
    return matrix


def _factored(conditions: Conditions, basis: Basis, points: Points, thresholds: int) -> Matrix:
    """The values are those of the points, and then the thresholds."""
    from scipy import sparse  # slow to load

    from prefdsl.compiler.backends.interior.factored import Factored, from_rows

    width = basis.size + thresholds
    runs = [part for spline, part in basis.parts() if not spline.is_free]
    runs = [run for run in (*runs, slice(basis.size, width)) if run.stop - run.start > 1]
    cuts = sparse.eye_array(thresholds, width, k=basis.size, format="csr")
    values = sparse.vstack([from_rows(*basis.shares(points), width), cuts], format="csr")
    columns = np.column_stack([conditions.points, len(points) + conditions.threshold])
    signs = np.column_stack([conditions.signs, -conditions.signs[:, 0] * conditions.assigns])
    return Factored(from_rows(columns, signs, values.shape[0]), values, tuple(runs))
