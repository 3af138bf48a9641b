"""The rows of the hinge loss.

A ranking gives each level against those 1, 2, 4, … places below it: neighbours alone say little
when it is noisy, and all pairs say no more than these. A level of tied points enters by its mean,
which treats them all alike and keeps the rows linear in their number.
"""

from dataclasses import dataclass, replace

import numpy as np

from prefdsl.compiler.models.uta.training import TrainingSet
from prefdsl.compiler.statements.conditions import Conditions
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.statements import NONE

_MOST_ROWS = 200_000


@dataclass(frozen=True, eq=False)
class Loss:
    rows: Conditions
    """Over the judged points, and after them the means of the tied levels."""
    weights: Floats
    members: Ints
    """The points of those levels, one level after another."""
    sizes: Ints

    @staticmethod
    def of(training: TrainingSet) -> "Loss":
        chains, others, count = training.chains, training.others, len(training.source)
        sizes = np.bincount(chains.level)
        starts, is_tied = np.cumsum(sizes) - sizes, sizes > 1
        centres = np.where(is_tied, count + np.cumsum(is_tied) - 1, chains.point[starts])

        upper, lower, weights = _level_pairs(chains.chain[starts], sizes)
        # Each point of the larger level meets the centre of the other.
        larger = np.where(sizes[upper] >= sizes[lower], upper, lower)
        pair = np.repeat(np.arange(len(larger)), sizes[larger])
        turn = np.arange(len(pair)) - np.searchsorted(pair, pair)
        points = chains.point[starts[larger[pair]] + turn]
        is_upper = (larger == upper)[pair]
        better = np.where(is_upper, points, centres[upper[pair]])
        worse = np.where(is_upper, centres[lower[pair]], points)

        tied = is_tied[chains.level]
        ties = Conditions.of_pairs(chains.point[tied], centres[chains.level[tied]], tie=True)
        if training.depth is not None:
            # What is said of one point of a level is said of all.
            stand_ins = np.append(np.arange(count), NONE)
            stand_ins[chains.point] = centres[chains.level]
            is_link = ~others.assigns[:, None]
            others = replace(
                others, points=np.where(is_link, stand_ins[others.points], others.points)
            )
        rows = Conditions.of_pairs(better, worse) + ties + others
        weights = np.append(weights[pair], np.ones(len(ties) + len(others)))
        return Loss(rows, weights, chains.point[tied], sizes[is_tied])

    def take(self, chosen: Ints) -> "Loss":
        return replace(self, rows=self.rows.take(chosen), weights=self.weights[chosen])

    def with_means(self, table: Floats) -> Floats:
        """A row for each judged point, followed by the mean row of each tied level."""
        if not len(self.sizes):
            return table
        sums = np.add.reduceat(table[self.members], np.cumsum(self.sizes) - self.sizes)
        return np.vstack([table, sums / self.sizes[:, None]])


def _level_pairs(chain: Ints, sizes: Ints) -> tuple[Ints, Ints, Floats]:
    """The upper and lower level of each pair, and its weight, given each level's chain.

    The pairs of a long ranking repeat each other, so each weighs less; a very long one is thinned.
    """
    position = np.arange(len(chain)) - np.searchsorted(chain, chain)
    lengths = np.bincount(chain)[chain]
    distances = np.maximum(np.ceil(np.log2(lengths)), 1)
    stride = max(int(distances @ sizes) // max(_MOST_ROWS, 2 * int(sizes.sum())), 1)
    powers = np.arange(int(distances.max(initial=0)))[:, None]
    is_pair = (position + 2**powers < lengths) & ((position + powers) % stride == 0)
    power, upper = np.nonzero(is_pair)
    return upper, upper + 2**power, 1 / np.sqrt(distances[upper])
