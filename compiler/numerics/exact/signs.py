"""Exact signs of x·M, for some x near a float vector that the simplex method proposes.

Such a vector makes some products 0, which no error bound can confirm. But if their columns are
independent, with least singular value σ, then an exact solution lies within ‖residual‖ / σ of it.
Every other sign that is clear of that distance is a sign of the exact solution. Where the columns
are dependent, as on degenerate data, their null space is found in integers.
"""

from collections.abc import Sequence

import numpy as np

from prefdsl.compiler.numerics.exact.numbers import (
    UNDERFLOW,
    integers,
    inverses_with_errors,
    matrix,
    rounding,
)
from prefdsl.ir.arrays import Bools, Floats, Ints, Objects

_NOISE = 1e-11
"""An entry of x below this share of the largest is taken for 0."""
_ZERO = 1e-9
"""So is a product below this share of its terms' magnitudes."""
_RIDGE = 1e-12


@np.errstate(all="ignore")
def nearby_signs(
    vectors: Floats, matrices: Floats, owners: Ints, exact: Sequence[Objects]
) -> tuple[Ints, Ints, Bools]:
    """The signs of an exact x near each vector, those of x·M, and whether they are proved.

    M is `exact[owner]`, and `matrices[owner]` is that with its rows and columns scaled and rounded.
    """
    vectors = vectors / np.abs(vectors).max(axis=1, keepdims=True)
    own = np.sign(np.where(np.abs(vectors) > _NOISE, vectors, 0)).astype(np.int64)
    places, is_used = flagged_first(own != 0)
    each = np.arange(len(vectors))[:, None]
    x = np.where(is_used, vectors[each, places], 0)[:, None]
    cells = np.where(is_used[:, :, None], matrices[owners[:, None], places], 0)
    largest = np.abs(cells).max(axis=1, initial=0)
    is_blank = largest == 0
    cells /= np.where(is_blank, 1, largest)[:, None]
    values, terms = (x @ cells)[:, 0], (np.abs(x) @ np.abs(cells))[:, 0]
    errors = rounding(x.shape[2]) * terms
    is_zero = ~is_blank & (np.abs(values) <= _ZERO * terms)

    residuals = np.linalg.norm((np.abs(values) + errors) * is_zero, axis=1)
    distance = (residuals / _least_singular_values(cells, is_zero))[:, None]
    is_clear = is_zero | (np.abs(values) > errors + distance * np.sqrt(x.shape[2]))
    is_sure = (is_blank | is_clear & (largest > UNDERFLOW)).all(axis=1) & is_used.any(axis=1)
    is_sure &= ((np.abs(x[:, 0]) > distance) | ~is_used).all(axis=1)
    signs = np.sign(np.where(is_zero, 0, np.nan_to_num(values))).astype(np.int64)
    for at in np.flatnonzero(~is_sure & is_used.any(axis=1)).tolist():
        used = own[at].nonzero()[0]
        found = _in_integers(exact[owners[at]][used], is_zero[at], own[at, used].tolist())
        if found is not None:
            signs[at], is_sure[at] = found, True
    return own, signs, is_sure


def _in_integers(rows: Objects, is_zero: Bools, own: list[int]) -> list[int] | None:
    """The signs of x·rows, if the products that are to be 0 fix an x with these signs."""
    basis, nullity = matrix(rows[:, is_zero].T).nullspace()
    x = [int(basis[row, 0]) for row in range(len(own))]
    side = 1 if x[0] * own[0] > 0 else -1
    if nullity != 1 or any(side * entry * sign <= 0 for entry, sign in zip(x, own, strict=True)):
        return None
    return [side * ((value > 0) - (value < 0)) for value in integers(x).dot(rows).tolist()]


def flagged_first(flags: Bools) -> tuple[Ints, Bools]:
    """The places of each row's flags, padded to one length, and which of them are not padding."""
    places = np.argsort(~flags, axis=1, kind="stable")[:, : flags.sum(axis=1).max(initial=0)]
    return places, flags[np.arange(len(flags))[:, None], places]


def _least_singular_values(cells: Floats, chosen: Bools) -> Floats:
    """Lower bounds, for the chosen columns of matrices with entries of at most 1. NaN if none."""
    places, is_used = flagged_first(chosen)
    count, height = places.shape[1], cells.shape[1]
    if not count:
        return np.ones(len(cells))
    columns = np.nan_to_num(cells.mT[np.arange(len(cells))[:, None], places]) * is_used[:, :, None]
    gram = columns @ columns.mT + np.eye(count) * (_RIDGE + ~is_used[:, None])
    inverses, error_bound = inverses_with_errors(gram)
    norms = np.abs(inverses).sum(axis=2).max(axis=1) * (1 + count * error_bound)
    return np.asarray(np.sqrt(1 / norms - _RIDGE - count * height * rounding(height)) / 2)
