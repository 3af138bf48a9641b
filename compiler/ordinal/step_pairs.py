"""The verdict on every pair where every value is a knot.

Programs are dear here, so each answer is stretched as far as it goes: a function to every way of
filling the gaps between the statements' knots, and a proof to every pair that it fits.
"""

import numpy as np

from prefdsl.compiler.ordinal.features import Function
from prefdsl.compiler.ordinal.field import Field
from prefdsl.compiler.ordinal.guide import Guide
from prefdsl.compiler.ordinal.knowledge import Pool
from prefdsl.compiler.ordinal.pairs import Pairs
from prefdsl.compiler.rows import Rows
from prefdsl.compiler.search.finder import above
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.requests import Verdict

_LEAD = 1000
"""A function that puts one point far ahead settles more of the other pairs."""
_BATCH = 4


class GapPool(Pool):
    """Whole marginals, exactly, each of which stands for many functions.

    No statement minds where a marginal rises between two of the statements' knots. So for each
    pair, the upper point takes the better end of its gap and the lower point the worse.
    """

    def __init__(self, guide: Guide) -> None:
        self._features = features = guide.features
        super().__init__(len(features.chain))
        signs = features.chain_signs
        is_fixed = signs[features.chain] == 0
        is_fixed[guide.knots] = is_fixed[features.firsts] = True
        is_fixed[features.firsts + features.lengths] = True
        fixed = np.flatnonzero(is_fixed)
        after = fixed[np.searchsorted(fixed, features.knots)]
        before = fixed[np.searchsorted(fixed, features.knots, side="right") - 1]
        self._better = np.where(signs > 0, after, before)
        self._worse = np.where(signs > 0, before, after)

    def note(self, function: Function) -> None:
        marginals = self._features.marginals(function)
        if np.abs(marginals).max() < 2**52 // len(self._features.lengths):  # floats add these
            self.add(marginals[:, None])

    def _leads(self, scores: Floats, upper: Ints, lower: Ints) -> Floats:
        knots, signs = self._features.knots, self._features.chain_signs
        high, low = self._better[upper], self._worse[lower]
        is_behind = (knots[upper] - knots[lower]) * signs <= 0
        high = np.where(is_behind & ((high - low) * signs > 0), low, high)
        return np.asarray(scores[high.T].sum(axis=0) - scores[low.T].sum(axis=0))


class StepPairs(Pairs):
    exact: GapPool
    far_first = True
    """A function that reverses a far pair reverses many near ones."""

    def __init__(self, field: Field, guide: Guide) -> None:
        super().__init__(field)
        self._features, self.exact = guide.features, GapPool(guide)

    def _start(self) -> Ints:
        features, rows, count = self._features, self.field.system.rows, len(self.matrix)
        for row in range(len(rows)):
            self.field.settings.check_time()
            self._spread(rows.take(np.array([row])), np.ones(1, dtype=np.int64), 1)
        self.exact.note(self.field.any_function)
        ranks = self.field.ranks(self.field.any_function)
        merits = features.knots[:count] @ (features.chain_signs / (features.lengths + 1))
        return np.argsort(ranks / count - merits, kind="stable")

    def _settle_band(self, upper: Ints, lower: Ints) -> None:
        # The farthest come first within a band too.
        pairs, seen = np.stack([upper, lower])[:, ::-1], 0
        can_top, can_tie = np.zeros((2, *pairs.shape), dtype=bool)
        while pairs.size:
            proved = self.proved
            for side, (top, bottom) in enumerate([pairs, pairs[::-1]]):
                new = ~can_top[side]
                new[new] = ~proved.weakly(bottom[new], top[new])
                can_top[side, new] = self.exact.shows_above(top[new], bottom[new], seen)
            is_left = ~can_top.all(axis=0)
            self._record(pairs[0], pairs[1], ~is_left, Verdict.OPEN)
            for side, (top, bottom) in enumerate([pairs, pairs[::-1]]):
                live = np.flatnonzero(is_left & ~can_top[1 - side])
                live = live[proved.weakly(top[live], bottom[live])]
                is_strict = proved.strictly(top[live], bottom[live])
                self._record(top[live], bottom[live], is_strict, Verdict.BETTER)
                is_left[live[is_strict]], live = False, live[~is_strict]
                can_tie[side, live] |= self.exact.shows_above(bottom[live], top[live], seen, by=0)
                is_weak = can_tie[side, live] & can_top[side, live]
                self._record(top[live], bottom[live], is_weak, Verdict.NOT_WORSE)
                is_left[live[is_weak]] = False
            left, seen = np.flatnonzero(is_left), len(self.exact)
            self._one_by_one(*pairs[:, left[:_BATCH]])
            pairs, can_top, can_tie = (part[:, left[_BATCH:]] for part in (pairs, can_top, can_tie))

    def _finds(self, upper: Ints, lower: Ints, strict: bool) -> bool:
        system = self.field.system
        lead = 0 if not strict and self.proved.weakly(lower, upper)[0] else _LEAD
        outcome = system.solve(above(upper, lower, strict=strict), lead)
        if isinstance(outcome, Function):
            self.exact.note(outcome)
            return True
        if (mix := outcome.multipliers) is not None and len(outcome.conditions):
            self._spread(system.rows.take(outcome.rows), mix[:-1], int(mix[-1]))
        return False

    def _spread(self, rows: Rows, multipliers: Ints, unit: int) -> None:
        """Record each pair whose lead, times `unit`, gains as much from every step as this mix."""
        features = self._features
        gains = features.gains(rows, multipliers)
        if gains[features.directions == 0].any() or (gains * features.directions > unit).any():
            return
        needs = np.zeros(len(features.chain), dtype=np.int64)
        needs[features.tops] = gains * features.directions
        knots, signs = features.knots[: len(self.matrix)], features.chain_signs
        # The upper point must have passed every step that the mix gains from, and the lower none.
        passed = np.cumsum(needs > 0)
        start, end = passed[features.firsts], passed[features.firsts + features.lengths]
        uppers = np.flatnonzero((passed[knots] == np.where(signs > 0, end, start)).all(axis=1))
        lowers = np.flatnonzero((passed[knots] == np.where(signs > 0, start, end)).all(axis=1))
        # It may be behind only by steps that the mix loses in full.
        levels = np.cumsum(needs > -unit)[knots]
        fits = np.ones((len(uppers), len(lowers)), dtype=bool)
        for level, sign in zip(levels.T, signs.tolist(), strict=True):
            ahead = level[uppers, None] - level[lowers]
            fits &= ahead * sign >= 0 if sign else ahead == 0
        upper, lower = np.nonzero(fits)
        self.proved.add(uppers[upper], lowers[lower], strict=bool(multipliers[rows.strict].any()))
