"""The rows' part of a Newton step, in time linear in the statements where their pattern allows.

With B the matrix from shifts to rows, each step solves

    [ K    B    ] [ y ]   [ right ]
    [ Bᵀ  −W⁻¹  ] [ f ] = [   0   ]

for diagonal K and W. Forming K + B W Bᵀ would cancel all digits near the optimum, unless each
shift enters one row only. Otherwise the system is factored whole, with pivoting.
"""

from collections.abc import Callable

import numpy as np

from prefdsl.compiler.uta.problem import Errors
from prefdsl.ir.arrays import Floats, Ints

Solver = Callable[[Floats], tuple[Floats, Floats]]
"""From right sides, one a column, to y and f."""

_LARGEST_DENSE = 200
"""Up to this size, dense algebra takes less time than importing scipy."""


class Elimination:
    def __init__(self, errors: Errors, height: int) -> None:
        self.errors = errors
        self.height = height
        self.uses = np.bincount(errors.columns)
        self.size = height + len(self.uses)
        self.is_diagonal = bool((self.uses == 1).all())
        self.places = None if self.is_diagonal else self._along_a_path()

    def factor(self, k: Floats, w: Floats) -> Solver:
        if self.is_diagonal:
            return self._diagonal(k, w)
        diagonal = np.concatenate([k, -1 / w])
        if self.size <= _LARGEST_DENSE:
            return self._dense(diagonal)
        if self.places is not None:
            return self._tridiagonal(diagonal, self.places)
        return self._sparse(diagonal)

    def _along_a_path(self) -> Ints | None:
        """An order in which the system is tridiagonal, as it is for rankings."""
        errors = self.errors
        beside = errors.rows - np.sign(errors.values) / 4
        keys = np.append(np.arange(self.height), np.bincount(errors.columns, beside) / self.uses)
        places = np.argsort(np.argsort(keys, kind="stable"))
        apart = places[errors.rows] - places[self.height + errors.columns]
        return places if (np.abs(apart) == 1).all() else None

    def _diagonal(self, k: Floats, w: Floats) -> Solver:
        errors = self.errors
        gains = w[errors.columns] * errors.values
        inverse = 1 / (k + np.bincount(errors.rows, gains * errors.values, self.height))
        order = np.argsort(errors.columns, kind="stable")
        rows, gains = errors.rows[order], gains[order, None]

        def solve(right: Floats) -> tuple[Floats, Floats]:
            y = right * inverse[:, None]
            return y, gains * y[rows]

        return solve

    def _dense(self, diagonal: Floats) -> Solver:
        rows, columns = self.errors.rows, self.height + self.errors.columns
        matrix = np.diag(diagonal)
        matrix[rows, columns] = matrix[columns, rows] = self.errors.values
        return self._padded(lambda right: np.asarray(np.linalg.solve(matrix, right), dtype=float))

    def _tridiagonal(self, diagonal: Floats, places: Ints) -> Solver:
        from scipy.linalg.lapack import dgttrf, dgttrs

        middle, beside = np.empty(self.size), np.zeros(self.size - 1)
        middle[places] = diagonal
        first = np.minimum(places[self.errors.rows], places[self.height + self.errors.columns])
        beside[first] = self.errors.values
        *factors, _ = dgttrf(beside, middle, beside)
        lower, middle, upper, second, pivots = factors

        def solve(right: Floats) -> tuple[Floats, Floats]:
            padded = np.zeros((self.size, right.shape[1]), order="F")
            padded[places[: self.height]] = right
            both = dgttrs(lower, middle, upper, second, pivots, padded, overwrite_b=True)[0]
            return both[places[: self.height]], both[places[self.height :]]

        return solve

    def _sparse(self, diagonal: Floats) -> Solver:
        from scipy.sparse import csc_array
        from scipy.sparse.linalg import splu

        own = np.arange(self.size)
        rows, columns = self.errors.rows, self.height + self.errors.columns
        values = np.concatenate([diagonal, self.errors.values, self.errors.values])
        places = np.concatenate([own, rows, columns]), np.concatenate([own, columns, rows])
        try:
            factors = splu(csc_array((values, places)))
        except RuntimeError as error:
            raise np.linalg.LinAlgError from error
        return self._padded(factors.solve)

    def _padded(self, whole: Callable[[Floats], Floats]) -> Solver:
        def solve(right: Floats) -> tuple[Floats, Floats]:
            both = whole(np.vstack([right, np.zeros((len(self.uses), right.shape[1]))]))
            return both[: self.height], both[self.height :]

        return solve
