"""Monte Carlo estimates of ranks, wins, classes and central weights, as in SMAA-2.

Counts are kept apart for groups of chains. The groups are independent, so the spread of their
shares gives each estimate's standard error, however correlated the draws of one chain are.
"""

import math

import numpy as np

from prefdsl.compiler.models.distribution.draws import Distribution, Draws, not_mixed_error
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.points import Points

TARGET_ERROR = 0.005
MOST_IN_FULL = 100
LEADERS = 20
"""With more points than MOST_IN_FULL, so many ranks are counted, and the wins among so many."""
_GROUPS = 128
_FEWEST_DRAWS = 4096
_MOST_DRAWS = 4_000_000
_PATIENCE = 50_000
"""After this many draws, the number that will be needed is foreseen well enough to give up."""
_GROWTH = 1.05, 4.0
"""The least and the most by which the draws are multiplied between two looks at the error."""
_BYTE = 255


class Tally:
    """Its estimates have a row for each point."""

    def __init__(self, first: Draws) -> None:
        _, chains, count = first.scores.shape
        groups, depth = min(chains, _GROUPS), count if count <= MOST_IN_FULL else LEADERS
        self.paired = np.arange(count)
        """The points of `wins`: all, or the leaders of the first batch."""
        if depth < count:
            means = (first.scores if first.kept is None else first.scores[first.kept][None]).sum(1)
            self.paired = np.sort(np.argsort(-means.sum(axis=0), kind="stable")[:depth])
        self._sizes = np.zeros(groups, dtype=np.int64)
        self._ranks = np.zeros((count, depth, groups), dtype=np.int32)
        self._wins = np.zeros((depth, depth, groups), dtype=np.int32)
        self._reached = np.zeros((count, first.thresholds.shape[2], groups), dtype=np.int32)
        self._rank_sums = np.zeros(count, dtype=np.int64)
        self._weight_sums = np.zeros((count, first.weights.shape[2]))
        self.standard_error = math.inf
        self.add(first)

    @property
    def draws(self) -> int:
        return int(self._sizes.sum())

    @property
    def ranks(self) -> Floats:
        """The probability of each rank. Ties share the better one."""
        return self._shares(self._ranks)

    @property
    def mean_ranks(self) -> Floats:
        return 1 + self._rank_sums / self.draws

    @property
    def wins(self) -> Floats:
        """The probability that the row's point is strictly above the column's."""
        return self._shares(self._wins)

    @property
    def classes(self) -> Floats:
        return self._shares(self._in_classes())

    @property
    def central_weights(self) -> Floats:
        """The mean weights where the point is first; 0 if it never is."""
        firsts = self._ranks[:, 0].sum(axis=1, keepdims=True)
        return np.asarray(self._weight_sums / np.maximum(firsts, 1))

    def add(self, batch: Draws) -> None:
        count, depth, groups = self._ranks.shape
        scores = batch.scores.reshape(-1, count)
        kept = np.ones(len(scores), dtype=bool) if batch.kept is None else batch.kept.ravel()
        ranks = _ranks(scores, batch.tolerance)
        ranks[~kept] = count  # behind every rank that is counted, and level with each other
        self._sizes += kept.reshape(-1, groups).sum(axis=0)
        self._rank_sums += ranks.sum(axis=0, dtype=np.int64) - count * np.count_nonzero(~kept)
        self._weight_sums += (ranks == 0).T @ batch.weights.reshape(len(scores), -1)

        cells = np.arange(count) * depth * groups + np.arange(len(scores))[:, None] % groups
        cells += ranks * np.int64(groups)
        np.add.at(self._ranks.reshape(-1), cells[ranks < depth], np.int32(1))

        paired = ranks[:, self.paired].reshape(-1, groups, depth).transpose(0, 2, 1).copy()
        for start in range(0, len(paired), _BYTE):
            wins = np.zeros(self._wins.shape, dtype=np.uint8)
            for layer in paired[start : start + _BYTE]:
                wins += (layer[:, None] < layer).view(np.uint8)
            self._wins += wins

        for index in range(batch.thresholds.shape[2]):
            least = batch.thresholds[:, :, index].reshape(-1, 1) - batch.tolerance
            reached = (scores >= least) & kept[:, None]
            self._reached[:, index] += reached.reshape(-1, groups, count).sum(0, np.int32).T

    def measure_error(self) -> float:
        """The largest standard error of any probability, each being a ratio of two sums."""
        groups, largest = len(self._sizes), 0.0
        for counts in self._ranks, self._wins, self._in_classes():
            residuals = counts - self._shares(counts)[..., None] * self._sizes
            largest = max(largest, float(np.vecdot(residuals, residuals).max()))
        self.standard_error = math.sqrt(largest * groups / (groups - 1)) / self.draws
        return self.standard_error

    def _in_classes(self) -> Ints:
        everyone = np.broadcast_to(self._sizes, (len(self._reached), 1, len(self._sizes)))
        return -np.diff(self._reached, axis=1, prepend=everyone, append=0)

    def _shares(self, counts: np.ndarray) -> Floats:
        return np.asarray(counts.sum(axis=2) / self.draws)


def tally(distribution: Distribution, points: Points, settings: Settings) -> Tally:
    """Draw until every standard error is under the target. Else raises UncertainError."""
    batches = distribution.draws(points)
    first = next(batches)
    found, wanted, made = Tally(first), _FEWEST_DRAWS, first.scores[..., 0].size
    while True:
        while found.draws < wanted:
            if made > _MOST_DRAWS:
                raise not_mixed_error(f"only {found.draws:,} of {made:,} draws could be used")
            settings.step("chances", found.draws, wanted)
            found.add(batch := next(batches))
            made += batch.scores[..., 0].size
        if (error := found.measure_error()) < TARGET_ERROR:
            return found
        growth = (error / TARGET_ERROR) ** 2
        if made > _PATIENCE and made * growth > _MOST_DRAWS:
            raise not_mixed_error(f"the standard error is {error:.3f} after {made:,} draws")
        wanted = math.ceil(found.draws * np.clip(growth, *_GROWTH))


def _ranks(scores: Floats, tolerance: float) -> np.ndarray:
    """How many points are above each one, in each row."""
    order = np.argsort(-scores, axis=1)
    order += np.arange(0, scores.size, scores.shape[1])[:, None]
    places = np.arange(scores.shape[1], dtype=np.min_scalar_type(scores.shape[1]))
    is_lower = np.diff(scores.take(order), axis=1) < -tolerance
    if not is_lower.all():
        places = np.maximum.accumulate(places * np.insert(is_lower, 0, True, axis=1), axis=1)
    ranks = np.empty(scores.size, dtype=places.dtype)
    ranks[order] = places
    return ranks.reshape(scores.shape)
