"""The lightest set of conditions to give up, so that the others can hold together.

A core is a set of conditions that cannot hold together, so each answer gives up one of every
core. Branch on the members of a small core; cores that share no member bound the weight from
below. Cores are asked for only where the known ones fail to cut a branch off. There is no big-M,
and all arithmetic is on integers. Sets are bit masks.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from prefdsl.ir.arrays import Bools, Ints


@dataclass(frozen=True, eq=False)
class Held:
    """The conditions that were asked for hold together."""

    broken: Bools
    """Those of the others that the solution breaks."""


Check = Callable[[Ints], Held | Ints]
"""Takes the conditions to keep. Returns `Held`, or a core among them."""


class Fewest:
    def __init__(
        self, weights: Ints, check: Check, tick: Callable[[], None], implies: Bools | None = None
    ) -> None:
        """`tick` is called at every step, and may raise to stop the search.

        `implies[i, j]` says that whatever meets condition i meets j.
        """
        self._easier, self._harder = (
            (None, None) if implies is None else (_row_masks(implies), _row_masks(implies.T))
        )
        self._weights: list[int] = weights.tolist()
        self._check = check
        self._tick = tick
        self._cores: list[int] = []
        self._holding: set[int] = set()
        self.best = 0
        """What the last successful search found, or a stopped one had found so far."""
        self._limit = 0

    def weight(self, members: int) -> int:
        return sum(self._weights[member] for member in bits(members))

    def improve(self, below: int, *, keep: int = 0, give_up: int = 0, first: bool = False) -> bool:
        """Search the sets lighter than `below` for the lightest, or for the first one met."""
        self._limit = below
        stack = [(give_up, keep, self._cores[:], len(self._cores))]
        while stack and not (first and self._limit < below):
            self._tick()
            given_up, kept, inherited, seen = stack.pop()
            cores = [core & ~kept for core in inherited + self._cores[seen:] if not core & given_up]
            cores = sorted(set(cores), key=_size_then_members)
            if (outlook := self._promising(given_up, kept, cores)) is None:
                continue
            kept |= outlook
            cores = [core & ~kept for core in cores]
            branches = []
            for member in self._branching_order(cores):
                lost = self._harder[member] if self._harder else 1 << member
                if not lost & ~given_up & kept:
                    branches.append((given_up | lost, kept, cores, len(self._cores)))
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

    def _core_without(self, given_up: int) -> int | None:
        if given_up in self._holding and self.weight(given_up) >= self._limit:
            return None
        self._tick()
        outcome = self._check(np.flatnonzero(~to_flags(given_up, len(self._weights))))
        if not isinstance(outcome, Held):
            self._cores.append(to_mask(outcome))
            return self._cores[-1]
        self._holding.add(given_up)
        broken = to_mask(np.flatnonzero(outcome.broken))
        if self.weight(broken) < self._limit:
            self.best, self._limit = broken, self.weight(broken)
        return None

    def _branching_order(self, cores: list[int]) -> list[int]:
        """The members of the smallest core, led by the one that lies in most cores."""
        members = list(bits(min(cores, key=int.bit_count)))
        if len(members) > 1:
            members.sort(key=lambda m: -sum(core >> m & 1 for core in cores) / self._weights[m])
        return members


def bits(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def to_mask(members: Ints) -> int:
    return sum(1 << member for member in set(members.tolist()))


def to_flags(mask: int, count: int) -> Bools:
    packed = np.frombuffer(mask.to_bytes(count // 8 + 1, "little"), dtype=np.uint8)
    return np.unpackbits(packed, count=count, bitorder="little").astype(bool)


def _row_masks(flags: Bools) -> list[int]:
    packed = np.packbits(flags, axis=1, bitorder="little")
    return [int.from_bytes(row.tobytes(), "little") for row in packed]


def _size_then_members(core: int) -> tuple[int, int]:
    return core.bit_count(), core
