"""Minimum-weight hitting sets by branch and bound, over cores that an oracle finds on demand.

A core is a set of conditions that cannot hold together, so whatever is given up to make the rest
hold must hit every core (the implicit hitting set method). The search branches on the members of a
small core, and bounds the weight by packing cores. It asks for a new core only where the known ones
fail to prune. There is no big-M and no tolerance. Sets are bit masks.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.numerics.masks import bits, row_masks, to_flags, to_mask
from prefdsl.ir.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Held:
    """The conditions that were asked for hold together."""

    broken: Bools
    """Those of the others that the solution breaks."""


Check = Callable[[Ints], Held | Ints]
"""Takes the conditions to keep. Returns `Held`, or a core among them."""

Separate = Callable[[Floats, Bools], tuple[list[Ints], Bools]]
"""Takes the share of each condition that is given up, and the conditions that must be kept.

Returns cores whose shares sum to less than 1, and a guess at conditions that hold together.
"""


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
        self._check, self._tick = check, tick
        self.cores = list(cores)
        self._broken: dict[int, int] = {}
        """For each set whose loss lets the rest hold, the part of it that the solution breaks."""
        self.best = 0
        """The lightest set that `improve` has found."""
        self._limit = 0

    def weight(self, members: int) -> int:
        return sum(self._weights[member] for member in bits(members))

    def bound(self) -> int:
        """What every hitting set weighs at least, by the cores found so far."""
        packing = _Packing(self._weights, 0)
        for core in sorted(filter(None, self.cores), key=int.bit_count):
            packing.add(core)
        return packing.bound

    def improve(self, below: int) -> None:
        """Make `best` the lightest set, if one is lighter than `below`."""
        for found in self.lighter_than(below):
            self.best, self._limit = found, self.weight(found)

    def lighter_than(self, limit: int, give_up: int = 0) -> Iterator[int]:
        """Hitting sets, with repeats. They include every lightest one that holds `give_up`."""
        self._limit = limit
        yield from self._branch_on_cores(give_up)

    def _is_stalled(self, idle: int, gap: int) -> bool:
        """Is it time for another method, after `idle` nodes in a row have found no set?"""
        return False

    def _branch_on_cores(self, give_up: int) -> Generator[int, None, bool]:
        """False if it stalls."""
        stack, idle, floor = [(give_up, 0, self.cores[:], len(self.cores))], 0, 0
        while stack:
            if self._is_stalled(idle, self._limit - floor):
                return False
            idle += 1
            self._tick()
            given_up, kept, inherited, seen = stack.pop()
            cores = [core & ~kept for core in inherited + self.cores[seen:] if not core & given_up]
            cores = sorted(set(cores), key=int.bit_count)
            packing = _Packing(self._weights, self.weight(given_up))
            if (found := self._pack(packing, given_up, kept, cores)) is None:
                continue
            floor = floor or packing.bound
            if self.weight(found) < self._limit:
                idle = 0
                yield found
            if not cores or packing.bound >= self._limit:
                continue
            kept |= packing.dearer_than(self._limit) & ~given_up
            cores = [core & ~kept for core in cores]
            branches = []
            for member in self._branching_order(cores):
                lost = self._harder[member] if self._harder else 1 << member
                if not lost & ~given_up & kept:
                    branches.append((given_up | lost, kept, cores, len(self.cores)))
                kept |= self._easier[member] if self._easier else 1 << member
            stack.extend(reversed(branches))
        return True

    def _pack(self, packing: "_Packing", given_up: int, kept: int, cores: list[int]) -> int | None:
        """Pack cores, adding new ones to `cores`, until the rest holds. None if that prunes."""
        position = 0
        while packing.bound < self._limit:
            if position == len(cores):
                if self._holds_without(lost := given_up | packing.spent):
                    return self._broken[lost]
                cores.append(self.cores[-1] & ~kept)
            if not cores[position]:
                return None
            packing.add(cores[position])
            position += 1
        return None

    def _holds_without(self, given_up: int) -> bool:
        if given_up in self._broken:
            return True
        self._tick()
        outcome = self._check(np.flatnonzero(~to_flags(given_up, len(self._weights))))
        if isinstance(outcome, Held):
            self._broken[given_up] = to_mask(np.flatnonzero(outcome.broken))
        else:
            self.cores.append(to_mask(outcome))
        return isinstance(outcome, Held)

    def _branching_order(self, cores: list[int]) -> list[int]:
        """The members of the smallest core, led by the one that hits most cores for its weight."""
        members = list(bits(min(cores, key=int.bit_count)))
        if len(members) > 1:
            members.sort(key=lambda m: -sum(core >> m & 1 for core in cores) / self._weights[m])
        return members


class _Packing:
    """A greedy dual solution: each core takes the least weight left among its members."""

    def __init__(self, weights: list[int], bound: int) -> None:
        self.bound, self.spent, self._rest = bound, 0, weights[:]

    def add(self, core: int) -> None:
        if core & self.spent:
            return
        members = list(bits(core))
        share = min(self._rest[member] for member in members)
        self.bound += share
        for member in members:
            self._rest[member] -= share
            if not self._rest[member]:
                self.spent |= 1 << member

    def dearer_than(self, limit: int) -> int:
        """Reduced-cost fixing: the members that no set lighter than the limit can hold."""
        return sum(1 << m for m, price in enumerate(self._rest) if self.bound + price >= limit)
