"""What is known so far of the order of some points and bars, under all admitted functions.

The nodes are the points, and after them the bars: either the top score, or the class thresholds.
The closure holds what every function does, and the pool what some function does.
"""

from functools import cached_property

import numpy as np

from prefdsl.compiler.models.finding.outcomes import Answers, Find, Found
from prefdsl.compiler.models.finding.pool import Pool, Scores
from prefdsl.compiler.numerics.closure import Closure
from prefdsl.compiler.statements.codes import distinct_rows, order_codes, pareto
from prefdsl.compiler.statements.rows import Rows, above, statement_rows
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.points import Points
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE, Form

_DENSE = 16
"""Questions on more than one pair in so many are looked up in a table of all pairs."""
_TABULATED = 8
"""So few functions settle most of the pairs that any function does."""
_CELLS_IN_CACHE = 200_000


class Knowledge:
    def __init__(self, find: Find, kept: Spec, points: Points, *, thresholds: bool) -> None:
        """Every admitted function meets the statements of `kept`."""
        self.find, self.points, self.has_thresholds = find, points, thresholds
        self.count = len(points)
        self.bars = self.count + np.arange(len(kept.classes) - 1 if thresholds else 1)
        self.pool, self.closure = Pool(), Closure(self.count + len(self.bars))
        self.all_points = points
        """The points, and after them any examples that bound the thresholds."""
        self.shown = np.zeros((self.count + len(self.bars),) * 2, dtype=bool)
        """[a, b]: a is known to be above b under some function. The pool knows of more."""
        self._first: Scores | None = None
        self._add_dominance(kept)
        if thresholds:
            self._add_examples(kept)
        else:
            self.closure.add(self.bars.repeat(self.count), np.arange(self.count), strict=False)

    @cached_property
    def places(self) -> Ints:
        """Each node's place in a typical order, best first, by the first functions found."""
        if self._first is None:
            outcome = self.find(self.all_points, above(self.bars[:0], 0, strict=False))
            assert isinstance(outcome, Found), "some function is admitted"
            self.add_ranks(outcome.ranks)
        assert self._first is not None
        merits = (self._first.high + self._first.low).mean(axis=1)
        return np.argsort(np.argsort(-merits, kind="stable"))

    @cached_property
    def front(self) -> Ints:
        """Points of which one is on top under every function."""
        return self.closure.maximal(self.count)

    def look_up(self, upper: Ints, lower: Ints, *, strict: bool) -> Answers:
        """What is on record, with no derivation and no look at the pool."""
        if _DENSE * np.broadcast(upper, lower).size < self.shown.size:
            opposed = self.closure.holds(lower, upper, strict=not strict)
            return np.asarray(self.shown[upper, lower].view(np.int8) - opposed)
        if self._first and not self.shown.any():
            for high, low in zip(self._first.high.T[:_TABULATED], self._first.low.T, strict=False):
                self.shown |= high[:, None] > low + self._first.error
        table = self.shown.view(np.int8) - self.closure.table(strict=not strict)
        return np.asarray(table[upper, lower])

    def is_top(self, lower: Ints) -> bool:
        """Are these questions on the top score? One call asks about nothing else, if so."""
        return not self.has_thresholds and int(lower[0]) == self.count

    def conditions(self, upper: int, lower: int, *, strict: bool) -> Rows:
        """One question on two nodes, as conditions on all the points.

        A threshold can sink to just over the examples below it, and rise to those above it.
        """
        if upper >= self.count:
            return above(self._over[upper - self.count], lower, strict=strict)
        if lower < self.count:
            return above(upper, lower, strict=strict)
        if self.has_thresholds:
            return above(upper, self._under[lower - self.count], strict=strict)
        return above(upper, self.front[self.front != upper], strict=strict)

    def add_ranks(self, ranks: Ints) -> None:
        """Take in an admitted function, by its exact ranks of all the points."""
        scores = -ranks.astype(np.float64)
        if not self.has_thresholds:
            self.add_scores(scores[:, None], 0)
            return
        high = [scores[examples].min(initial=0) for examples in self._over]
        low = [scores[examples].max(initial=-len(scores) - 1) for examples in self._under]
        points = scores[: self.count]
        self._add(Scores(np.append(points, high)[:, None], np.append(points, low)[:, None], 0))

    def add_scores(self, scores: Floats, error: float) -> None:
        """Take in a column for each of some admitted functions: the points, then any thresholds."""
        if not scores.size:
            return
        if not self.has_thresholds:
            # By rough scores, a point is surely on top if it is clear of the second highest.
            place = max(self.count - 2, 0) if error else self.count - 1
            scores = np.vstack([scores, np.partition(scores, place, axis=0)[place]])
        self._add(Scores(scores, scores, error))

    def _add(self, scores: Scores) -> None:
        self._first = self._first or scores
        self.pool.add(scores)

    def _add_dominance(self, kept: Spec) -> None:
        """Pareto dominance, and the statements that compare two of the points."""
        rows = statement_rows(kept)
        rows = rows.take((rows.threshold == NONE) & (rows.signs[:, 2] == 0))
        ends = np.where(rows.signs[:, :1] > 0, rows.points[:, :2], rows.points[:, 1::-1])
        is_likely = np.isin(kept.points.values[:, 0], self.points.values[:, 0])[ends].all(axis=1)
        mentioned, ends = np.unique(ends[is_likely], return_inverse=True)
        codes = order_codes(self.points.followed_by(kept.points.take(mentioned)), kept.criteria)
        everyone, ids = np.arange(self.count), distinct_rows(codes)[1]
        codes = codes.astype(np.min_scalar_type(-len(codes) - 1))  # quicker to compare
        blocks = np.array_split(everyone[:, None], self.count**2 // _CELLS_IN_CACHE + 1)
        is_below = np.vstack([pareto(codes, kept.criteria, everyone, rows) for rows in blocks])
        self.closure.add_table(is_below, strict=False)

        twin = np.full(len(ids), NONE)
        twin[ids[: self.count]] = everyone
        ends = twin[ids[self.count + ends]].reshape(-1, 2)
        is_link = (ends != NONE).all(axis=1)
        for strict in False, True:
            upper, lower = ends[is_link & (rows.strict[is_likely] == strict)].T
            self.closure.add(upper, lower, strict=strict)
        self.linked = np.unique(ends[is_link])
        """The points that those statements compare."""

    def _add_examples(self, kept: Spec) -> None:
        """A point that dominates an example is above the thresholds below that, and so on."""
        assigned = kept.statements.take(kept.statements.form == Form.ASSIGNMENT)
        self.all_points = self.points.followed_by(kept.points.take(assigned.points[:, 0]))
        codes, everyone = order_codes(self.all_points, kept.criteria), np.arange(self.count)
        examples = self.count + np.lexsort(codes[self.count :].T)
        lowest, highest = assigned.classes[examples - self.count].T
        self._over = [examples[lowest > threshold] for threshold in range(len(self.bars))]
        self._under = [examples[highest <= threshold] for threshold in range(len(self.bars))]
        for bar, over, under in zip(self.bars, self._over, self._under, strict=True):
            upper = everyone[pareto(codes, kept.criteria, everyone, over[:, None]).any(axis=0)]
            lower = everyone[pareto(codes, kept.criteria, under[:, None], everyone).any(axis=0)]
            lower = np.append(lower, self.bars[self.bars < bar])
            self.closure.add(upper, np.full(len(upper), bar), strict=False)
            self.closure.add(np.full(len(lower), bar), lower, strict=False)
