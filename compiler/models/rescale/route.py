"""The quick route for `rescale`: the orders at the frontier's vertices, then searches in rounds.

A vertex is a limit of admitted functions, so it is a witness of a strict order but not of a tie.
Once the frontier is complete, what no vertex does no admitted function does. Until then, batches
of questions are searched together, and each function that is found serves them all.
"""

from collections import Counter
from itertools import islice

import numpy as np

from prefdsl.compiler.models.finding.knowledge import Knowledge
from prefdsl.compiler.models.finding.outcomes import Found
from prefdsl.compiler.models.finding.pool import shown_by
from prefdsl.compiler.models.finding.route import Questions, Route
from prefdsl.compiler.models.linear.ranks import Scorer
from prefdsl.compiler.models.rescale.inequalities import Inequalities
from prefdsl.compiler.models.rescale.optimal_set import EFFORTS, OptimalSet, point_of
from prefdsl.compiler.models.rescale.search import Limit
from prefdsl.compiler.numerics.exact.numbers import Vector
from prefdsl.compiler.statements.rows import above
from prefdsl.ir.arrays import Bools, Ints

_QUESTIONS_AT_FIRST = 100
_QUESTIONS_AT_ONCE = 48
_CONDITIONS_AT_ONCE = 4_000
_FEWEST_SAMPLED, _MOST_SAMPLED = 4, 5_000
_FITS_A_QUESTION, _MOST_FITS = 4, 256


class SearchRoute(Route):
    rounds = len(EFFORTS)
    lookahead = _QUESTIONS_AT_ONCE

    def __init__(self, known: Knowledge, optimal: OptimalSet, scorer: Scorer) -> None:
        super().__init__(known)
        self._optimal, self._scorer = optimal, scorer
        self._nodes, self._size = 0.0, _QUESTIONS_AT_ONCE
        known.add_ranks(scorer.ranks(optimal.refits.unscaled.point))

    @property
    def batch_size(self) -> int:
        return self._size

    def begin(self, questions: Questions, round_: int) -> None:
        """The hard questions of later rounds go a few at a time, as one proof may save another."""
        rows = len(self.known.conditions(questions.upper[0], questions.lower[0], strict=False))
        most = min(_QUESTIONS_AT_ONCE, _CONDITIONS_AT_ONCE // (rows + 1))
        self._nodes, self._size = EFFORTS[round_], max(most // 4**round_, 1)

    def attempt(self, batch: Questions) -> tuple[Bools, Bools]:
        known, (upper, lower) = self.known, (batch.upper, batch.lower)
        # Ruling out a tie as well often takes the same one search, and saves another.
        strict = batch.strict & (known.has_thresholds | known.pool.show(upper, lower, strict=False))
        asked = [
            Inequalities.on_values(known.conditions(high, low, strict=own), self._scorer.exact)
            for high, low, own in zip(upper.tolist(), lower.tolist(), strict.tolist(), strict=True)
        ]
        is_open, again = np.ones(len(batch), dtype=bool), np.zeros(len(batch), dtype=bool)
        for at, outcome in self._optimal.find_each(asked, self._nodes, is_open, limits=True):
            if point := point_of(outcome):
                self._take_in(point)
                is_open &= ~shown_by(known.pool.groups[-1:], upper, lower, strict=batch.strict)
                again[at] = is_open[at] and strict[at] != batch.strict
                is_open[at] &= again[at]
            else:
                known.closure.add(lower[at, None], upper[at, None], strict=not strict[at])
        return ~is_open, again

    def _take_in(self, point: Vector) -> None:
        """A limit's ties may part, so its scores are rough. Thresholds are never asked to tie."""
        ranks = self._scorer.ranks(point)
        if isinstance(point, Limit) and not self.known.has_thresholds:
            self.known.add_scores(-ranks[:, None].astype(np.float64), 0.5)
        else:
            self.known.add_ranks(ranks)


class FrontierRoute(SearchRoute):
    """For questions with no thresholds."""

    def __init__(self, known: Knowledge, optimal: OptimalSet, scorer: Scorer) -> None:
        super().__init__(known, optimal, scorer)
        self._orders, self._is_read = _Orders(known.count), False
        self._seen: Counter[int] = Counter()
        """The vertices that are in the orders, for each start of the walk."""
        self._read_frontier(min(known.count * (known.count - 1) // 2, _QUESTIONS_AT_FIRST))

    def begin(self, questions: Questions, round_: int) -> None:
        super().begin(questions, round_)
        if not round_ and not self._optimal.is_tabulated:
            self._sample(questions)
        if self._is_read and not questions.strict and not self.known.is_top(questions.lower):
            self._settle_ties(questions)

    def attempt(self, batch: Questions) -> tuple[Bools, Bools]:
        if self._is_read or not self._optimal.frontier.is_complete:
            return super().attempt(batch)
        self._read_frontier(0)
        return np.zeros(len(batch), dtype=bool), np.ones(len(batch), dtype=bool)

    def _sample(self, questions: Questions) -> None:
        """Fit exactly those of some rough fits that show most, as a greedy set cover."""
        known, refits = self.known, self._optimal.refits
        asked = questions.take(slice(None, None, len(questions) // _MOST_SAMPLED + 1))
        asked = asked.take(~known.pool.show(asked.upper, asked.lower, strict=asked.strict))
        if len(asked) < _FEWEST_SAMPLED:
            return
        trials = refits.spread(min(_FITS_A_QUESTION * len(asked), _MOST_FITS))
        scores = np.nan_to_num(trials.points) @ self._scorer.floats.T
        scores = np.column_stack([scores, scores.max(axis=1)])
        compare = np.greater if asked.strict else np.greater_equal
        shows = compare(scores[:, asked.upper], scores[:, asked.lower])
        while (counts := shows.sum(axis=1)).any():
            self._optimal.settings.check_time()
            for fit in islice(refits.typed(trials, int(counts.argmax())), 1):
                known.add_ranks(self._scorer.ranks(fit.point))
            shows = shows[:, ~shows[counts.argmax()]]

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
