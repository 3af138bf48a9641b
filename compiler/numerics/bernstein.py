"""Polynomials on [0, 1] in Bernstein form: p(t) = Σ c_k · C(n, k) · t^k · (1 − t)^(n − k)."""

from functools import cache
from math import comb

import numpy as np
from numpy.typing import ArrayLike

from prefdsl.ir.arrays import Floats


def basis_at(degree: int, places: ArrayLike) -> Floats:
    """The basis polynomials' values, along a new last axis."""
    t = np.asarray(places, dtype=np.float64)[..., None]
    k = np.arange(degree + 1)
    return np.asarray(binomials(degree) * t**k * (1 - t) ** (degree - k))


@cache
def binomials(degree: int) -> Floats:
    return np.array([comb(degree, k) for k in range(degree + 1)], dtype=np.float64)


def turning_points(coefficients: Floats) -> tuple[Floats, Floats]:
    """Ascending places, ends included, between which the polynomial is monotone; and its values."""
    degree = len(coefficients) - 1
    if degree < 2:
        return np.array([0.0, 1.0]), coefficients[[0, -1]]
    slope = _centred_powers(degree - 1) @ np.diff(coefficients)
    # A leading coefficient that is only rounding noise would spoil the other roots.
    significant = np.abs(slope) > 1e-14 * np.abs(slope).max()
    roots = np.roots(np.where(significant, slope, 0.0)).real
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
