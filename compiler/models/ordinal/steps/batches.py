"""Where every value is a knot: a program for each of many pairs, solved together and checked."""

from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.families.steps import StepFeatures, scores_at
from prefdsl.compiler.numerics.sparse_simplex import SparseSimplex
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.arrays import Bools, Floats, Ints

_FIRST_ROWS = 512
_SEED_ROWS = 64
"""Of more than `_FIRST_ROWS` rows, these few come first, and others join once they are broken."""
_LARGEST = 2**44
"""Sums of this size over all the criteria fit a machine integer."""
_NO_BOUND = -1e30


@dataclass(frozen=True, eq=False)
class Batch:
    marginals: Ints
    """A column for each pair, which counts only where it `is_met`."""
    is_met: Bools
    is_early: Bools
    """Its function broke a row that the programs have only now taken in, so try it again."""
    mixes: list[tuple[Rows, Ints, int]]
    """Rows, their multipliers and that of a pair. They are yet to be checked."""


class Batches:
    def __init__(self, features: StepFeatures, rows: Rows, settings: Settings) -> None:
        self._features, self._rows, self._settings = features, rows, settings
        stride = 1 if len(rows) <= _FIRST_ROWS else len(rows) // _SEED_ROWS + 1
        self._work_with(np.arange(0, len(rows), stride))

    @property
    def size(self) -> int:
        return self._simplex.batch_size

    def solve(self, upper: Ints, lower: Ints, is_tie: Bools, waived: Ints | None = None) -> Batch:
        """Put `upper` above `lower` with every row made weak, or level with the rows as they are.

        A tie needs some strict row, or the zero function would do. A row may be `waived`.
        """
        features, rows, each = self._features, self._rows, np.arange(len(upper))
        bounds = np.column_stack([is_tie[:, None] & rows.strict, ~is_tie]).astype(np.float64)
        if waived is not None:
            bounds[each, waived] = _NO_BOUND
        marginals, mixes = self._propose(features.knots[upper], features.knots[lower], bounds)
        scores = scores_at(features.knots, marginals)
        slacks = np.vstack([rows.over(scores), scores[upper, each] - scores[lower, each]]).T
        is_broken = slacks < bounds
        is_met = np.asarray(~is_broken.any(axis=1))
        is_early = ~is_met & marginals.any(axis=0) & ~is_broken[:, [*self._working, -1]].any(axis=1)
        if is_early.any():
            worst = np.where(is_broken, slacks, 1)[is_early].argmin(axis=1)
            self._work_with(np.union1d(self._working, worst))
        return Batch(marginals, is_met, is_early, mixes)

    def _work_with(self, working: Ints) -> None:
        self._working, rows = working, self._rows.take(working)
        self._tops, self._sides = self._features.useful_steps(rows)
        cells = self._features.cells(rows, self._tops, self._sides)
        self._simplex = SparseSimplex(cells.astype(np.float64, order="F"), self._settings)

    def _propose(
        self, high: Ints, low: Ints, bounds: Floats
    ) -> tuple[Ints, list[tuple[Rows, Ints, int]]]:
        features, rows, count = self._features, self._rows.take(self._working), len(high)
        own_tops, own_sides = features.steps_beside(high, low)
        own = features.cells(rows, own_tops.ravel(), own_sides.ravel())
        tops = np.hstack([np.tile(self._tops, (count, 1)), own_tops])
        sides = np.hstack([np.tile(self._sides, (count, 1)), own_sides])
        passed = [np.take_along_axis(end, features.chain[tops], 1) >= tops for end in (high, low)]
        proposals = self._simplex.solve(
            own.T.reshape(*own_tops.shape, len(rows)).astype(np.float64),
            (1.0 * passed[0] - passed[1]) * sides,
            bounds[:, [*self._working, -1]],
        )
        sizes, mixes = _whole(proposals.solutions), []
        program, column = np.nonzero(sizes > 0)
        rises = np.zeros((len(features.chain), count), dtype=np.int64)
        np.add.at(rises, (tops[program, column], program), (sizes * sides)[program, column])
        for mix in _whole(proposals.mixes[proposals.mixes[:, -1] > 0]):
            used = np.flatnonzero(mix[:-1] > 0)
            mixes.append((rows.take(used), mix[used], int(mix[-1])))
        return np.cumsum(rises, axis=0), mixes


def _whole(rows: Floats) -> Ints:
    """The nearest integers; 0 for a row that is too large, or not a number."""
    is_small = np.abs(rows).sum(axis=1, keepdims=True) < _LARGEST
    return np.rint(np.where(is_small, rows, 0)).astype(np.int64)
