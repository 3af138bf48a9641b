"""Why a program has no optimum, shown by linear programs that do have one.

Phase 1 minimises the sum of elastic slacks on the rows: above 0, the program is infeasible, and the
duals are Farkas multipliers. A feasible program is unbounded if some direction d keeps every row
and bound, has Qd = 0 and improves the objective; the best d with |d| ≤ 1 is a second program.
So "infeasible" and "unbounded" rest on optima that can be checked, and not on a solver's status.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from prefdsl.compiler.backends.program import (
    Block,
    Program,
    ProgramBuilder,
    numbers,
    sparse,
)
from prefdsl.compiler.backends.solution import Solution, Status
from prefdsl.compiler.backends.verification import FEASIBILITY, OPTIMALITY, on_support
from prefdsl.ir.arrays import Floats


def diagnosed(program: Program, solve: Callable[[Program], Solution]) -> Solution | None:
    """INFEASIBLE, UNBOUNDED or TIME_LIMIT; None if neither is shown. There are no polynomials."""
    phase_one = solve(_with_elastic_rows(program))
    if phase_one.status is Status.TIME_LIMIT:
        return Solution(Status.TIME_LIMIT)
    if phase_one.values is None or phase_one.objective is None:
        return None
    # The duals bound that optimum only to within their own tolerance.
    if phase_one.objective > 2 * OPTIMALITY:
        return Solution(Status.INFEASIBLE)
    if phase_one.objective > FEASIBILITY or not program.cost.any():
        return None
    ray = solve(_directions(on_support(program, phase_one.values)))
    if ray.status is Status.TIME_LIMIT:
        return Solution(Status.TIME_LIMIT)
    is_unbounded = abs(ray.objective or 0.0) > OPTIMALITY * np.abs(program.cost).max()
    return Solution(Status.UNBOUNDED) if is_unbounded else None


def _with_elastic_rows(program: Program) -> Program:
    height, width = program.matrix.height, program.matrix.width
    builder = ProgramBuilder("phase 1")
    x = builder.variables("x", width, numbers(width), lower=program.lower, upper=program.upper)
    terms = [sparse(program.matrix, x)]
    for name, bounds, sign in ("under", program.row_lower, 1.0), ("over", program.row_upper, -1.0):
        rows = np.flatnonzero(np.isfinite(bounds))
        slack = builder.variables(
            name, len(rows), numbers(len(rows)), lower=0, cost=1, elastic=True
        )
        terms.append((rows, slack, sign))
    builder.constraints(
        "row", height, numbers(height), *terms, lower=program.row_lower, upper=program.row_upper
    )
    built = builder.build()
    integer = np.pad(program.integer, (0, len(built.cost) - width))
    return replace(built, integer=integer, sos1=program.sos1)


def _directions(program: Program) -> Program:
    def kept(bounds: Floats, otherwise: float) -> Floats:
        return np.where(np.isfinite(bounds), 0.0, otherwise)

    cone = replace(
        program,
        lower=kept(program.lower, -1.0),
        upper=kept(program.upper, 1.0),
        integer=np.zeros_like(program.integer),
        row_lower=kept(program.row_lower, -np.inf),
        row_upper=kept(program.row_upper, np.inf),
        quadratic=None,
    )
    if (square := program.quadratic) is None:
        return cone
    return cone.with_rows(Block("flat", square.height, numbers(square.height)), square, 0.0, 0.0)
