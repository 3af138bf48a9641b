"""Polynomials on [0, 1] in Bernstein form: p(t) = Σ c_k · C(n, k) · t^k · (1 − t)^(n − k).

Where a place is given as the pair (1 − t, t), it may be any positive multiple of that. So one
piece of code serves floats and, with Python integers for the pair, exact arithmetic.
"""

from functools import cache
from math import comb
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from prefdsl.ir.arrays import Floats, frozen

_NOISE = 1e-14
"""A leading coefficient this small beside the others is rounding, and would spoil the roots."""


def basis_at(degree: int, places: ArrayLike) -> Floats:
    """The basis polynomials' values, along a new last axis."""
    t = np.asarray(places, dtype=np.float64)
    return basis_at_pairs(degree, 1 - t, t)


def basis_at_pairs(degree: int, left: NDArray[Any], done: NDArray[Any]) -> NDArray[Any]:
    """The same at t = done / (left + done), times (left + done) ** degree."""
    k = np.arange(degree + 1)
    counts = binomials(degree).astype(np.int64)
    return np.asarray(counts * done[..., None] ** k * left[..., None] ** (degree - k))


def subdivision(degree: int, starts: NDArray[Any], ends: NDArray[Any]) -> NDArray[Any]:
    """For each subinterval, the matrix from p's coefficients to those of p on that subinterval.

    Its ends are pairs, of shape (count, 2). Row k is the blossom at k ends and degree − k starts
    (de Casteljau's algorithm), times a positive factor if the pairs do not sum to 1.
    """
    rows = np.ones((len(starts), degree + 1, 1), dtype=starts.dtype)
    for step in range(degree):
        pair = np.where(np.arange(degree + 1)[:, None] > step, ends[:, None], starts[:, None])
        longer = np.zeros((len(starts), degree + 1, step + 2), dtype=starts.dtype)
        longer[..., :-1] = rows * pair[..., :1]
        longer[..., 1:] += rows * pair[..., 1:]
        rows = longer
    return rows


@cache
def binomials(degree: int) -> Floats:
    return np.array([comb(degree, k) for k in range(degree + 1)], dtype=np.float64)


def turning_points(coefficients: Floats) -> tuple[Floats, Floats]:
    """Ascending places, ends included, between which the polynomial is monotone; and its values."""
    degree, rises = len(coefficients) - 1, coefficients[1:] - coefficients[:-1]
    # A polynomial turns no more often than its coefficients do.
    if degree < 2 or rises.min() > 0 or rises.max() < 0:
        return np.array([0.0, 1.0]), coefficients[[0, -1]]
    slope = _centred_powers(degree - 1) @ rises
    significant = np.abs(slope) > _NOISE * np.abs(slope).max()
    slope = np.where(significant, slope, 0.0)
    # A linear slope is the usual case, and needs no eigenvalues.
    roots = -slope[1:] / slope[0] if degree == 2 and slope[0] else np.roots(slope).real
    places = np.sort(np.concatenate([[0.0, 1.0], (roots[np.abs(roots) < 1] + 1) / 2]))
    return places, basis_at(degree, places) @ coefficients


def lowest_value(coefficients: Floats) -> float:
    return float(turning_points(coefficients)[1].min())


@cache
def _centred_powers(degree: int) -> Floats:
    """From Bernstein coefficients to those of s = 2t − 1, highest power first."""
    columns = [np.poly([-1.0] * k + [1.0] * (degree - k)) for k in range(degree + 1)]
    signs = (-1.0) ** (degree - np.arange(degree + 1))
    return np.asarray(np.column_stack(columns) * signs * binomials(degree) / 2**degree)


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
