"""The one wrapper of highspy. Every run obeys the time limit and Ctrl-C. Nothing is checked."""

from typing import Any

import highspy
import numpy as np

from prefdsl.compiler.backends.solution import Status, solver_failure
from prefdsl.compiler.backends.solvers.catalog import Options
from prefdsl.compiler.backends.solvers.interrupts import deferred_interrupt
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Bools, Floats, Ints

NAME = "HiGHS"
_STATUSES = {
    highspy.HighsModelStatus.kOptimal: Status.OPTIMAL,
    highspy.HighsModelStatus.kInfeasible: Status.INFEASIBLE,
    highspy.HighsModelStatus.kUnbounded: Status.UNBOUNDED,
    highspy.HighsModelStatus.kTimeLimit: Status.TIME_LIMIT,
    highspy.HighsModelStatus.kInterrupt: Status.TIME_LIMIT,
}
_BRIEF_ENTRIES = 20_000
"""A linear program with fewer entries ends too soon to be worth watching for Ctrl-C."""
_LEAST_PIVOTS, _PIVOTS_A_LINE = 5000, 30
"""Far more than the simplex method needs, unless it has begun to cycle."""

Bounds = tuple[Floats, Floats]


class HighsModel:
    """A linear or mixed-integer program that can be changed and solved again from its basis."""

    def __init__(self, settings: Settings, options: Options) -> None:
        self._settings, self._is_integer = settings, False
        # Its type stubs do not allow the 64-bit indices that it accepts.
        self._highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        for option, value in {"output_flag": False, "presolve": "off", **options}.items():
            self.set_option(option, value)

    def version(self) -> str:
        return str(self._highs.version())

    def set_option(self, option: str, value: object) -> None:
        self._highs.setOptionValue(option, value)

    def load(
        self,
        cost: Floats,
        bounds: Bounds,
        matrix: Sparse,
        row_bounds: Bounds,
        *,
        maximise: bool,
        integer: Bools | None = None,
    ) -> None:
        self._is_integer = integer is not None and bool(integer.any())
        kinds = np.zeros(len(cost), np.int32) if integer is None else integer.astype(np.int32)
        sense = highspy.ObjSense.kMaximize if maximise else highspy.ObjSense.kMinimize
        _require(
            self._highs.passModel(
                *(matrix.width, matrix.height, len(matrix.values)),
                *(int(highspy.MatrixFormat.kRowwise), int(sense), 0.0, cost, *bounds, *row_bounds),
                *(matrix.starts, matrix.columns, matrix.values, kinds),
            )
        )

    def set_cost(self, cost: Floats) -> None:
        _require(self._highs.changeColsCost(len(cost), np.arange(len(cost)), cost))

    def set_column_bounds(self, bounds: Bounds) -> None:
        _require(self._highs.changeColsBounds(len(bounds[0]), np.arange(len(bounds[0])), *bounds))

    def set_row_bounds(self, rows: Ints, bounds: Bounds) -> None:
        _require(self._highs.changeRowsBounds(len(rows), rows, *bounds))

    def add_rows(self, rows: Sparse, bounds: Bounds) -> None:
        _require(self._highs.addRows(rows.height, *bounds, *_entries(rows)))

    def add_columns(self, columns: Sparse, cost: Floats, bounds: Bounds) -> None:
        """Each row of `columns` is a new column."""
        _require(self._highs.addCols(columns.height, cost, *bounds, *_entries(columns)))

    def delete_rows(self, rows: Ints) -> None:
        _require(self._highs.deleteRows(len(rows), rows))

    def truncate(self, height: int, width: int) -> None:
        """Delete all but the first rows and columns."""
        if len(rows := np.arange(height, self._highs.getNumRow())):
            self.delete_rows(rows)
        if len(columns := np.arange(width, self._highs.getNumCol())):
            self._highs.deleteCols(len(columns), columns)

    def basis(self) -> object:
        return self._highs.getBasis()

    def restart(self, basis: object = None) -> None:
        """Forget the last solve. The next starts from the basis, or from nothing."""
        self._highs.clearSolver()
        if basis is not None:
            self._highs.setBasis(basis)

    def run(self) -> Status | None:
        """None if HiGHS gave up, or cannot tell infeasible from unbounded."""
        highs = self._highs
        if (left := self._settings.seconds_left()) <= 0:
            self.restart()
            return Status.TIME_LIMIT
        # The simplex clock runs on from solve to solve; the branching clock starts afresh.
        highs.setOptionValue("time_limit", left + (0 if self._is_integer else highs.getRunTime()))
        if not self._is_integer:
            pivots = _LEAST_PIVOTS + _PIVOTS_A_LINE * (highs.getNumRow() + highs.getNumCol())
            highs.setOptionValue("simplex_iteration_limit", pivots)
        if self._is_integer or highs.getNumNz() > _BRIEF_ENTRIES:
            self._run_interruptibly()
        else:
            highs.run()
        return _STATUSES.get(highs.getModelStatus())

    def status_text(self) -> str:
        return str(self._highs.modelStatusToString(self._highs.getModelStatus())).lower()

    def values(self) -> Floats | None:
        found = self._highs.getSolution()
        return np.array(found.col_value) if found.value_valid else None

    def row_values(self) -> Floats:
        return np.array(self._highs.getSolution().row_value)

    def duals(self) -> Floats:
        return np.array(self._highs.getSolution().row_dual)

    def farkas_multipliers(self) -> Floats:
        return np.asarray(self._highs.getDualRay()[2])

    def branching_bound(self) -> float | None:
        info = self._highs.getInfo()
        return info.mip_dual_bound if info.valid and np.isfinite(info.mip_dual_bound) else None

    def _run_interruptibly(self) -> None:
        highs = self._highs
        hooks = highs.cbSimplexInterrupt, highs.cbIpmInterrupt, highs.cbMipInterrupt
        with deferred_interrupt() as pressed:
            for hook in hooks:
                hook.subscribe(lambda event: event.interrupt(pressed()))
            highs.run()
            for hook in hooks:
                hook.clear()


def _entries(matrix: Sparse) -> tuple[int, Ints, Ints, Floats]:
    return len(matrix.values), matrix.starts[:-1], matrix.columns, matrix.values


def _require(status: highspy.HighsStatus) -> None:
    if status == highspy.HighsStatus.kError:
        raise solver_failure(NAME, "the program holds numbers that are too large for it")
