"""The rankings within a set of comparisons, however they were written.

Tied points are merged into levels, and the strict links between levels are a directed graph. Its
longest paths are the chains. Where two paths are equally long the chain ends, since to follow
either would favour some point over its equal.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import cast

import numpy as np

from prefdsl.compiler.statements.conditions import Conditions
from prefdsl.ir.arrays import Bools, Ints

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
    def joined(parts: list["Chains"]) -> "Chains":
        """In the order of their content."""
        if len(parts) == 1:
            return parts[0]
        rows, start = [np.empty((3, 0), np.int64)], np.zeros((3, 1), np.int64)
        for part in sorted(parts, key=lambda each: (each.point.tolist(), each.level.tolist())):
            rows.append(np.array([part.point, part.chain, part.level]) + start)
            start[1:, 0] = rows[-1][1:].max(axis=1, initial=-1) + 1
        return Chains(*np.hstack(rows))

    def keeping(self, points: Bools) -> "Chains":
        kept = points[self.point]
        level = _runs(self.level[kept])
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
    chains: Chains
    others: Ints
    """The strict links that no chain holds, between the first points of their levels."""
    depth: int
    """The most strict links in a row."""


def decompose(strict: Ints, ties: Ints) -> Decomposition | None:
    """Both have a pair of points in each row, the better first. None if they hold a cycle."""
    points, ends = _numbered(np.concatenate([strict, ties]))
    first, level = _numbered(components(len(points), ends[len(strict) :]))
    links, count = level[ends[: len(strict)]], len(first)
    if (height := _heights(links, count)) is None:
        return None
    # A chain goes on to the one highest level below, if it comes from the one deepest level above.
    chosen = np.arange(len(links))
    if max(np.bincount(side).max(initial=0) for side in links.T) > 1:
        depth = cast(Ints, _heights(links[:, ::-1], count))
        chosen = np.unique(links @ [count, 1], return_index=True)[1]
        chosen = chosen[_is_sole_greatest(links[chosen, 0], height[links[chosen, 1]], count)]
        chosen = chosen[_is_sole_greatest(links[chosen, 1], depth[links[chosen, 0]], count)]

    chain = components(count, links[chosen])[level]
    order = np.lexsort((-height[level], chain))
    chain, level = _runs(chain[order]), _runs(level[order])
    others = points[first[np.delete(links, chosen, axis=0)]]
    return Decomposition(Chains(points[order], chain, level), others, int(height.max(initial=0)))


def components(count: int, edges: Ints) -> Ints:
    """For each point, the least one that it is connected to, by hooking and pointer jumping.

    SciPy has this too, but takes as long to load as a usual command takes to run.
    """
    least = np.arange(count)
    while np.subtract(*(ends := least[edges.T])).any():
        np.minimum.at(least, np.maximum(*ends), np.minimum(*ends))
        while (least != least[least]).any():
            least = least[least]
    return least


def implied(conditions: Conditions) -> Bools:
    """Strict links that follow from others, which must hold no cycle. Some may be missed."""
    is_link = conditions.strict & ~conditions.assigns & (conditions.signs[:, 2] == 0)
    rows, below = defaultdict(list), defaultdict(list)
    links = conditions.points[is_link, :2]
    for row, (better, worse) in zip(np.flatnonzero(is_link).tolist(), links.tolist(), strict=True):
        rows[better].append(row)
        below[better].append(worse)
    height = cast(Ints, _heights(links, int(links.max(initial=-1)) + 1))
    place = {point: index for index, point in enumerate(np.argsort(height, kind="stable").tolist())}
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


def _numbered(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys, which are small, and each key's place among them."""
    is_used = np.bincount(keys.ravel()) > 0
    return is_used.nonzero()[0], (is_used.cumsum() - 1)[keys]


def _runs(keys: Ints) -> Ints:
    """Numbers the runs of equal keys from 0."""
    runs = np.zeros(len(keys), dtype=np.int64)
    runs[1:] = (keys[1:] != keys[:-1]).cumsum()
    return runs


def _heights(links: Ints, count: int) -> Ints | None:
    """The longest way down from each point, by Kahn's topological sort; None if there is a cycle.

    `graphlib` would double the time that a long ranking takes to read.
    """
    above: list[list[int]] = [[] for _ in range(count)]
    for better, worse in links.tolist():
        above[worse].append(better)
    waiting, height = np.bincount(links[:, 0], minlength=count).tolist(), [0] * count
    done = [point for point in range(count) if not waiting[point]]
    # Points are done in the order of their heights, so the last link down is the longest.
    for point in done:
        for better in above[point]:
            waiting[better] -= 1
            if not waiting[better]:
                height[better] = height[point] + 1
                done.append(better)
    return np.array(height, np.int64) if len(done) == count else None


def _is_sole_greatest(groups: Ints, values: Ints, count: int) -> Bools:
    most = np.zeros(count, np.int64)
    np.maximum.at(most, groups, values)
    is_greatest = values == most[groups]
    return np.asarray(is_greatest & (np.bincount(groups, is_greatest, count)[groups] == 1))
