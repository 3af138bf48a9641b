"""Disjunctive branching: a direction that shows a point u not to be rescale-optimal.

A rescale-optimal w has a non-negative combination θ of its tight rows with θ_j = c_j·w_j, where
c > 0, or 1 ≤ c ≤ K² under `within`. Take a direction d that shrinks u, in that Σ c_j·u_j·d_j < 0
for every such c. Then w must differ from u in one of three ways:

- a row with row·d < 0 is tight at w, and takes part in θ;
- where d_j is not 0, w_j is not on u_j's side of 0;
- under `within`, d does not shrink w, which is a linear cut.

The ways are branches of a search, so a linear program picks the d that opens few of them.
Facts are numbered: row i is tight, then w_j ≥ 0, then w_j ≤ 0.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from prefdsl.compiler.models.feasibility.elastic_program import ElasticProgram, exact_vertex
from prefdsl.compiler.numerics.exact.numbers import Vector, integers
from prefdsl.compiler.numerics.exact.polyhedron import Polyhedron
from prefdsl.ir.arrays import Bools, Floats, Ints, Objects

_LEAST_PRICE = 1e-3
_LAST_RESORT = 100.0


@dataclass(frozen=True, eq=False)
class Branches:
    facts: Ints
    rest: Objects | None
    """If none of the facts holds, these rows·w ≥ 0 do. None if one of them must hold."""


class Disjunctions:
    def __init__(self, polyhedron: Polyhedron, within: Fraction | None) -> None:
        self._signs, self._within = polyhedron.signs, within
        self._height, self._width = polyhedron.rows.shape
        self._units = Vector.of([Fraction(unit) for unit in polyhedron.balanced[2]]).numerators
        self._rows = polyhedron.rows * self._units
        self._floats, self._elastic = polyhedron.balanced[0], ElasticProgram()

    def branches(
        self, point: Vector, known: Bools, open_: Bools, prices: Floats
    ) -> Branches | None:
        """None if the known rows alone make the point rescale-optimal."""
        coordinate, side, fact, gain, splits = self._moves(point, known)
        cost = (
            np.where(fact >= 0, prices[fact] * open_[fact], 0)
            + _LAST_RESORT * splits
            + _LEAST_PRICE
        )
        hard, soft = (np.flatnonzero(facts[: self._height]) for facts in (known, open_))
        rows = np.concatenate([soft, hard])
        # The last row asks that d shrink u.
        row_prices = np.concatenate([prices[soft] + _LEAST_PRICE, np.full(len(hard) + 1, np.inf)])
        effects = np.vstack([self._rows[rows][:, coordinate] * side, gain])
        bounds = np.arange(len(effects)) == len(rows)
        moves = None
        # Cuts end only if their directions are exact vertices, which are finitely many.
        if self._within is None:
            floats = np.vstack([self._floats[rows][:, coordinate] * side, gain.astype(np.float64)])
            moves = self._elastic.propose(floats, bounds * 1.0, cost, row_prices)
        if moves is None or (effects[len(soft) :] @ moves < bounds[len(soft) :]).any():
            moves = exact_vertex(
                effects, integers(bounds * 1) * np.abs(gain).max(), cost, row_prices
            )
        if moves is None:
            return None
        made = moves > 0
        if (made & splits).any():
            return Branches(fact[made & splits][:1], np.zeros((0, self._width), dtype=object))
        facts = np.union1d(soft[effects[: len(soft)] @ moves < 0], fact[made & (fact >= 0)])
        return Branches(facts[open_[facts]], self._cut(point, coordinate, side * moves))

    def _moves(self, point: Vector, known: Bools) -> tuple[Ints, Ints, Ints, Objects, Bools]:
        """The ways in which d may move a coordinate, and for each: the fact that would spoil it
        (or -1), how much it shrinks u, and whether the search must first split on that fact."""
        moves = []
        for j, (sign, weight) in enumerate(
            zip(point.signs().tolist(), point.numerators, strict=True)
        ):
            direction = self._signs[j]
            on_side = {1: self._height + j, -1: self._height + self._width + j}
            for side in 1, -1:
                fact = on_side[-sign] if sign else on_side[side]
                if sign and self._within is None:
                    if side != sign:
                        moves.append((j, side, fact, 1, False))
                elif sign:
                    gain = -side * weight * self._units[j] * self._extreme(side == sign)
                    moves.append((j, side, -1 if side == sign == direction else fact, gain, False))
                elif not known[fact]:
                    moves.append((j, side, fact, 0, False))
                elif not known[on_side[-side]]:
                    moves.append((j, side, on_side[-side], 0, True))
                elif side * direction >= 0:
                    moves.append((j, side, -1, 0, False))
        coordinate, sides, facts, gains, splits = zip(*moves, strict=True)
        return (
            np.array(coordinate),
            np.array(sides),
            np.array(facts),
            integers(gains),
            np.array(splits),
        )

    def _extreme(self, grows: bool) -> int:
        """The c_j that counts most against shrinking, times K's squared denominator."""
        assert self._within is not None
        return (self._within.numerator if grows else self._within.denominator) ** 2

    def _cut(self, point: Vector, coordinate: Ints, moves: Objects) -> Objects | None:
        if self._within is None:
            return None
        direction = np.zeros(self._width, dtype=object)
        np.add.at(direction, coordinate, moves)
        growth = direction * point.signs()
        if (growth <= 0).all():
            return None
        extremes = integers([self._extreme(change > 0) if change else 0 for change in growth])
        return np.asarray((direction * self._units * extremes)[None])
