"""Minimum hitting sets by branch and cut (after Pfetsch's maximum feasible subsystems).

Branching on cores with a greedy bound ends most searches in a few nodes. Where it does not, this
takes over. Each node solves the linear relaxation, asks for cores that the solution covers too
little, and then gives up or keeps one member. A node costs several times more, and there are
hundreds of times fewer.
"""

import math
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from prefdsl.compiler.numerics.hitting_sets import Check, HittingSet, Separate
from prefdsl.compiler.numerics.masks import to_flags, to_mask
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Bools, Ints

if TYPE_CHECKING:
    from prefdsl.compiler.models.hitting.relaxation import Relaxation, Relaxed

_DEEP_CUT, _DEEP_AT_ROOT = 0.7, 0.9
"""A node goes on asking for cores while it gets one whose shares sum to less than this."""
_WHOLE = 1e-5
_WIDE_GAP = 10
"""With a narrower gap between the bounds, branching on cores mostly ends sooner than cuts."""


@dataclass(eq=False)
class _Node:
    given_up: Bools
    kept: Bools
    bound: int
    deep: float


@dataclass(frozen=True, eq=False)
class Paused:
    """What a search for a lighter set needs to go on where it was stopped."""

    cores: list[int]
    nodes: list[_Node]


class BranchAndCut(HittingSet):
    def __init__(
        self,
        weights: Ints,
        check: Check,
        separate: Separate | None,
        tick: Callable[[], None],
        settings: Settings,
        implies: Bools | None = None,
        earlier: Paused | None = None,
        wide_gap: int = _WIDE_GAP,
    ) -> None:
        """Without `separate` it only branches on cores.

        Cuts are put off for longer while the bounds are nearer than `wide_gap`.
        """
        super().__init__(weights, check, tick, implies, earlier.cores if earlier else ())
        self._costs, self._separate, self._implies = weights, separate, implies
        self._settings, self._wide_gap = settings, wide_gap
        self._patience = settings.tuning.nodes_before_cuts if separate else math.inf
        self.is_cutting = False
        """Once it has turned to cuts it stays with them."""
        self._open: list[_Node] = []
        self._resumed = earlier.nodes if earlier else []

    def paused(self) -> Paused:
        return Paused(self.cores, self._open)

    def bound(self) -> int:
        return max(super().bound(), min((node.bound for node in self._open), default=0))

    def lighter_than(self, limit: int, give_up: int = 0) -> Iterator[int]:
        self._limit, self._open, self._resumed = limit, self._resumed, []
        if not self._open:
            if not self.is_cutting and (yield from self._branch_on_cores(give_up)):
                return
            given_up = to_flags(give_up, len(self._costs))
            self._open = [_Node(given_up, np.zeros_like(given_up), 0, _DEEP_AT_ROOT)]
        self.is_cutting = True
        while self._open:
            relaxed = yield from self._cut(node := self._open[-1])
            self._open[-1:] = self._branches(node, relaxed) if relaxed else []

    def _is_stalled(self, idle: int, gap: int) -> bool:
        return idle * (gap / self._wide_gap) ** 2 >= self._patience

    @cached_property
    def _relaxation(self) -> "Relaxation":
        from prefdsl.compiler.models.hitting.relaxation import Relaxation  # slow to import

        return Relaxation(self._costs, self.cores, self._settings)

    def _cut(self, node: _Node) -> Generator[int, None, "Relaxed | None"]:
        """Add cores until they no longer pay. None if that prunes the node."""
        assert self._separate
        is_last = False
        while node.bound < self._limit:
            self._tick()
            relaxed = self._relaxation.solve(node.given_up, node.kept, self._limit)
            node.bound, shares = max(node.bound, math.ceil(relaxed.value)), relaxed.shares
            too_dear = relaxed.value + relaxed.prices > self._limit - 1
            if node.bound >= self._limit or not self._keep(node, too_dear & ~node.given_up):
                break
            is_whole = np.abs(shares - np.rint(shares)).max() < _WHOLE
            if not is_whole and (is_last or not relaxed.is_solved):
                return relaxed
            if is_whole and not self._relaxation.sums(np.rint(shares)).all():
                continue
            cores, met = self._separate(shares, node.kept)
            self.cores.extend(map(to_mask, cores))
            if self._costs[~met].sum() < self._limit:
                yield from self._try(met)
            if not cores and (yield from self._try(shares < _WHOLE)):
                return relaxed
            is_last = all(shares[core].sum() > node.deep for core in cores)
        return None

    def _try(self, kept: Bools) -> Generator[int, None, bool]:
        """Do these hold together? If so, yield the rest if it is light. If not, learn a core."""
        if not self._holds_without(lost := to_mask(np.flatnonzero(~kept))):
            return False
        if self.weight(self._broken[lost]) < self._limit:
            yield self._broken[lost]
        return True

    def _keep(self, node: _Node, members: Bools) -> bool:
        """With all that they imply. False if some of that is given up."""
        if self._implies is not None and (new := members & ~node.kept).any():
            members = members | self._implies[new].any(axis=0)
        node.kept = node.kept | members
        return not (node.kept & node.given_up).any()

    def _branches(self, node: _Node, relaxed: "Relaxed") -> list[_Node]:
        """Keep, or else give up, a member with a large share that is in many binding cores."""
        shares, node.deep = relaxed.shares, _DEEP_CUT
        if not (candidates := ~node.given_up & (shares > _WHOLE)).any():
            return []
        if not (candidates := candidates & ~node.kept).any():
            return [node]
        if (is_split := candidates & (shares < 1 - _WHOLE)).any():
            candidates = is_split
        chosen = (candidates * shares * (1 + relaxed.counts)).argmax()
        member = np.arange(len(shares)) == chosen
        lost = member if self._implies is None else member | self._implies[:, chosen]
        losing = [] if (lost & node.kept).any() else [replace(node, given_up=node.given_up | lost)]
        return [node, *losing] if self._keep(node, member) else losing
