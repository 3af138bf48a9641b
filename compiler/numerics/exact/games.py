"""Whether some z ≥ 0 makes a matrix's strict rows positive and its other rows at least 0.

By Motzkin's transposition theorem, either it does, or there are Farkas multipliers y ≥ 0, not all
on the other rows, whose sum of rows is nowhere positive. The simplex method proposes both. Both can
be checked in floats with an error bound, so few games need rational arithmetic.
"""

import numpy as np

from prefdsl.compiler.numerics.exact.numbers import integers, rounding
from prefdsl.compiler.numerics.exact.polyhedron import Feasible, Infeasible, Polyhedron
from prefdsl.compiler.numerics.exact.simplex import Tableaus
from prefdsl.ir.arrays import Bools, Floats, Ints, Objects

_INFLATION = 1e-9
_NOISE = 1e-12


def refutes(
    multipliers: Floats, ceilings: Floats, strict: Bools, *, but_for_zero: bool = False
) -> Bools:
    """For each game, are the multipliers a certificate? The ceilings allow for all rounding.

    With `but_for_zero`, it is enough that they rule out every z but 0.
    """
    highest = (multipliers[:, None] @ ceilings).max(axis=(1, 2), initial=-np.inf)
    refuted = (highest <= 0) & (multipliers * strict).any(axis=1)
    return np.asarray(refuted | (highest < 0) if but_for_zero else refuted)


def inflated(matrices: Floats) -> Floats:
    """Slightly larger entries: a refutation of these leaves room for the rounding of its check."""
    return matrices + _INFLATION * np.abs(matrices)


@np.errstate(all="ignore")
def certain_outcomes(
    matrices: Floats, strict: Bools, strategies: Floats, multipliers: Floats
) -> tuple[Bools, Bools]:
    """Which games are surely won, and which surely lost. Only the strict rows count."""
    errors = np.abs(matrices) * rounding(max(matrices.shape[1:]))
    strategies = cleaned(strategies)[:, :, None]
    won = (((matrices @ strategies) > (errors @ strategies))[:, :, 0] | ~strict).all(axis=1)
    return np.asarray(won), refutes(cleaned(multipliers * strict), matrices + errors, strict)


def solve(tableaus: Tableaus) -> Ints:
    # In degenerate data the inflation leaves entries of its own size, which make ruinous pivots.
    return tableaus.solve(_INFLATION)


def proposals(tableaus: Tableaus) -> tuple[Floats, Floats]:
    """Solve the games of inflated matrices, for a z and for multipliers."""
    stuck, width = solve(tableaus), tableaus.nonbasic.shape[1]
    return tableaus.values()[:, :width], tableaus.multipliers(np.maximum(stuck, 0))[:, width:]


@np.errstate(all="ignore")
def play(matrices: Floats, strict: Bools) -> tuple[Floats, Bools]:
    """For each game, a z that may win it, and the rows of a sure refutation, if any."""
    strategies, multipliers = map(
        cleaned, proposals(Tableaus.of(inflated(matrices), 1.0 * strict, 1))
    )
    is_sure = refutes(
        multipliers, matrices + rounding(matrices.shape[1]) * np.abs(matrices), strict
    )
    return strategies, (multipliers > 0) & is_sure[:, None]


def solved_exactly(matrix: Objects, strict: Bools) -> Feasible | Infeasible:
    """One game in integers."""
    return Polyhedron(matrix, integers(strict * 1), np.ones(matrix.shape[1], np.int64)).find()


@np.errstate(all="ignore")
def cleaned(shares: Floats) -> Floats:
    """Without the shares that are rounding noise."""
    shares = shares / np.abs(shares).max(axis=1, keepdims=True)
    return np.where(shares > _NOISE, shares, 0)
