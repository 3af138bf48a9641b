"""Functions of a few steps and hinges, whose exact sizes are too long for machine integers.

Their marginals are rounded, with a bound on the error. Exact arithmetic decides within that bound.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from prefdsl.compiler.families.steps import StepFeatures, scores_at
from prefdsl.compiler.numerics.exact.numbers import integers, signs_of
from prefdsl.compiler.statements.rows import Rows, stacked
from prefdsl.ir.arrays import Bools, Floats, Ints, Objects

_RESOLUTION = 2**29
"""Of a rounded score, so that it fits 32 bits. Float errors are far below one unit."""


@dataclass(frozen=True, eq=False)
class SparseFunctions:
    features: StepFeatures
    tops: Ints
    """A row for each function, with the knots of its columns."""
    sizes: Objects
    """Their exact weights; 0 fills a row."""

    def take(self, chosen: Bools) -> "SparseFunctions":
        return SparseFunctions(self.features, self.tops[chosen], self.sizes[chosen])

    @property
    def error(self) -> int:
        """Bounds the error of a difference of two rounded scores."""
        return len(self.features.lengths) + 1

    @cached_property
    def marginals(self) -> Ints:
        """A row for each knot, and a column for each function."""
        features, count = self.features, len(self.tops)
        weights = self.sizes * integers(features.knot_scales[self.tops])
        weights = weights / np.maximum(np.abs(weights).sum(axis=1, keepdims=True), 1)
        weights = weights.astype(np.float64) * (_RESOLUTION // len(features.lengths))
        rises = np.zeros((len(features.chain), count))
        np.add.at(rises, (self.tops, np.arange(count)[:, None]), weights)
        values = np.cumsum(rises, axis=0)
        for knots in map(features.knots_in, np.flatnonzero(features.is_hinged).tolist()):
            # A hinge that ends later has climbed in proportion to the place.
            places = features.knot_scales[knots].astype(np.float64)[:, None]
            slopes = np.cumsum(rises[knots][:0:-1] / places[:0:-1], axis=0)[::-1]
            values[knots][:-1] += places[:-1] * slopes
        return np.rint(values).astype(np.int32)

    def signs(self, which: Ints, knots: Ints, factors: Ints) -> Ints:
        """Of Σ factors[i, k]·U(knots[i, k]) under function which[i]. A point is a row of knots."""
        tops = self.tops[which][:, None]
        heights = self.features.heights(
            np.take_along_axis(knots, self.features.chain[tops], 2), tops
        )
        kind = self.features.cell_type(int(np.abs(factors).max(initial=1)))
        cells = (heights.astype(kind) * factors.astype(kind)[:, :, None]).sum(axis=1)
        row, slot = np.nonzero(cells)
        totals = np.zeros(len(which), dtype=object)
        np.add.at(totals, row, integers(cells[row, slot]) * self.sizes[which[row], slot])
        return signs_of(totals)

    def slacks(self, rows: Rows, pairs: Rows) -> Floats:
        """For each function, the rows and then its own pair. Near 0 they are the exact signs."""
        knots, each = self.features.knots, np.arange(len(self.tops))
        scores = scores_at(knots, self.marginals).astype(np.float64)
        leads = (scores[pairs.points, each[:, None]] * pairs.signs).sum(axis=1)
        slacks = np.column_stack([(rows.over(scores).T / rows.sizes), leads])
        is_doubtful = (np.abs(slacks) <= 2 * self.error) & (self.sizes != 0).any(axis=1)[:, None]
        which, place = np.nonzero(is_doubtful)
        both = stacked(rows, pairs).take(np.where(place < len(rows), place, place + which))
        slacks[which, place] = self.signs(which, knots[both.points], both.signs)
        return slacks
