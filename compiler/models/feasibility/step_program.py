"""Where every value is a knot: a warm-started linear program that proposes functions and cores.

Its variables are the few steps that can matter to its rows, which are switched on and off by
their bounds. A question adds its own steps and rows, is solved from the first basis, and is taken
out again. Nothing here is trusted.
"""

from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.backends.solution import Status
from prefdsl.compiler.families.steps import StepFeatures
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.compiler.settings import Settings, time_limit_error
from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.arrays import Floats, Ints

_OPTIONS = {"simplex_scale_strategy": 0}
"""Its entries are balanced already."""
_NOISE = 1e-7


@dataclass(frozen=True, eq=False)
class Proposal:
    steps: Floats | None = None
    """A function, by its columns, in their `knot_units`."""
    multipliers: Floats | None = None
    """Or Farkas multipliers of the balanced rows, then the conditions."""


class StepProgram:
    """It serves any features that hold the same rows' points, whatever their others."""

    def __init__(
        self, features: StepFeatures, rows: Rows, bounds: Floats, settings: Settings
    ) -> None:
        from prefdsl.compiler.backends.solvers.highs_model import HighsModel  # slow to import

        self._model = HighsModel(settings, _OPTIONS)
        self._bounds = bounds
        tops, self._sides = features.useful_steps(rows)
        self._places = np.searchsorted(features.knots_of(rows), tops, side="right") - 1
        self._add_rows(np.zeros((len(rows), 0)), bounds)
        self._add_columns(_cells(features, rows, tops, self._sides))
        if self._model.run() is Status.TIME_LIMIT:
            raise time_limit_error()
        self._basis = self._model.basis()

    def propose(
        self, features: StepFeatures, knots: Ints, rows: Rows, conditions: Rows, bounds: Floats
    ) -> Proposal:
        """`knots` and `rows` are the program's own, as numbered in these features.

        The lower `bounds` are on the rows and then on the conditions.
        """
        own, further = np.split(bounds, [len(rows)])
        # Done before this question and not after the last, which Ctrl-C may have stopped.
        self._model.truncate(len(self._bounds), len(self._sides))
        if len(changed := np.flatnonzero(own != self._bounds)):
            self._model.set_row_bounds(changed, (own[changed], np.full(len(changed), np.inf)))
            self._bounds = own
        if len(conditions) or np.isfinite(own).all():
            # So that the evidence for one question does not depend on those before it.
            self._model.restart(self._basis)
        known = features.column_tops(knots[self._places])
        if not len(conditions):
            return self._solve(features, known, self._sides)
        tops, sides = features.useful_steps(rows, conditions)
        is_new = ~np.isin(tops * sides, known * self._sides, kind="table")
        self._add_columns(_cells(features, rows, tops[is_new], sides[is_new]))
        tops, sides = np.append(known, tops[is_new]), np.append(self._sides, sides[is_new])
        self._add_rows(_cells(features, conditions, tops, sides), further)
        return self._solve(features, tops, sides)

    def _solve(self, features: StepFeatures, tops: Ints, sides: Ints) -> Proposal:
        status = self._model.run()
        if status is Status.OPTIMAL and (sizes := self._model.values()) is not None:
            rises = np.bincount(tops, sides * sizes * (sizes > _NOISE), len(features.chain))
            return Proposal(steps=rises[features.tops].astype(np.float64))
        if status is Status.INFEASIBLE:
            return Proposal(multipliers=np.abs(self._model.farkas_multipliers()))
        if status is Status.TIME_LIMIT:
            raise time_limit_error()
        return Proposal()

    def _add_rows(self, cells: Floats, lower: Floats) -> None:
        self._model.add_rows(Sparse.from_dense(cells), (lower, np.full(len(cells), np.inf)))

    def _add_columns(self, cells: Floats) -> None:
        costs, zeros = 1.0 + (cells < 0).sum(axis=0), np.zeros(cells.shape[1])
        self._model.add_columns(Sparse.from_dense(cells.T), costs, (zeros, zeros + np.inf))


def _cells(features: StepFeatures, rows: Rows, tops: Ints, sides: Ints) -> Floats:
    return features.balanced(rows, tops, features.cells(rows, tops, sides))
