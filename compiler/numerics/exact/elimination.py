"""Gauss-Jordan elimination in integers, as a change to coordinates that are all at least 0.

Equalities are solved for some coordinates. Free coordinates give way to the slacks of independent
inequalities, and those that are left are split into a positive and a negative part.
"""

from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.numerics.exact.numbers import entries, integers, matrix
from prefdsl.ir.arrays import Bools, Floats, Ints, Objects

_DEPENDENT = 1e-7
"""A unit row that is this near the span of others counts as in it."""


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


def independent_rows(taken: Floats, rows: Floats) -> Ints:
    """Rows that extend the span of those taken as far as it goes, by pivoted Gram-Schmidt."""
    rest = np.vstack([taken, rows])
    rest /= np.maximum(np.linalg.norm(rest, axis=1, keepdims=True), 1e-300)
    chosen = []
    for _ in range(min(rest.shape)):
        lengths = np.linalg.norm(rest, axis=1)
        among_taken = lengths[: len(taken)].max(initial=0) > _DEPENDENT
        row = int(lengths[: len(taken) if among_taken else None].argmax())
        if lengths[row] <= _DEPENDENT:
            break
        if not among_taken:
            chosen.append(row - len(taken))
        unit = rest[row] / lengths[row]
        rest -= np.outer(rest @ unit, unit)
    return np.array(sorted(chosen), dtype=np.int64)


def eliminate(equalities: Objects, pinning: Objects, signs: Ints) -> Change:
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
