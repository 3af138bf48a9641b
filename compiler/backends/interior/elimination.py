"""The rows' part of a Newton step, in time linear in the statements where their pattern allows.

With B the matrix from shifts to rows, each step solves

    [ K    B    ] [ y ]   [ right ]
    [ Bᵀ  −W⁻¹  ] [ f ] = [   0   ]

for diagonal K and W. Forming K + B W Bᵀ would cancel all digits near the optimum, unless each
shift enters one row only. Otherwise the system is factored whole, with pivoting.
"""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from prefdsl.compiler.backends.interior.problem import Errors
from prefdsl.compiler.backends.interior.reduced import Factors, Push
from prefdsl.ir.arrays import Floats, Ints

if TYPE_CHECKING:
    from prefdsl.compiler.backends.interior.web import Web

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
        self.is_linear = self.is_diagonal or self.places is not None

    def factor(self, k: Floats, w: Floats) -> Factors:
        if self.is_diagonal:
            return self._diagonal(k, w)
        if self.size <= _LARGEST_DENSE:
            return self._dense(np.append(k, -1 / w))
        if self.places is not None:
            return self._tridiagonal(k, w, self.places)
        return self._web.factor(k, w)

    def _along_a_path(self) -> Ints | None:
        """An order in which the system is tridiagonal, as it is for rankings."""
        errors = self.errors
        beside = errors.rows - np.sign(errors.values) / 4
        keys = np.append(np.arange(self.height), np.bincount(errors.columns, beside) / self.uses)
        places = np.argsort(np.argsort(keys, kind="stable"))
        apart = places[errors.rows] - places[self.height + errors.columns]
        return places if (apart == errors.values).all() and (np.abs(apart) == 1).all() else None

    def _diagonal(self, k: Floats, w: Floats) -> Factors:
        errors = self.errors
        gains = w[errors.columns] * errors.values
        inverse = 1 / (k + np.bincount(errors.rows, gains * errors.values, self.height))

        def solve(right: Floats, _push: Push = 0.0) -> tuple[Floats, Floats]:
            y = right * inverse
            return y, np.asarray(np.bincount(errors.columns, gains * y[errors.rows]), dtype=float)

        return Factors(solve, lambda right: right * inverse[:, None])

    def _dense(self, diagonal: Floats) -> Factors:
        rows, columns = self.errors.rows, self.height + self.errors.columns
        matrix = np.diag(diagonal)
        matrix[rows, columns] = matrix[columns, rows] = self.errors.values

        def solve(right: Floats, _push: Push = 0.0) -> tuple[Floats, Floats]:
            padded = np.zeros((self.size, *right.shape[1:]))
            padded[: self.height] = right
            both = np.asarray(np.linalg.solve(matrix, padded), dtype=np.float64)
            return both[: self.height], both[self.height :]

        return Factors(solve, lambda right: solve(right)[0])

    def _tridiagonal(self, k: Floats, w: Floats, places: Ints) -> Factors:
        from scipy.linalg.lapack import dgttrf, dgttrs, dpttrs

        errors = self.errors
        middle, beside = np.empty(self.size), np.zeros(self.size - 1)
        middle[places] = np.append(k, -1 / w)
        beside[places[errors.rows] - (errors.values > 0)] = errors.values
        lower, middle, upper, second, pivots, _ = dgttrf(beside, middle, beside)

        def solve(right: Floats, _push: Push = 0.0) -> tuple[Floats, Floats]:
            padded = np.zeros((self.size, 1))
            padded[places[: self.height], 0] = right
            both = dgttrs(lower, middle, upper, second, pivots, padded)[0][places, 0]
            return both[: self.height], both[self.height :]

        # For y alone, K + B W Bᵀ will do and is far quicker. It is a ladder of conductances,
        # whose pivots follow from sums in series and in parallel, with nothing to cancel.
        conductance, is_shared = w[errors.columns], self.uses[errors.columns] == 2
        own = k + np.bincount(errors.rows, conductance * ~is_shared, self.height)
        onward = np.bincount(errors.rows, conductance * (is_shared & (errors.values < 0)), len(k))
        diagonal = _behind(own, np.asarray(onward, dtype=np.float64)) + onward
        ratios = -(onward / diagonal)[:-1]
        return Factors(solve, lambda right: np.asarray(dpttrs(diagonal, ratios, right)[0]))

    @cached_property
    def _web(self) -> "Web":
        from prefdsl.compiler.backends.interior.web import Web  # loads scipy

        return Web(self.errors, self.height)


def _behind(own: Floats, onward: Floats) -> Floats:
    """At each rung of a ladder, its own conductance and that of all the rungs before it."""
    total = float(own[0])
    rungs = zip(own[1:].tolist(), onward[:-1].tolist(), strict=True)
    return np.array(
        [total, *[total := here + total * link / (total + link) for here, link in rungs]]
    )
