"""Disjunctive branching with probing, for rescale-optimal points that meet some conditions.

It is exact, and uses no big-M. A node's point of least size lies in a cell of the set, or else a
disjunction gives variables to branch on. Probing each of them first keeps the branches few.

The nodes of many questions are taken together, as a step's cost lies mostly in its NumPy calls.
Each tree goes at a pace that depends on that tree alone: best first, which finds points sooner,
and later depth first, which needs little memory. A node that floats leave in doubt is redone in
integers.
"""

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from prefdsl.compiler.models.rescale.disjunctions import Branching
from prefdsl.compiler.models.rescale.inequalities import Inequalities
from prefdsl.compiler.models.rescale.nodes import OFF, ON, OPEN, Nodes
from prefdsl.compiler.models.rescale.relaxation import Relaxation
from prefdsl.compiler.numerics.exact.numbers import Vector
from prefdsl.ir.arrays import Bools, Floats, Ints

_CELLS_A_STEP = 150_000
_FIRST_PACE, _NODES_A_PACE = 3, 5
"""A step takes so many nodes of a tree, and one more for each so many that it has had."""
_PRICE_POWER = 3
"""A flip that only far points make leaves little to search, so it is cheap to branch on."""
_BEST_FIRST_CELLS = 10_000_000
"""Of the nodes that a tree has had."""


class _Waiting(NamedTuple):
    states: Ints
    parent: Nodes | None = None
    """Its tableau is the start. Without one, the root's is."""
    promise: float = 0.0


class Limit(Vector):
    """A limit of points of the set, which meets the conditions with room. So those near it do."""


Ending = tuple[int, Vector | Bools]
"""A question, with a point or else the conditions that rule every point out."""


