"""Where every value is a knot: the pairs that one function or one Farkas certificate settles.

Both are checked in machine integers, with prefix sums along each criterion's knots.
"""

from collections.abc import Iterator

import numpy as np

from prefdsl.compiler.families.features import Integers
from prefdsl.compiler.families.hinges import HingeFeatures, Hinges
from prefdsl.compiler.families.steps import StepFeatures, scores_at
from prefdsl.compiler.models.ordinal.steps.functions import SparseFunctions
from prefdsl.compiler.numerics.exact.numbers import integers
from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.arrays import Bools, Ints, Objects

_CELLS_IN_CACHE = 100_000


class Gaps:
    """No row minds where a marginal rises between two of the rows' knots.

    So one function stands for many: for each pair, the upper point takes the better end of its
    gap and the lower point the worse.
    """

    def __init__(self, features: StepFeatures, rows: Rows, knots: Ints) -> None:
        """`knots` are those of the points that will be compared."""
        self.knots, self.signs = knots, features.chain_signs
        is_fixed = ((self.signs == 0) | features.is_hinged)[features.chain]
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

    def __init__(
        self, gaps: Gaps, marginals: Ints, admitted: Bools, exact: SparseFunctions | None
    ) -> None:
        """One that is not `admitted` becomes so with a tiny share of any that is.

        With `exact`, the marginals are rounded.
        """
        self._exact = exact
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
        exact, margin = self._exact, 1 * least
        if exact:
            margin = np.where(least, exact.error + 1, -exact.error)
        margin, is_unsure = margin.astype(self._low.dtype), exact and not least.all()
        beaten = self._low + margin
        size = _CELLS_IN_CACHE // (self._high.shape[1] + 1) + 1
        for start in range(0, len(upper), size):
            part = slice(start, start + size)
            shown[part] = (self._high[upper[part]] >= beaten[lower[part]]).any(axis=1)
        hopeful = np.flatnonzero(shown)
        close = hopeful
        if not is_unsure:
            close = hopeful[~self._gaps.are_apart(upper[hopeful], lower[hopeful])]
        for start in range(0, len(close), size):
            some = close[start : start + size]
            ends = self._gaps.ends(upper[some], lower[some])
            high, low = (scores_at(knots, self._marginals) for knots in ends)
            shown[some] = (is_ahead := high >= low + margin).any(axis=1)
            if exact and is_unsure:
                # A tie is within the rounding error, so the likeliest function is tried exactly.
                best = np.where(is_ahead, high - low, -exact.error - 1).argmax(axis=1)
                signs = exact.signs(best, np.stack(ends, axis=1), np.array([[1, -1]]))
                shown[some] &= signs >= least[best]
        return shown


def pairs_covered(
    features: StepFeatures, knots: Ints, gains: tuple[Integers, Ints], unit: int
) -> tuple[Ints, Ints]:
    """The pairs of points whose lead, times `unit`, gains at least as much from every column.

    `gains` are those of the certificate's steps. A lead is whole, so what it needs is rounded up.
    """
    (runs, lengths), (chains, sides) = gains, features.sided_chains
    is_step = ~features.is_hinged[chains]
    chains, sides = chains[is_step], sides[is_step]
    needs = np.minimum(np.maximum(-(np.array([-runs, runs]) // unit), -1), 2)
    needs = needs.astype(np.int8).repeat(lengths, axis=1)
    half = (sides < 0).astype(np.int64)
    firsts, lasts = features.firsts[chains], (features.firsts + features.lengths)[chains]
    own = knots[:, chains]

    too_much = np.cumsum(needs > 1, axis=1)
    if (too_much[half, firsts] != too_much[half, lasts]).any():
        return knots[:0, 0], knots[:0, 0]
    # The upper point must have passed every step that gains, and the lower none.
    passed = np.cumsum(needs > 0, axis=1)
    reached, start, end = passed[half, own], passed[half, firsts], passed[half, lasts]
    uppers = np.flatnonzero((reached == np.where(sides > 0, end, start)).all(axis=1))
    lowers = np.flatnonzero((reached == np.where(sides > 0, start, end)).all(axis=1))
    # It may be behind only by steps that lose in full.
    has = wants = (np.cumsum(needs > -1, axis=1)[half, own] * sides).T
    if isinstance(features, HingeFeatures):
        more = np.array(list(_hinge_levels(features, knots, runs.repeat(lengths), unit)))
        has, wants = np.vstack([has, more[:, 0]]), np.vstack([wants, more[:, 1]])
    kind = np.min_scalar_type(-len(features.chain) - 1)  # quicker to compare
    has, wants = has.astype(kind).take(uppers, 1), wants.astype(kind).take(lowers, 1)
    fits = np.ones((len(uppers), len(lowers)), dtype=bool)
    for level, least in zip(has, wants, strict=True):
        fits &= level[:, None] >= least
    upper, lower = np.divmod(np.flatnonzero(fits), len(lowers) or 1)
    return uppers[upper], lowers[lower]


def _hinge_levels(
    features: HingeFeatures, knots: Ints, step_gains: Integers, unit: int
) -> Iterator[tuple[Ints, Ints]]:
    """For each chain, what a point has as the upper one, and asks of the upper one as the lower."""
    for chain, hinges in features.hinges.items():
        side, codes = int(features.chain_signs[chain]), knots[:, chain] - features.firsts[chain]
        gains = hinges.gains(step_gains[features.knots_in(chain)][1:])
        least = _least_above(hinges, -(gains // (-side * unit)))[codes]
        yield (codes, least) if side > 0 else (-least, -codes)


def _least_above(hinges: Hinges, needs: Objects) -> Ints:
    """For each knot b, the first knot a with min(a, t) - min(b, t) ≥ needs[t] for every hinge t."""
    places, beyond = hinges.places, int(hinges.places[-1]) + 1
    if hinges.is_straight:
        return np.searchsorted(places, places + min(max(needs[0], -beyond), beyond))
    wanted = integers([-beyond, *needs]).clip(-beyond, beyond).astype(places.dtype)
    # The hinges up to b ask for a ≥ t + need, and the later ones for a ≥ b + need.
    upto, back = np.maximum.accumulate, slice(None, None, -1)
    least = np.maximum(upto(places + wanted), places + upto(wanted[back])[back])
    # And a cannot gain from a hinge beyond its t.
    is_open = (upto(wanted) <= 0) & (places + upto((wanted - places)[back])[back] <= 0)
    return np.where(is_open, np.searchsorted(places, least), len(places))
