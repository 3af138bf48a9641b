"""Coordinates in which the admitted functions are the z ≥ 0 with rows·z ≥ 0, in floats.

Ties are eliminated exactly, and free weights give way to the slacks of rows.
Then a float check with an error bound is a proof, as it needs no equality to hold.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.families.slopes import Grid
from prefdsl.compiler.models.feasibility.system import System
from prefdsl.compiler.numerics.exact.numbers import EPSILON, entries, integers, matrix, unit_rows
from prefdsl.ir.arrays import Bools, Floats, Ints, Objects
from prefdsl.ir.statements import NONE

_INTERVALS = 12


@dataclass(frozen=True, eq=False)
class Change:
    """Old coordinates from new ones. Slacks of rows follow the old coordinates in number."""

    width: int
    pivots: Ints
    rest: Ints
    sides: Floats
    """Old coordinate rest[k] gains sides[k]·z[k]; a free one is listed once for each sign."""
    solved: Floats
    """Old coordinates `pivots` are solved @ z."""
    links: Bools
    """Where `solved` is not exactly 0."""

    def rows(self, old: Floats) -> Floats:
        new = old[:, self.pivots] @ self.solved
        own = self.rest < self.width
        new[:, own] += old[:, self.rest[own]] * self.sides[own]
        return new

    def support(self, old: Bools) -> Bools:
        """Where rows may be other than 0, given where they are in the old coordinates."""
        padded = np.pad(old, ((0, 0), (0, 1)))
        return (old[:, self.pivots] @ self.links) | padded[:, np.minimum(self.rest, self.width)]

    def point(self, new: Floats) -> Floats:
        own = self.rest < self.width
        old = np.bincount(self.rest[own], (new * self.sides)[own], minlength=self.width).astype(
            np.float64
        )
        old[self.pivots] = self.solved @ new
        return old


@dataclass(frozen=True, eq=False)
class RoughRows:
    cells: Floats
    errors: Floats
    """For each row, bounds the error of any of its cells."""
    strict: Bools
    support: Callable[[Ints], Bools]
    """For some rows, the cells that may be other than exactly 0. It takes exact arithmetic."""

    def __len__(self) -> int:
        return len(self.cells)

    def ceilings(self, chosen: Ints) -> Floats:
        """No cell is above these."""
        return (self.cells[chosen] + self.errors[chosen, None]) * self.support(chosen)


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

    is_tie = _ties(system)
    equalities = exact(np.flatnonzero(is_tie))
    stated = np.flatnonzero(~is_tie)
    grid = Grid(features, _INTERVALS)
    slopes, further = grid.necessary() * rescale, unit_rows(grid.further() * rescale)
    floats = np.vstack([rows.take(stated).over(features.floats), unit_rows(slopes)])

    def exact_inequalities(chosen: Ints) -> Objects:
        is_stated = chosen < len(stated)
        return np.vstack(
            [exact(stated[chosen[is_stated]]), slopes[chosen[~is_stated] - len(stated)]]
        )

    is_free = features.signs == 0
    pinning = _independent(unit_rows(equalities)[:, is_free], floats[:, is_free])
    change = _eliminate(equalities, exact_inequalities(pinning), features.signs)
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


def _ties(system: System) -> Bools:
    """The rows of the statements that are a weak row each way."""
    rows = system.rows
    plain = (rows.statement != NONE) & (rows.threshold == NONE)
    counts = np.bincount(rows.statement[plain], minlength=rows.statement.max(initial=0) + 1)
    return np.asarray(plain & (counts[rows.statement] == 2))


def _independent(taken: Floats, rows: Floats) -> Ints:
    """Rows that extend the span of those taken as far as it goes, by pivoted Gram-Schmidt."""
    rest = np.vstack([taken, rows])
    rest /= np.maximum(np.linalg.norm(rest, axis=1, keepdims=True), 1e-300)
    chosen = []
    for _ in range(min(rest.shape)):
        lengths = np.linalg.norm(rest, axis=1)
        among_taken = lengths[: len(taken)].max(initial=0) > 1e-7
        row = int(lengths[: len(taken) if among_taken else None].argmax())
        if lengths[row] <= 1e-7:
            break
        if not among_taken:
            chosen.append(row - len(taken))
        unit = rest[row] / lengths[row]
        rest -= np.outer(rest @ unit, unit)
    return np.array(sorted(chosen), dtype=np.int64)


def _eliminate(equalities: Objects, pinning: Objects, signs: Ints) -> Change:
    """Solve for as many coordinates as there are independent equations, the free ones first."""
    width, count = len(signs), len(pinning)
    equations = np.zeros((len(equalities) + count, width + count), dtype=object)
    equations[:, :width] = np.vstack([equalities, pinning])
    slacks = np.arange(count)
    equations[len(equalities) + slacks, width + slacks] = -np.abs(pinning).max(axis=1, initial=1)
    every_sign = np.concatenate([signs, np.ones(count, dtype=np.int64)])
    order = np.argsort(every_sign != 0, kind="stable")
    echelon, denominator, rank = matrix(equations[:, order]).rref()
    reduced = entries(echelon)[:rank]
    leading = np.array([np.flatnonzero(row)[0] for row in reduced], dtype=np.int64)
    pivots = order[leading]
    others = np.setdiff1d(np.arange(len(order)), leading)
    places = np.concatenate([others, others[every_sign[order[others]] == 0]])
    sides = np.where(np.arange(len(places)) < len(others), every_sign[order[places]] | 1, -1)

    # Each new coordinate moves the old ones by at most 1 in all.
    lengths = np.abs(reduced[:, places]).sum(axis=0) + abs(int(denominator))
    solved = np.asarray(-reduced[:, places] / lengths, dtype=np.float64) * sides
    solved *= 1 if denominator > 0 else -1
    shares = np.asarray(abs(int(denominator)) / integers(lengths), dtype=np.float64)
    own = pivots < width
    return Change(
        width, pivots[own], order[places], sides * shares, solved[own], reduced[own][:, places] != 0
    )
