"""HiGHS, called directly: linear and mixed-integer programs, and polynomials by cutting planes."""

from dataclasses import replace
from typing import Any

import highspy
import numpy as np
from numpy.typing import ArrayLike

from prefdsl.compiler.backends.program import Block, Program, numbers
from prefdsl.compiler.backends.reformulations.cutting_planes import (
    cut_until_non_negative,
    first_relaxation,
)
from prefdsl.compiler.backends.reformulations.linear_ends import with_linear_ends
from prefdsl.compiler.backends.solution import Solution, Status, solver_failure
from prefdsl.compiler.backends.solvers.catalog import HIGHS_OPTIONS, most_pivots
from prefdsl.compiler.backends.solvers.interrupts import deferred_interrupt
from prefdsl.compiler.backends.verification import verified_optimum, verified_point
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.diagnostics import UncertainError

_NAME = "HiGHS"
_Model = highspy.HighsModelStatus
_STATUSES = {
    _Model.kOptimal: Status.OPTIMAL,
    _Model.kInfeasible: Status.INFEASIBLE,
    _Model.kUnbounded: Status.UNBOUNDED,
    _Model.kTimeLimit: Status.TIME_LIMIT,
}
_BRIEF_ENTRIES = 20_000
"""A linear program with fewer entries ends too soon to be worth watching for Ctrl-C."""


def version(_name: str) -> str:
    return str(_new_highs().version())


def solve(program: Program, settings: Settings) -> Solution:
    return HighsSession(program, settings, presolve=True).solve()


