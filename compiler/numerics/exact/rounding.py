"""From a float solution of planes·x ≥ 0 to integers that keep its equalities.

The planes that it lies on are brought to reduced row echelon form. Its free coordinates are
rounded, and the pivots follow from them exactly. The result is a proposal, for the caller to check.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prefdsl.compiler.numerics.exact.numbers import integers, matrix
from prefdsl.ir.arrays import Floats, Objects

_TIGHT = 1e-9
"""A sum that is below this share of its terms' magnitudes is taken for 0."""
_BITS = 40


def on_tight_planes(planes: NDArray[Any], sizes: Floats, units: Floats) -> Objects:
    """Near a positive multiple of x = sizes / units. The planes are integers, and sizes above 0."""
    floats, values = planes.astype(np.float64), sizes / units
    return on_planes(planes[floats @ values < _TIGHT * (np.abs(floats) @ values)], sizes, units)


def on_planes(planes: NDArray[Any], sizes: Floats, units: Floats) -> Objects:
    """The same, where x lies on all the planes."""
    # The largest coordinates become the pivots, as they best bear a correction.
    order = np.argsort(-sizes, kind="stable")
    values = (sizes / units)[order]
    reduced, denominator, rank = matrix(planes[:, order]).rref()
    rows = reduced.tolist()[:rank]
    pivots = [next(at for at, entry in enumerate(row) if entry) for row in rows]
    free = sorted(set(range(len(order))) - set(pivots))
    whole = dict(zip(free, _rounded(values[free].tolist()), strict=True))
    point = [0] * len(order)
    for at, size in whole.items():
        point[order[at]] = size * int(denominator)
    for at, row in zip(pivots, rows, strict=True):
        point[order[at]] = -int(sum(row[column] * size for column, size in whole.items()))
    common = math.gcd(*point) or 1
    return integers([size // (common if denominator > 0 else -common) for size in point])


def _rounded(values: list[float]) -> list[int]:
    """Each keeps `_BITS` bits, however small it is beside the others."""
    parts = list(map(math.frexp, values))
    least = min((exponent for _, exponent in parts), default=0)
    return [round(mantissa * 2**_BITS) << (exponent - least) for mantissa, exponent in parts]
