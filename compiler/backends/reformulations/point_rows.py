"""At a fixed t, a polynomial's value is linear in its coefficients: p(t) ≥ 0 is one row."""

from collections.abc import Sequence

import numpy as np

from prefdsl.compiler.backends.program import Block, NonNegativePolynomial
from prefdsl.compiler.numerics.bernstein import basis_at
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.ir.arrays import Floats

Places = Sequence[tuple[NonNegativePolynomial, Sequence[float]]]
"""Polynomials, each with some values of t."""

_NEGLIGIBLE = 1e-11


def rows_at(name: str, places: Places, width: int) -> tuple[Block, Sparse]:
    """A row for each polynomial's value at each of its places. There must be some."""
    parts = [
        basis_at(len(polynomial.coefficients) - 1, points) @ polynomial.coefficients
        for polynomial, points in places
    ]
    rows = polynomial_rows([polynomial for polynomial, _ in places], parts, width)

    def labels() -> list[str]:
        return [f"{polynomial.label} at {t:.6g}" for polynomial, points in places for t in points]

    return Block(name, rows.height, labels), rows


def polynomial_rows(
    polynomials: Sequence[NonNegativePolynomial], parts: Sequence[Floats], width: int
) -> Sparse:
    """Stack some rows over each polynomial's variables."""
    rows, columns, values = [], [], []
    height = 0
    for polynomial, part in zip(polynomials, parts, strict=True):
        rows.append(np.repeat(np.arange(height, height + len(part)), part.shape[1]))
        columns.append(np.tile(polynomial.variables, len(part)))
        # Entries such as t⁸ near 0 change nothing, but they derail a solver's scaling.
        values.append((part * (np.abs(part) > _NEGLIGIBLE * np.abs(part).max())).ravel())
        height += len(part)
    entries = np.concatenate(rows), np.concatenate(columns), np.concatenate(values)
    return Sparse.from_entries(*entries, (height, width))
