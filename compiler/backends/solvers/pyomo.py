"""Any solver that Pyomo knows, as `pyomo:NAME`."""

import io
import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pyomo.environ as pyo
from pyomo.common.log import LoggingIntercept
from pyomo.common.tee import capture_output
from pyomo.common.tempfiles import TempfileManager

from prefdsl.compiler.backends.program import Block, Program, numbers
from prefdsl.compiler.backends.reformulations.copied_members import with_copied_members
from prefdsl.compiler.backends.solution import (
    Solution,
    SolverError,
    Status,
    missing_solver,
    solver_failure,
)
from prefdsl.compiler.backends.solvers.catalog import PYOMO_PREFIX, Options, solver_kind
from prefdsl.compiler.backends.solvers.interrupts import remembered_interrupt
from prefdsl.compiler.backends.translation.pyomo_model import Translation, translate
from prefdsl.compiler.backends.verification import (
    FEASIBILITY,
    OPTIMALITY,
    row_slacks,
    verified_optimum,
    without_terms,
)
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats

_STATUSES = {
    "optimal": Status.OPTIMAL,
    "globallyOptimal": Status.OPTIMAL,
    "locallyOptimal": Status.OPTIMAL,
    "infeasible": Status.INFEASIBLE,
    "unbounded": Status.UNBOUNDED,
    "maxTimeLimit": Status.TIME_LIMIT,
}
_MAGNIFICATION = 1024.0


@cache
def version(name: str) -> str:
    solver = _solver(name)
    with _quiet():
        return ".".join(map(str, (solver.version() or ())[:3]))


def solve(program: Program, settings: Settings, options: Options) -> Solution:
    name = settings.solver
    solver = _solver(name)
    if name == f"{PYOMO_PREFIX}cbc":
        # CBC reads SOS1 sets from an LP file, though Pyomo's interface does not say so.
        solver._capabilities.sos1 = True
        # Pyomo would start CBC a second time for each solve, to ask for its version.
        solver.version = partial(tuple, [int(part) for part in version(name).split(".") if part])
    return run(name, solver, with_copied_members(program), settings, options)


def run(name: str, solver: Any, program: Program, settings: Settings, options: Options) -> Solution:
    """Solve a program without polynomials with a solver object of Pyomo's."""
    if not (len(program.matrix.values) or program.cost.any() or program.quadratic):
        return without_terms(program)  # Pyomo would have nothing to send.
    magnifies = solver_kind(settings.solver).has_fixed_tolerances and not program.is_discrete
    factor = _MAGNIFICATION if magnifies else 1.0
    translation = translate(_unnamed(_magnified(program, factor)))
    model = translation.model
    if not program.is_discrete:
        model.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
    if (left := settings.seconds_left()) <= 0:
        return Solution(Status.TIME_LIMIT)
    # Several solvers take whole seconds only.
    limit = {"timelimit": math.ceil(left)} if math.isfinite(left) else {}
    try:
        with remembered_interrupt(), _quiet(), _temporary_files():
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
    solution = _read_optimum(name, program, translation)
    if program.is_discrete:
        _require_closed_gap(name, results.problem)
    return solution


def _unnamed(program: Program) -> Program:
    """The user's names take time to make, and a solver has no use for them."""
    height, width = program.matrix.height, program.matrix.width
    return replace(
        program,
        title="program",
        variables=(Block("x", width, numbers(width)),),
        constraints=(Block("row", height, numbers(height)),),
        sos1=tuple(
            replace(sets, block=Block("set", sets.block.size, numbers(sets.block.size)))
            for sets in program.sos1
        ),
    )


def _magnified(program: Program, factor: float) -> Program:
    """The same point and duals are optimal."""
    square = program.quadratic
    return replace(
        program,
        cost=factor * program.cost,
        quadratic=square and replace(square, values=factor * square.values),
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


def _read_optimum(name: str, program: Program, translation: Translation) -> Solution:
    # A variable that appears in no row is not sent to the solver, and gets no value.
    resting = np.clip(0.0, program.lower, program.upper).tolist()
    values = [
        rest if variable.value is None else variable.value
        for variable, rest in zip(translation.variables, resting, strict=True)
    ]
    point, duals = np.array(values, dtype=np.float64), None
    if found := translation.model.component("dual"):
        duals = np.zeros(program.matrix.height)
        for row, constraint in translation.constraints.items():
            duals[row] = found.get(constraint, 0.0)
        if name == f"{PYOMO_PREFIX}scip":
            duals = _with_bound_duals(program, point, duals)
    try:
        return verified_optimum(name, program, point, duals)
    except SolverError:
        if name != f"{PYOMO_PREFIX}cbc" or duals is None:
            raise
    # CBC prints eight digits. The module is slow to import.
    from prefdsl.compiler.backends.reformulations.rounded_vertex import refined_duals

    return verified_optimum(name, program, point, refined_duals(program, point, duals))


def _with_bound_duals(program: Program, point: Floats, duals: Floats) -> Floats:
    """SCIP turns a row of one variable into a bound, and reports no usable dual for it."""
    matrix, sign = program.matrix, -1.0 if program.maximise else 1.0
    is_single = np.diff(matrix.starts) == 1
    duals = np.where(is_single, 0.0, duals)
    forces = program.cost - matrix.column_sums(matrix.values * duals[matrix.rows])
    slacks = row_slacks(program, point)
    for row in np.flatnonzero(is_single).tolist():
        column, value = matrix.columns[matrix.starts[row]], matrix.values[matrix.starts[row]]
        if slacks[int(sign * forces[column] / value < 0), row] <= FEASIBILITY:
            duals[row], forces[column] = forces[column] / value, 0.0
    return duals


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


@contextmanager
def _temporary_files() -> Iterator[None]:
    """Pyomo leaves its files behind when a solve is cut short."""
    ours = TempfileManager.push()
    try:
        yield
    finally:
        while TempfileManager.pop() is not ours:
            pass
