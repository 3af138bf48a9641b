"""Checks of a solver's answer that use the program alone: feasibility and the KKT conditions."""

from dataclasses import replace

import numpy as np

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.solution import Solution, Status, solver_failure
from prefdsl.compiler.numerics.bernstein import lowest_value
from prefdsl.ir.arrays import Floats

FEASIBILITY = 1e-7
INTEGER_FEASIBILITY = 2e-6
OPTIMALITY = 1e-6
_LARGEST = 1e13
"""In a program of ordinary units, a larger value is a solver's stand-in for infinity."""


def verified_optimum(
    solver: str, program: Program, values: Floats, duals: Floats | None
) -> Solution:
    """Raises UncertainError unless the point is feasible, and optimal by the duals if given."""
    point = verified_point(solver, program, values)
    if duals is not None and not (residual := suboptimality(program, point, duals)) <= OPTIMALITY:
        cause = f"its answer misses the optimality conditions by {residual:.1e}"
        raise solver_failure(solver, cause, point)
    objective = program.objective(point)
    return Solution(Status.OPTIMAL, point, objective, objective, duals)


def verified_point(solver: str, program: Program, values: Floats) -> Floats:
    """The point, moved onto its bounds and whole numbers, if it then meets every constraint."""
    if not np.isfinite(values).all():
        raise solver_failure(solver, "its answer holds values that are not numbers")
    if np.abs(values).max(initial=0.0) > _LARGEST:
        raise solver_failure(solver, "its answer holds values too large to check", values)
    point, tolerance = values, FEASIBILITY
    if program.integer.any():
        point, tolerance = np.where(program.integer, np.round(values), values), INTEGER_FEASIBILITY
    upper = program.upper
    if program.sos1:
        upper, tolerance = on_support(program, values).upper, INTEGER_FEASIBILITY
    point = np.minimum(np.maximum(point, program.lower), upper)
    moved = (np.abs(point - values) / (1 + np.abs(values))).max(initial=0.0)
    below = (program.lower - point).max(initial=0.0)
    if (miss := max(moved, below, infeasibility(program, point))) > tolerance:
        raise solver_failure(solver, f"its answer breaks a constraint by {miss:.1e}", values)
    return point


def without_terms(program: Program) -> Solution:
    """The solution of a program whose rows and objective are empty sums."""
    if (program.row_lower > 0).any() or (program.row_upper < 0).any():
        return Solution(Status.INFEASIBLE)
    point = np.clip(0.0, program.lower, program.upper)
    return verified_optimum("the bounds", program, point, np.zeros(program.matrix.height))


def on_support(program: Program, values: Floats) -> Program:
    """Without SOS1 sets: in each, all members but the largest at the point are fixed at 0."""
    upper = program.upper.copy()
    for sets in program.sos1:
        order = np.argsort(-values[sets.members], axis=1, kind="stable")
        upper[np.take_along_axis(sets.members, order[:, 1:], axis=1)] = 0.0
    return replace(program, upper=upper, sos1=())


def row_slacks(program: Program, point: Floats) -> Floats:
    """Each row's distance from its lower and from its upper bound, relative to its terms' size."""
    matrix = program.matrix
    terms = matrix.values * point[matrix.columns]
    activity = matrix.row_sums(terms)
    slacks = np.array([activity - program.row_lower, program.row_upper - activity])
    return np.asarray(slacks / (1 + matrix.row_sums(np.abs(terms))))


def infeasibility(program: Program, point: Floats) -> float:
    """The worst breach of a row, polynomial or matrix, relative to the size of its terms."""
    worst = float(-np.min(row_slacks(program, point), initial=0.0))
    for polynomial in program.polynomials:
        coefficients = polynomial.coefficients @ point[polynomial.variables]
        if coefficients.min() < 0:
            worst = max(worst, -lowest_value(coefficients) / (1 + np.abs(coefficients).max()))
    for entries in program.semidefinite:
        worst = max(worst, _negativity(point[entries]))
    return worst


def suboptimality(program: Program, point: Floats, duals: Floats) -> float:
    """How far the point and the rows' duals are from the Karush-Kuhn-Tucker conditions.

    The gradient less the rows' pull leaves a force on each variable. Each force and each dual must
    press on a bound that exists, and the sum of force times distance to that bound is the duality
    gap. The program must hold no polynomials, since the duals say nothing of them.
    """
    sign = -1.0 if program.maximise else 1.0
    matrix = program.matrix
    gradient = program.cost
    if program.quadratic is not None:
        gradient = gradient + program.quadratic @ point
    pulls = matrix.values * duals[matrix.rows]
    forces = sign * (gradient - matrix.column_sums(pulls))
    size = 1 + np.abs(gradient).max(initial=0.0) + np.abs(pulls).max(initial=0.0)
    gap = unheld = 0.0
    for entries in program.semidefinite:
        dual = forces[entries] * (1 + np.eye(len(entries))) / 2
        gap += abs(float((dual * point[entries]).sum()))
        unheld = max(unheld, -float(np.linalg.eigvalsh(dual)[0]))
        forces[entries] = 0.0
    for force, place, lower, upper in (
        (forces, point, program.lower, program.upper),
        (sign * duals, matrix @ point, program.row_lower, program.row_upper),
    ):
        distance = place - np.where(force > 0, lower, upper)
        # So far from its bound, a force counts as a residual and not as part of the gap.
        free = np.abs(distance) > 1e3 * (1 + np.abs(place))
        gap += float(force @ np.where(free, 0.0, distance))
        unheld = max(unheld, float(np.abs(force[free]).max(initial=0.0)))
    return float(np.max([unheld / size, gap / (1 + np.abs(gradient) @ np.abs(point))]))


def _negativity(matrix: Floats) -> float:
    eigenvalues = np.linalg.eigvalsh(matrix)
    return float(-eigenvalues[0] / (1 + np.abs(eigenvalues).max()))
