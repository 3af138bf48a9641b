"""The relations between points that are proved so far."""

import numpy as np
from numpy.typing import NDArray

from prefdsl.compiler.statements.codes import distinct_rows, joined, order_codes, pareto
from prefdsl.compiler.statements.content import Content
from prefdsl.compiler.statements.thresholds import lowered_rows
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.criteria import Points
from prefdsl.ir.statements import NONE

Sets = NDArray[np.uint64]

_WORDS_AT_ONCE = 100_000


class Proved:
    """Bit sets of the points that each point is at least as good as, or better than."""

    def __init__(self, points: Points, content: Content, thresholds: int = 0) -> None:
        """It starts from Pareto dominance and the statements that compare two of the points.

        Any thresholds are numbered after the points.
        """
        count, criteria = len(points), content.source.criteria
        self._under, self._strictly_under, self._over, self._strictly_over = np.zeros(
            (4, count + thresholds, (count + thresholds) // 64 + 1), dtype=np.uint64
        )
        self.add(*[count + np.arange(thresholds)] * 2, strict=False)
        codes = order_codes(joined(points, content.points), criteria)
        everyone = np.arange(count)
        for part in np.array_split(everyone, count // 256 + 1):
            self._under[part] = self._packed(pareto(codes, criteria, part[:, None], everyone))
            self._over[part] = self._packed(pareto(codes, criteria, everyone, part[:, None]))

        ids = distinct_rows(codes)[1]
        twin = np.full(len(ids), NONE)
        twin[ids[:count]] = everyone
        rows = lowered_rows(content, count)[1]
        rows = rows.take((rows.statement != NONE) & (rows.threshold == NONE))
        rows = rows.take(rows.signs[:, 2] == 0)
        ends = twin[ids[rows.points[:, :2]]]
        ends = np.where(rows.signs[:, :1] > 0, ends, ends[:, ::-1])
        self._linked = np.setdiff1d(ends, [NONE])
        for strict in (False, True):
            upper, lower = ends[(ends != NONE).all(axis=1) & (rows.strict == strict)].T
            self.add(upper, lower, strict=strict)

    def add(self, upper: Ints, lower: Ints, *, strict: bool) -> None:
        sets = [(self._under, self._over), (self._strictly_under, self._strictly_over)]
        for under, over in sets[: 1 + strict]:
            np.bitwise_or.at(under, (upper, lower >> 6), _bit(lower))
            np.bitwise_or.at(over, (lower, upper >> 6), _bit(upper))

    def closed(self) -> "Proved":
        """Follow chains of the statements, however long. Pareto dominance needs no such help."""
        for link in self._linked.tolist():
            word, bit = link >> 6, np.uint64(1 << (link & 63))
            for weak, strict in (
                (self._under, self._strictly_under),
                (self._over, self._strictly_over),
            ):
                reach = np.flatnonzero(weak[:, word] & bit)
                strict[reach] |= strict[link]
                strict[np.flatnonzero(strict[:, word] & bit)] |= weak[link]
                weak[reach] |= weak[link]
        return self

    def weakly(self, upper: Ints, lower: Ints) -> Bools:
        """Is `upper` at least as good, directly or by way of one other point?"""
        return _meet(self._under, upper, self._over, lower)

    def strictly(self, upper: Ints, lower: Ints) -> Bools:
        first = _meet(self._strictly_under, upper, self._over, lower)
        return first | _meet(self._under, upper, self._strictly_over, lower)

    def _packed(self, flags: Bools) -> Sets:
        padded = np.pad(flags, ((0, 0), (0, 64 * self._under.shape[1] - flags.shape[1])))
        return np.packbits(padded, axis=1, bitorder="little").view("<u8")


def _meet(under: Sets, upper: Ints, over: Sets, lower: Ints) -> Bools:
    met, size = np.empty(len(upper), dtype=bool), _WORDS_AT_ONCE // under.shape[1]
    for start in range(0, len(upper), size):
        part = slice(start, start + size)
        met[part] = (under[upper[part]] & over[lower[part]]).any(axis=1)
    return met


def _bit(points: Ints) -> Sets:
    return np.uint64(1) << (points & 63).astype(np.uint64)
