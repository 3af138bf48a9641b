"""Where every value is a knot: a program in HiGHS that proposes functions and cores.

Its variables are the few steps that can matter to its rows, which are switched on and off by
their bounds. A question adds its own steps and rows, is solved from the first basis, and is taken
out again. Nothing here is trusted.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from prefdsl.compiler.families.features import Integers
from prefdsl.compiler.families.steps import StepFeatures
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.arrays import Floats, Ints

_OPTIONS: dict[str, str | int] = {
    "output_flag": False,
    "presolve": "off",
    "simplex_scale_strategy": 0,
}
_NOISE = 1e-7


@dataclass(frozen=True, eq=False)
class Proposal:
    steps: Floats | None = None
    """A function, by its columns."""
    multipliers: Floats | None = None
    """Or a mix of the rows, then the conditions, that no function meets."""


class StepProgram:
    """It serves any features that hold the same rows' points, whatever their others."""

    def __init__(
        self, features: StepFeatures, rows: Rows, bounds: Floats, settings: Settings
    ) -> None:
        import highspy

        self._settings, self._statuses = settings, highspy.HighsModelStatus
        self._highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        for option, value in _OPTIONS.items():
            self._highs.setOptionValue(option, value)
        self._bounds = bounds
        tops, self._sides = features.useful_steps(rows)
        self._places = np.searchsorted(features.knots_of(rows), tops)
        self._add_rows(np.zeros((len(rows), 0), dtype=np.int8), bounds)
        self._add_columns(features.cells(rows, tops, self._sides))
        self._run()
        self._basis = self._highs.getBasis()

    def propose(
        self, features: StepFeatures, knots: Ints, rows: Rows, conditions: Rows, bounds: Floats
    ) -> Proposal:
        """`knots` and `rows` are the program's own, as numbered in these features.

        The lower `bounds` are on the rows and then on the conditions.
        """
        highs, (own, further) = self._highs, np.split(bounds, [len(rows)])
        self._forget_question()
        if len(changed := np.flatnonzero(own != self._bounds)):
            highs.changeRowsBounds(
                len(changed), changed, own[changed], np.full(len(changed), np.inf)
            )
            self._bounds = own
        if len(conditions) or np.isfinite(own).all():
            # So that the evidence for one question does not depend on those before it.
            highs.clearSolver()
            highs.setBasis(self._basis)
        known = knots[self._places]
        if not len(conditions):
            return self._solve(features, known, self._sides)
        tops, sides = features.useful_steps(rows, conditions)
        is_new = ~np.isin(tops * sides, known * self._sides, kind="table")
        self._add_columns(features.cells(rows, tops[is_new], sides[is_new]))
        tops, sides = np.append(known, tops[is_new]), np.append(self._sides, sides[is_new])
        self._add_rows(features.cells(conditions, tops, sides), further)
        return self._solve(features, tops, sides)

    def _forget_question(self) -> None:
        """Done before the next one, as Ctrl-C may have stopped the last at any point."""
        highs = self._highs
        if len(rows := np.arange(len(self._bounds), highs.getNumRow())):
            highs.deleteRows(len(rows), rows)
        if len(columns := np.arange(len(self._sides), highs.getNumCol())):
            highs.deleteCols(len(columns), columns)

    def _solve(self, features: StepFeatures, tops: Ints, sides: Ints) -> Proposal:
        status = self._run()
        if status == self._statuses.kOptimal:
            sizes = np.array(self._highs.getSolution().col_value)
            rises = np.bincount(tops, sides * sizes * (sizes > _NOISE), len(features.chain))
            return Proposal(steps=rises[features.tops].astype(np.float64))
        if status == self._statuses.kInfeasible:
            return Proposal(multipliers=np.abs(self._highs.getDualRay()[2]))
        return Proposal()

    def _add_rows(self, cells: Integers, lower: Floats) -> None:
        self._highs.addRows(len(cells), lower, np.full(len(cells), np.inf), *_entries(cells))

    def _add_columns(self, cells: Integers) -> None:
        costs, zeros = 1.0 + (cells < 0).sum(axis=0), np.zeros(cells.shape[1])
        self._highs.addCols(len(costs), costs, zeros, zeros + np.inf, *_entries(cells.T))

    def _run(self) -> Any:
        highs = self._highs
        left = max(self._settings.seconds_left(), 0)
        highs.setOptionValue("time_limit", left + highs.getRunTime())
        highs.setOptionValue("simplex_iteration_limit", 1000 + 50 * highs.getNumRow())
        highs.run()
        return highs.getModelStatus()


def _entries(cells: Integers) -> tuple[int, Ints, Ints, Floats]:
    matrix = Sparse.from_dense(cells)
    return len(matrix.values), matrix.starts[:-1], matrix.columns, matrix.values
