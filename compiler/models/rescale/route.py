"""The quick route for `rescale`: the orders at the frontier's vertices, then searches in rounds.

A vertex is a limit of admitted functions, so it is a witness of a strict order but not of a tie.
Once the frontier is complete, what no vertex does no admitted function does. Until then each
proof adds a row to an outer approximation of the set, which one linear program then tests.
"""

from collections import Counter
from functools import cached_property

import numpy as np

from prefdsl.compiler.models.finding.knowledge import Knowledge
from prefdsl.compiler.models.finding.outcomes import Found, Refuted
from prefdsl.compiler.models.finding.route import FindRoute, Questions
from prefdsl.compiler.models.linear.ranks import Scorer
from prefdsl.compiler.models.rescale.optimal_set import EFFORTS, OptimalSet, TooHardError
from prefdsl.compiler.numerics.exact.region import Region
from prefdsl.compiler.statements.rows import Rows, above
from prefdsl.ir.arrays import Bools, Ints

_QUESTIONS_AT_FIRST = 100
_PAIRS_A_PROBE = 48
_NODES_A_FAILURE = 0.25


class FrontierRoute(FindRoute):
    rounds = len(EFFORTS)
    lookahead = _PAIRS_A_PROBE

    def __init__(self, known: Knowledge, optimal: OptimalSet, scorer: Scorer) -> None:
        super().__init__(known)
        self._optimal, self._scorer, self._nodes = optimal, scorer, 0.0
        self._orders, self._is_read = _Orders(known.count), False
        self._seen: Counter[int] = Counter()
        """The vertices that are in the orders, for each start of the walk."""
        self._probed: set[tuple[int, int]] = set()
        """The pairs that have been tested against the outer approximation."""
        known.add_ranks(scorer.ranks(optimal.refits.unscaled.point))
        self._read_frontier(min(known.count * (known.count - 1) // 2, _QUESTIONS_AT_FIRST))

    @property
    def batch_size(self) -> int:
        return _PAIRS_A_PROBE

    def begin(self, questions: Questions, round_: int) -> None:
        self._nodes = EFFORTS[round_]
        if round_ and not self._is_read:
            self._read_frontier(int(min(len(questions), _QUESTIONS_AT_FIRST * self._nodes)))
        if self._is_read and not questions.strict and not self.known.is_top(questions.lower):
            self._settle_ties(questions)

    def attempt(self, batch: Questions) -> tuple[Bools, Bools]:
        nothing = np.zeros(len(batch), dtype=bool)
        if not self.known.is_top(batch.lower) and self._probe(batch):
            return nothing, ~nothing
        try:
            return super().attempt(batch)
        except TooHardError:
            # Where no pair is easy, trying them all in vain would cost more than proofs.
            self._nodes += _NODES_A_FAILURE
            return nothing, np.arange(len(batch)) > 0

    def find(self, conditions: Rows) -> Found | Refuted:
        outcome = self._optimal.find_on(self._scorer, conditions, self._nodes)
        if isinstance(outcome, Refuted) and len(conditions) == 1:
            opposite = self._outer.polyhedron.alike(-conditions.over(self._scorer.exact))
            self._outer = self._outer.within(opposite)
            if not self._optimal.is_tabulated:  # Else a probe costs as much as a proof.
                self._probed = set()
        return outcome

    @cached_property
    def _outer(self) -> Region:
        return Region(self._optimal.system.polyhedron)

    def _probe(self, batch: Questions) -> bool:
        """Test the batch against the outer approximation, unless its first pair has been."""
        pairs = list(zip(batch.upper.tolist(), batch.lower.tolist(), strict=True))
        if pairs[0] in self._probed:
            return False
        leads = self._scorer.exact[batch.upper] - self._scorer.exact[batch.lower]
        refuted = self._outer.probe(self._outer.polyhedron.alike(leads)).refuted
        self.known.closure.add(batch.lower[refuted], batch.upper[refuted], strict=True)
        self._probed = set(pairs)
        return True

    def _read_frontier(self, questions: int) -> None:
        optimal, orders, known = self._optimal, self._orders, self.known
        if optimal.within == 1:
            orders.add(self._scorer.ranks(optimal.refits.unscaled.point))
        else:
            optimal.expect(questions)
            start = optimal.frontier.starts
            for ranks in optimal.vertex_ranks(self._scorer, slice(self._seen[start], None)):
                orders.add(ranks)
                self._seen[start] += 1
        is_above, shown = orders.ever_above(), known.shown[: known.count]
        if optimal.within is None:
            shown |= np.column_stack([is_above, orders.alone_on_top])
        if optimal.within == 1 or optimal.frontier.is_complete:
            tied = np.eye(known.count, dtype=bool)
            for ranks in orders.tying:
                optimal.settings.check_time()
                tied |= ranks[:, None] == ranks
            known.closure.add_table(~is_above, strict=False)
            known.closure.add_table(~is_above & ~tied, strict=True)
            self._is_read = True

    def _settle_ties(self, questions: Questions) -> None:
        """Whether a tie is reached depends only on which vertices have it."""
        known, closure = self.known, self.known.closure
        is_tie = ~self._orders.ever_above()[questions.upper, questions.lower]
        is_tie &= ~closure.holds(questions.lower, questions.upper, strict=True)
        upper, lower = questions.upper[is_tie], questions.lower[is_tie]
        if not len(upper):
            return
        patterns = np.packbits([ranks[upper] == ranks[lower] for ranks in self._orders.tying], 0).T
        patterns, first, kind = np.unique(patterns, axis=0, return_index=True, return_inverse=True)
        is_open = ~known.pool.show(upper[first], lower[first], strict=False)
        missed = np.zeros(len(first), dtype=bool)
        try:
            for done, index in enumerate(np.argsort(-np.bitwise_count(patterns).sum(1, np.int64))):
                if not is_open[index] or missed[index]:
                    continue
                self._optimal.settings.step("ties", done, len(first))
                pair = above(upper[first[index]], lower[first[index]], strict=False)
                if isinstance(outcome := self._optimal.find_on(self._scorer, pair), Found):
                    known.add_ranks(outcome.ranks)
                    is_open &= outcome.ranks[upper[first]] != outcome.ranks[lower[first]]
                else:
                    # Nor is a tie reached that only some of these vertices have.
                    missed |= ~(patterns & ~patterns[index]).any(axis=1)
        finally:
            closure.add(lower[missed[kind.ravel()]], upper[missed[kind.ravel()]], strict=True)


class _Orders:
    """Who is above whom in any of many rankings, with a row of bits for each point."""

    def __init__(self, size: int) -> None:
        self.tying: list[Ints] = []
        """The rankings that have ties."""
        self.alone_on_top = np.zeros(size, dtype=bool)
        itself = np.eye(size, size + -size % 64, dtype=bool)
        self._itself = np.packbits(itself, axis=1).view(np.uint64)
        self._ever_worse = np.zeros_like(self._itself)

    def add(self, ranks: Ints) -> None:
        order = np.argsort(ranks)
        trailers = np.zeros((len(ranks) + 1, self._itself.shape[1]), dtype=np.uint64)
        np.bitwise_or.accumulate(self._itself[order[::-1]], out=trailers[1:])
        self._ever_worse |= trailers[len(ranks) - np.bincount(ranks).cumsum()[ranks]]
        self.alone_on_top[order[0]] |= len(ranks) == 1 or ranks[order[1]] > 1
        if ranks.sum() < len(ranks) * (len(ranks) + 1) // 2:
            self.tying.append(ranks.astype(np.int16))

    def ever_above(self) -> Bools:
        bits = np.unpackbits(self._ever_worse.view(np.uint8), axis=1, count=len(self._itself))
        return bits.view(bool)
