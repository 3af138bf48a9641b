"""The linear system that is left of a Newton step once slacks, errors and matrices are gone.

    A dx + K y + B f = right                    the rows
    Bᵀ y = W⁻¹ f                                the shifts
    (H + ZᵀZ) dx − Aᵀ y = Zᵀ local − gradient   the parameters

K and W are diagonal. Z has the bounds and the polynomials, with a few entries in each row.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from prefdsl.ir.arrays import Floats, Ints

Push = Floats | float
"""A force on the shifts, for the right side of their equation. It is 0 unless rows were cut."""
Surplus = Callable[[Floats], Floats] | None
"""What cutting rows has added to W⁻¹, as a product with the shifts; see `web`."""

_MOST_ROUNDS = 300
_OFF_CENTRE = 1e-3
"""A force r that is left on a shift puts its error off the central path by √(w r² / mean)."""


class Weights(NamedTuple):
    k: Floats
    w: Floats
    columns: Ints
    """With `values`, the entries in each row of Z."""
    values: Floats
    mean: float
    """Of the products of slacks and multipliers."""


class Factors(NamedTuple):
    """Of the first two equations, without dx."""

    solve: Callable[[Floats, Push], tuple[Floats, Floats]]
    """From one right side to y and f."""
    solve_columns: Callable[[Floats], Floats]
    """From many to y alone."""
    surplus: Surplus = None


class Move(NamedTuple):
    x: Floats
    y: Floats
    shifts: Floats
    local: Floats
    """Z dx."""


class Reduced(NamedTuple):
    solve: Callable[[Floats, Floats, Floats, Push], Move]
    """Takes `right`, `local` and `gradient`."""
    surplus: Surplus
    frame: Floats | None = None
    """To be handed to the next step."""

    def move(self, weights: Weights, *sides: Floats) -> Move:
        """The solution without the surplus, by conjugate gradients if there is one."""
        right, local, gradient = sides
        move = self.solve(right, local, gradient, 0.0)
        if self.surplus is None:
            return move
        left = self.surplus(move.shifts)
        push, force, direction, before = 0 * left, 0 * left, 0 * left, np.inf
        for _ in range(_MOST_ROUNDS):
            if (weights.w * left**2).max() <= _OFF_CENTRE * weights.mean:
                break
            yielded = self.solve(0 * right, 0 * local, 0 * gradient, left).shifts
            size = float(left @ yielded)
            direction, force = yielded + size / before * direction, left + size / before * force
            true_force = force - self.surplus(direction)
            length, before = size / (direction @ true_force), size
            push, left = push + length * force, left - length * true_force
        return self.solve(right, local, gradient, push)
