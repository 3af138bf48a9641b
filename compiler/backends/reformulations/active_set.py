"""From near a convex quadratic program's optimum onto it: the primal active-set method.

With the active rows and bounds as equations A·x = b, the Karush-Kuhn-Tucker conditions are linear:

    Q·x + c = Aᵀλ,    A·x = b.

They may be singular, so they are regularised, and solved by iterative refinement. The point moves
towards that solution until a constraint blocks it, and joins the active set. If none does, the one
whose λ is furthest on the wrong side leaves. The steps are limited, so the start must be near.
"""

from contextlib import suppress

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.solution import Solution, SolverError
from prefdsl.compiler.backends.verification import FEASIBILITY, verified_optimum
from prefdsl.compiler.settings import check_time
from prefdsl.ir.arrays import Bools, Floats

_STEPS = 150
_REFINEMENTS = 6
_REGULARISATION = 1e-13
_ROUNDING = 1e-11


def polished(program: Program, point: Floats, binds: Bools, unit: float) -> Solution | None:
    """The optimum, if it is reached from the feasible point. `unit` is the objective's size.

    `binds` guesses which rows, and then which variables' bounds, are active.
    """
    assert program.quadratic is not None
    square, cost = program.quadratic.for_scipy() * (1 / unit), program.cost / unit
    rows = sparse.vstack([program.matrix.for_scipy(), sparse.identity(len(point))], format="csr")
    lower = np.concatenate([program.row_lower, program.lower])
    upper = np.concatenate([program.row_upper, program.upper])
    sizes = abs(rows)
    is_tight = FEASIBILITY * (1 + sizes @ np.abs(point)) >= [
        rows @ point - lower,
        upper - rows @ point,
    ]
    # 1 at the lower bound, -1 at the upper, and 0 if inactive.
    sides = np.where(lower == upper, 1, np.select(list(is_tight & binds), [1, -1]))
    for _ in range(_STEPS + int(is_tight.sum())):
        active, duals = np.flatnonzero(sides), np.zeros(len(sides))
        targets = np.where(sides > 0, lower, upper)[active]
        try:
            goal, duals[active] = _stationary(square, cost, rows[active], targets, point)
        except RuntimeError:  # SuperLU met a pivot of 0.
            break
        check_time()
        here, there = rows @ point, rows @ goal
        noise = _ROUNDING * (1 + sizes @ np.abs(goal))
        blocks = np.flatnonzero((sides == 0) & (np.maximum(lower - there, there - upper) > noise))
        if len(blocks):
            is_below = (there < lower)[blocks]
            room = np.where(is_below, (here - lower)[blocks], (upper - here)[blocks]).clip(0)
            beyond = np.maximum(lower - there, there - upper)[blocks]
            shares = room / (room + beyond)
            first = np.lexsort((-beyond, shares))[0]
            point = point + shares[first] * (goal - point)
            sides[blocks[first]] = 1 if is_below[first] else -1
            continue
        point, pulls = goal, -sides * duals * (lower != upper)
        if pulls.max() <= _ROUNDING * (1 + np.abs(duals).max()):
            with suppress(SolverError):
                return verified_optimum("it", program, point, unit * duals[: -len(point)])
            break
        sides[pulls.argmax()] = 0
    return None


def _stationary(
    square: sparse.csr_array, cost: Floats, rows: sparse.csr_array, targets: Floats, near: Floats
) -> tuple[Floats, Floats]:
    """x and λ. Where x is not determined, it stays near."""
    system = sparse.block_array([[square, rows.T], [rows, None]], format="csc")
    shifts = _REGULARISATION * np.append(1 + square.diagonal(), np.full(len(targets), -1.0))
    factors = splu(sparse.csc_array(system + sparse.diags_array(shifts)))
    found, side = np.pad(near, (0, len(targets))), np.concatenate([-cost, targets])
    for _ in range(_REFINEMENTS):
        found += factors.solve(side - system @ found)
    return found[: len(near)], -found[len(near) :]
