"""Polynomial conditions in formats that hold linear rows only."""

from dataclasses import replace

import numpy as np

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.reformulations.cutting_planes import (
    CUT,
    first_relaxation,
    solve_by_cuts,
)
from prefdsl.compiler.backends.solvers.choice import solve
from prefdsl.compiler.settings import Settings

_NOTICE = (
    "This is a RELAXATION. The exact model asks that polynomials be non-negative on whole "
    f"intervals; the rows named `{CUT}` ask it at finitely many points. Points were added until "
    "the optimum here was the exact model's. With other costs or rows it is only a bound. For the "
    "exact model, use the format nl, or sdpa if the objective is linear."
)


def with_converged_cuts(program: Program, notice: str = _NOTICE) -> Program:
    """A program with no polynomials and the same optimum. Finding the cuts takes a solve."""
    if not program.polynomials:
        return program
    solution, relaxation = solve_by_cuts(program, lambda relaxed: solve(relaxed, Settings()))
    if solution.values is not None and solution.duals is not None:
        # Of the later cuts, keep those that hold the optimum in place: the rest only crowd them.
        is_idle = np.abs(solution.duals) <= np.maximum(relaxation.matrix @ solution.values, 0)
        is_idle[: first_relaxation(program).matrix.height] = False
        relaxation = replace(relaxation, row_lower=np.where(is_idle, -np.inf, relaxation.row_lower))
    return replace(relaxation, comments=(*program.comments, notice))
