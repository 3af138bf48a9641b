"""A convex quadratic form over parameters, in memory linear in their number."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from prefdsl.compiler.backends.program import Term
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.ir.arrays import Floats


@dataclass(frozen=True, eq=False)
class Penalty:
    """The matrix band + rowsᵀ rows."""

    band: Sparse
    """Joins only parameters that act on one piece."""
    rows: Floats
    """A few sums of many parameters."""

    @staticmethod
    def of_terms(size: int, *terms: Term) -> "Penalty":
        """Each term has rows, columns and values, which are broadcast together."""
        flat = ([part.ravel() for part in np.broadcast_arrays(*term)] for term in terms)
        rows, columns, values = map(np.concatenate, zip(([], [], []), *flat, strict=True))
        band = Sparse.from_entries(rows, columns, values, (size, size))
        return Penalty(band, np.empty((0, size)))

    @staticmethod
    def of_rows(rows: Floats) -> "Penalty":
        return replace(Penalty.of_terms(rows.shape[1]), rows=rows)

    def __add__(self, other: "Penalty") -> "Penalty":
        """As wide as the wider of the two."""
        size, both = max(self.band.width, other.band.width), (self, other)
        rows = [np.pad(p.rows, ((0, 0), (0, size - p.band.width))) for p in both]
        terms = [(p.band.rows, p.band.columns, p.band.values) for p in both]
        return replace(Penalty.of_terms(size, *terms), rows=np.vstack(rows))

    def __mul__(self, factor: float) -> "Penalty":
        band = replace(self.band, values=factor * self.band.values)
        return Penalty(band, np.sqrt(factor) * self.rows)

    def __matmul__(self, x: Floats) -> Floats:
        return np.asarray(self.band @ x + self.rows @ x @ self.rows)

    @cached_property
    def dense(self) -> Floats:
        matrix = self.rows.T @ self.rows
        matrix[self.band.rows, self.band.columns] += self.band.values
        return matrix
