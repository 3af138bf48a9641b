"""A strictly convex quadratic program, by block principal pivoting.

    minimise    gradient·x + ½ xᵀ hessian x
    subject to  x ≥ lower,  and  rows·x ≥ bounds, or = bounds

Its optimality conditions are a linear complementarity problem in x and the rows' multipliers. All
wrong guesses of which bounds hold are exchanged at once; where that stalls, only the last, which
is sure to end (Júdice and Pires, 1994). SciPy's `nnls` would do for bounds, but takes twice as long
to load as a usual command takes to run.
"""

from typing import NamedTuple

import numpy as np

from prefdsl.ir.arrays import Bools, Floats

_NOISE = 1e-12
_BROKEN = 1e-10
_REGULARISATION = 1e-14
"""Of the rows, so that they may repeat each other."""
_FAILED_EXCHANGES, _EXCHANGES_A_VARIABLE = 3, 10


class Limits(NamedTuple):
    """Rows whose largest entries are about 1."""

    rows: Floats
    bounds: Floats
    ties: Bools

    def seen_from(self, x: Floats) -> "Limits":
        """Those on a step from x."""
        return Limits(self.rows, self.bounds - self.rows @ x, self.ties) if len(self.rows) else self

    @property
    def hold_at_zero(self) -> bool:
        return (
            not len(self.rows)
            or max(self.bounds.max(), -(self.bounds * self.ties).min()) <= _BROKEN
        )


def limited_minimum(
    hessian: Floats, gradient: Floats, lower: Floats, limits: Limits
) -> Floats | None:
    """None if it is not found, as when the rows cannot hold."""
    if not (count := len(limits.rows)):
        return bounded_minimum(hessian, gradient, lower)
    # In this scale the multipliers are of the size of x, and the slacks of that of the gradient.
    width, scale = len(lower), hessian.diagonal().mean()
    matrix = np.zeros((width + count, width + count))
    matrix[:width, :width], matrix[width:, :width] = hessian / scale, limits.rows
    matrix[:width, width:] = -limits.rows.T
    np.fill_diagonal(matrix[width:, width:], _REGULARISATION)
    slacks = -limits.bounds * (np.abs(limits.bounds) > _NOISE / 10)
    signs = np.append(lower, np.where(limits.ties, -np.inf, 0.0))
    found = bounded_minimum(matrix, np.append(gradient / scale, slacks), signs)
    is_met = found is not None and limits.seen_from(found[:width]).hold_at_zero
    return found[:width] if found is not None and is_met else None


def bounded_minimum(matrix: Floats, gradient: Floats, lower: Floats) -> Floats | None:
    """The x ≥ lower at which gradient + matrix·x is 0, or above 0 where x is on its bound."""
    held = (lower >= 0) & (gradient > 0)
    noise = _NOISE * np.abs(gradient).max()
    fewest, failures = len(lower) + 1, 0
    for _ in range(_EXCHANGES_A_VARIABLE * len(lower)):
        x, free = np.where(held, lower, 0.0), (~held).nonzero()[0]
        x[free] = np.linalg.solve(
            matrix.take(free, 0).take(free, 1), -(gradient + matrix @ x)[free]
        )
        is_wrong = np.where(held, gradient + matrix @ x < -noise, x < lower - _NOISE / 10)
        if not len(wrong := is_wrong.nonzero()[0]):
            return x
        fewest, failures = (len(wrong), 0) if len(wrong) < fewest else (fewest, failures + 1)
        held[wrong if failures < _FAILED_EXCHANGES else wrong[-1]] ^= True
    return None