class Search:
    def __init__(
        self, branching: Branching, asked: Sequence[Inequalities], *, limits: bool = False
    ) -> None:
        """With `limits`, a Limit will do for a point."""
        self._limits = limits
        self._branching, self._programs = branching, Relaxation(branching, asked)
        self._shared = slice(self._programs.conditions.start)
        self._stacks = [[_Waiting(states)] for states in self._programs.starts]
        self._turns = deque(range(len(asked)))
        self._counts = list(map(len, asked))
        self.spent = np.zeros(len(asked), np.int64)
        """The nodes of each question."""
        self.is_open = np.ones(len(asked), dtype=bool)

    def keep(self, is_wanted: Bools) -> bool:
        """Close the other questions. Is any still open?"""
        self.is_open &= is_wanted
        return bool(self.is_open.any())

    def step(self) -> Iterator[Ending]:
        """Take some nodes of the open questions, of which there must be one."""
        programs, (parents, states) = self._programs, self._next()
        nodes, is_feasible, is_refuted = programs.solve(parents, states)
        doubts, left = [nodes.take(~is_feasible & ~is_refuted)], nodes.take(is_feasible)
        for grows in False, True:
            if len(left):
                left = yield from self._expand(left, grows=grows)
        doubt = Nodes.joined([*doubts, left])
        for question, own in zip(doubt.questions.tolist(), doubt.states, strict=True):
            if self.is_open[question] and (point := self._expand_exactly(question, own)):
                yield self._end(question, point)
        for question in dict.fromkeys(nodes.questions.tolist()):
            if self.is_open[question] and not self._stacks[question]:
                yield self._end(question, programs.in_core[question, : self._counts[question]])

    def _end(self, question: int, outcome: Vector | Bools) -> Ending:
        self.is_open[question], self._stacks[question] = False, []
        return question, outcome

    def _next(self) -> tuple[Nodes, Ints]:
        """The top of each tree's stack, in turn, until the step is full."""
        programs, parents, states = self._programs, list[Nodes](), []
        most = _CELLS_A_STEP // programs.cells + 1
        for _ in range(len(self._turns)):
            if len(parents) < most and self.is_open[question := self._turns.popleft()]:
                self._turns.append(question)
                stack, spent = self._stacks[question], int(self.spent[question])
                if spent * programs.cells < _BEST_FIRST_CELLS:
                    stack.sort(key=lambda each: each.promise)
                for _ in range(min(_FIRST_PACE + spent // _NODES_A_PACE, most, len(stack))):
                    waiting = stack.pop()
                    parents.append(waiting.parent or programs.root(question))
                    states.append(waiting.states)
                    self.spent[question] += 1
        return Nodes.joined(parents), np.array(states)

    def _expand(self, nodes: Nodes, *, grows: bool) -> Generator[Ending, None, Nodes]:
        """Branch, or find a point in a cell. Returns the nodes where neither came off."""
        branching, programs, shared = self._branching, self._programs, self._shared
        positive = nodes.positive()[:, shared]
        trials = branching.trials(positive, grows=grows) & (nodes.states[:, shared] == OPEN)
        nearness = programs.probe(nodes, positive, trials)
        if grows:
            nearness[positive] = 1
        prices = nearness**_PRICE_POWER
        splits = branching.splits(positive, nodes.states[:, shared], prices, grows=grows)
        if len(some := np.flatnonzero(splits.has_cell)):
            yield from self._look_in_cells(nodes.take(some), splits.cells[some])
        is_open = self.is_open[nodes.questions]
        flips = splits.flips & (splits.has_flips & is_open)[:, None]
        origin, flipped, children = _children(nodes.states, positive, flips, prices)
        promises = nearness[origin, flipped] / np.fmax(nodes.tableaus.cells[origin, -1, 0], 1)
        # Copies, so that a waiting node does not keep its whole step in memory.
        parents = {at: nodes.take(np.array([at])) for at in set(origin.tolist())}
        for at, states, promise in zip(origin.tolist(), children, promises.tolist(), strict=True):
            self._stacks[nodes.questions[at]].append(_Waiting(states.copy(), parents[at], promise))
        return nodes.take(is_open & ~splits.has_flips)

    def _look_in_cells(self, nodes: Nodes, cells: Ints) -> Iterator[Ending]:
        """First for a point that meets the conditions with room, as it tells more."""
        programs, states = self._programs, nodes.states.copy()
        states[:, self._shared] = np.where(cells == OPEN, states[:, self._shared], cells)
        roomy = np.where(programs.may_have_room[nodes.questions], ON, states)
        tries = [roomy, states]
        if self._limits:
            tries.insert(1, roomy.copy())
            tries[1][:, self._shared][cells == ON] = nodes.states[:, self._shared][cells == ON]
        copies = nodes.take(np.tile(np.arange(len(nodes)), len(tries)))
        inside, is_feasible = programs.feasible(copies, np.vstack(tries))
        for at in np.flatnonzero(is_feasible).tolist():
            question = int(inside.questions[at])
            if self.is_open[question] and (point := programs.rounded(inside.take(np.array([at])))):
                is_limit = self._limits and at // len(nodes) == 1
                yield self._end(question, Limit(**vars(point)) if is_limit else point)

    def _expand_exactly(self, question: int, states: Ints) -> Vector | None:
        if (found := self._programs.exactly(question, states)) is None:
            return None
        point, positive = found[0], found[1][self._shared]
        if (flips := self._branching.exact_flips(positive)) is None:
            return self._programs.weights(point)
        *_, children = _children(states[None], positive[None], flips[None], np.zeros(1))
        self._stacks[question] += map(_Waiting, children)
        return None


def _children(
    states: Ints, positive: Bools, flips: Bools, prices: Floats
) -> tuple[Ints, Ints, Ints]:
    """Of some nodes: each child's node, the variable that it flips, and its states.

    Each denies the flips before it. The dearest hides the most to search, so it comes last.
    """
    shared = slice(flips.shape[1])
    flips = flips & (states[:, shared] == OPEN)
    order = np.argsort(np.where(flips, prices, np.inf), axis=1, kind="stable")
    node, place = np.nonzero(np.arange(shared.stop) < flips.sum(axis=1, keepdims=True))
    children, kept = states[node], np.where(positive, ON, OFF)[node]
    later = np.argsort(order, axis=1)[node] - place[:, None]
    np.copyto(children[:, shared], np.where(later, kept, -kept), where=later <= 0)
    return node, order[node, place], children
