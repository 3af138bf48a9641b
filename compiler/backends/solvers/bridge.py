"""One solver, made to take any program: natively where it can, and else by reformulation.

A program loses one feature at a time until the solver takes it: SOS1 sets become binaries,
polynomials become cutting planes, and a quadratic objective becomes piecewise linear. A native
answer that fails its checks goes the same way. No other solver is ever asked.
"""

from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from time import monotonic

import numpy as np

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.reformulations.big_m import is_restriction, with_binaries
from prefdsl.compiler.backends.reformulations.branching import repaired
from prefdsl.compiler.backends.reformulations.cutting_planes import solve_by_cuts
from prefdsl.compiler.backends.reformulations.no_optimum import diagnosed
from prefdsl.compiler.backends.reformulations.piecewise_linear import PiecewiseLinear
from prefdsl.compiler.backends.solution import Solution, SolverError, Status, solver_failure
from prefdsl.compiler.backends.solvers.catalog import Ability, Options, needs, solver_kind
from prefdsl.compiler.backends.verification import verified_optimum, verified_point
from prefdsl.compiler.settings import Settings

_CURVED = Ability.POLYNOMIAL | Ability.QUADRATIC
_PATIENCE, _ENTRIES_TO_PATIENCE = 0.9, 20_000
"""Seconds for a small linear program, and the size at which it has grown fourfold."""


class Bridge:
    def __init__(self, settings: Settings, options: Options | None = None) -> None:
        self._settings, self._name = settings, settings.solver
        self._kind = solver_kind(settings.solver)
        self._options = options or {}

    def solve(self, program: Program) -> Solution:
        """The solution may have values and duals for variables and rows beyond the program's."""
        if (program.lower > program.upper).any() or (program.row_lower > program.row_upper).any():
            return Solution(Status.INFEASIBLE)
        try:
            return self._lowered(program)
        except SolverError as error:
            if program.is_discrete and error.rejected is not None:
                point = error.rejected[: len(program.cost)]
                if solution := repaired(program, point, self.solve):
                    return solution
            elif program.integer.any() and self._has_infeasible_relaxation(program):
                return Solution(Status.INFEASIBLE)
            error.rejected = None
            raise

    def _has_infeasible_relaxation(self, program: Program) -> bool:
        """That is where GLPK's presolver for integers can abort."""
        relaxed = replace(program, integer=np.zeros_like(program.integer), sos1=())
        with suppress(SolverError):
            return self.solve(relaxed).status is Status.INFEASIBLE
        return False

    def _lowered(self, program: Program) -> Solution:
        needed, abilities = needs(program), self._kind.abilities
        if self._kind.needs_bounded_objective and not _is_bounded(program):
            abilities &= ~Ability.SOS1
        if needed in abilities:
            try:
                return self._natively(program)
            except SolverError:
                if not needed & _CURVED:
                    raise
        if Ability.SOS1 in needed & ~abilities:
            solution = Bridge(self._settings, self._kind.big_m_options).solve(
                with_binaries(program)
            )
            if solution.values is not None:
                point = solution.values[: len(program.cost)]
                solution = replace(solution, values=verified_point(self._name, program, point))
            return replace(solution, within_big_m=is_restriction(program))
        if program.semidefinite or (Ability.QUADRATIC in needed and program.is_discrete):
            raise solver_failure(self._name, "it cannot take a program of this kind")
        if Ability.POLYNOMIAL in needed and (needed & Ability.QUADRATIC) in abilities:
            return solve_by_cuts(program, self.solve)[0]
        assert program.quadratic is not None
        chords = PiecewiseLinear(program.quadratic, partial(self._natively, roughly=True))
        return solve_by_cuts(program, chords.solve)[0]

    def _natively(
        self, program: Program, *, diagnose: bool = True, roughly: bool = False
    ) -> Solution:
        """`roughly` takes any feasible point that the solver calls optimal, whatever its duals."""
        kind = self._kind
        failure = solver_failure(self._name, "it found no optimum, and could not show why")

        @cache
        def diagnosis() -> Solution | None:
            if diagnose and not (program.polynomials or program.semidefinite):
                with suppress(SolverError):
                    return diagnosed(program, partial(self._natively, diagnose=False))
            return None

        attempts = (program.is_discrete and kind.discrete_attempts) or kind.attempts
        for options in attempts:
            try:
                solution = self._attempt(program, options, is_last=options is attempts[-1])
            except SolverError as error:
                if program.is_discrete and error.rejected is not None:
                    raise
                if roughly and error.rejected is not None:
                    with suppress(SolverError):
                        return verified_optimum(self._name, program, error.rejected, None)
                failure = error
                continue
            if kind.certifies or _is_final(solution.status, program):
                return solution
            if diagnosis():
                break
        if shown := diagnosis():
            return shown
        raise failure

    def _attempt(self, program: Program, options: Options, *, is_last: bool) -> Solution:
        settings, options = self._settings, {**options, **self._options}
        if self._kind.may_cycle and not is_last:
            patience = _PATIENCE * (1 + len(program.matrix.values) / _ENTRIES_TO_PATIENCE) ** 2
            settings = replace(settings, deadline=min(settings.deadline, monotonic() + patience))
        solution: Solution = import_module(self._kind.module).solve(program, settings, options)
        if solution.status is Status.TIME_LIMIT and settings.deadline < self._settings.deadline:
            raise solver_failure(self._name, "it cycled")
        return solution


def _is_final(status: Status, program: Program) -> bool:
    if status is Status.INFEASIBLE:
        # Branch and bound leaves no short certificate, so there the solver's word must do.
        # But some say "infeasible" for "infeasible or unbounded".
        return program.is_discrete and _is_bounded(program)
    return status is not Status.UNBOUNDED


def _is_bounded(program: Program) -> bool:
    """Whether the bounds on the variables alone bound the objective."""
    best = np.where((program.cost > 0) == program.maximise, program.upper, program.lower)
    return bool(np.isfinite(best[program.cost != 0]).all())
