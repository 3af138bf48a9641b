"""What `elimination` hands to the normal equations."""

from collections.abc import Callable
from typing import NamedTuple

from prefdsl.ir.arrays import Floats

Force = Floats | float
"""The right side of the shifts' equation. It is 0 unless the factors are a preconditioner."""


class Factors(NamedTuple):
    solve: Callable[[Floats, Force], tuple[Floats, Floats]]
    """From one right side to y and f."""
    schur: Callable[[Floats], Floats]
    """From A to Aᵀ (K + B W Bᵀ)⁻¹ A."""
    surplus: Callable[[Floats], Floats] | None = None
    """Of a preconditioner: the product with what it has added to W⁻¹."""
