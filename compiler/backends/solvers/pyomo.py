"""Any solver that Pyomo knows, as `pyomo:NAME`. Polynomials are met by cutting planes."""

import io
import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pyomo.environ as pyo
from pyomo.common.log import LoggingIntercept
from pyomo.common.tee import capture_output

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.reformulations.cutting_planes import solve_by_cuts
from prefdsl.compiler.backends.solution import Solution, Status, missing_solver, solver_failure
from prefdsl.compiler.backends.solvers.catalog import HIGHS_OPTIONS, PYOMO_PREFIX
from prefdsl.compiler.backends.solvers.interrupts import remembered_interrupt
from prefdsl.compiler.backends.translation.pyomo_model import Translation, translate
from prefdsl.compiler.backends.verification import OPTIMALITY, verified_optimum
from prefdsl.compiler.settings import Settings

_STATUSES = {
    "optimal": Status.OPTIMAL,
    "globallyOptimal": Status.OPTIMAL,
    "locallyOptimal": Status.OPTIMAL,
    "infeasible": Status.INFEASIBLE,
    "unbounded": Status.UNBOUNDED,
    "maxTimeLimit": Status.TIME_LIMIT,
}
IPOPT_OPTIONS = {"tol": 1e-10, "bound_relax_factor": 0.0, "mu_strategy": "adaptive"}
_OPTIONS: dict[str, dict[str, Any]] = {
    "highs": HIGHS_OPTIONS,
    "appsi_highs": HIGHS_OPTIONS,
    "ipopt": IPOPT_OPTIONS,
}
_MAGNIFICATION = 1024.0
"""Where a solver's options are not known, larger rows make its usual tolerance of 1e-6 enough."""
_COMMON = ("highs", "cbc", "glpk", "scip", "scip_direct", "gurobi", "cplex", "xpress", "mosek")


def common_names() -> list[str]:
    """Pyomo takes any program on the path for a solver, so there is no full list."""
    return [PYOMO_PREFIX + name for name in _COMMON]


def version(name: str) -> str:
    solver = _solver(name)
    with _quiet():
        return ".".join(map(str, (solver.version() or ())[:3]))


def solve(program: Program, settings: Settings) -> Solution:
    name = settings.solver
    options = _OPTIONS.get(name.removeprefix(PYOMO_PREFIX), {})
    return solve_by_cuts(program, lambda rows: run(name, _solver(name), rows, settings, options))[0]


def run(
    name: str, solver: Any, program: Program, settings: Settings, options: dict[str, Any]
) -> Solution:
    """Solve a program without polynomials with a solver object of Pyomo's."""
    factor = 1.0 if options else _MAGNIFICATION
    translation = translate(_magnified(program, factor))
    model = translation.model
    if not program.integer.any():
        model.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
    if (left := settings.seconds_left()) <= 0:
        return Solution(Status.TIME_LIMIT)
    # Several solvers take whole seconds only.
    limit = {"timelimit": math.ceil(left)} if math.isfinite(left) else {}
    try:
        with remembered_interrupt(), _quiet():
            results = _results(solver, model, load_solutions=False, options=dict(options), **limit)
            condition = str(results.solver.termination_condition)
            if (status := _STATUSES.get(condition)) is Status.OPTIMAL:
                model.solutions.load_from(results)
    except Exception as error:  # Pyomo's interfaces share no class of errors.
        status, condition = None, str(error).strip().partition("\n")[0] or type(error).__name__
    if status is None and settings.seconds_left() <= 0:
        return Solution(Status.TIME_LIMIT)
    if status is None:
        raise solver_failure(name, condition)
    if status is not Status.OPTIMAL:
        return Solution(status)
    solution = _read_optimum(name, program, translation, factor)
    if program.integer.any():
        _require_closed_gap(name, results.problem)
    return solution


def _magnified(program: Program, factor: float) -> Program:
    return replace(
        program,
        matrix=replace(program.matrix, values=factor * program.matrix.values),
        row_lower=factor * program.row_lower,
        row_upper=factor * program.row_upper,
    )


def _results(solver: Any, model: Any, **arguments: Any) -> Any:
    try:
        return solver.solve(model, **arguments)
    except NotImplementedError:  # The interface gives no duals.
        model.del_component("dual")
        return solver.solve(model, **arguments)


def _read_optimum(name: str, program: Program, translation: Translation, factor: float) -> Solution:
    # A variable that appears in no row is not sent to the solver, and gets no value.
    resting = np.clip(0.0, program.lower, program.upper).tolist()
    values = [
        rest if variable.value is None else variable.value
        for variable, rest in zip(translation.variables, resting, strict=True)
    ]
    duals = None
    if found := translation.model.component("dual"):
        duals = np.zeros(program.matrix.height)
        for row, constraint in translation.constraints.items():
            duals[row] = factor * found.get(constraint, 0.0)
    return verified_optimum(name, program, np.array(values, dtype=np.float64), duals)


def _require_closed_gap(name: str, problem: Any) -> None:
    """By default, many solvers call a point optimal when it is within 0.01% of their bound."""
    lower, upper = problem.lower_bound, problem.upper_bound
    if lower is None or upper is None or not math.isfinite(upper - lower):
        return
    if abs(upper - lower) > OPTIMALITY * (1 + abs(upper)):
        raise solver_failure(name, "it stopped before it had proved its answer optimal")


def _solver(name: str) -> Any:
    short = name.removeprefix(PYOMO_PREFIX)
    with _quiet():
        solver = pyo.SolverFactory(short)
        if solver.available(exception_flag=False):
            return solver
    hint = f"install {short} and put it on the path; `prefdsl solvers` lists what is there"
    raise missing_solver(f"Pyomo cannot find the solver `{short}`", hint)


@contextmanager
def _quiet() -> Iterator[None]:
    """Pyomo logs to standard output, where the results go."""
    with capture_output(io.StringIO()), LoggingIntercept(io.StringIO(), "pyomo", logging.ERROR):
        yield
