"""Whether some mix r ≥ 0 of a matrix's columns is positive in every row that is needed.

By Ville's theorem, either it is, or some mix y ≥ 0 of those rows is nowhere positive. Both
proofs can be checked in floats with an error bound, so few games need rational arithmetic.
"""

import numpy as np

from prefdsl.compiler.numerics.exact.numbers import integers, rounding
from prefdsl.compiler.numerics.exact.polyhedron import Feasible, Infeasible, Polyhedron
from prefdsl.compiler.numerics.exact.simplex import Tableaus
from prefdsl.ir.arrays import Bools, Floats, Ints, Objects

_FAVOUR = 1e-9
_NOISE = 1e-12


def favoured(matrices: Floats) -> Floats:
    """Slightly larger entries: a refutation of these leaves room for the rounding of its check."""
    return matrices + _FAVOUR * np.abs(matrices)


@np.errstate(all="ignore")
def certain_outcomes(
    matrices: Floats, needed: Bools, mixes: Floats, refutations: Floats
) -> tuple[Bools, Bools]:
    """Which games the proposed mixes surely win, and which the refutations surely lose."""
    sizes = np.abs(matrices) * rounding(max(matrices.shape[1:]))
    mixes, refutations = cleaned(mixes)[:, :, None], cleaned(refutations * needed)[:, None]
    won = (((matrices @ mixes) > (sizes @ mixes))[:, :, 0] | ~needed).all(axis=1)
    lost = (refutations @ matrices + refutations @ sizes <= 0).all(axis=(1, 2))
    return np.asarray(won), np.asarray(lost & refutations.any(axis=(1, 2)))


def solve(tableaus: Tableaus) -> Ints:
    # In degenerate data the favour leaves entries of its own size, which make ruinous pivots.
    return tableaus.solve(_FAVOUR)


def proposals(tableaus: Tableaus) -> tuple[Floats, Floats]:
    """Solve the games of favoured matrices, for the mixes of columns and of rows."""
    stuck, width = solve(tableaus), tableaus.nonbasic.shape[1]
    return tableaus.values()[:, :width], tableaus.multipliers(np.maximum(stuck, 0))[:, width:]


@np.errstate(all="ignore")
def play(matrices: Floats, needed: Bools) -> tuple[Floats, Bools]:
    """For each game, a mix that may win it, and the rows of a sure refutation, if any.

    The other rows must be at least 0. `needed` is one row of flags, or one for each game.
    """
    tableaus = Tableaus.of(favoured(matrices), needed * 1.0, 1)
    mixes, refutations = proposals(tableaus)
    shares = cleaned(refutations)
    highs = matrices + rounding(matrices.shape[1]) * np.abs(matrices)
    is_sure = np.all(shares[:, None] @ highs <= 0, axis=2) & np.any(
        shares * needed, axis=1, keepdims=True
    )
    return cleaned(mixes), (shares > 0) & is_sure


def solved_exactly(matrix: Objects, needed: Bools) -> Feasible | Infeasible:
    """One game in integers. The rows that are not needed must be at least 0."""
    return Polyhedron(matrix, integers(needed * 1), np.ones(matrix.shape[1], np.int64)).find()


@np.errstate(all="ignore")
def cleaned(mixes: Floats) -> Floats:
    """Without the shares that are rounding noise."""
    mixes = mixes / np.abs(mixes).max(axis=1, keepdims=True)
    return np.where(mixes > _NOISE, mixes, 0)
