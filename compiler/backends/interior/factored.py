"""A matrix over many parameters, as a product of sparse ones.

A value is a sum of up to all the increments, but of only a few of their running totals, which are
the B-spline coefficients. A statement in turn is a sum of a few values.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from prefdsl.compiler.backends.program import ProgramBuilder, each, numbers
from prefdsl.ir.arrays import Bools, Floats, Ints

_CELLS_AT_ONCE = 4_000_000
_CROWDED = 0.06
"""With this share of its cells in use, a matrix multiplies more quickly when dense."""
_MOST_DENSE_CELLS = 40_000_000


@dataclass(frozen=True, eq=False)
class Factored:
    """Row i times x is picks[i] @ values @ (x, summed up along each run)."""

    picks: sparse.csr_array
    values: sparse.csr_array
    runs: tuple[slice, ...]

    __array_ufunc__ = None  # makes NumPy leave `y @ self` to this class

    @property
    def shape(self) -> tuple[int, int]:
        return self.picks.shape[0], self.values.shape[1]

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: Ints | Bools) -> "Factored":
        picks = self.picks[rows]
        used = np.unique(picks.indices)
        return Factored(picks[:, used], self.values[used], self.runs)

    def __matmul__(self, x: Floats) -> Floats:
        return np.asarray(self.picks @ (self.values @ self._summed(x.copy(), 1)))

    def transposed(self, y: Floats) -> Floats:
        """Aᵀ y."""
        return self._summed(self._turned[1] @ (self._turned[0] @ y), -1)

    __rmatmul__ = transposed

    @cached_property
    def of_values(self) -> "Factored":
        """A row for each value."""
        return replace(self, picks=sparse.eye_array(self.values.shape[0], format="csr"))

    def dense(self) -> Floats:
        return np.asarray(self.picks @ self._summed(self.values.T.toarray(), -1).T)

    def alike(self, rows: Floats) -> "Factored":
        """Dense rows over the same parameters."""
        values = rows.astype(np.float64)
        for run in self.runs:
            values[:, run.start : run.stop - 1] -= rows[:, run.start + 1 : run.stop]
        return Factored(
            sparse.eye_array(len(rows), format="csr"), sparse.csr_array(values), self.runs
        )

    def above(self, other: "Factored") -> "Factored":
        picks = sparse.block_diag([self.picks, other.picks], format="csr")
        return Factored(picks, sparse.vstack([self.values, other.values], format="csr"), self.runs)

    def widened(self, count: int) -> "Factored":
        zeros = sparse.csr_array((self.values.shape[0], count))
        return replace(self, values=sparse.hstack([self.values, zeros], format="csr"))

    def less(self, chosen: Bools, row: Floats) -> "Factored":
        picks = sparse.hstack([self.picks, sparse.csr_array(-1.0 * chosen[:, None])], format="csr")
        return replace(self.above(self.alike(row[None])), picks=picks)

    def gram(self, weights: Floats | Callable[[Floats], Floats]) -> Floats:
        """Aᵀ W A, given the diagonal of W or its product with some columns."""
        if callable(weights):
            gram = _sandwich(self.values, lambda part: self.picks.T @ weights(self.picks @ part))
        else:
            inner = sparse.csr_array(self.picks.T @ sparse.diags_array(weights) @ self.picks)
            if _is_crowded(self.values):
                gram = _sandwich(self.values, lambda part: inner @ part)
            else:
                gram = (self.values.T @ (inner @ self.values)).toarray(order="C")
        self._summed(self._summed(gram, -1).T, -1)
        return gram

    def kernel(self, weigh: Callable[[Floats], Floats]) -> Floats:
        """A W Aᵀ, given the product of W with some columns."""
        # Multiplied out first, since values that nearly cancel would leave only rounding after.
        columns = sparse.csr_array((self.picks @ self.values).T)
        return _sandwich(columns, lambda part: self._summed(weigh(self._summed(part, -1)), 1))

    def entries(self, builder: ProgramBuilder, x: Ints) -> tuple[Ints, Ints, Floats]:
        """The rows, over new variables for the running totals and the values."""
        values, picks = self.values.tocoo(), self.picks.tocoo()
        later = np.concatenate([x[:0], *(x[run][1:] for run in self.runs)])
        totals = builder.variables("total", len(x), numbers(len(x)))
        terms = each(x), each(totals, -1.0), (later, totals[later - 1], 1.0)
        builder.constraints("summing", len(x), numbers(len(x)), *terms, lower=0.0, upper=0.0)
        sums = builder.defined(
            "value", values.shape[0], (values.row, totals[values.col], values.data)
        )
        return picks.row.astype(np.int64), sums[picks.col], picks.data

    @cached_property
    def _turned(self) -> tuple[sparse.csc_array, sparse.csc_array]:
        return self.picks.T, self.values.T

    @cached_property
    def _rows_of_runs(self) -> dict[tuple[int, int], int]:
        """How many runs of one length follow each other from a first parameter."""
        counts: Counter[tuple[int, int]] = Counter()
        first = length = end = -1
        for run in self.runs:
            if (run.start, run.stop - run.start) != (end, length):
                first, length = run.start, run.stop - run.start
            counts[first, length] += 1
            end = run.stop
        return counts

    def _summed(self, x: Floats, direction: int) -> Floats:
        """Running totals, in place; backwards they are the transpose."""
        for (first, length), count in self._rows_of_runs.items():
            part = x[first : first + count * length].reshape(count, length, *x.shape[1:])
            np.cumsum(part[:, ::direction], axis=1, out=part[:, ::direction])
        return x


def from_rows(columns: Ints, values: Floats, width: int) -> sparse.csr_array:
    """Given the same number of entries for each row. Repeated entries add up."""
    used = values != 0
    starts = np.append(0, np.cumsum(used.sum(axis=1))).astype(np.int32)
    entries = values[used].astype(np.float64), columns[used].astype(np.int32), starts
    matrix = sparse.csr_array(entries, shape=(len(columns), width))
    matrix.sum_duplicates()
    return matrix


def _is_crowded(matrix: sparse.csr_array) -> bool:
    return bool(matrix.nnz > _CROWDED * matrix.shape[0] * matrix.shape[1])


def _sandwich(matrix: sparse.csr_array, weigh: Callable[[Floats], Floats]) -> Floats:
    """Mᵀ W M, a few columns at a time."""
    height, width = matrix.shape
    columns = sparse.csr_array(matrix.T)
    left: Any = columns
    if _is_crowded(matrix) and height * width <= _MOST_DENSE_CELLS:
        left = columns.toarray()
    product, step = np.empty((width, width)), max(_CELLS_AT_ONCE // max(height, 1), 1)
    for first in range(0, width, step):
        part = slice(first, first + step)
        product[:, part] = left @ weigh(columns[part].T.toarray())
    return product