class HighsSession:
    """A program without a quadratic term, to change and solve again from the last basis.

    Variables and rows keep their indices. Cuts for polynomials are kept from solve to solve, as
    further rows, so take the indices of added rows from `add_rows`.
    """

    def __init__(self, program: Program, settings: Settings, *, presolve: bool = False) -> None:
        program = with_linear_ends(program)
        self._polynomials = program.polynomials
        self._settings = settings
        self.program = program = first_relaxation(program)
        """The linear program that HiGHS now holds."""
        self._is_integer = bool(program.integer.any())
        self._highs = _new_highs()
        self._highs.setOptionValue("output_flag", False)
        for option, value in HIGHS_OPTIONS.items():
            self._highs.setOptionValue(option, value)
        self._set_presolve(presolve or self._is_integer)
        matrix = program.matrix
        sense = highspy.ObjSense.kMaximize if program.maximise else highspy.ObjSense.kMinimize
        self._require(
            self._highs.passModel(
                *(matrix.width, matrix.height, len(matrix.values)),
                *(int(highspy.MatrixFormat.kRowwise), int(sense), 0.0, program.cost),
                *(program.lower, program.upper, program.row_lower, program.row_upper),
                *(matrix.starts, matrix.columns, matrix.values, program.integer.astype(np.int32)),
            )
        )

    def set_cost(self, cost: Floats) -> None:
        """Give costs to the first variables, and none to the rest. The program's sense stays."""
        cost = np.append(cost, np.zeros(len(self.program.cost) - len(cost)))
        self.program = replace(self.program, cost=cost)
        self._require(self._highs.changeColsCost(len(cost), np.arange(len(cost)), cost))

    def add_rows(
        self, rows: Sparse | Floats, lower: ArrayLike = -np.inf, upper: ArrayLike = np.inf
    ) -> Ints:
        """Add rows over the first variables, or all of them, and return their indices."""
        matrix = rows if isinstance(rows, Sparse) else Sparse.from_dense(rows)
        block = Block("added", matrix.height, numbers(matrix.height))
        return self._add_block(block, matrix, lower, upper)

    def set_lower(self, rows: list[int], lower: float) -> None:
        """Replace the lower bound of some rows."""
        bounds = self.program.row_lower.copy()
        bounds[rows] = lower
        self.program = replace(self.program, row_lower=bounds)
        for row in rows:
            self._require(self._highs.changeRowBounds(row, lower, self.program.row_upper[row]))

    def solve(self) -> Solution:
        return cut_until_non_negative(
            self._polynomials, self.solve_relaxed, self._add_block, self._solve_with
        )

    def _add_block(
        self, block: Block, rows: Sparse, lower: ArrayLike = 0.0, upper: ArrayLike = np.inf
    ) -> Ints:
        first = self.program.matrix.height
        self.program = self.program.with_rows(block, rows, lower, upper)
        bounds = self.program.row_lower[first:], self.program.row_upper[first:]
        entries = len(rows.values), rows.starts[:-1], rows.columns, rows.values
        self._require(self._highs.addRows(rows.height, *bounds, *entries))
        return np.arange(first, first + rows.height)

    def _solve_with(self, block: Block, rows: Sparse) -> Solution:
        return solve(self.program.with_rows(block, rows, 0.0, np.inf), self._settings)

    def solve_relaxed(self) -> Solution:
        """With the cuts made so far and no more: a bound, whose point may break a polynomial."""
        try:
            solution = self._run()
            if not (self._presolves and solution.status in (Status.INFEASIBLE, Status.UNBOUNDED)):
                return solution
        except UncertainError:
            pass
        # Presolve and an old basis are the usual causes of a slip, so settle doubt without them.
        self._highs.clearSolver()
        presolved = self._presolves
        self._set_presolve(False)
        try:
            return self._run()
        finally:
            self._set_presolve(presolved)

    def _run(self) -> Solution:
        highs, program = self._highs, self.program
        if (left := self._settings.seconds_left()) <= 0:
            return Solution(Status.TIME_LIMIT)
        # The simplex clock runs on from solve to solve; the branching clock starts afresh.
        highs.setOptionValue("time_limit", left + (0 if self._is_integer else highs.getRunTime()))
        if not self._is_integer:
            highs.setOptionValue("simplex_iteration_limit", most_pivots(program))
        if self._is_integer or len(program.matrix.values) > _BRIEF_ENTRIES:
            self._run_interruptibly()
        else:
            highs.run()
        status = _STATUSES.get(outcome := highs.getModelStatus())
        if outcome == _Model.kUnboundedOrInfeasible and program.cost.any():
            anywhere = solve(replace(program, cost=0 * program.cost), self._settings).status
            status = Status.UNBOUNDED if anywhere is Status.OPTIMAL else anywhere
        if status is None:
            raise solver_failure(_NAME, highs.modelStatusToString(outcome).lower())
        if status is Status.OPTIMAL:
            found = highs.getSolution()
            duals = None if self._is_integer else np.array(found.row_dual)
            return verified_optimum(_NAME, program, np.array(found.col_value), duals)
        return self._best_so_far() if status is Status.TIME_LIMIT else Solution(status)

    def _run_interruptibly(self) -> None:
        highs = self._highs
        hooks = highs.cbSimplexInterrupt, highs.cbIpmInterrupt, highs.cbMipInterrupt
        with deferred_interrupt() as pressed:
            for hook in hooks:
                hook.subscribe(lambda event: event.interrupt(pressed()))
            highs.run()
            for hook in hooks:
                hook.clear()

    def _best_so_far(self) -> Solution:
        if not self._is_integer:
            return Solution(Status.TIME_LIMIT)
        bound = self._highs.getInfo().mip_dual_bound
        stopped = Solution(Status.TIME_LIMIT, bound=bound if np.isfinite(bound) else None)
        if not (found := self._highs.getSolution()).value_valid:
            return stopped
        point = verified_point(_NAME, self.program, np.array(found.col_value))
        return replace(stopped, values=point, objective=self.program.objective(point))

    def _set_presolve(self, wanted: bool) -> None:
        self._presolves = wanted
        self._highs.setOptionValue("presolve", "choose" if wanted else "off")

    @staticmethod
    def _require(status: highspy.HighsStatus) -> None:
        if status == highspy.HighsStatus.kError:
            raise solver_failure(_NAME, "the program holds numbers that are too large for it")


def _new_highs() -> Any:
    """Its type stubs do not allow the 64-bit indices that it accepts."""
    return highspy.Highs()  # type: ignore[no-untyped-call]
