"""The linear programs at the nodes of the search, many at a time, by warm-started dual simplex.

A node is a cone, so "above 0" can be asked as "at least a margin". Floats solve. A node is dropped
only on a Farkas certificate whose signs are proved, and a point is taken only in integers.
"""

from collections.abc import Sequence

import numpy as np

from prefdsl.compiler.models.rescale.inequalities import Inequalities
from prefdsl.compiler.models.rescale.nodes import IMPLIED, NOISE, OFF, ON, OPEN, Cone, Nodes
from prefdsl.compiler.numerics.exact.numbers import Vector, integers
from prefdsl.compiler.numerics.exact.polyhedron import Feasible, Polyhedron
from prefdsl.compiler.numerics.exact.rounding import on_planes
from prefdsl.compiler.numerics.exact.signs import flagged_first, nearby_signs
from prefdsl.compiler.numerics.exact.simplex import FEASIBLE, Tableaus, batches
from prefdsl.compiler.settings import check_time
from prefdsl.ir.arrays import Bools, Floats, Ints, Objects

_MARGIN, _ROOM = 2.0**-10, 2.0**-6
"""Of a variable that is on, and of a strict condition, beside t ≥ 1."""
_PROBED_CONDITIONS = 24


class Relaxation:
    def __init__(self, cone: Cone, asked: Sequence[Inequalities]) -> None:
        shared, count = cone.rows, max(map(len, asked))
        (self._coordinate, self._side), self._width = shared.halves, cone.width
        self._shared, self._halves = shared, len(self._side)
        self.conditions = slice(self._halves + len(shared), None)
        """The slacks of the conditions. Blank ones give all the questions as many."""
        self._propagate, self._margins = (
            cone.propagate,
            np.full(self.conditions.start + count, _MARGIN),
        )
        t = np.flatnonzero(self._coordinate == cone.width)
        self._margins[self.conditions], self._margins[t] = _ROOM, 1
        self.starts = np.full((len(asked), len(self._margins)), OPEN)
        """The states at each question's root."""
        own = np.zeros((len(asked), count, len(shared.signs)), dtype=object)
        for rows, states, each in zip(own, self.starts, asked, strict=True):
            rows[: len(each), : cone.width + 1] = np.column_stack([each.rows, -each.bounds])
            states[t], states[self.conditions][: len(each)] = ON, np.where(each.strict, ON, OPEN)
        floats = shared.alike(own.reshape(-1, own.shape[2])).balanced[0].reshape(own.shape)
        self._floats = np.concatenate([np.tile(shared.balanced[0], (len(own), 1, 1)), floats], 1)
        self._exact = [np.vstack([shared.rows, rows]) for rows in own]
        self.may_have_room = np.pad(floats.any(axis=2), [(0, 0), (self.conditions.start, 0)])
        """The slacks of the conditions that are not blank."""
        self.in_core = np.zeros((len(asked), count), dtype=bool)
        """For each question, the conditions that some refutation has used."""

    @property
    def cells(self) -> int:
        """Of one tableau."""
        return int(self._floats.shape[1] * self._halves)

    def root(self, question: int) -> Nodes:
        """Unsolved, with every variable open."""
        # Unequal costs keep degenerate data from tying in the ratio test.
        cost = 1 + np.sin(np.arange(self._halves)) / 64
        questions = np.array([question])
        rows = self._floats[questions][:, :, self._coordinate] * self._side
        return Nodes(Tableaus.of(rows, 0, cost), self.starts[questions] * 0, questions)

    def solve(self, parents: Nodes, states: Ints) -> tuple[Nodes, Bools, Bools]:
        """Move the parents' tableaus on to new states. Which are feasible, and which surely not?"""
        nodes, stuck = self._moved(parents, states)
        return nodes, stuck == FEASIBLE, self._refuted(nodes, stuck)

    def feasible(self, parents: Nodes, states: Ints) -> tuple[Nodes, Bools]:
        """As `solve`, where nothing rests on a failure."""
        nodes, stuck = self._moved(parents, states)
        return nodes, stuck == FEASIBLE

    @np.errstate(all="ignore")
    def probe(self, nodes: Nodes, positive: Bools, trials: Bools) -> Floats:
        """Flip each trial variable by itself. If it cannot be flipped, its state says so from now.

        Gives how near each flip is: the size of the node's point over that of the probe's.
        """
        nearness = np.zeros(trials.shape)
        node, variable = np.nonzero(trials)
        smaller, sizes = self._without_idle_rows(nodes), nodes.tableaus.cells[:, -1, 0]
        is_closed = np.zeros(len(node), dtype=bool)
        for batch in batches(len(node), smaller.tableaus.cells[:1].size):
            check_time()
            at, parents = (node[batch], variable[batch]), smaller.take(node[batch])
            states = parents.states.copy()
            states[np.arange(len(states)), at[1]] = np.where(positive[at], OFF, ON)
            probes, is_feasible, is_closed[batch] = self.solve(parents, states)
            shares = sizes[at[0]] / probes.tableaus.cells[:, -1, 0]
            nearness[at] = np.where(is_feasible & (shares > 0), np.minimum(shares, 1), 0)
        at = node[is_closed], variable[is_closed]
        nodes.states[at] = np.where(positive[at], IMPLIED, OFF)
        return nearness

    def rounded(self, nodes: Nodes) -> Vector | None:
        """An exact point near the first node's, if that has the signs that its states ask for."""
        states, rows = nodes.states[0], self._exact[nodes.questions[0]]
        values = nodes.tableaus.values()[0] + self._margins * (states == ON)
        is_zero = ~(values > NOISE) | np.isinf(values) | (states == OFF)
        used = np.flatnonzero(~is_zero[: self._halves])
        coordinate, side = self._coordinate[used], self._side[used]
        planes = rows[is_zero[self._halves :]][:, coordinate] * side
        point = np.zeros(rows.shape[1], dtype=object)
        point[coordinate] = on_planes(planes, values[used], 1 / self._units[coordinate]) * side
        signs = self._signs(int(nodes.questions[0]), point)
        is_right = (signs >= (states == ON)) & ((signs == 0) | (states != OFF))
        is_allowed = (point * self._shared.signs >= 0).all()
        return self.weights(point) if is_right.all() and is_allowed else None

    def exactly(self, question: int, states: Ints) -> tuple[Objects, Bools] | None:
        """A point of a node, with the variables that are above 0 there; None if there is none."""
        axes = integers(np.eye(len(self._units), dtype=np.int64)[self._coordinate])
        rows = np.vstack([axes * self._side[:, None], self._exact[question]])
        is_kept = (states > OPEN) | (np.arange(len(rows)) >= self._halves)
        variables = np.append(np.flatnonzero(is_kept), np.flatnonzero(states == OFF))
        rows = np.vstack([rows[is_kept], -rows[states == OFF]])
        bounds = integers(1 * (states[variables] > OPEN))
        outcome = Polyhedron(rows, bounds, self._shared.signs).find()
        if isinstance(outcome, Feasible):
            return outcome.point.numerators, self._signs(question, outcome.point.numerators) > 0
        used = variables[outcome.rows] - self.conditions.start
        self.in_core[question, used[used >= 0]] = True
        return None

    def weights(self, point: Objects) -> Vector:
        return Vector.from_homogeneous(point[: self._width + 1])

    @property
    def _units(self) -> Floats:
        return self._shared.balanced[2]

    def _signs(self, question: int, point: Objects) -> Ints:
        """Of each variable."""
        halves = np.maximum(Vector(point).signs()[self._coordinate] * self._side, 0)
        return np.append(halves, Vector(self._exact[question] @ point).signs())

    def _moved(self, parents: Nodes, states: Ints) -> tuple[Nodes, Ints]:
        self._propagate(states)
        parents.tableaus.shift(self._margins * ((states == ON) & (parents.states != ON)))
        stuck = parents.tableaus.solve(NOISE, states == OFF)
        return Nodes(parents.tableaus, states, parents.questions), stuck

    def _refuted(self, nodes: Nodes, stuck: Ints) -> Bools:
        """By a sum of variables that is 0 everywhere, yet above 0 in the node."""
        refuted, failed = np.zeros(len(nodes), dtype=bool), np.flatnonzero(stuck != FEASIBLE)
        if not len(failed):
            return refuted
        tableaus, states, questions = nodes.tableaus, nodes.states[failed], nodes.questions[failed]
        row, each = tableaus.cells[failed, stuck[failed]], np.arange(len(failed))
        multiples = np.zeros(states.shape)
        multiples[each[:, None], tableaus.nonbasic[failed]] = row[:, 1:] * np.sign(row[:, :1])
        multiples[each, tableaus.basic[failed, stuck[failed]]] = -np.sign(row[:, 0])
        multiples[(multiples < 0) & (states != OFF)] = 0
        of_rows, sums, is_sure = nearby_signs(
            multiples[:, self._halves :], self._floats, questions, self._exact
        )
        signs = np.hstack([-sums[:, self._coordinate] * self._side, of_rows])
        is_sure &= ((signs >= 0) | (states == OFF)).all(axis=1)
        is_sure &= ((signs > 0) & (states > OPEN)).any(axis=1)
        node, condition = np.nonzero(signs[:, self.conditions] * is_sure[:, None])
        self.in_core[questions[node], condition], refuted[failed] = True, is_sure
        return refuted

    def _without_idle_rows(self, nodes: Nodes) -> Nodes:
        """Less the rows that are never tight, and the conditions that are furthest from it."""
        tableaus, each = nodes.tableaus, np.arange(len(nodes))[:, None]
        is_kept = (nodes.states[each, tableaus.basic] != IMPLIED) | (tableaus.basic < self._halves)
        slacks = np.where(
            tableaus.basic >= self.conditions.start, tableaus.cells[:, :-1, 0], np.inf
        )
        if self.in_core.shape[1] > _PROBED_CONDITIONS:
            most = np.partition(slacks, _PROBED_CONDITIONS)[:, _PROBED_CONDITIONS, None]
            is_kept &= np.isinf(slacks) | (slacks <= most)
        rows, is_used = flagged_first(is_kept)
        cells = tableaus.cells[each, np.column_stack([rows, np.full(len(rows), -1)])]
        cells[:, :-1][~is_used] = 0
        smaller = Tableaus(cells, tableaus.basic[each, rows], tableaus.nonbasic)
        return Nodes(smaller, nodes.states, nodes.questions)
