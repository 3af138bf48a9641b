"""A sparse matrix as plain arrays, because importing scipy.sparse takes longer than most runs."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from prefdsl.ir.arrays import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Sparse:
    """Compressed rows, with no zero and no repeated entry."""

    starts: Ints
    columns: Ints
    values: Floats
    width: int

    __array_ufunc__ = None  # makes NumPy leave `vector @ self` to this class

    @staticmethod
    def from_entries(
        rows: ArrayLike, columns: ArrayLike, values: ArrayLike, shape: tuple[int, int]
    ) -> "Sparse":
        """The three arrays are broadcast together; repeated entries add up."""
        row, column, value = (part.ravel() for part in np.broadcast_arrays(rows, columns, values))
        height, width = shape
        # A stable sort takes linear time on entries that come as a few sorted runs, as most do.
        order = np.argsort(keys := row.astype(np.int64) * width + column, kind="stable")
        firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        keys, sums = keys[order[firsts]], np.add.reduceat(value[order].astype(np.float64), firsts)
        row, column = np.divmod(keys[sums != 0].astype(np.int64), max(width, 1))
        return Sparse(np.searchsorted(row, np.arange(height + 1)), column, sums[sums != 0], width)

    @staticmethod
    def from_dense(matrix: Floats) -> "Sparse":
        rows, columns = np.nonzero(matrix)
        starts = np.searchsorted(rows, np.arange(len(matrix) + 1))
        return Sparse(starts, columns, matrix[rows, columns].astype(np.float64), matrix.shape[1])

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def rows(self) -> Ints:
        """The row of each entry."""
        return np.repeat(np.arange(self.height), np.diff(self.starts))

    def __matmul__(self, vector: Floats) -> Floats:
        return self.row_sums(self.values * vector[self.columns])

    def __rmatmul__(self, vector: Floats) -> Floats:
        return self.column_sums(self.values * vector[self.rows])

    def take(self, rows: Ints, factors: ArrayLike = 1.0) -> "Sparse":
        """Some rows, each times a factor."""
        counts = np.diff(self.starts)[rows]
        starts = np.append(0, np.cumsum(counts))
        entries = np.repeat(self.starts[rows] - starts[:-1], counts) + np.arange(starts[-1])
        values = self.values[entries] * np.repeat(np.broadcast_to(factors, len(rows)), counts)
        return Sparse(starts, self.columns[entries], values, self.width)

    def take_columns(self, columns: Ints) -> "Sparse":
        """Some columns, which must ascend."""
        places = np.full(self.width, -1)
        places[columns] = np.arange(len(columns))
        kept = np.flatnonzero((places >= 0)[self.columns])
        starts = np.searchsorted(kept, self.starts)
        return Sparse(starts, places[self.columns[kept]], self.values[kept], len(columns))

    def dense(self) -> Floats:
        matrix = np.zeros((self.height, self.width))
        matrix[self.rows, self.columns] = self.values
        return matrix

    def for_scipy(self) -> "csr_array":
        from scipy.sparse import csr_array

        return csr_array((self.values, self.columns, self.starts), (self.height, self.width))

    def row_sums(self, entries: Floats) -> Floats:
        """Add up a number for each entry, row by row."""
        return np.bincount(self.rows, entries, self.height).astype(np.float64, copy=False)

    def column_sums(self, entries: Floats) -> Floats:
        return np.bincount(self.columns, entries, self.width).astype(np.float64, copy=False)

    def above(self, other: "Sparse") -> "Sparse":
        """These rows, and then the other's."""
        return Sparse(
            np.concatenate([self.starts, other.starts[1:] + self.starts[-1]]),
            np.concatenate([self.columns, other.columns]),
            np.concatenate([self.values, other.values]),
            max(self.width, other.width),
        )

    def padded(self, height: int, width: int) -> "Sparse":
        """With empty rows and columns after its own."""
        starts = np.pad(self.starts, (0, height - self.height), mode="edge")
        return Sparse(starts, self.columns, self.values, width)

    def listed(self) -> list[tuple[list[int], list[float]]]:
        """Each row's columns and values."""
        starts, columns, values = self.starts.tolist(), self.columns.tolist(), self.values.tolist()
        return [(columns[start:end], values[start:end]) for start, end in pairwise(starts)]


def spread(columns: Ints, values: Floats, width: int) -> Floats:
    """Dense rows, given the same number of entries for each. Repeated entries add up."""
    cells = columns + width * np.arange(len(columns))[:, None]
    sums = np.bincount(cells.ravel(), values.ravel(), len(columns) * width)
    return sums.astype(np.float64, copy=False).reshape(-1, width)
