"""HiGHS, called directly: linear and mixed-integer programs, and polynomials by cutting planes."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from prefdsl.compiler.backends.program import Block, Program, numbers
from prefdsl.compiler.backends.reformulations.cutting_planes import (
    cut_until_non_negative,
    first_relaxation,
)
from prefdsl.compiler.backends.reformulations.linear_ends import with_linear_ends
from prefdsl.compiler.backends.solution import Solution, SolverError, Status, solver_failure
from prefdsl.compiler.backends.solvers.catalog import HIGHS_OPTIONS, Options
from prefdsl.compiler.backends.solvers.highs_model import NAME, HighsModel
from prefdsl.compiler.backends.verification import verified_optimum, verified_point
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats, Ints


def version(_name: str) -> str:
    return HighsModel(Settings(), {}).version()


def solve(program: Program, settings: Settings, options: Options) -> Solution:
    return HighsSession(program, settings, presolve=True, options=options).solve()


class HighsSession:
    """A program without a quadratic term, to change and solve again from the last basis.

    Variables and rows keep their indices. Cuts for polynomials are kept from solve to solve, as
    further rows, so take the indices of added rows from `add_rows`.
    """

    def __init__(
        self,
        program: Program,
        settings: Settings,
        *,
        presolve: bool = False,
        options: Options | None = None,
    ) -> None:
        program = with_linear_ends(program)
        self._polynomials = program.polynomials
        self._settings = settings
        self.program = program = first_relaxation(program)
        """The linear program that HiGHS now holds."""
        self._is_integer = bool(program.integer.any())
        self._presolves = presolve or self._is_integer
        self._model = HighsModel(settings, {**HIGHS_OPTIONS, **(options or {})})
        self._model.load(
            program.cost,
            (program.lower, program.upper),
            program.matrix,
            (program.row_lower, program.row_upper),
            maximise=program.maximise,
            integer=program.integer,
        )

    def set_cost(self, cost: Floats) -> None:
        """Give costs to the first variables, and none to the rest. The program's sense stays."""
        cost = np.append(cost, np.zeros(len(self.program.cost) - len(cost)))
        self.program = replace(self.program, cost=cost)
        self._model.set_cost(cost)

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
        changed = np.unique(np.array(rows, dtype=np.int64))
        self._model.set_row_bounds(changed, (bounds[changed], self.program.row_upper[changed]))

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
        self._model.add_rows(rows, bounds)
        return np.arange(first, first + rows.height)

    def _solve_with(self, block: Block, rows: Sparse) -> Solution:
        return solve(self.program.with_rows(block, rows, 0.0, np.inf), self._settings, {})

    def solve_relaxed(self) -> Solution:
        """With the cuts made so far and no more: a bound, whose point may break a polynomial."""
        with suppress(SolverError):
            solution = self._run(presolve=self._presolves)
            if not (self._presolves and solution.status in (Status.INFEASIBLE, Status.UNBOUNDED)):
                return solution
        # Presolve and an old basis are the usual causes of a slip, so settle doubt without them.
        self._model.restart()
        return self._run(presolve=False)

    def _run(self, *, presolve: bool) -> Solution:
        model, program = self._model, self.program
        model.set_option("presolve", "choose" if presolve else "off")
        status = model.run()
        if status is Status.TIME_LIMIT:
            return self._best_so_far() if self._is_integer else Solution(status)
        if status is Status.INFEASIBLE or status is Status.UNBOUNDED:
            return Solution(status)
        if status is None or (values := model.values()) is None:
            raise solver_failure(NAME, model.status_text())
        return verified_optimum(NAME, program, values, None if self._is_integer else model.duals())

    def _best_so_far(self) -> Solution:
        stopped = Solution(Status.TIME_LIMIT, bound=self._model.branching_bound())
        if (values := self._model.values()) is not None:
            with suppress(SolverError):
                point = verified_point(NAME, self.program, values)
                return replace(stopped, values=point, objective=self.program.objective(point))
        return stopped
