"""Non-negativity on [0, 1] as the limit of linear programs.

p(t) ≥ 0 for all t is one linear row for each t. Keeping finitely many gives a relaxation, whose
optimum is a bound. Each round finds the local minima of the optimal p from the roots of p′, and
adds rows where they are negative. When none is, the relaxation's optimum is the program's.

A dip of depth δ between two rows has a width near √δ. One row at its bottom would divide δ by 4;
a few rows spread across it divide δ by 36 or so, for the price of one more re-solve.

Where many points are optimal, each round can return another one with new dips. So when the bound
stands still, rows that are sufficient are tried too: if they reach the bound, that is an optimum.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from prefdsl.compiler.backends.program import Block, NonNegativePolynomial, Program
from prefdsl.compiler.backends.reformulations.point_rows import Places, rows_at
from prefdsl.compiler.backends.reformulations.subdivision import sufficient_rows
from prefdsl.compiler.backends.solution import Solution, SolverError, Status, solver_failure
from prefdsl.compiler.numerics.bernstein import basis_at, turning_points
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.ir.arrays import Floats
from prefdsl.ir.diagnostics import UncertainError

CUT = "cut"
_DEPTH = 2e-10
"""Shallower dips are left, being within the tolerance to which solvers meet their rows."""
_STALLED_DEPTH = 1e-7
_GAP = 5e-7
"""Relative; rounding among nearly parallel cuts moves a bound by about this much."""
_ROUNDS = 200
_ACROSS = np.linspace(-1, 1, 7)[1:-1]


def first_relaxation(program: Program) -> Program:
    """Rows at Chebyshev points, in the place of the polynomials."""
    if not program.polynomials:
        return program
    places = [
        (polynomial, np.sin(np.linspace(0, np.pi / 2, 2 * len(polynomial.coefficients) + 1)) ** 2)
        for polynomial in program.polynomials
    ]
    cuts = rows_at(CUT, [(each, points.tolist()) for each, points in places], len(program.cost))
    return replace(program.with_rows(*cuts, 0.0, np.inf), polynomials=())


def cut_until_non_negative(
    polynomials: Sequence[NonNegativePolynomial],
    solve: Callable[[], Solution],
    add_cuts: Callable[[Block, Sparse], object],
    solve_with: Callable[[Block, Sparse], Solution],
) -> Solution:
    """Alternate between solving a relaxation and adding rows, each at least 0, to it.

    `solve_with` solves the relaxation with further rows, and does not keep them.
    """
    previous, bound, solution = np.inf, None, Solution(Status.INFEASIBLE)
    for _ in range(_ROUNDS):
        try:
            solution = solve()
        except SolverError:
            # Cuts so shallow are nearly parallel to earlier ones, and the last point will do.
            if previous > _STALLED_DEPTH:
                raise
            return solution
        if solution.status is Status.UNBOUNDED and polynomials:
            raise solver_failure("the cutting-plane method", "its relaxation is unbounded")
        if solution.values is None:
            stopped = solution.status is Status.TIME_LIMIT and solution.bound is None
            return replace(solution, bound=bound) if stopped else solution
        depth, places = _dips(polynomials, solution.values)
        # A solver whose own tolerance is coarser than _DEPTH stops making progress.
        if not places or previous / 1.5 <= depth <= _STALLED_DEPTH:
            return solution
        if solution.status is Status.TIME_LIMIT:
            return Solution(Status.TIME_LIMIT, bound=solution.bound)
        if _is_close(solution.bound, bound):
            with suppress(UncertainError):
                inner = solve_with(*sufficient_rows(polynomials, solution.values))
                if inner.status is Status.OPTIMAL and _is_close(inner.objective, solution.bound):
                    return replace(solution, values=inner.values, objective=inner.objective)
        previous, bound = depth, solution.bound
        add_cuts(*rows_at(CUT, places, len(solution.values)))
    raise solver_failure("the cutting-plane method", f"it did not settle in {_ROUNDS} rounds")


def solve_by_cuts(
    program: Program, solve: Callable[[Program], Solution]
) -> tuple[Solution, Program]:
    """For a solver that starts afresh each round. Also gives the last relaxation."""
    relaxation = first_relaxation(program)

    def add_cuts(block: Block, rows: Sparse) -> None:
        nonlocal relaxation
        relaxation = relaxation.with_rows(block, rows, 0.0, np.inf)

    solution = cut_until_non_negative(
        program.polynomials,
        lambda: solve(relaxation),
        add_cuts,
        lambda block, rows: solve(relaxation.with_rows(block, rows, 0.0, np.inf)),
    )
    return solution, relaxation


def _is_close(one: float | None, other: float | None) -> bool:
    return one is not None and other is not None and abs(one - other) <= _GAP * abs(one) + 1e-11


def _dips(polynomials: Sequence[NonNegativePolynomial], values: Floats) -> tuple[float, Places]:
    """The depth of the deepest dip below 0, and places across each dip."""
    deepest, places = 0.0, []
    for polynomial in polynomials:
        coefficients = polynomial.coefficients @ values[polynomial.variables]
        size = max(1.0, float(np.abs(coefficients).max()))
        if coefficients.min() >= -_DEPTH * size:
            continue
        degree = len(coefficients) - 1
        turns, heights = turning_points(coefficients)
        turns, depths = turns[1:-1], -heights[1:-1]
        bends = basis_at(degree - 2, turns) @ np.diff(coefficients, 2) * degree * (degree - 1)
        low = (depths > _DEPTH * size) & (bends >= 0)
        if low.any():
            reach = np.sqrt(2 * depths[low] / np.maximum(bends[low], 50 * depths[low]))
            points = np.clip(turns[low, None] + reach[:, None] * _ACROSS, 0, 1)
            places.append((polynomial, sorted(set(points.ravel().tolist()))))
            deepest = max(deepest, float(depths[low].max()) / size)
    return deepest, places
