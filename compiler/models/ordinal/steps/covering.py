"""Where every value is a knot: the pairs that one function or one Farkas certificate settles.

Both are checked in machine integers, with prefix sums along each criterion's knots.
"""

import numpy as np

from prefdsl.compiler.families.steps import StepFeatures, scores_at
from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.arrays import Bools, Ints

_CELLS_IN_CACHE = 100_000


class Gaps:
    """No row minds where a marginal rises between two of the rows' knots.

    So one function stands for many: for each pair, the upper point takes the better end of its
    gap and the lower point the worse.
    """

    def __init__(self, features: StepFeatures, rows: Rows, knots: Ints) -> None:
        """`knots` are those of the points that will be compared."""
        self.knots, self.signs = knots, features.chain_signs
        is_fixed = self.signs[features.chain] == 0
        is_fixed[features.knots_of(rows)] = is_fixed[features.firsts] = True
        is_fixed[features.firsts + features.lengths] = True
        fixed = np.flatnonzero(is_fixed)
        after = fixed[np.searchsorted(fixed, knots)]
        before = fixed[np.searchsorted(fixed, knots, side="right") - 1]
        self.better = np.where(self.signs > 0, after, before)
        self.worse = np.where(self.signs > 0, before, after)

    def ends(self, upper: Ints, lower: Ints) -> tuple[Ints, Ints]:
        """The knots that the points take. Within one gap, the upper cannot pass the lower."""
        high, low = self.better[upper], self.worse[lower]
        is_behind = (self.knots[upper] - self.knots[lower]) * self.signs <= 0
        return np.where(is_behind & ((high - low) * self.signs > 0), low, high), low

    def are_apart(self, upper: Ints, lower: Ints) -> Bools:
        """Can both take their ends?"""
        apart = np.ones(len(upper), dtype=bool)
        for knots, better, worse, sign in zip(
            self.knots.T, self.better.T, self.worse.T, self.signs.tolist(), strict=True
        ):
            near = np.flatnonzero(worse[upper] == worse[lower])
            one, other = upper[near], lower[near]
            is_behind = (knots[one] - knots[other]) * sign <= 0
            apart[near[is_behind & (better[one] != worse[one])]] = False
        return apart


class StepWitnesses:
    """Functions that break no weak row, as whole marginals: a row a knot and a column each."""

    def __init__(self, gaps: Gaps, marginals: Ints, admitted: Bools) -> None:
        """One that is not `admitted` becomes so with a tiny share of any that is."""
        if np.abs(marginals).max(initial=0) * len(gaps.signs) < 2**30:
            marginals = marginals.astype(np.int32)
        self._gaps, self._marginals, self._admitted = gaps, marginals, admitted
        self._high, self._low = scores_at(gaps.better, marginals), scores_at(gaps.worse, marginals)
        self.size = marginals.size + 2 * self._high.size

    def show(self, upper: Ints, lower: Ints, *, strict: bool) -> Bools:
        """Does one of them put `upper` above `lower`, or else level if that is enough?"""
        least, shown = strict | ~self._admitted, np.zeros(len(upper), dtype=bool)
        if lower.max(initial=0) >= len(self._low):  # They know nothing of the top score.
            return shown
        beaten = self._low + least
        size = _CELLS_IN_CACHE // (self._high.shape[1] + 1) + 1
        for start in range(0, len(upper), size):
            part = slice(start, start + size)
            shown[part] = (self._high[upper[part]] >= beaten[lower[part]]).any(axis=1)
        hopeful = np.flatnonzero(shown)
        close = hopeful[~self._gaps.are_apart(upper[hopeful], lower[hopeful])]
        for start in range(0, len(close), size):
            some = close[start : start + size]
            ends = self._gaps.ends(upper[some], lower[some])
            high, low = (scores_at(knots, self._marginals) for knots in ends)
            shown[some] = (high >= low + least).any(axis=1)
        return shown


def pairs_covered(features: StepFeatures, knots: Ints, gains: Ints, unit: int) -> tuple[Ints, Ints]:
    """The pairs of points whose lead, times `unit`, gains at least as much from every step."""
    chains, sides = features.sided_chains
    needs = np.zeros((2, len(features.chain)), dtype=np.int64)
    needs[:, features.tops] = gains, -gains
    half = (sides < 0).astype(np.int64)
    firsts, lasts = features.firsts[chains], (features.firsts + features.lengths)[chains]
    own = knots[:, chains]

    too_much = np.cumsum(needs > unit, axis=1)
    if (too_much[half, firsts] != too_much[half, lasts]).any():
        return own[:0, 0], own[:0, 0]
    # The upper point must have passed every step that gains, and the lower none.
    passed = np.cumsum(needs > 0, axis=1)
    reached, start, end = passed[half, own], passed[half, firsts], passed[half, lasts]
    uppers = np.flatnonzero((reached == np.where(sides > 0, end, start)).all(axis=1))
    lowers = np.flatnonzero((reached == np.where(sides > 0, start, end)).all(axis=1))
    # It may be behind only by steps that lose in full.
    levels = np.cumsum(needs > -unit, axis=1)[half, own] * sides
    fits = np.ones((len(uppers), len(lowers)), dtype=bool)
    for level in levels.T:
        fits &= level[uppers, None] >= level[lowers]
    upper, lower = np.nonzero(fits)
    return uppers[upper], lowers[lower]
