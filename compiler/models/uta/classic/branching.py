"""The greatest span within a level of error, by branch and bound on peaks and troughs.

Errors grow in proportion to the function, so the greatest span at one error is the least error at
span 1. A node names a control point above the peak and one below the trough of some free criteria,
which bounds their spans by a linear row. Each of the others counts with the greatest span that it
can have alone.
"""

import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, product
from math import inf

import numpy as np

from prefdsl.compiler.models.uta.classic.controls import Control, Controls
from prefdsl.ir.arrays import Floats

Pair = tuple[Control, Control]
Node = tuple[Pair | None, ...]


@dataclass(frozen=True, eq=False)
class Alone:
    """Bounds on one criterion's span when no other counts: overall, and for some pairs."""

    span: float
    pairs: dict[Pair | None, float] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Bounded:
    node: Node
    row: Floats
    bound: float
    x: Floats
    slacks: Floats
    """For each peak and trough, what the bound counts and x does not have."""

    @property
    def attained(self) -> float:
        return self.bound - float(self.slacks.sum())


class Tree:
    """The open nodes, highest bound first."""

    def __init__(
        self,
        free: Sequence[Controls],
        alone: Sequence[Alone],
        base: Floats,
        reach: Callable[[Floats], tuple[float, Floats]],
    ) -> None:
        self._free, self._alone, self._base, self._reach = free, alone, base, reach
        self._open: list[tuple[float, int, Bounded]] = []
        self._seen: set[Node] = set()
        self._order = count()
        self.add(self.bounded((None,) * len(free), reach))

    def pop(self) -> Bounded | None:
        return heapq.heappop(self._open)[-1] if self._open else None

    def add(self, bounded: Bounded) -> None:
        heapq.heappush(self._open, (-bounded.bound, next(self._order), bounded))

    def children(self, parent: Bounded, enough: float) -> Iterator[Bounded]:
        """The new ones with a bound above `enough`, from the peak or trough with most slack."""
        index, end = divmod(int(parent.slacks.argmax()), 2)
        controls, pair = self._free[index], parent.node[index]
        if pair is None:
            alone = self._alone[index]
            needed = enough - (parent.bound - alone.span)
            every = product(controls.coarsest, repeat=2)
            pairs = [
                (a, b) for a, b in every if a is not b and alone.pairs.get((a, b), inf) > needed
            ]
        else:
            finer = controls.finer(pair[end])
            pairs = [(pair[0], each) if end else (each, pair[1]) for each in finer]
        for each in pairs:
            if (node := (*parent.node[:index], each, *parent.node[index + 1 :])) not in self._seen:
                self._seen.add(node)
                if (child := self.bounded(node, self._reach)).bound > enough:
                    yield child

    def bounded(self, node: Node, reach: Callable[[Floats], tuple[float, Floats]]) -> Bounded:
        row = self._base + sum(pair[0].row - pair[1].row for pair in node if pair)
        bound, x = reach(row)
        slacks = np.zeros((len(node), 2))
        for slack, pair, controls, alone in zip(slacks, node, self._free, self._alone, strict=True):
            if pair:
                high, low = pair
                slack[:] = (high.row - high.on_curve) @ x, (low.on_curve - low.row) @ x
            else:
                bound += alone.span
                slack[0] = alone.span - np.ptp(controls.samples @ x)
        return Bounded(node, row, bound, x, slacks)
