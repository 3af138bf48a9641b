"""Where every value is a knot: a linear program for each of many pairs, solved together.

The batched dual simplex method proposes, and its results are rounded to integers. A function is
checked here against every row. Long lists of rows are taken by row generation.
"""

from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.families.features import Integers
from prefdsl.compiler.families.steps import StepFeatures, scores_at
from prefdsl.compiler.models.ordinal.steps.functions import SparseFunctions
from prefdsl.compiler.models.ordinal.steps.solved import Certificate, Solved
from prefdsl.compiler.numerics.row_generation import add_worst_of_each, evenly_spread
from prefdsl.compiler.numerics.sparse_simplex import SparseSimplex
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.statements.rows import Rows, above
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.statements import NONE

_NO_BOUND = -1e30
_SMALL_FACTOR, _SMALL_PRODUCT = 100, 10**6
"""Rules within these keep a basis's determinant within the digits of a float."""


@dataclass(frozen=True, eq=False)
class Batch:
    marginals: Ints
    """A column for each pair, which counts only where it `is_met`."""
    exact: SparseFunctions | None
    """If the marginals are rounded."""
    is_met: Bools
    is_early: Bools
    """Its function broke a row that the programs have only now taken in, so try it again."""
    certificates: list[Certificate]


class Batches:
    def __init__(self, features: StepFeatures, rows: Rows, settings: Settings) -> None:
        self._features, self._rows, self._settings = features, rows, settings
        most = settings.tuning.step_rows_at_once
        self._working = evenly_spread(len(rows), most // 8 + 1) | (len(rows) <= most)
        sizes = np.abs(rows.signs[rows.signs[:, 0] > 0]).max(axis=1)
        is_small = sizes.max(initial=1) <= _SMALL_FACTOR
        is_small &= np.log(sizes).sum() <= np.log(_SMALL_PRODUCT)
        self._is_whole = bool(is_small) and not features.is_hinged.any()
        self._restart()

    @property
    def size(self) -> int:
        return self._simplex.batch_size

    def solve(self, upper: Ints, lower: Ints, is_tie: Bools, waived: Ints) -> Batch:
        """Put `upper` above `lower` with every row made weak, or level with the rows as they are.

        Each program leaves out the row that is `waived` for it, unless that is NONE.
        """
        features, rows, each = self._features, self._rows, np.arange(len(upper))
        bounds = np.column_stack([is_tie[:, None] & rows.strict, ~is_tie]).astype(np.float64)
        bounds[waived != NONE, waived[waived != NONE]] = _NO_BOUND
        solved = np.append(self._working, True)
        found = self._propose(features.knots[upper], features.knots[lower], bounds[:, solved])
        if self._is_whole:
            exact, marginals = None, found.whole_marginals()
            scores = scores_at(features.knots, marginals)
            slacks = np.vstack([rows.over(scores), scores[upper, each] - scores[lower, each]]).T
        else:
            exact = found.functions(bounds[:, solved] >= 0)
            marginals = exact.marginals
            slacks = exact.slacks(rows, above(upper, lower, strict=True))
        is_broken = slacks < bounds
        is_met = np.asarray(~is_broken.any(axis=1))
        is_early = ~is_met & marginals.any(axis=0) & ~is_broken[:, solved].any(axis=1)
        if is_early.any():
            add_worst_of_each(self._working, slacks[is_early, :-1], is_broken[is_early, :-1])
            self._restart()
        return Batch(marginals, exact, is_met, is_early, found.certificates(self._is_whole))

    def _restart(self) -> None:
        features, rows = self._features, self._rows.take(self._working)
        self._tops, self._sides = features.useful_steps(rows)
        self._cells = features.cells(rows, self._tops, self._sides)
        balanced = np.asfortranarray(self._floats(rows, self._tops, self._cells))
        self._simplex = SparseSimplex(balanced, self._settings)

    def _floats(self, rows: Rows, tops: Ints, cells: Integers) -> Floats:
        if self._is_whole:
            return cells.astype(np.float64)
        return self._features.balanced(rows, tops, cells)

    def _propose(self, high: Ints, low: Ints, bounds: Floats) -> Solved:
        features, rows, count = self._features, self._rows.take(self._working), len(high)
        own_tops, own_sides = features.steps_beside(high, low)
        own = features.cells(rows, own_tops.ravel(), own_sides.ravel())
        tops = np.hstack([np.tile(self._tops, (count, 1)), own_tops])
        sides = np.hstack([np.tile(self._sides, (count, 1)), own_sides])
        ends = (np.take_along_axis(end, features.chain[tops], 1) for end in (high, low))
        upper, lower = (features.heights(knots, tops) * sides for knots in ends)
        proposals = self._simplex.solve(
            self._floats(rows, own_tops.ravel(), own).T.reshape(*own_tops.shape, len(rows)),
            (upper - lower).astype(np.float64) / features.knot_units[tops],
            bounds,
        )
        own = own.reshape(len(rows), *own_tops.shape)
        return Solved(features, rows, tops, sides, self._cells, own, upper - lower, proposals)
