"""The greatest span within a level of error: its relaxations, and how they branch.

Errors grow in proportion to the function, so the greatest span at one error is the least error at
span 1. A node names a control point above the peak and one below the trough of some free criteria,
which bounds their spans by a linear row. Each of the others counts with the greatest span that it
can have alone.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from math import inf

import numpy as np

from prefdsl.compiler.models.uta.classic.control_points import ControlPoint, ControlPolygon
from prefdsl.compiler.models.uta.classic.first_stage import WIDEST_SPAN
from prefdsl.compiler.numerics.branch_and_bound import best_first
from prefdsl.ir.arrays import Floats

Ends = tuple[ControlPoint, ControlPoint]
"""For the peak and for the trough."""
Placing = tuple[Ends | None, ...]
Maximiser = Callable[[Floats, bool], Floats]
"""Gives the best parameters for a row. Unless it is exact, polynomials may dip below 0."""

_LOOSELY = 0.01
"""How closely the greatest span of one criterion alone is bounded."""


@dataclass(frozen=True, eq=False)
class _Alone:
    """Bounds on one criterion's span when no other counts: overall, and for some ends."""

    span: float = WIDEST_SPAN
    by_ends: dict[Ends | None, float] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class SpanBound:
    placing: Placing
    row: Floats
    bound: float
    x: Floats
    slacks: Floats
    """For each peak and trough, what the bound counts and x does not have."""

    @property
    def attained(self) -> float:
        return self.bound - float(self.slacks.sum())


class SpanTree:
    def __init__(self, free: Sequence[ControlPolygon], base: Floats, maximise: Maximiser) -> None:
        """`base` is the row of the other criteria's weight."""
        self._free, self._base, self._maximise = free, base, maximise
        self._alone = [_Alone()]
        if len(free) > 1:
            self._alone = [SpanTree([each], 0 * base, maximise)._greatest() for each in free]

    def search(self, branch: Callable[[SpanBound], Iterable[Placing]]) -> Iterator[SpanBound]:
        """The open nodes, highest bound first."""
        root: Placing = (None,) * len(self._free)
        return best_first([root], self.relax, lambda node: -node.bound, branch)

    def children(self, parent: SpanBound, enough: float) -> list[Placing]:
        """Those that may have a bound above `enough`, from the peak or trough with most slack."""
        index, end = divmod(int(parent.slacks.argmax()), 2)
        polygon, ends, alone = self._free[index], parent.placing[index], self._alone[index]
        if ends is None:
            needed, every = enough - (parent.bound - alone.span), permutations(polygon.coarsest, 2)
            choices = [each for each in every if alone.by_ends.get(each, inf) > needed]
        else:
            finer = polygon.finer(ends[end])
            choices = [(ends[0], each) if end else (each, ends[1]) for each in finer]
        return [(*parent.placing[:index], each, *parent.placing[index + 1 :]) for each in choices]

    def relax(self, placing: Placing, *, exact: bool = False) -> SpanBound:
        row = self._base + sum(ends[0].row - ends[1].row for ends in placing if ends)
        x = self._maximise(row, exact)
        bound, slacks = float(row @ x), np.zeros((len(placing), 2))
        for index, ends in enumerate(placing):
            if ends:
                high, low = ends
                slacks[index] = (high.row - high.on_curve) @ x, (low.on_curve - low.row) @ x
            else:
                bound += self._alone[index].span
                slacks[index, 0] = self._alone[index].span - np.ptp(self._free[index].samples @ x)
        return SpanBound(placing, row, bound, x, slacks)

    def _greatest(self) -> _Alone:
        """Of a tree of one criterion."""
        attained, by_ends = 0.0, {}

        def relax(placing: Placing) -> SpanBound:
            nonlocal attained
            node = self.relax(placing)
            attained, by_ends[placing[0]] = max(attained, node.attained), node.bound
            return node

        root: Placing = (None,)
        nodes = best_first([root], relax, lambda n: -n.bound, lambda n: self.children(n, -inf))
        bounds = (node.bound for node in nodes if node.bound <= attained + _LOOSELY)
        return _Alone(max(next(bounds, 0.0), attained), by_ends)
