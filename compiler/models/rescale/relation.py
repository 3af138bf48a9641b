"""The verdict on every pair. Each function that is found speaks for all pairs at once."""

import math
from contextlib import suppress
from functools import cached_property, partial
from types import EllipsisType

import numpy as np

from prefdsl.compiler.models.linear.ranks import Field
from prefdsl.compiler.models.rescale.conditions import Conditions
from prefdsl.compiler.models.rescale.optimal_set import EFFORTS, OptimalSet, TooHardError, point_of
from prefdsl.compiler.numerics.exact.region import Region
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.diagnostics import UncertainError
from prefdsl.ir.requests import Verdict
from prefdsl.results.order import CODE, VerdictMatrix, unknown_verdicts

_QUESTIONS_AT_FIRST = 100
_PAIRS_A_PROBE = 48
_NODES_A_FAILURE = 0.25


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
            self._go_through(lower[order], upper[order], nodes)
            if not (left := int(self._unsettled().sum())):
                return

    def _go_through(self, lower: Ints, upper: Ints, nodes: float) -> None:
        for start in range(0, len(lower), _PAIRS_A_PROBE):
            self._optimal.settings.step("pairs", start, len(lower))
            pairs = lower[start : start + _PAIRS_A_PROBE], upper[start : start + _PAIRS_A_PROBE]
            probed = None
            while (is_left := self._unsettled(pairs)).any():
                pairs = pairs[0][is_left], pairs[1][is_left]
                if probed is not self._outline:
                    probed = self._outline
                    self._deduce(*pairs)
                    continue
                a, b = int(pairs[0][0]), int(pairs[1][0])
                pairs = pairs[0][1:], pairs[1][1:]
                try:
                    if not self._level[a, b]:
                        self._ask(a, b, nodes, strict=False)
                    if not (self._above[a, b] or self._never_above[a, b]):
                        self._ask(a, b, nodes, strict=True)
                except TooHardError:
                    # Where no pair is easy, trying them all in vain would cost more than proofs.
                    nodes += _NODES_A_FAILURE

    @cached_property
    def _outline(self) -> Region:
        """What the statements and the proofs so far say of the set."""
        return Region(self._optimal.system.polyhedron)

    def _deduce(self, lower: Ints, upper: Ints) -> None:
        leads = self._outline.polyhedron.alike(self._field.exact[lower] - self._field.exact[upper])
        for pair in np.flatnonzero(self._outline.probe(leads).refuted):
            self._proved(lower[pair], upper[pair], strict=False)

    def _unsettled(self, pairs: tuple[Ints, Ints] | EllipsisType = ...) -> Bools:
        is_tie_at_most = self._never_above[pairs] & self._level[pairs]
        return ~(self._above[pairs] | self._never_level[pairs] | is_tie_at_most)

    def _learn(self, ranks: Ints) -> None:
        short = ranks.astype(np.int32)
        self._above |= short[:, None] < short
        self._level |= short[:, None] <= short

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
            self._optimal.settings.check_time()
            tied |= ranks[:, None] == ranks
        self._never_above |= ~above
        self._never_level |= ~above & ~tied
        if (doubtful := ~above & ~self._level & ~self._never_level).any():
            self._settle_ties(self._vertices.tying, doubtful)

    def _settle_ties(self, tying: list[Ints], doubtful: Bools) -> None:
        """Whether a tie is reached depends only on which vertices have it."""
        lower, upper = np.nonzero(doubtful)
        patterns = np.packbits([ranks[lower] == ranks[upper] for ranks in tying], axis=0).T
        patterns, first, kind = np.unique(patterns, axis=0, return_index=True, return_inverse=True)
        missed = np.zeros(len(first), dtype=bool)
        for done, index in enumerate(np.argsort(-np.bitwise_count(patterns).sum(1, np.int64))):
            self._optimal.settings.step("ties", done, len(first))
            a, b = int(lower[first[index]]), int(upper[first[index]])
            if missed[index] or self._level[a, b]:
                continue
            if not self._never_level[a, b]:
                self._ask(a, b, math.inf, strict=False)
            if self._never_level[a, b]:
                # Nor is a tie reached that only some of these vertices have.
                missed |= ~(patterns & ~patterns[index]).any(axis=1)
        missed = missed[kind.ravel()]
        self._level[lower, upper], self._never_level[lower, upper] = ~missed, missed

    def _ask(self, a: int, b: int, nodes: float, *, strict: bool) -> None:
        lead = self._field.exact[a] - self._field.exact[b]
        if point := point_of(self._optimal.find(Conditions.on_sign(lead, strict=strict), nodes)):
            self._learn(self._field.ranks(point))
            return
        self._proved(a, b, strict=strict)
        self._outline = self._outline.within(self._outline.polyhedron.alike(-lead[None]))

    def _proved(self, a: int, b: int, *, strict: bool) -> None:
        """Whatever is never above a is, like a, never above whatever b is never above."""
        known = self._never_above if strict else self._never_level
        below, over = np.flatnonzero(self._never_above[:, a] & ~known[:, b]), self._never_above[b]
        self._never_above[below] |= over
        known[below] |= over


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
