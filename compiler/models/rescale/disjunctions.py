"""Disjunctive branching: a direction that shows a point u not to be rescale-optimal.

A rescale-optimal w has a conic combination θ of its tight rows with the sign of w. Take a direction
d that shrinks some weights of u, and lowers no row that is tight at u. If the weights that d
shrinks are not 0 at w, and those that it grows are 0, then θ·d < 0. So one of these holds at w:

- a weight that d shrinks is 0;
- a weight that d grows from 0 is not 0;
- a row that d lowers is tight.

Each is a branch that flips one variable, so a linear program picks the d whose flips cost least.
If there is no d, its Farkas multipliers give a θ, and every point with the signs of that θ and with
its rows tight is rescale-optimal: that is a cell.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from prefdsl.compiler.models.rescale.nodes import NOISE, OFF, ON, OPEN, Cone
from prefdsl.compiler.numerics.exact import games
from prefdsl.compiler.numerics.exact.numbers import Vector, machine_integers
from prefdsl.compiler.numerics.exact.polyhedron import Feasible, Polyhedron
from prefdsl.compiler.numerics.exact.signs import flagged_first, nearby_signs
from prefdsl.compiler.numerics.exact.simplex import FEASIBLE, Tableaus, batches
from prefdsl.ir.arrays import Bools, Floats, Ints

LEAST_PRICE = 1e-4
_PRICED_ROWS = 48
"""The direction is chosen with an eye to no more slack rows than these, the dearest."""


@dataclass(frozen=True, eq=False)
class Splits:
    """A row for each node. Floats may fail to give one either a disjunction or a cell."""

    flips: Bools
    """Variables of which one is on the other side of 0, in every point of the set."""
    has_flips: Bools
    cells: Ints
    """States under which every point of the cone is in the set."""
    has_cell: Bools


class Branching(Cone, Protocol):
    """Its tables have a column for each variable of the cone."""

    def trials(self, positive: Bools, *, grows: bool) -> Bools:
        """The variables whose flips are worth probing."""

    def splits(self, positive: Bools, states: Ints, prices: Floats, *, grows: bool) -> Splits:
        """Without `grows`, no weight is flipped from 0, and a cell may only touch the point."""

    def exact_flips(self, positive: Bools) -> Bools | None:
        """For one point; None if it is in the set."""


def homogenised(polyhedron: Polyhedron, unscaled: Vector) -> Polyhedron:
    """The rows over (w, t), in units that give the unscaled fit a size of about 1."""
    units = polyhedron.balanced[2]
    size = np.exp2(np.frexp(np.abs(unscaled.floats() / units).max())[1])
    signs, units = np.append(polyhedron.signs, 1), np.append(units * size, 1)
    return Polyhedron(polyhedron.homogeneous, polyhedron.bounds * 0, signs, units)


class Directions:
    def __init__(self, polyhedron: Polyhedron, unscaled: Vector) -> None:
        self.rows = rows = homogenised(polyhedron, unscaled)
        self.width = width = len(polyhedron.signs)
        coordinate, side = rows.halves
        self._weights = np.flatnonzero(coordinate < width)
        self._slacks = len(side) + np.arange(len(rows))
        self._coordinate, self._side = coordinate[self._weights], side[self._weights]
        self._rows, self._floats = polyhedron.rows, polyhedron.balanced[0]
        self._effects = self._rows[:, self._coordinate] * self._side
        """Of each variable of the weights on each row."""
        self._rough = self._floats[:, self._coordinate] * self._side
        columns = machine_integers(self._effects).T
        self._helps = (columns > 0).T.astype(np.float32)
        self._below, self._opposed = (
            np.array([(column <= others).all(axis=1) for column in columns], np.float32)
            for others in (columns, -columns)
        )
        """[j, k]: θ_j ≤ θ_k, and θ_j ≤ −θ_k, whatever the multipliers."""

    def propagate(self, states: Ints) -> None:
        own = states[:, self._weights]
        is_on, is_off = own > OPEN, own == OFF
        is_idle = (states[:, self._slacks] <= OPEN) @ self._helps == 0
        is_barred = is_idle | (is_off @ self._below.T + is_on @ self._opposed > 0)
        implied = np.where(is_barred, OFF, np.where(is_on @ self._below, ON, OPEN))
        states[:, self._weights] = np.where(own == OPEN, implied, own)

    def trials(self, positive: Bools, *, grows: bool) -> Bools:
        trials = np.zeros_like(positive)
        trials[:, self._weights] = positive[:, self._weights] != grows
        trials[:, self._slacks] = positive[:, self._slacks] & (not grows)
        return trials

    def splits(self, positive: Bools, states: Ints, prices: Floats, *, grows: bool) -> Splits:
        may_grow = grows | (states[:, self._weights] == OFF)
        ways = np.where(positive[:, self._weights], -1, 1 * may_grow)
        moves, multipliers = np.zeros(ways.shape), np.zeros((len(ways), len(self._slacks)))
        is_stuck = np.zeros(len(ways), dtype=bool)
        height = (states[:, self._slacks] <= OPEN).sum(axis=1).max(initial=0)
        for part in batches(len(ways), height * ways.shape[1]):
            found = self._cheapest(ways[part], positive[part], states[part], prices[part])
            moves[part], multipliers[part], is_stuck[part] = found
        splits = Splits(positive & False, is_stuck & False, states * 0, is_stuck & False)
        if (some := np.flatnonzero(~is_stuck)).size:
            splits.flips[some], splits.has_flips[some] = self._flips(moves[some], positive[some])
        if (some := np.flatnonzero(is_stuck)).size:
            splits.cells[some], splits.has_cell[some] = self._cells(multipliers[some])
        return splits

    def exact_flips(self, positive: Bools) -> Bools | None:
        is_on, is_slack = positive[self._weights], positive[self._slacks]
        signed = (self._effects * np.where(is_on, 1, -1)).T
        outcome = games.solved_exactly(signed[:, ~is_slack], is_on)
        if isinstance(outcome, Feasible):
            return None
        flips = np.zeros_like(positive)
        flips[self._weights[outcome.rows]] = True
        flips[self._slacks] = outcome.multipliers @ signed[outcome.rows] > 0
        return flips

    def _cheapest(
        self, ways: Ints, positive: Bools, states: Ints, prices: Floats
    ) -> tuple[Floats, Floats, Bools]:
        """Directions; or, where there is none, multipliers. A slack row is lowered at its price."""
        each, is_slack = np.arange(len(ways))[:, None], positive[:, self._slacks]
        prices = prices * (states == OPEN) + LEAST_PRICE * (2 + np.sin(np.arange(prices.shape[1])))
        is_soft = is_slack & (states[:, self._slacks] == OPEN)
        soft = np.argsort(-prices[:, self._slacks] * is_soft, axis=1, kind="stable")
        soft = soft[:, : min(is_soft.sum(axis=1).max(), _PRICED_ROWS)]
        (hard, is_hard), (moved, is_moved) = flagged_first(~is_slack), flagged_first(ways != 0)
        rows, is_used = np.hstack([soft, hard]), np.hstack([is_soft[each, soft], is_hard])
        sides, count = ways[each, moved] * is_moved, moved.shape[1]
        program = np.zeros((len(ways), rows.shape[1] + 1, count + soft.shape[1]))
        effects = self._rough[rows[:, :, None], moved[:, None]]
        program[:, :-1, :count] = effects * sides[:, None] * is_used[:, :, None]
        program[:, : soft.shape[1], count:] = np.eye(soft.shape[1])
        program[:, -1, :count] = sides < 0  # It must shrink something.
        cost = prices[each, np.hstack([self._weights[moved], self._slacks[soft]])]
        tableaus = Tableaus.of(program, 1.0 * (np.arange(program.shape[1]) == rows.shape[1]), cost)
        stuck = tableaus.solve(NOISE, np.zeros((len(ways), sum(program.shape[1:])), dtype=bool))
        moves, multipliers = np.zeros(ways.shape), np.zeros(is_slack.shape)
        moves[each, moved] = np.maximum(tableaus.values()[:, :count], 0) * sides
        farkas = tableaus.multipliers(np.maximum(stuck, 0))[
            :, program.shape[2] + soft.shape[1] : -1
        ]
        multipliers[each, hard] = np.maximum(farkas, 0) * is_hard
        return moves, multipliers, stuck != FEASIBLE

    def _flips(self, moves: Floats, positive: Bools) -> tuple[Bools, Bools]:
        owners = np.zeros(len(moves), np.int64)
        ways, effects, is_sure = nearby_signs(moves, self._rough.T[None], owners, [self._effects.T])
        flips = np.zeros_like(positive)
        flips[:, self._weights], flips[:, self._slacks] = ways != 0, effects < 0
        lowers_tight = (flips & ~positive)[:, self._slacks].any(axis=1)
        return flips, is_sure & (ways < 0).any(axis=1) & ~lowers_tight

    def _cells(self, multipliers: Floats) -> tuple[Ints, Bools]:
        owners = np.zeros(len(multipliers), np.int64)
        used, theta, is_sure = nearby_signs(multipliers, self._floats[None], owners, [self._rows])
        cells = np.zeros((len(used), self._slacks[-1] + 1), np.int64)
        cells[:, self._weights] = np.where(theta[:, self._coordinate] == self._side, ON, OFF)
        cells[:, self._slacks] = np.where(used, OFF, OPEN)
        return cells, is_sure
