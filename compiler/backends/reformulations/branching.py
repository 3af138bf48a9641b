"""Branch and bound on what a solver's integrality tolerance let through.

A binary of 1e-6 counts as 0, yet opens a big-M row by M/10⁶; and two members of an SOS1 set may
both be a little above 0. Such a point fails our checks, but its objective is a bound. With its
integers and supports fixed, what remains is continuous: if that reaches the bound, it is optimal.
Otherwise the offending variable is fixed in each way, and the solver gets each branch.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.solution import Solution, Status
from prefdsl.compiler.backends.verification import OPTIMALITY, on_support, row_slacks
from prefdsl.ir.arrays import Floats


def repaired(
    program: Program, rejected: Floats, solve: Callable[[Program], Solution]
) -> Solution | None:
    """The program's solution, given an optimum that nearly meets it. None if nothing branches."""
    sign = -1.0 if program.maximise else 1.0
    bound = sign * program.objective(rejected)
    point = np.where(program.integer, np.round(rejected), rejected)

    def cost(solution: Solution) -> float:
        return np.inf if solution.objective is None else sign * solution.objective

    found = [solve(_fixed(program, point))]
    pending = _set_branches(program, point) or _integer_branches(program, point)
    can_branch = bool(pending)
    while found[-1].status in (Status.OPTIMAL, Status.INFEASIBLE):
        is_optimal = cost(best := min(found, key=cost)) <= bound + OPTIMALITY * (1 + abs(bound))
        if is_optimal or not pending:
            assumed = any(solution.within_big_m for solution in found)
            best = replace(best, duals=None, within_big_m=assumed)
            return best if is_optimal or can_branch else None
        found.append(solve(pending.pop()))
    return Solution(found[-1].status)


def _fixed(program: Program, point: Floats) -> Program:
    program = on_support(program, point)
    return replace(
        program,
        lower=np.where(program.integer, np.maximum(point, program.lower), program.lower),
        upper=np.where(program.integer, np.minimum(point, program.upper), program.upper),
        integer=np.zeros_like(program.integer),
    )


def _set_branches(program: Program, point: Floats) -> list[Program]:
    """Of the two largest members of the most violated set, one or the other is 0."""
    point = np.minimum(point, program.upper)
    pairs = [
        members[np.argsort(point[members])[-2:]]
        for sets in program.sos1
        for members in sets.members
        if np.count_nonzero(point[members] > 0) > 1
    ]
    worst = max(pairs, key=lambda pair: point[pair[0]], default=())
    return [_bounded(program, member, -np.inf, 0.0) for member in worst]


def _integer_branches(program: Program, point: Floats) -> list[Program]:
    """The largest integer term in the most violated row is below, at or above its value."""
    matrix = program.matrix
    breaches = -row_slacks(program, point).min(axis=0)[matrix.rows]
    is_open = (program.integer & (program.lower < program.upper))[matrix.columns] & (breaches > 0)
    if not is_open.any():
        return []
    entry = np.lexsort((np.abs(matrix.values), breaches * is_open))[-1]
    variable = matrix.columns[entry]
    value = point[variable]
    ranges = (-np.inf, value - 1), (value + 1, np.inf), (value, value)
    return [_bounded(program, variable, *ends) for ends in ranges]


def _bounded(program: Program, variable: int, least: float, most: float) -> Program:
    lower, upper = program.lower.copy(), program.upper.copy()
    lower[variable], upper[variable] = max(lower[variable], least), min(upper[variable], most)
    return replace(program, lower=lower, upper=upper)
