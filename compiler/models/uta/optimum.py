"""Optima of a Problem: by the built-in method, by a solver, or on a working set of rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from prefdsl.compiler.backends.interior.method import descend
from prefdsl.compiler.backends.interior.problem import Problem
from prefdsl.compiler.backends.interior.system import Iterate
from prefdsl.compiler.backends.solution import Solution, Status, solver_failure
from prefdsl.compiler.backends.solvers import solve
from prefdsl.compiler.numerics.row_generation import Violations, add_most_violated, generate_rows
from prefdsl.compiler.settings import Settings, time_limit_error
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.diagnostics import Diagnostic, UncertainError

if TYPE_CHECKING:
    from prefdsl.compiler.backends.solvers.highs import HighsSession

_FINEST = 1e-12
_STILL = 2e-11
_ENOUGH = 1e-6
_RESTARTED_ENOUGH = 1e-11
"""Only so close to the optimum does it not matter where the method started."""
_RESTART_GAP = 5e-5


@dataclass(frozen=True, eq=False)
class Optimum:
    x: Floats
    value: float
    """The linear part of the objective."""
    restart: Iterate | None = None
    """A point from which the method can go on to a problem with a slightly different objective."""


def interior_optimum(
    problem: Problem,
    settings: Settings,
    *,
    scale: float,
    precision: float = _FINEST,
    start: Iterate | None = None,
) -> Optimum | None:
    """None if the method fails. `scale` is the least size of objective that `precision` is of."""
    best, least, restart, idle = None, np.inf, None, 0
    for progress in descend(problem, settings, start):
        gap = progress.gap / max(abs(progress.objective), scale)
        if gap > _RESTART_GAP:
            restart = progress.iterate
        doubt = max(gap, 1e3 * (progress.infeasibility - _FINEST), precision)
        idle = 0 if doubt < 0.9 * least else idle + 1
        if doubt <= max(least, _RESTARTED_ENOUGH):
            # At a degenerate optimum x trails the gap by a square root, and would split ties.
            is_still = best is not None and _is_near(best.iterate.x, progress.iterate.x)
            best, least = progress, doubt
            if doubt <= max(precision, _RESTARTED_ENOUGH) and (is_still or precision > _FINEST):
                break
        elif least <= _ENOUGH and idle > 3:
            break
    if best is None or least > (_RESTARTED_ENOUGH if start else _ENOUGH):
        return None
    x = best.iterate.x
    return Optimum(x, float(problem.cost @ x + best.errors.sum()), restart)


def _is_near(before: Floats, after: Floats) -> bool:
    return bool(np.abs(after - before).max() <= _STILL * max(np.abs(after).max(), 1.0))


def solver_optimum(problem: Problem, settings: Settings) -> Optimum | None:
    """None if the problem is infeasible."""
    values = values_of(solve(problem.program("uta"), settings), settings)
    if values is None:
        return None
    x, errors, _ = np.split(values, np.cumsum([len(problem.cost), len(problem.errors)]))
    return Optimum(x, float(problem.cost @ x + errors.sum()))


def session_within(problem: Problem, level: float, settings: Settings) -> "HighsSession":
    """The points whose cost is within a level, for other costs to range over."""
    from prefdsl.compiler.backends.solvers.highs import HighsSession  # slow to load

    program = problem.program("uta")
    session = HighsSession(program, settings)
    session.add_rows(program.cost[None], upper=level)
    return session


def values_of(solution: Solution, settings: Settings) -> Floats | None:
    if solution.status is Status.TIME_LIMIT:
        raise time_limit_error()
    if solution.status is Status.UNBOUNDED:
        raise solver_failure(settings.solver, "it called a bounded program unbounded")
    return solution.values


def on_working_set(
    slack_at: Callable[[Floats], Floats],
    guess: Floats,
    optimum_of: Callable[[Ints], Floats | None],
    chosen: Bools,
) -> Floats | None:
    """Solve for the `chosen` rows and those tight at a guess; add those that the answer breaks.

    None from `optimum_of` ends the search.
    """
    batch, working = 200 + 10 * len(guess), chosen.copy()
    add_most_violated(working, slack_at(guess), ~chosen, batch)

    def violations(x: Floats | None) -> Violations | None:
        if x is None:
            return None
        slack = slack_at(x)
        if not (slack[~working] < -_FINEST * np.abs(x).max()).any():
            return None
        # Rows that are nearly tight would be the next to break, so they join too.
        return slack, ~working

    return generate_rows(working, optimum_of, violations, 2 * batch)


def numerical_doubt(cause: str) -> UncertainError:
    hint = "try fewer pieces or a lower degree"
    return UncertainError(Diagnostic("fit-uncertain", f"no certain fit: {cause}", hint=hint))
