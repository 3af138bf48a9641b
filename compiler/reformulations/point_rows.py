"""At a fixed t, a polynomial's value is linear in its coefficients: p(t) ≥ 0 is one row."""

from collections.abc import Sequence

import numpy as np

from prefdsl.compiler.program import Block, NonNegativePolynomial
from prefdsl.compiler.reformulations.bernstein import basis_at
from prefdsl.compiler.sparse import Sparse

Places = Sequence[tuple[NonNegativePolynomial, Sequence[float]]]
"""Polynomials, each with some values of t."""


def rows_at(name: str, places: Places, width: int) -> tuple[Block, Sparse]:
    """A row for each polynomial's value at each of its places. There must be some."""
    rows, columns, values = [], [], []
    height = 0
    for polynomial, points in places:
        part = basis_at(len(polynomial.coefficients) - 1, points) @ polynomial.coefficients
        rows.append(np.repeat(np.arange(height, height + len(part)), part.shape[1]))
        columns.append(np.tile(polynomial.variables, len(part)))
        values.append(part.ravel())
        height += len(part)

    def labels() -> list[str]:
        return [f"{polynomial.label} at {t:.6g}" for polynomial, points in places for t in points]

    entries = np.concatenate(rows), np.concatenate(columns), np.concatenate(values)
    return Block(name, height, labels), Sparse.from_entries(*entries, (height, width))
