"""Newton steps for many parameters.

Pieces act only on their neighbours, so H + ZᵀZ is a band but for a few rows. What is dense is a
system as large as the parameters or, if that is smaller, as the hard rows and the values that the
soft ones speak of. Either loses digits near the optimum, which refinement wins back.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve, lu_factor, lu_solve
from scipy.sparse.linalg import splu

from prefdsl.compiler.backends.interior.elimination import Elimination
from prefdsl.compiler.backends.interior.factored import Factored, from_rows
from prefdsl.compiler.backends.interior.problem import Problem
from prefdsl.compiler.backends.interior.reduced import Move, Push, Reduced, Surplus, Weights
from prefdsl.ir.arrays import Floats

_ROUNDING = (1e-15, 1e-13, 1e-10)
"""The shares by which a diagonal is raised, in turn, until rounding leaves the matrix definite."""
_PASSES = 3
_CROWDED = 400
"""More entries than a row has that joins only neighbouring pieces."""
_FEW_ROWS = 1000
"""Up to here the system of the rows, which keeps more digits, is cheap whatever the parameters."""
_DROWNED = 1e-13
"""A row with K = 1 leaves rounding errors well below this in the curvature."""
_MOST_EASE = _MOST_DAMPING = 1e-6

_Sparse = sparse.csr_array
_Inverse = Callable[[Floats], Floats]
_Route = Callable[[Floats, Floats, Push], tuple[Floats, Floats, Floats]]
"""From the right sides of the rows, the parameters and the shifts to dx, y and f."""


class Wide:
    def __init__(self, problem: Problem, matrix: Factored) -> None:
        errors, band = problem.errors, problem.hessian.band
        # The squared rows of H are further soft rows.
        self.matrix = matrix.above(matrix.alike(problem.hessian.rows))
        self.height, (height, width) = len(matrix), self.matrix.shape
        self.is_soft = np.pad(problem.soft, (0, height - self.height), constant_values=True)
        self.band = sparse.csr_array((band.values, band.columns, band.starts), (width, width))
        self.elimination = Elimination(errors, height)
        shape = height, len(self.elimination.uses)
        self.b = sparse.csr_array((errors.values, (errors.rows, errors.columns)), shape)
        spoken_of = np.unique(self.matrix.picks[self.is_soft].indices)
        has_few_rows = (~self.is_soft).sum() + 1.5 * len(spoken_of) < max(width, _FEW_ROWS)
        self.route = self._by_rows if has_few_rows else self._by_parameters

    @cached_property
    def soft(self) -> Factored:
        return self.matrix[self.is_soft]

    @cached_property
    def hard(self) -> Factored:
        return self.matrix[~self.is_soft]

    def __call__(self, weights: Weights, _frame: Floats | None) -> Reduced:
        a, (height, width) = self.matrix, self.matrix.shape
        z = from_rows(weights.columns, weights.values, width)
        # The damping vanishes with the gap, and gives some curvature to a variable with no bound.
        h = self.band + min(weights.mean * width, _MOST_DAMPING) * sparse.eye_array(width)
        k = np.append(weights.k, np.ones(height - self.height))
        route, surplus = self.route(k, weights.w, h, z)

        def solve(right: Floats, local: Floats, gradient: Floats, push: Push) -> Move:
            right = np.pad(right, (0, height - self.height))
            x, y, f = np.zeros(width), np.zeros(height), np.zeros(len(weights.w))
            for _ in range(_PASSES):
                pull = (local - z @ x) @ z - gradient + y @ a - h @ x
                more = route(right - a @ x - k * y - self.b @ f, pull, push)
                x, y, f, push = x + more[0], y + more[1], f + more[2], 0.0
            return Move(x, y[: self.height], f, z @ x)

        return Reduced(solve, surplus)

    def _by_parameters(
        self, k: Floats, w: Floats, h: _Sparse, z: _Sparse
    ) -> tuple[_Route, Surplus]:
        # Rows are eased until their rounding no longer drowns the faintest curvature.
        curvatures = self.band.diagonal()
        faintest = curvatures[curvatures > 0].min(initial=1e-3)
        a, rows = self.matrix, self.elimination.factor(k + min(_DROWNED / faintest, _MOST_EASE), w)
        is_diagonal = self.elimination.is_diagonal
        weigh = rows.solve(np.ones(len(k)), 0.0)[0] if is_diagonal else rows.solve_columns
        inverse = _inverse(lambda: a.gram(weigh), h + z.T @ z)

        def solve(right: Floats, pull: Floats, push: Push) -> tuple[Floats, Floats, Floats]:
            y, f = rows.solve(right, push)
            x = inverse(pull + y @ a)
            y_moved, f_moved = rows.solve(a @ x, 0.0)
            return x, y - y_moved, f - f_moved

        return solve, rows.surplus

    def _by_rows(self, k: Floats, w: Floats, h: _Sparse, z: _Sparse) -> tuple[_Route, None]:
        is_soft, soft, hard, b = self.is_soft, self.soft, self.hard, self.b[~self.is_soft]
        to_x = _with_soft_rows(_band_inverse(h, z), soft, 1 / k[is_soft])
        others = b @ sparse.diags_array(w) @ b.T + sparse.diags_array(k[~is_soft])
        to_y = _inverse(lambda: hard.kernel(to_x), others)

        def solve(right: Floats, pull: Floats, _push: Push) -> tuple[Floats, Floats, Floats]:
            x = to_x(pull + (right / k)[is_soft] @ soft)
            y = np.empty(len(k))
            y[~is_soft] = to_y(right[~is_soft] - hard @ x)
            x += to_x(y[~is_soft] @ hard)
            y[is_soft] = (right[is_soft] - soft @ x) / k[is_soft]
            return x, y, w * np.asarray(y @ self.b)

        return solve, None


def _band_inverse(h: _Sparse, z: _Sparse) -> _Inverse:
    """Of H + ZᵀZ. Rows of Z that join parameters stay apart, as their squares would drown H."""
    joins = np.diff(z.indptr) > 1
    h, z = h + z[~joins].T @ z[~joins], z[joins]
    count, width = z.shape
    if h.nnz == width and not count:
        diagonal = h.diagonal()
        return lambda right: (right.T / diagonal).T
    system = sparse.block_array([[h, z.T], [z, -sparse.eye_array(count)]], format="csr")
    # A free marginal's floor meets all its pieces. As an early pivot it would fill the factors.
    scales = np.where(np.diff(system.indptr) > _CROWDED, 2.0**-100, 1.0)
    try:
        factors = splu(sparse.csc_array(sparse.diags_array(scales) @ system))
    except RuntimeError as error:
        raise np.linalg.LinAlgError from error

    def solve(right: Floats) -> Floats:
        padded = np.zeros((width + count, *right.shape[1:]), order="F")
        padded[:width] = (right.T * scales[:width]).T
        return factors.solve(padded)[:width]

    return solve


def _with_soft_rows(inverse: _Inverse, soft: Factored, weights: Floats) -> _Inverse:
    """From the inverse of M to that of M + Aᵀ W A, by Woodbury's identity on the values."""
    if not len(soft):
        return inverse
    values, inner = soft.of_values, soft.picks.T @ sparse.diags_array(weights) @ soft.picks
    factors = lu_factor(np.eye(len(values)) + inner @ values.kernel(inverse), check_finite=False)

    def solve(right: Floats) -> Floats:
        x = inverse(right)
        return x - inverse(values.transposed(lu_solve(factors, inner @ (values @ x))))

    return solve


def _inverse(dense: Callable[[], Floats], rest: Any) -> _Inverse:
    """Of the sum of two symmetric matrices. The first is made anew for each try, to save a copy."""
    entries = rest.tocoo()
    for share in _ROUNDING:
        matrix = dense()
        matrix[entries.row, entries.col] += entries.data
        matrix.flat[:: len(matrix) + 1] *= 1 + share
        try:
            factors = cho_factor(matrix.T, lower=True, overwrite_a=True, check_finite=False)
        except np.linalg.LinAlgError:
            continue
        return lambda right: np.asarray(cho_solve(factors, right, check_finite=False))
    raise np.linalg.LinAlgError
