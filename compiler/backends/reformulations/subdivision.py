"""Linear rows that are enough for non-negativity on [0, 1], though they ask for more.

On any subinterval, p is a weighted mean of its Bernstein coefficients for that subinterval, so it
is non-negative there if they are. They are linear in p, and within O(width²) of its values.
Dividing [0, 1] at the places where p touches 0 therefore loses almost nothing.
"""

from collections.abc import Sequence

import numpy as np

from prefdsl.compiler.backends.program import Block, NonNegativePolynomial, numbers
from prefdsl.compiler.backends.reformulations.point_rows import polynomial_rows
from prefdsl.compiler.numerics.bernstein import subdivision, turning_points
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.ir.arrays import Floats

_EVEN_ENDS = np.linspace(0, 1, 9)


def sufficient_rows(
    polynomials: Sequence[NonNegativePolynomial], near: Floats
) -> tuple[Block, Sparse]:
    """Rows, each at least 0, divided where the polynomials turn at the point `near`."""
    parts = []
    for polynomial in polynomials:
        turns, _ = turning_points(polynomial.coefficients @ near[polynomial.variables])
        is_apart = np.abs(_EVEN_ENDS[:, None] - turns).min(axis=1) > 0.02
        ends = np.unique(np.concatenate([turns, _EVEN_ENDS[is_apart]]))
        degree = len(polynomial.coefficients) - 1
        pairs = np.column_stack([1 - ends, ends])
        local = subdivision(degree, pairs[:-1], pairs[1:])
        # A subinterval's first coefficient is the last of the one before.
        parts.append(np.vstack([local[0, :1], *local[:, 1:]]) @ polynomial.coefficients)
    rows = polynomial_rows(polynomials, parts, len(near))
    return Block("subdivision", rows.height, numbers(rows.height)), rows
