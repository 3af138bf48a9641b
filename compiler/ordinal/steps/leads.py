"""Whether one point can be above another, for many pairs, where every value is a knot.

Programs are solved in batches, and nothing that they propose is trusted. A function is checked
against the rows and then answers for every pair that it can; a mix of rows proves what it covers.
"""

from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike, NDArray

from prefdsl.compiler.ordinal.families.features import Function
from prefdsl.compiler.ordinal.proved import Proved
from prefdsl.compiler.ordinal.steps.batches import Batch, Batches
from prefdsl.compiler.ordinal.steps.features import StepFeatures
from prefdsl.compiler.ordinal.steps.reach import Gaps, Witnesses, pairs_covered
from prefdsl.compiler.ordinal.system import System
from prefdsl.compiler.rows import Rows
from prefdsl.compiler.search.finder import above
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.diagnostics import TimeLimitError, UncertainError

YES, NO, UNKNOWN = 1, -1, 0
Answers = NDArray[np.int8]

_MOST_KEPT_CELLS = 30_000_000


class Leads:
    def __init__(self, system: System, points: Ints, proved: Proved) -> None:
        """The system is consistent. Its chosen `points` are those of `proved` and of questions."""
        assert isinstance(system.features, StepFeatures)
        self.system, self.features, self.proved = system, system.features, proved
        proved.close()
        self._points, self._knots = points, self.features.knots[points]
        self._gaps = Gaps(self.features, system.rows, self._knots)
        self._merits = self._knots @ (self.features.chain_signs / (self.features.lengths + 1))
        self._kept: list[Witnesses] = []
        self._batches = Batches(self.features, system.rows, system.settings)

    def ask(
        self, upper: ArrayLike, lower: ArrayLike, *, strict: bool, until: int | None = None
    ) -> Answers:
        """Can `upper` be above `lower`, or at least level? What time leaves is UNKNOWN.

        So is the rest of a row of pairs, once it holds the answer `until`.
        """
        uppers, lowers = np.broadcast_arrays(upper, lower)
        answers = np.zeros(uppers.shape, dtype=np.int8)
        pairs, flat = np.stack([uppers.ravel(), lowers.ravel()]), answers.reshape(-1)

        def sifted(left: Ints, found: list[Witnesses]) -> Ints:
            for witnesses in found:
                left = left[flat[left] == UNKNOWN]
                flat[left[witnesses.show(*pairs[:, left], strict=strict)]] = YES
            left = left[flat[left] == UNKNOWN]
            rules_out = self.proved.weakly if strict else self.proved.strictly
            flat[left[rules_out(*pairs[::-1, left])]] = NO
            if until is not None and len(left):
                left = left[~(answers == until).any(axis=1)[left // answers.shape[1]]]
            return left[flat[left] == UNKNOWN]

        settings, tries = self.system.settings, np.zeros(len(flat), dtype=np.int8)
        with suppress(TimeLimitError):
            settings.check_time()
            left = sifted(np.arange(len(flat)), self._kept)
            # A function that reverses a far pair reverses many near ones.
            order = left[np.argsort(np.subtract(*self._merits[pairs[:, left]]), kind="stable")]
            left = order
            while len(left):
                settings.step("pairs", len(flat) - len(left), len(flat))
                tried = left[: self._batches.size]
                # A lead takes fewer pivots than a tie, so it is tried unless it is ruled out.
                is_tie = self.proved.weakly(*pairs[::-1, tried]) & (not strict)
                batch = self._solve(*pairs[:, tried], is_tie)
                tries[tried] += (1 + (is_tie | strict)) * ~batch.is_early
                found = self._keep(batch.marginals[:, batch.is_met], is_tie[batch.is_met])
                left = sifted(left, [found])
                left = left[tries[left] < 2]
                if not self.system.rows.strict.any():  # the program for a tie would give 0
                    left = left[~self.proved.weakly(*pairs[::-1, left])]
            left = sifted(order, [])
            while len(left):
                settings.step("pairs", len(flat) - len(left), len(flat))
                flat[left[0]], found = self._exactly(*pairs[:, left[:1]], strict)
                left = sifted(left[1:], found)
        return answers

    def shown_above(self, upper: Ints, lower: Ints, waived: Ints) -> Bools:
        """Which pairs a program puts in this order, each with one of the rows left out?"""
        shown, left = np.zeros(len(upper), dtype=bool), np.arange(len(upper))
        while len(left):
            tried, left = np.split(left, [self._batches.size])
            batch = self._solve(
                upper[tried], lower[tried], np.zeros(len(tried), bool), waived[tried]
            )
            shown[tried], left = batch.is_met, np.append(left, tried[batch.is_early])
        return shown

    def _solve(self, upper: Ints, lower: Ints, is_tie: Bools, waived: Ints | None = None) -> Batch:
        batch = self._batches.solve(self._points[upper], self._points[lower], is_tie, waived)
        for mix in batch.mixes:
            self._spread(*mix)
        return batch

    def _exactly(self, upper: Ints, lower: Ints, strict: bool) -> tuple[int, list[Witnesses]]:
        try:
            outcome = self.system.solve(above(*self._points[[upper, lower]], strict=strict))
        except UncertainError:
            return UNKNOWN, []
        if isinstance(outcome, Function):
            marginals = self.features.marginals(outcome)
            if marginals.dtype == object:
                return YES, []
            return YES, [self._keep(marginals[:, None], np.ones(1, dtype=bool))]
        self.proved.add(lower, upper, strict=not strict)
        if (mix := outcome.multipliers) is not None and len(outcome.conditions):
            self._spread(self.system.rows.take(outcome.rows), mix[:-1], int(mix[-1]))
        return NO, []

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
