"""Solvers for a Program, each behind the same checks."""

from prefdsl.compiler.backends.solvers.choice import (
    SolverInfo,
    can_solve,
    check_solver,
    installed_solvers,
    solve,
)

__all__ = ["SolverInfo", "can_solve", "check_solver", "installed_solvers", "solve"]
