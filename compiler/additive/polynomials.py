"""Polynomials on t in [0, 1], in Bernstein form and in powers of t."""

from functools import cache
from math import comb

import numpy as np

from prefdsl.ir.arrays import Floats, frozen


@cache
def bernstein_to_powers(degree: int) -> Floats:
    """Row k holds the coefficients of 1, t, t², … in Bernstein polynomial k."""
    orders = range(degree + 1)
    rows = [[(-1) ** (i + k) * comb(degree, i) * comb(i, k) for i in orders] for k in orders]
    return frozen(np.array(rows, dtype=np.float64))


@cache
def bernstein_products(degree: int) -> Floats:
    """The integral of the product of each two Bernstein polynomials."""
    orders = range(degree + 1)
    rows = [
        [comb(degree, i) * comb(degree, k) / comb(2 * degree, i + k) for i in orders]
        for k in orders
    ]
    return frozen(np.asarray(np.array(rows) / (2 * degree + 1), dtype=np.float64))


def turning_points(powers: Floats) -> tuple[Floats, Floats]:
    """Ascending places, ends included, between which the polynomial is monotone; and its values."""
    places = np.array([0.0, 1.0])
    if len(powers) > 2:
        slope = powers[1:] * np.arange(1, len(powers))
        # A leading coefficient that is only rounding would throw the other roots off.
        slope[np.abs(slope) < 1e-14 * np.abs(slope).max()] = 0.0
        roots = np.roots(slope[::-1]).real
        places = np.concatenate([[0.0], np.sort(roots[(roots > 0) & (roots < 1)]), [1.0]])
    return places, np.asarray(np.polyval(powers[::-1], places), dtype=np.float64)
