"""The rankings within a set of comparisons, however they were written."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.statements.conditions import Conditions
from prefdsl.ir.arrays import Bools, Ints

Chain = list[list[int]]
"""Groups of tied points, best first."""

_HORIZON = 1 << 14
"""Links between points further apart than this are not followed, which keeps the work linear."""


@dataclass(frozen=True, eq=False)
class Chains:
    """Rankings laid end to end, each best first. Points on one level are tied."""

    point: Ints
    chain: Ints
    level: Ints
    """Ascends through all the chains."""

    @staticmethod
    def of(chains: list[Chain]) -> "Chains":
        groups = [(index, group) for index, chain in enumerate(chains) for group in chain]
        rows = [(p, index, level) for level, (index, group) in enumerate(groups) for p in group]
        return Chains(*np.array(rows, dtype=np.int64).reshape(-1, 3).T)

    def keeping(self, points: Bools) -> "Chains":
        kept = points[self.point]
        level = np.cumsum(np.diff(self.level[kept], prepend=-1) > 0) - 1
        return Chains(self.point[kept], self.chain[kept], level)

    def links(self) -> Conditions:
        """Each point against the next."""
        first = np.flatnonzero(self.chain[:-1] == self.chain[1:])
        tie = self.level[first] == self.level[first + 1]
        return Conditions.of_pairs(self.point[first], self.point[first + 1], tie=tie)

    def spread(self, most: int) -> Conditions:
        """The ties, and each point against one that is 1, 2, 4, … levels away; about `most` rows.

        Neighbours alone say little when a ranking is noisy, and all pairs say no more than these.
        """
        sizes = np.bincount(self.level)
        starts = np.cumsum(sizes) - sizes
        chain = self.chain[starts]
        better, worse = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
        for power in range(len(sizes).bit_length()):
            upper = np.flatnonzero(chain[: -(2**power)] == chain[2**power :])
            counts = np.maximum(sizes[upper], sizes[upper + 2**power])
            turn = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
            upper = np.repeat(upper, counts)
            for side, level in (better, upper), (worse, upper + 2**power):
                side.append(self.point[starts[level] + (turn + power) % sizes[level]])
        above, below = np.concatenate(better), np.concatenate(worse)
        stride = max(1, len(above) // max(most, len(self.point)))
        links = self.links()
        return links.take(links.tie) + Conditions.of_pairs(above[::stride], below[::stride])


@dataclass(frozen=True, eq=False)
class Decomposition:
    chains: list[Chain]
    others: list[tuple[int, int]]
    """The strict links that no chain holds."""
    depth: int
    """The most strict links in a row."""


def decompose(strict: list[list[int]], ties: list[list[int]]) -> Decomposition | None:
    """Longest chains first. None if the strict links and ties hold a cycle."""
    groups = _tied_groups(ties)
    leader = {point: group[0] for group in groups.values() for point in group}
    below: defaultdict[int, list[int]] = defaultdict(list, {point: [] for point in groups})
    for better, worse in strict:
        below[leader.get(better, better)].append(leader.get(worse, worse))
    height = _heights(below)
    if height is None:
        return None
    chains, placed = [], set()
    for top in sorted(height, key=lambda point: (-height[point], point)):
        chain, point = [], top
        while point not in placed:
            placed.add(point)
            chain.append(groups.get(point, [point]))
            if free := [(-height[lower], lower) for lower in below[point] if lower not in placed]:
                _, lower = min(free)
                below[point].remove(lower)
                point = lower
        if chain:
            chains.append(chain)
    others = [(better, worse) for better, lower in below.items() for worse in lower]
    return Decomposition(chains, others, max(height.values(), default=0))


def implied(conditions: Conditions) -> Bools:
    """Strict links that follow from others, which must hold no cycle. Some may be missed."""
    is_link = conditions.strict & ~conditions.assigns & (conditions.signs[:, 2] == 0)
    rows, below = defaultdict(list), defaultdict(list)
    links = conditions.points[is_link, :2].tolist()
    for row, (better, worse) in zip(np.flatnonzero(is_link).tolist(), links, strict=True):
        rows[better].append(row)
        below[better].append(worse)
    height = _heights(below) or {}
    place = {point: index for index, point in enumerate(sorted(height, key=height.__getitem__))}
    # Bit d of a point's mask says that it is above the point d places lower.
    masks: dict[int, int] = {}
    found, horizon = np.zeros(len(conditions), dtype=bool), (1 << _HORIZON) - 1
    for point, here in place.items():
        mask = 1
        distances = (here - place[worse] for worse in below[point])
        for distance, row in sorted(zip(distances, rows[point], strict=True)):
            if mask >> distance & 1:
                found[row] = True
            elif distance < _HORIZON:
                mask |= masks[here - distance] << distance & horizon
        masks[here] = mask
        masks.pop(here - _HORIZON, None)
    return found


def _tied_groups(ties: list[list[int]]) -> dict[int, list[int]]:
    """Each group in ascending order, by its first point."""
    neighbours = defaultdict(list)
    for left, right in ties:
        neighbours[left].append(right)
        neighbours[right].append(left)
    groups = {}
    for first in sorted(neighbours):
        group, waiting = [], [first]
        while waiting:
            if (point := waiting.pop()) in neighbours:
                group.append(point)
                waiting += neighbours.pop(point)
        if group:
            groups[first] = sorted(group)
    return groups


def _heights(below: dict[int, list[int]]) -> dict[int, int] | None:
    """The longest way down from each point."""
    above = defaultdict(list)
    for better, lower in below.items():
        for worse in lower:
            above[worse].append(better)
    open_links = {point: len(below.get(point, ())) for point in {*below, *above}}
    height = dict.fromkeys(open_links, 0)
    done = [point for point, count in open_links.items() if not count]
    for point in done:
        for better in above[point]:
            height[better] = max(height[better], height[point] + 1)
            open_links[better] -= 1
            if not open_links[better]:
                done.append(better)
    return height if len(done) == len(height) else None
