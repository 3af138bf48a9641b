"""The lightest set of conditions to give up, so that the others can hold together.

A core is a set of conditions that cannot hold together, so each answer gives up one of every
core. Branch on the members of a small core; cores that share no member bound the weight from
below. Cores are asked for only where the known ones fail to cut a branch off. There is no big-M
and no tolerance. Sets are bit masks.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.numerics.masks import bits, row_masks, to_flags, to_mask
from prefdsl.compiler.numerics.relaxation import Relaxation
from prefdsl.ir.arrays import Bools, Ints

_EASY = 150
"""A search that meets no more cores than this is quicker without the relaxation."""


@dataclass(frozen=True, eq=False)
class Held:
    """The conditions that were asked for hold together."""

    broken: Bools
    """Those of the others that the solution breaks."""


Check = Callable[[Ints], Held | Ints]
"""Takes the conditions to keep. Returns `Held`, or a core among them."""


class HittingSet:
    def __init__(
        self,
        weights: Ints,
        check: Check,
        tick: Callable[[], None],
        implies: Bools | None = None,
        cores: Sequence[int] = (),
    ) -> None:
        """`tick` is called at every step, and may raise to stop the search.

        `implies[i, j]` says that whatever meets condition i meets j. `cores` are known already.
        """
        self._easier = [] if implies is None else row_masks(implies)
        self._harder = [] if implies is None else row_masks(implies.T)
        self._weights: list[int] = weights.tolist()
        self._relaxation = Relaxation(weights)
        self._check = check
        self._tick = tick
        self.cores = list(cores)
        self._holding: set[int] = set()
        self.best = 0
        """What the last successful search found, or a stopped one had found so far."""
        self._limit = 0

    def weight(self, members: int) -> int:
        return sum(self._weights[member] for member in bits(members))

    def bound(self) -> int:
        """What every answer weighs at least, by the cores found so far."""
        cores = sorted(self.cores, key=int.bit_count)
        if not cores or not cores[0]:
            return 0
        return max(math.ceil(self._relaxation.bound(cores, thoroughly=True)[0]), 0)

    def improve(self, below: int, *, keep: int = 0, give_up: int = 0, first: bool = False) -> bool:
        """Search the sets lighter than `below` for the lightest, or for the first one met."""
        self._limit = below
        stack = [(give_up, keep, self.cores[:], len(self.cores))]
        while stack and not (first and self._limit < below):
            self._tick()
            given_up, kept, inherited, seen = stack.pop()
            cores = [core & ~kept for core in inherited + self.cores[seen:] if not core & given_up]
            cores = sorted(set(cores), key=int.bit_count)
            if (outlook := self._promising(given_up, kept, cores)) is None:
                continue
            kept |= outlook
            cores = [core & ~kept for core in cores]
            if len(self.cores) > _EASY and min(map(int.bit_count, cores)) > 1:
                if (outlook := self._relaxed(given_up, kept, cores)) is None:
                    continue
                kept |= outlook
                cores = [core & ~kept for core in cores]
            branches = []
            for member in self._branching_order(cores):
                lost = self._harder[member] if self._harder else 1 << member
                if not lost & ~given_up & kept:
                    branches.append((given_up | lost, kept, cores, len(self.cores)))
                kept |= self._easier[member] if self._easier else 1 << member
            stack.extend(reversed(branches))
        return self._limit < below

    def _promising(self, given_up: int, kept: int, cores: list[int]) -> int | None:
        """The conditions too dear to give up as well, or None if no lighter set lies below.

        New cores are added to `cores`.
        """
        bound, spent, rest = self.weight(given_up), 0, self._weights[:]
        position = 0
        while bound < self._limit:
            if position == len(cores):
                core = self._core_without(given_up | spent)
                if core is None:
                    if bound >= self._limit or not cores:
                        return None
                    room = self._limit - bound
                    return sum(1 << m for m, price in enumerate(rest) if price >= room) & ~given_up
                cores.append(core & ~kept)
            core = cores[position]
            position += 1
            if not core:
                return None
            if core & spent:
                continue
            members = list(bits(core))
            share = min(rest[member] for member in members)
            bound += share
            for member in members:
                rest[member] -= share
                if not rest[member]:
                    spent |= 1 << member
        return None

    def _relaxed(self, given_up: int, kept: int, cores: list[int]) -> int | None:
        """As `_promising`, by the stronger and dearer bound."""
        bound, extra = self._relaxation.bound(cores)
        room = self._limit - 1 - self.weight(given_up) - bound
        if room < 0:
            return None
        too_dear = to_mask(np.flatnonzero(extra > room)) & ~given_up
        # A core among what the relaxation mostly keeps is one that it has not yet paid for.
        doubted = to_mask(np.flatnonzero(self._relaxation.shares > 0.25)) & ~kept & ~too_dear
        if (core := self._core_without(given_up | doubted)) is not None:
            cores.append(core)
        return too_dear

    def _core_without(self, given_up: int) -> int | None:
        if given_up in self._holding and self.weight(given_up) >= self._limit:
            return None
        self._tick()
        outcome = self._check(np.flatnonzero(~to_flags(given_up, len(self._weights))))
        if not isinstance(outcome, Held):
            self.cores.append(to_mask(outcome))
            return self.cores[-1]
        self._holding.add(given_up)
        broken = to_mask(np.flatnonzero(outcome.broken))
        if self.weight(broken) < self._limit:
            self.best, self._limit = broken, self.weight(broken)
        return None

    def _branching_order(self, cores: list[int]) -> list[int]:
        """The members of the smallest core, led by the one most likely to be given up."""
        members = list(bits(min(cores, key=int.bit_count)))
        if len(self.cores) > _EASY:
            members.sort(key=lambda member: -self._relaxation.shares[member])
        elif len(members) > 1:
            members.sort(key=lambda m: -sum(core >> m & 1 for core in cores) / self._weights[m])
        return members
