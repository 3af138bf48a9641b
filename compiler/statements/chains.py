"""The rankings within a set of comparisons, however they were written.

Tied points are merged into levels, and the strict links between levels are a directed graph. Its
longest paths are the chains. Where two paths are equally long the chain ends, since to follow
either would favour some point over its equal.
"""

from collections import defaultdict
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

import numpy as np

from prefdsl.compiler.statements.conditions import Conditions
from prefdsl.ir.arrays import Bools, Ints

Chain = list[list[int]]
"""Levels of tied points, best first."""
Graph = dict[int, list[int]]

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

    def pairs(self, order: Ints, reach: int) -> Conditions:
        """Each two points of a chain that are within reach, when it is sorted by `order[point]`."""
        members = np.lexsort((order[self.point], self.chain))
        first, gap = np.divmod(np.arange(len(members) * reach), reach)
        second = first + gap + 1
        is_inside = second < len(members)
        upper, lower = np.sort([members[first[is_inside]], members[second[is_inside]]], axis=0)
        is_pair = self.chain[upper] == self.chain[lower]
        upper, lower = upper[is_pair], lower[is_pair]
        tie = self.level[upper] == self.level[lower]
        return Conditions.of_pairs(self.point[upper], self.point[lower], tie=tie)


@dataclass(frozen=True, eq=False)
class Decomposition:
    chains: list[Chain]
    others: list[tuple[int, int]]
    """The strict links that no chain holds, between the first points of their levels."""
    depth: int
    """The most strict links in a row."""


def decompose(strict: Ints, ties: Ints) -> Decomposition | None:
    """Both have a pair of points in each row, the better first. None if they hold a cycle."""
    points, ends = np.unique(np.vstack([strict, ties]), return_inverse=True)
    ends = ends.reshape(-1, 2)
    leaders = points[components(len(points), ends[len(strict) :])]
    levels: Graph = defaultdict(list)
    for point, leader in zip(points.tolist(), leaders.tolist(), strict=True):
        levels[leader].append(point)
    below: Graph = {leader: [] for leader in levels}
    above: Graph = {leader: [] for leader in levels}
    for better, worse in leaders[ends[: len(strict)]].tolist():
        below[better].append(worse)
        above[worse].append(better)
    if (order := _worst_first(below)) is None:
        return None
    height, depth = _longest_paths(order, below), _longest_paths(order[::-1], above)
    suitors: Graph = defaultdict(list)
    for level, lower in below.items():
        if (worse := _sole_greatest(lower, height)) is not None:
            suitors[worse].append(level)
    following = {_sole_greatest(upper, depth): worse for worse, upper in suitors.items()}
    chains, placed = [], set()
    for level in reversed(order):
        if level not in placed:
            chain = [level]
            while chain[-1] in following:
                below[chain[-1]].remove(following[chain[-1]])
                chain.append(following[chain[-1]])
            placed.update(chain)
            chains.append([levels[each] for each in chain])
    others = [(better, worse) for better, lower in below.items() for worse in lower]
    return Decomposition(chains, others, max(height.values(), default=0))


def components(count: int, edges: Ints) -> Ints:
    """For each point, the least one that it is connected to, by hooking and pointer jumping.

    SciPy has this too, but takes as long to load as a usual command takes to run.
    """
    least = np.arange(count)
    while np.diff(ends := least[edges]).any():
        np.minimum.at(least, ends.max(axis=1), ends.min(axis=1))
        while (least != least[least]).any():
            least = least[least]
    return least


def implied(conditions: Conditions) -> Bools:
    """Strict links that follow from others, which must hold no cycle. Some may be missed."""
    is_link = conditions.strict & ~conditions.assigns & (conditions.signs[:, 2] == 0)
    rows, below = defaultdict(list), defaultdict(list)
    links = conditions.points[is_link, :2].tolist()
    for row, (better, worse) in zip(np.flatnonzero(is_link).tolist(), links, strict=True):
        rows[better].append(row)
        below[better].append(worse)
    place = {point: index for index, point in enumerate(_worst_first(below) or ())}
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


def _worst_first(below: Graph) -> list[int] | None:
    try:
        return list(TopologicalSorter(below).static_order())
    except CycleError:
        return None


def _longest_paths(order: list[int], following: Graph) -> dict[int, int]:
    """From each level. In `order`, a level comes after those that follow it."""
    length: dict[int, int] = {}
    for level in order:
        length[level] = 1 + max(map(length.__getitem__, following[level]), default=-1)
    return length


def _sole_greatest(levels: list[int], length: dict[int, int]) -> int | None:
    if len(levels) < 2:
        return levels[0] if levels else None
    most = max(map(length.__getitem__, levels))
    greatest = {level for level in levels if length[level] == most}
    return greatest.pop() if len(greatest) == 1 else None
