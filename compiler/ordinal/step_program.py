"""Where every value is a knot: a program in HiGHS that proposes functions and cores.

Its variables are the few steps that can matter to the statements. A question adds its own steps
and rows, is solved from the statements' basis, and is taken out again. Nothing here is trusted:
each proposal is checked in integers.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from prefdsl.compiler.ordinal.features import Integers
from prefdsl.compiler.ordinal.steps import StepFeatures
from prefdsl.compiler.rows import Rows
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.sparse import Sparse
from prefdsl.ir.arrays import Bools, Floats, Ints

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
    """Or a mix of the statements' rows, then the conditions, that no function meets."""


class StepProgram:
    """It serves any features that hold the same statements' points, whatever their others."""

    def __init__(self, features: StepFeatures, rows: Rows, settings: Settings) -> None:
        import highspy

        self._settings, self._statuses = settings, highspy.HighsModelStatus
        self._highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        for option, value in _OPTIONS.items():
            self._highs.setOptionValue(option, value)
        self._bounds = rows.strict.astype(np.float64)
        self._kept = np.ones(len(rows), dtype=bool)
        self._tops, self._sides = features.useful_steps(rows)
        self._places = np.searchsorted(features.knots_of(rows), self._tops)
        self._add_rows(np.zeros((len(rows), 0), dtype=np.int8), self._bounds)
        self._add_columns(features.cells(rows, self._tops, self._sides))
        self._run()
        self._basis = self._highs.getBasis()

    def propose(
        self,
        features: StepFeatures,
        own: Ints,
        rows: Rows,
        kept: Bools,
        conditions: Rows,
        bounds: Floats,
    ) -> Proposal:
        """`own` and `rows` are the statements' knots and rows here; only the `kept` count."""
        highs = self._highs
        if len(changed := np.flatnonzero(kept != self._kept)):
            lower = np.where(kept, self._bounds, -np.inf)[changed]
            highs.changeRowsBounds(len(changed), changed, lower, np.full(len(changed), np.inf))
            self._kept = kept
        if len(conditions) or not len(changed):
            # So that the evidence for one question does not depend on those before it.
            highs.clearSolver()
            highs.setBasis(self._basis)
        known = own[self._places]
        tops, sides = features.useful_steps(rows, conditions)
        is_new = ~np.isin(tops * sides, known * self._sides, kind="table")
        self._add_columns(features.cells(rows, tops[is_new], sides[is_new]))
        tops, sides = np.append(known, tops[is_new]), np.append(self._sides, sides[is_new])
        self._add_rows(features.cells(conditions, tops, sides), bounds)
        try:
            status = self._run()
            if status == self._statuses.kOptimal:
                sizes = np.array(highs.getSolution().col_value)
                rises = np.bincount(tops, sides * sizes * (sizes > _NOISE), len(features.chain))
                return Proposal(steps=rises[features.tops].astype(np.float64))
            if status != self._statuses.kInfeasible:
                return Proposal()
            ray = np.abs(highs.getDualRay()[2])
            return Proposal(multipliers=np.append(ray[: len(kept)][kept], ray[len(kept) :]))
        finally:
            highs.deleteRows(len(conditions), len(kept) + np.arange(len(conditions)))
            highs.deleteCols(int(is_new.sum()), np.arange(len(known), len(tops)))

    def _add_rows(self, cells: Integers, lower: Floats) -> None:
        self._highs.addRows(len(cells), lower, np.full(len(cells), np.inf), *_entries(cells))

    def _add_columns(self, cells: Integers) -> None:
        ones = np.ones(cells.shape[1])
        self._highs.addCols(len(ones), ones, 0 * ones, np.inf * ones, *_entries(cells.T))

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
