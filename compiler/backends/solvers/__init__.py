"""Solvers for a Program, each behind the same checks."""

from prefdsl.compiler.backends.solvers.choice import (
    SolverInfo,
    check_solver,
    installed_solvers,
    solve,
)

__all__ = ["SolverInfo", "check_solver", "installed_solvers", "solve"]
