"""Block elimination of the rows and the elastic slacks from a Newton step.

With B the matrix from shifts to rows, each step solves

    [ K    B    ] [ y ]   [ right ]
    [ Bᵀ  −W⁻¹  ] [ f ] = [   0   ]

for diagonal K and W. Forming K + B W Bᵀ would cancel all digits near the optimum,
unless each shift enters one row only, as with assignments. Otherwise the system is factored whole,
with pivoting. For rankings it is tridiagonal; for separate pairs see `pair_graph`.
"""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from prefdsl.compiler.backends.interior.factors import Factors, Force
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.ir.arrays import Bools, Floats, Ints

if TYPE_CHECKING:
    from prefdsl.compiler.backends.interior.pair_graph import PairGraph

_LARGEST_DENSE = 200
"""Up to this size, dense algebra takes less time than importing scipy."""
_LOPSIDED = 2.0**400
_ROWS_AT_ONCE = 1024
"""So that the weighted copy stays in the cache."""


class Elimination:
    def __init__(self, b: Sparse) -> None:
        self.b, self.height, self.size = b, b.height, b.height + b.width
        self.uses = np.bincount(b.columns)

    def factor(self, k: Floats, w: Floats) -> Factors:
        if len(self.b.values) == self.b.width:
            return self._diagonal(k, w)
        if self.size <= _LARGEST_DENSE:
            return self._dense(np.append(k, -1 / w))
        if self._path is not None:
            return self._tridiagonal(k, w, self._path)
        return self._graph.factor(k, w)

    @cached_property
    def _path(self) -> Ints | None:
        """The place of each row and shift in an order that makes the system tridiagonal."""
        b = self.b
        beside = b.rows - np.sign(b.values) / 4
        keys = np.append(np.arange(self.height), b.column_sums(beside) / self.uses)
        places = np.argsort(np.argsort(keys, kind="stable"))
        apart = places[b.rows] - places[self.height + b.columns]
        return places if (apart == b.values).all() and (np.abs(apart) == 1).all() else None

    @cached_property
    def _after(self) -> tuple[Bools, Bools]:
        """On a path, the entries of the shifts that follow their rows: the unshared, the shared."""
        is_after, is_shared = self.b.values < 0, self.uses[self.b.columns] == 2
        return is_after & ~is_shared, is_after & is_shared

    @cached_property
    def _graph(self) -> "PairGraph":
        from prefdsl.compiler.backends.interior.pair_graph import PairGraph  # loads scipy

        return PairGraph(self.b)

    def _diagonal(self, k: Floats, w: Floats) -> Factors:
        b = self.b
        gains = w[b.columns] * b.values
        inverse = 1 / (k + b.row_sums(gains * b.values))

        def solve(right: Floats, _force: Force) -> tuple[Floats, Floats]:
            y = right * inverse
            return y, b.column_sums(gains * y[b.rows])

        def schur(a: Floats) -> Floats:
            total = np.zeros((a.shape[1],) * 2)
            for first in range(0, len(a), _ROWS_AT_ONCE):
                part = slice(first, first + _ROWS_AT_ONCE)
                total += a[part].T @ (a[part] * inverse[part, None])
            return total

        return Factors(solve, schur)

    def _dense(self, diagonal: Floats) -> Factors:
        rows, columns = self.b.rows, self.height + self.b.columns
        matrix = np.diag(diagonal)
        matrix[rows, columns] = matrix[columns, rows] = self.b.values

        def solve(right: Floats, _force: Force = 0.0) -> tuple[Floats, Floats]:
            padded = np.zeros((self.size, *right.shape[1:]))
            padded[: self.height] = right
            both = np.asarray(np.linalg.solve(matrix, padded), dtype=np.float64)
            return both[: self.height], both[self.height :]

        return Factors(solve, lambda a: a.T @ solve(a)[0])

    def _tridiagonal(self, k: Floats, w: Floats, places: Ints) -> Factors:
        from scipy.linalg.lapack import dgttrf, dgttrs, dpttrs

        b = self.b
        middle, beside = np.empty(self.size), np.zeros(self.size - 1)
        middle[places] = np.append(k, -1 / w)
        beside[places[b.rows] - (b.values > 0)] = b.values
        factors = dgttrf(beside, middle, beside)[:-1]

        def solve(right: Floats, _force: Force) -> tuple[Floats, Floats]:
            padded = np.zeros((self.size, 1))
            padded[places[: self.height], 0] = right
            both = dgttrs(*factors, padded, overwrite_b=True)[0][places, 0]
            return both[: self.height], both[self.height :]

        # For y alone K + B W Bᵀ will do, and is far quicker. It is a ladder of
        # conductances, whose pivots are sums in series and in parallel, with nothing to cancel.
        # Those sums are the pivots of the whole system without row exchanges, which a lopsided
        # scaling of its sides prevents.
        pivots = dgttrf(beside / _LOPSIDED, middle, beside * _LOPSIDED)[1][places[: self.height]]
        own, onward = (b.row_sums(w[b.columns] * each) for each in self._after)
        diagonal = pivots + own + onward
        ratios = -(onward / diagonal)[:-1]
        return Factors(solve, lambda a: a.T @ dpttrs(diagonal, ratios, a)[0])
