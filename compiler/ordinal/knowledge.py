"""What is known of pairs so far: the functions that were found, and the relations proved."""

import numpy as np
from numpy.typing import NDArray

from prefdsl.compiler.ordinal.content import distinct_rows, order_codes, pareto
from prefdsl.compiler.ordinal.field import Field
from prefdsl.compiler.search.finder import joined
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.statements import NONE

_CHUNK = 64
_MOST_POOL_CELLS = 20_000_000


class Pool:
    """Scores under admitted functions, in units such that a lead of 1 is certain."""

    def __init__(self, points: int) -> None:
        self._scores = np.empty((points, _CHUNK))
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def add(self, scores: Floats | Ints) -> None:
        """A full pool forgets the later half of its functions."""
        if self._count * len(self._scores) > _MOST_POOL_CELLS:
            self._count //= 2
        start, self._count = self._count, self._count + scores.shape[1]
        if self._count > self._scores.shape[1]:
            self._scores = np.pad(self._scores, ((0, 0), (0, self._count)))
        self._scores[:, start : self._count] = scores

    def shows_above(
        self, upper: Ints, lower: Ints, start: int = 0, stop: int | None = None, by: int = 1
    ) -> Bools:
        """Only a pool of exact scores can show a lead `by` 0."""
        stop = min(stop or self._count, self._count)
        shown, left = np.zeros(len(upper), dtype=bool), np.arange(len(upper))
        while start < stop and len(left):
            size = max(8, _CHUNK**2 * 16 // len(left))
            scores = self._scores[:, start : min(start + size, stop)]
            found = (self._leads(scores, upper[left], lower[left]) >= by).any(axis=1)
            shown[left[found]] = True
            left, start = left[~found], start + size
        return shown

    def _leads(self, scores: Floats, upper: Ints, lower: Ints) -> Floats:
        return np.asarray(scores[upper] - scores[lower])


class Proved:
    """Bit sets of the points that each point is at least as good as, or better than."""

    def __init__(self, field: Field, thresholds: int = 0) -> None:
        """It starts from Pareto dominance and the statements that compare two of the points.

        Any thresholds are numbered after the points.
        """
        count, criteria = len(field.points), field.content.source.criteria
        self._under, self._strictly_under, self._over, self._strictly_over = np.zeros(
            (4, count + thresholds, (count + thresholds) // 64 + 1), dtype=np.uint64
        )
        self.add(*[count + np.arange(thresholds)] * 2, strict=False)
        codes = order_codes(joined(field.points, field.content.points), criteria)
        everyone = np.arange(count)
        for part in np.array_split(everyone, count // 256 + 1):
            self._under[part] = self._packed(pareto(codes, criteria, part[:, None], everyone))
            self._over[part] = self._packed(pareto(codes, criteria, everyone, part[:, None]))

        ids = distinct_rows(codes)[1]
        twin = np.full(len(ids), NONE)
        twin[ids[:count]] = everyone
        rows = field.system.rows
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

    def close(self) -> None:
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

    def weakly(self, upper: Ints, lower: Ints) -> Bools:
        """Is `upper` at least as good, directly or by way of one other point?"""
        return np.asarray((self._under[upper] & self._over[lower]).any(axis=1))

    def strictly(self, upper: Ints, lower: Ints) -> Bools:
        first = self._strictly_under[upper] & self._over[lower]
        return np.asarray((first | self._under[upper] & self._strictly_over[lower]).any(axis=1))

    def _packed(self, flags: Bools) -> NDArray[np.uint64]:
        padded = np.pad(flags, ((0, 0), (0, 64 * self._under.shape[1] - flags.shape[1])))
        return np.packbits(padded, axis=1, bitorder="little").view("<u8")


def _bit(points: Ints) -> NDArray[np.uint64]:
    return np.uint64(1) << (points & 63).astype(np.uint64)
