"""How far a function agrees with statements."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from prefdsl.compiler.families.splines.function import TIE, ranks_of
from prefdsl.compiler.models.uta.training import TrainingSet
from prefdsl.compiler.statements.conditions import Conditions
from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.arrays import Bools, Floats, Ints

_FEW_KEYS = 200
"""Up to here, comparing all pairs is quicker than sorting."""


@dataclass(frozen=True)
class Tally:
    """A ranking counts with all its pairs."""

    lead: int = 0
    """Pairs in the stated order, less those in the opposite one."""
    stated_apart: int = 0
    scored_apart: int = 0
    assigned: int = 0
    misplaced: int = 0

    @property
    def kendall_tau(self) -> float | None:
        """Kendall's τ-b."""
        if not self.stated_apart:
            return None
        return self.lead / math.sqrt(self.stated_apart * max(self.scored_apart, 1))

    @property
    def accuracy(self) -> float | None:
        return 1 - self.misplaced / self.assigned if self.assigned else None


def row_values(rows: Rows, scores: Floats, cuts: ArrayLike) -> Floats:
    values = np.asarray((rows.signs * scores[rows.points]).sum(axis=1), dtype=np.float64)
    if not np.size(cuts):
        return values
    # A row without a threshold has the index -1, which finds the 0.
    thresholds = np.append(cuts, 0.0)[rows.threshold]
    return np.asarray(values - rows.signs[:, 0] * thresholds)


def slacks(rows: Conditions, values: Floats, margin: float) -> Floats:
    """Negative in each row that misses its margin."""
    return np.asarray(np.where(rows.tie, -np.abs(values), values) - margin * rows.has_margin)


def commonest_share(classes: Ints) -> float:
    """The accuracy of the best one class for all, given each example's lowest and highest class."""
    every = np.arange(classes.max() + 1)
    return float(((classes[:, :1] <= every) & (every <= classes[:, 1:])).mean(axis=0).max())


def signs_of(values: Floats) -> Floats:
    """0 for a tie."""
    return np.asarray(np.sign(values) * (np.abs(values) > TIE))


def broken(rows: Rows, values: Floats) -> Bools:
    return np.where(rows.strict, values <= TIE, values < -TIE)


def tally(training: TrainingSet, scores: Floats, cuts: ArrayLike) -> Tally:
    """`scores` are those of the judged points."""
    others = training.others
    values = row_values(others, scores, cuts)
    assigned = others.statement[others.assigns]
    misplaced = others.statement[others.assigns & broken(others, values)]
    signs = signs_of(values)
    strict = others.strict & ~others.assigns

    chains, width = training.chains, len(scores) + 1
    ranks = ranks_of(scores)[chains.point]
    keys = chains.chain * width + ranks
    pairs, same_level = (_pairs_within(np.bincount(each)) for each in (chains.chain, chains.level))
    same_score = same_both = 0
    if np.bincount(ranks).max(initial=0) > 1:
        both = keys, chains.level * width + ranks
        same_score, same_both = (_pairs_within(np.unique_counts(each).counts) for each in both)
    opposite = _inversions(keys[np.lexsort((ranks, chains.level))])
    lead = pairs - same_level - same_score + same_both - 2 * opposite
    return Tally(
        lead + int(signs[strict].sum()),
        pairs - same_level + int(strict.sum()),
        pairs - same_score + int(np.count_nonzero(signs[strict | others.tie])),
        int(np.count_nonzero(np.bincount(assigned))),
        int(np.count_nonzero(np.bincount(misplaced))),
    )


def _pairs_within(counts: Ints) -> int:
    return int(counts @ (counts - 1)) // 2


def _inversions(keys: Ints) -> int:
    """Pairs in descending order, each counted at the highest bit in which its keys differ."""
    if len(keys) <= _FEW_KEYS:
        return int(np.count_nonzero((keys[:, None] < keys) & np.tri(len(keys), dtype=bool)))
    keys = np.unique(keys, return_inverse=True)[1]
    total = 0
    for bit in reversed(range(int(keys.max(initial=0)).bit_length())):
        ones, prefix = (keys >> bit) & 1, keys >> (bit + 1)
        before = np.cumsum(ones) - ones
        total += int((before - before[np.searchsorted(prefix, prefix)])[ones == 0].sum())
        keys = keys[np.argsort(keys >> bit, kind="stable")]
    return total
