"""A sparse matrix as plain arrays, because importing scipy.sparse takes longer than most runs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from prefdsl.ir.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Sparse:
    """Compressed rows, with no zero and no repeated entry."""

    starts: Ints
    columns: Ints
    values: Floats
    width: int

    @staticmethod
    def from_entries(
        rows: ArrayLike, columns: ArrayLike, values: ArrayLike, shape: tuple[int, int]
    ) -> "Sparse":
        """The three arrays are broadcast together; repeated entries add up."""
        row, column, value = (part.ravel() for part in np.broadcast_arrays(rows, columns, values))
        height, width = shape
        keys, place = np.unique(row.astype(np.int64) * width + column, return_inverse=True)
        sums = np.bincount(place, weights=value, minlength=len(keys)).astype(np.float64)
        row, column = np.divmod(keys[sums != 0].astype(np.int64), max(width, 1))
        return Sparse(np.searchsorted(row, np.arange(height + 1)), column, sums[sums != 0], width)

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    @property
    def rows(self) -> Ints:
        """The row of each entry."""
        return np.repeat(np.arange(self.height), np.diff(self.starts))

    def __matmul__(self, vector: Floats) -> Floats:
        products = self.values * vector[self.columns]
        return np.bincount(self.rows, weights=products, minlength=self.height).astype(np.float64)
