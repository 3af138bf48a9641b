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
def powers_to_bernstein(degree: int) -> Floats:
    """Row i holds the Bernstein coefficients of the i-th power of t."""
    orders = range(degree + 1)
    return frozen(np.array([[comb(k, i) / comb(degree, i) for k in orders] for i in orders]))


@cache
def bernstein_products(degree: int) -> Floats:
    """The integral of the product of each two Bernstein polynomials."""
    orders = range(degree + 1)
    rows = [
        [comb(degree, i) * comb(degree, k) / comb(2 * degree, i + k) for i in orders]
        for k in orders
    ]
    return frozen(np.asarray(np.array(rows) / (2 * degree + 1), dtype=np.float64))
