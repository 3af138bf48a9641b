"""The verdict on every pair. Each function that is found speaks for all pairs at once."""

import math
from contextlib import suppress
from functools import partial

import numpy as np

from prefdsl.compiler.linear.ranks import Field
from prefdsl.compiler.rescale.conditions import Conditions
from prefdsl.compiler.rescale.optimal_set import EFFORTS, OptimalSet, TooHardError, point_of
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.diagnostics import UncertainError
from prefdsl.ir.requests import Verdict
from prefdsl.results.order import CODE, VerdictMatrix, unknown_verdicts

_QUESTIONS_AT_FIRST = 100


class Relation:
    """In each table, [a, b] speaks of a being above b, or at least level with it."""

    def __init__(self, optimal: OptimalSet, field: Field) -> None:
        self._optimal, self._field = optimal, field
        self._vertices = _Orders(len(field.points))
        shape = len(field.points), len(field.points)
        self._above, self._level = np.zeros(shape, bool), np.eye(*shape, dtype=bool)
        self._never_above, self._never_level = np.eye(*shape, dtype=bool), np.zeros(shape, bool)

    def verdicts(self) -> VerdictMatrix:
        with suppress(UncertainError):
            self._settle()
        above, level, never_above = self._above, self._level, self._never_above
        matrix = unknown_verdicts(len(above))
        not_worse = above & level.T & never_above.T
        matrix[not_worse], matrix[not_worse.T] = CODE[Verdict.NOT_WORSE], CODE[Verdict.NOT_BETTER]
        matrix[self._never_level.T] = CODE[Verdict.BETTER]
        matrix[self._never_level] = CODE[Verdict.WORSE]
        matrix[never_above & never_above.T] = CODE[Verdict.EQUAL]
        matrix[above & above.T] = CODE[Verdict.OPEN]
        return matrix

    def _settle(self) -> None:
        optimal, count = self._optimal, len(self._field.points)
        ranks = self._field.ranks(optimal.refits.unscaled.point)
        self._learn(ranks)
        if optimal.within == 1:
            self._never_above, self._never_level = ~self._above, ~self._level
            return
        left = count * (count - 1) // 2
        for nodes in EFFORTS:
            optimal.expect(int(min(left, _QUESTIONS_AT_FIRST * nodes)))
            self._read_frontier()
            lower, upper = np.nonzero(self._unsettled())
            # Near neighbours go first, since proofs about them imply those about far ones.
            order = np.argsort(ranks[lower] - ranks[upper], kind="stable")
            pairs = zip(lower[order].tolist(), upper[order].tolist(), strict=True)
            for done, (a, b) in enumerate(pairs):
                optimal.settings.step("pairs", done, len(order))
                with suppress(TooHardError):
                    if not (self._level[a, b] or self._never_level[a, b]):
                        self._ask(a, b, nodes, strict=False)
                    if not (self._above[a, b] or self._never_above[a, b]):
                        self._ask(a, b, nodes, strict=True)
            if not (left := int(self._unsettled().sum())):
                return

    def _unsettled(self) -> Bools:
        return ~self._above & ~self._never_level & ~(self._never_above & self._level)

    def _learn(self, ranks: Ints) -> None:
        above = ranks[:, None] < ranks
        self._above |= above
        self._level |= ~above.T

    def _read_frontier(self) -> None:
        """A vertex is a limit of admitted functions, so it shows strict orders but not ties."""
        frontier, count = self._optimal.frontier, len(self._above)
        points, errors = frontier.points, frontier.errors
        for index in range(self._vertices.count, len(frontier)):
            self._optimal.settings.step("vertices", index, len(frontier))
            exact = partial(frontier.vertex, index)
            self._vertices.add(self._field.ranks_near(points[index], errors[index], exact))
        above = self._vertices.above()
        if self._optimal.within is None:
            self._above |= above
            self._level |= above
        if not frontier.is_complete:
            return
        tied = np.eye(count, dtype=bool)
        for ranks in self._vertices.tying:
            tied |= ranks[:, None] == ranks
        self._never_above |= ~above
        self._never_level |= ~above & ~tied
        if (doubtful := ~above & ~self._level & ~self._never_level).any():
            self._settle_ties(self._vertices.tying, doubtful)

    def _settle_ties(self, tying: list[Ints], doubtful: Bools) -> None:
        """Whether a tie is reached depends only on which vertices have it."""
        lower, upper = np.nonzero(doubtful)
        patterns = np.packbits([ranks[lower] == ranks[upper] for ranks in tying], axis=0).T
        _, first, kind = np.unique(patterns, axis=0, return_index=True, return_inverse=True)
        pairs = list(zip(lower[first].tolist(), upper[first].tolist(), strict=True))
        for done, (a, b) in enumerate(pairs):
            self._optimal.settings.step("ties", done, len(pairs))
            if not (self._level[a, b] or self._never_level[a, b]):
                self._ask(a, b, math.inf, strict=False)
        reached = self._level[lower[first], upper[first]][kind.ravel()]
        self._level[lower, upper], self._never_level[lower, upper] = reached, ~reached

    def _ask(self, a: int, b: int, nodes: float, *, strict: bool) -> None:
        exact = self._field.exact
        found = self._optimal.find(Conditions.on_sign(exact[a] - exact[b], strict=strict), nodes)
        if point := point_of(found):
            self._learn(self._field.ranks(point))
            return
        # Whatever is never above a is, like a, never above whatever b is never above.
        implied = np.ix_(self._never_above[:, a], self._never_above[b])
        self._never_above[implied] = True
        self._never_level[implied] |= not strict


class _Orders:
    """Who is above whom in any of many rankings, with a row of bits for each point."""

    def __init__(self, size: int) -> None:
        self.count = 0
        self.tying: list[Ints] = []
        """The rankings that have ties."""
        self._itself = np.packbits(np.eye(size, size + -size % 64, dtype=bool), axis=1).view(
            np.uint64
        )
        self._ever_better = np.zeros_like(self._itself)

    def add(self, ranks: Ints) -> None:
        leaders = np.zeros((len(ranks) + 1, self._itself.shape[1]), dtype=np.uint64)
        np.bitwise_or.accumulate(self._itself[np.argsort(ranks)], out=leaders[1:])
        self._ever_better |= leaders[ranks - 1]
        self.count += 1
        if ranks.sum() < len(ranks) * (len(ranks) + 1) // 2:
            self.tying.append(ranks.astype(np.int16))

    def above(self) -> Bools:
        bits = np.unpackbits(self._ever_better.view(np.uint8), axis=1, count=len(self._itself))
        return np.ascontiguousarray(bits.T).view(bool)
