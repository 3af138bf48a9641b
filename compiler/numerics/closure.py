"""The transitive closure of a weak and a strict order, built as far as it is asked about.

Each node has bit sets of the nodes below it and above it. A pair follows by transitivity if the
set below the one meets the set above the other, and is then recorded. Asking about near pairs
before far ones so follows chains of any length.
"""

import numpy as np
from numpy.typing import NDArray

from prefdsl.ir.arrays import Bools, Ints

BitSets = NDArray[np.uint64]

_WORDS_IN_CACHE = 100_000


class Closure:
    def __init__(self, nodes: int) -> None:
        self._words = nodes // 64 + 1
        self._below, self._above = np.zeros((2, 2, nodes, self._words), dtype=np.uint64)
        """Of the weak order, and then of the strict one, which is part of it."""
        self.add(np.arange(nodes), np.arange(nodes), strict=False)

    def add(self, upper: Ints, lower: Ints, *, strict: bool) -> None:
        for sets, owner, member in (self._below, upper, lower), (self._above, lower, upper):
            places, bits = self._places(owner, member), _bit(member)
            for order in sets[: 1 + strict]:
                np.bitwise_or.at(order.reshape(-1), places, bits)

    def add_table(self, table: Bools, *, strict: bool) -> None:
        """Where [a, b] is set, a is below b. The table may leave out the last nodes."""
        for sets, flags in (self._above, table), (self._below, table.T):
            packed = np.packbits(np.ascontiguousarray(flags), axis=1, bitorder="little")
            sets.view(np.uint8)[: 1 + strict, : len(flags), : packed.shape[1]] |= packed

    def close_through(self, links: Ints) -> None:
        """Warshall's algorithm, for the chains whose inner nodes are among the links."""
        for link in links.tolist():
            word, bit = link >> 6, np.uint64(1 << (link & 63))
            for weak, strict in self._below, self._above:
                reaching = np.flatnonzero(weak[:, word] & bit)
                strict[reaching] |= strict[link]
                strict[np.flatnonzero(strict[:, word] & bit)] |= weak[link]
                weak[reaching] |= weak[link]

    def holds(self, upper: Ints, lower: Ints, *, strict: bool) -> Bools:
        """Is the pair recorded?"""
        words = self._below[int(strict)].take(self._places(upper, lower))
        return np.asarray(words & _bit(lower) != 0)

    def table(self, *, strict: bool) -> Bools:
        """[a, b]: a is recorded as below b."""
        sets = self._above[int(strict)].view(np.uint8)
        return np.unpackbits(sets, axis=1, count=len(sets), bitorder="little").view(bool)

    def derive(self, upper: Ints, lower: Ints, *, strict: bool) -> Bools:
        """Does the pair hold, at most one node apart? All that follows for it is recorded."""
        follows = self._meet(self._below[0], upper, self._above[0], lower)
        if not len(weak := np.flatnonzero(follows)):
            return follows
        upper, lower = upper[weak], lower[weak]
        is_strict = self._meet(self._below[1], upper, self._above[0], lower)
        rest = np.flatnonzero(~is_strict)
        is_strict[rest] = self._meet(self._below[0], upper[rest], self._above[1], lower[rest])
        self.add(upper[is_strict], lower[is_strict], strict=True)
        self.add(upper[~is_strict], lower[~is_strict], strict=False)
        follows[weak] = is_strict | (not strict)
        return follows

    def maximal(self, count: int) -> Ints:
        """Some of the first nodes, such that each of the first `count` is below one of them."""
        below, above = (
            np.bitwise_count(sets[0, :count]).sum(axis=1, dtype=np.int64)
            for sets in (self._below, self._above)
        )
        # A node gives way only to an earlier one, so a cycle keeps a member.
        order = np.argsort(above - below, kind="stable")
        earlier = np.zeros((count + 1, self._words), dtype=np.uint64)
        earlier[np.arange(1, count + 1), order >> 6] = _bit(order)
        np.bitwise_or.accumulate(earlier, out=earlier)
        return np.asarray(order[~(self._above[0, order] & earlier[:-1]).any(axis=1)])

    def _places(self, owner: Ints, member: Ints) -> Ints:
        return owner * self._words + (member >> 6)

    def _meet(self, below: BitSets, upper: Ints, above: BitSets, lower: Ints) -> Bools:
        met, size = np.empty(len(upper), dtype=bool), _WORDS_IN_CACHE // self._words
        for start in range(0, len(upper), size):
            part = slice(start, start + size)
            met[part] = (below.take(upper[part], 0) & above.take(lower[part], 0)).any(axis=1)
        return met


def _bit(nodes: Ints) -> BitSets:
    return np.uint64(1) << (nodes & 63).astype(np.uint64)
