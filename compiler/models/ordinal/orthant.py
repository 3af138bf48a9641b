"""Coordinates in which the admitted functions are the z ≥ 0 with rows·z ≥ 0, in floats.

Ties are eliminated exactly, and free weights give way to the slacks of rows.
Then a float check with an error bound is a proof, as it needs no equality to hold.
"""

from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.families.slopes import Grid
from prefdsl.compiler.models.feasibility.system import System
from prefdsl.compiler.numerics.exact.elimination import Change, eliminate, independent_rows
from prefdsl.compiler.numerics.exact.numbers import EPSILON, integers, matrix, unit_rows
from prefdsl.compiler.numerics.matrix_games import RoughRows
from prefdsl.ir.arrays import Bools, Floats, Ints, Objects

_INTERVALS = 12


@dataclass(frozen=True, eq=False)
class Orthant:
    change: Change
    points: Floats
    error: float
    """Bounds the error of a point's score, for a z that sums to 1."""
    rows: RoughRows
    """Of largest magnitude 1. A z that makes them all positive is an admitted function."""
    necessary: int
    """Every admitted function makes this many of the first rows at least 0."""


def orthant_of(system: System) -> Orthant:
    features, rows = system.features, system.rows
    rescale = features.inverse_units

    def exact(chosen: Ints) -> Objects:
        return np.asarray(integers(features.exact_rows(rows.take(chosen))[0]) * rescale)

    is_tie = system.ties
    equalities = exact(np.flatnonzero(is_tie))
    stated = np.flatnonzero(~is_tie)
    grid = Grid(features, _INTERVALS)
    slopes, further = grid.necessary() * rescale, unit_rows(grid.further() * rescale)
    # The error bound is for rows whose factors are at most 1.
    balanced = rows.over(features.floats) / np.reshape(rows.sizes, (-1, 1))
    floats = np.vstack([balanced[stated], unit_rows(slopes)])

    def exact_inequalities(chosen: Ints) -> Objects:
        is_stated = chosen < len(stated)
        return np.vstack(
            [exact(stated[chosen[is_stated]]), slopes[chosen[~is_stated] - len(stated)]]
        )

    is_free = features.signs == 0
    pinning = independent_rows(unit_rows(equalities)[:, is_free], floats[:, is_free])
    change = eliminate(equalities, exact_inequalities(pinning), features.signs)
    bound = change.pivots[features.signs[change.pivots] != 0]
    sign_rows = (bound[:, None] == np.arange(features.width)) * features.signs
    moved = change.rows(np.vstack([floats, sign_rows, further]))
    error = 2 * features.error_bound + 4 * len(change.rest) * EPSILON

    # A weak row that the ties make 0 would leave no z strictly inside.
    sizes = np.abs(moved).max(axis=1, initial=0)
    is_weak = np.concatenate([~rows.strict[stated], np.ones(len(slopes) + len(bound), dtype=bool)])
    idle = np.flatnonzero(is_weak & (sizes[: len(is_weak)] <= 4 * error))
    idle_rows = np.vstack(
        [
            exact_inequalities(idle[idle < len(floats)]),
            integers(sign_rows[idle[idle >= len(floats)] - len(floats)]),
        ]
    )
    if len(idle) and matrix(np.vstack([equalities, idle_rows])).rank() > matrix(equalities).rank():
        idle = idle[:0]
    kept = np.delete(np.arange(len(moved)), idle)
    sizes = np.maximum(sizes[kept], error)

    def support(chosen: Ints) -> Bools:
        old, places = np.ones((len(chosen), features.width), dtype=bool), kept[chosen]
        old[places < len(floats)] = exact_inequalities(places[places < len(floats)]) != 0
        return change.support(old)

    is_strict = np.append(~is_weak, np.zeros(len(further), dtype=bool))[kept]
    rough = RoughRows(moved[kept] / sizes[:, None], 8 * error / sizes, is_strict, support)
    return Orthant(change, change.rows(features.floats), error, rough, len(kept) - len(further))
