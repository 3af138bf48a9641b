"""A linear program for the mildest rescaling under which a given point has maximum margin.

By Wilson and Montazery's Theorem 5, u qualifies exactly when some conic combination θ of the rows
tight at u has the sign of u in every coordinate. Column j is then multiplied by √(u_j / θ_j).
"""

from collections.abc import Sequence
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np

from prefdsl.compiler.numerics.exact.numbers import Vector, integers, with_zero_column
from prefdsl.compiler.numerics.exact.polyhedron import Feasible, Polyhedron
from prefdsl.ir.arrays import Floats

_BITS = 50


def mildest_scaling(
    polyhedron: Polyhedron, point: Vector, within: Fraction | None = None
) -> list[Fraction] | None:
    """The squared multiplier of each column: at most 1, and 1 where the point is 0."""
    tight = np.flatnonzero(polyhedron.slacks(point)[0] == 0)
    columns, signs = polyhedron.rows[tight].T, point.signs()
    used = signs != 0
    agreeing, sizes = columns[used] * signs[used, None], np.abs(point.numerators[used])
    if within is None:  # The sizes then only guide the choice, so their leading bits will do.
        sizes >>= max(sizes.min().bit_length() - _BITS, 0)
    agreeing <<= max(sizes.max().bit_length() - np.abs(agreeing).max(initial=0).bit_length(), 0)
    # The variables are the multipliers of the rows, and the k in |u_j| ≤ |θ_j| ≤ (1 + k)·|u_j|.
    blocks = [np.column_stack([agreeing, sizes * 0]), np.column_stack([-agreeing, sizes])]
    bounds = [*sizes, *-sizes]
    # A direction can hold a weight at 0 against θ; nothing holds a free one.
    for side in 1, -1:
        pushing = columns[~used & (polyhedron.signs * side >= 0)] * -side
        blocks.append(with_zero_column(pushing))
        bounds += [0] * len(pushing)
    if within is not None:
        blocks.append(integers([[0] * len(tight) + [-(within.denominator**2)]]))
        bounds.append(within.denominator**2 - within.numerator**2)
    program = Polyhedron(np.vstack(blocks), integers(bounds), np.ones(len(tight) + 1, np.int64))
    outcome = program.find(integers([0] * len(tight) + [1]))
    if not isinstance(outcome, Feasible):
        return None
    duals = outcome.point.numerators[:-1]
    pairs = zip(point.numerators, columns @ duals, strict=True)
    ratios = [Fraction(weight, theta) if weight else Fraction(0) for weight, theta in pairs]
    largest = max(ratios)
    return [ratio / largest or Fraction(1) for ratio in ratios]


def multipliers(squares: Sequence[Fraction]) -> Floats:
    """The square roots, rounded once, so that the root of 3.2² prints as 3.2."""
    with localcontext(prec=40):
        return np.array([float((Decimal(s.numerator) / s.denominator).sqrt()) for s in squares])
