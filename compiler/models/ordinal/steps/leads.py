"""Whether one point can be above another, for many pairs.

Each function that is found answers for every pair that it can, and each mix of rows proves all
that it covers. A pair that the batches leave open goes to the exact system.
"""

from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike, NDArray

from prefdsl.compiler.families.features import Function
from prefdsl.compiler.families.steps import StepFeatures
from prefdsl.compiler.models.feasibility.system import System
from prefdsl.compiler.models.ordinal.proved import Proved
from prefdsl.compiler.models.ordinal.steps.batches import Batch, Batches
from prefdsl.compiler.models.ordinal.steps.reach import Gaps, Witnesses, pairs_covered
from prefdsl.compiler.statements.rows import Rows, above
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.diagnostics import TimeLimitError, UncertainError

YES, NO, UNKNOWN = 1, -1, 0

_MOST_KEPT_CELLS = 30_000_000


class _Questions:
    """Pairs are known by their place in the flattened table."""

    def __init__(self, upper: ArrayLike, lower: ArrayLike, strict: bool, until: int | None) -> None:
        uppers, lowers = np.broadcast_arrays(upper, lower)
        self.upper, self.lower = uppers.ravel(), lowers.ravel()
        self.strict, self.until = strict, until
        self.table = np.full(uppers.shape, UNKNOWN, dtype=np.int8)
        self.answers = self.table.reshape(-1)

    def sift(self, left: Ints, found: list[Witnesses], proved: Proved) -> Ints:
        """Answer what can be answered, and return the rest."""
        left = np.extract(self.answers[left] == UNKNOWN, left)
        for witnesses in found:
            shown = witnesses.show(self.upper[left], self.lower[left], strict=self.strict)
            self.answers[left[shown]], left = YES, left[~shown]
        rules_out = proved.weakly if self.strict else proved.strictly
        refuted = rules_out(self.lower[left], self.upper[left])
        self.answers[left[refuted]], left = NO, left[~refuted]
        if self.until is None:
            return left
        is_over = (self.table == self.until).any(axis=1, keepdims=True)
        return np.extract(~np.broadcast_to(is_over, self.table.shape).flat[left], left)


class Leads:
    def __init__(self, system: System, points: Ints, proved: Proved) -> None:
        """The system is consistent. Its chosen `points` are those of `proved` and of questions."""
        features = system.features
        assert isinstance(features, StepFeatures)
        self.system, self.features, self.proved = system, features, proved
        self._points, self._knots = points, features.knots[points]
        self._merits = self._knots @ (features.chain_signs / (features.lengths + 1))
        self._gaps = Gaps(features, system.rows, self._knots)
        self._batches = Batches(features, system.rows, system.settings)
        self._kept: list[Witnesses] = []

    def ask(
        self, upper: ArrayLike, lower: ArrayLike, *, strict: bool, until: int | None = None
    ) -> NDArray[np.int8]:
        """Can `upper` be above `lower`, or at least level? What time leaves is UNKNOWN.

        So is the rest of a row of pairs, once it holds the answer `until`.
        """
        asked = _Questions(upper, lower, strict, until)
        with suppress(TimeLimitError):
            self.system.settings.check_time()
            left = asked.sift(np.arange(len(asked.answers)), self._kept, self.proved)
            # A function that reverses a far pair reverses many near ones.
            leads = self._merits[asked.upper[left]] - self._merits[asked.lower[left]]
            left = left[np.argsort(leads, kind="stable")]
            if not self.system.guide:
                # With few steps most pairs end in a proof, and far ones first would imply little.
                left = np.random.default_rng(0).permutation(left)
            self._in_batches(asked, left)
            self._one_by_one(asked, asked.sift(left, [], self.proved))
        return asked.table

    def learn(self, function: Function) -> list[Witnesses]:
        """Keep an admitted function, unless its numbers are too long."""
        marginals = self.features.marginals(function)[:, None]
        return [] if marginals.dtype == object else [self._keep(marginals, np.ones(1, dtype=bool))]

    def shown_above(self, upper: Ints, lower: Ints, waived: Ints) -> Bools:
        """Which pairs a program puts in this order, each with one of the rows left out?"""
        shown, left = np.zeros(len(upper), dtype=bool), np.arange(len(upper))
        while len(left):
            tried, left = np.split(left, [self._batches.size])
            no_ties = np.zeros(len(tried), dtype=bool)
            batch = self._solve(upper[tried], lower[tried], no_ties, waived[tried])
            shown[tried], left = batch.is_met, np.append(left, tried[batch.is_early])
        return shown

    def _in_batches(self, asked: _Questions, left: Ints) -> None:
        """A lead takes fewer pivots than a tie, so a tie is tried once a lead is ruled out."""
        has_failed = np.zeros(len(asked.answers), dtype=bool)
        while len(left):
            self.system.settings.step("pairs", len(has_failed) - len(left), len(has_failed))
            tried = left[: self._batches.size]
            upper, lower = asked.upper[tried], asked.lower[tried]
            is_tie = self.proved.weakly(lower, upper)
            if not self.system.rows.strict.any() and is_tie.any():
                # The program for a tie would give the zero function.
                left = left[~self.proved.weakly(asked.lower[left], asked.upper[left])]
                continue
            batch = self._solve(upper, lower, is_tie)
            has_failed[tried] = ~batch.is_early & (is_tie == self.proved.weakly(lower, upper))
            found = self._keep(batch.marginals[:, batch.is_met], is_tie[batch.is_met])
            left = asked.sift(left, [found], self.proved)
            left = left[~has_failed[left]]

    def _one_by_one(self, asked: _Questions, left: Ints) -> None:
        while len(left):
            self.system.settings.step("pairs", len(asked.answers) - len(left), len(asked.answers))
            upper, lower, found = asked.upper[left[:1]], asked.lower[left[:1]], []
            with suppress(UncertainError):
                condition = above(self._points[upper], self._points[lower], strict=asked.strict)
                outcome = self.system.solve(condition)
                asked.answers[left[0]] = YES if isinstance(outcome, Function) else NO
                if isinstance(outcome, Function):
                    found = self.learn(outcome)
                else:
                    self.proved.add(lower, upper, strict=not asked.strict)
            left = asked.sift(left[1:], found, self.proved)

    def _solve(self, upper: Ints, lower: Ints, is_tie: Bools, waived: Ints | None = None) -> Batch:
        batch = self._batches.solve(self._points[upper], self._points[lower], is_tie, waived)
        for rows, multipliers, unit in batch.mixes:
            self._spread(rows, multipliers, unit)
        return batch

    def _keep(self, marginals: Ints, admitted: Bools) -> Witnesses:
        witnesses = Witnesses(self._gaps, marginals, admitted)
        if sum(kept.size for kept in self._kept) < _MOST_KEPT_CELLS:
            self._kept.append(witnesses)
        return witnesses

    def _spread(self, rows: Rows, multipliers: Ints, unit: int) -> None:
        if unit > 0:
            gains = self.features.gains(rows, multipliers)
            upper, lower = pairs_covered(self.features, self._knots, gains, unit)
            self.proved.add(upper, lower, strict=bool(multipliers[rows.strict].any()))
