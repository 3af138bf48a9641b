"""What a solver hands back."""

from dataclasses import dataclass
from enum import Enum

from prefdsl.ir.arrays import Floats
from prefdsl.ir.diagnostics import Diagnostic, InputError, UncertainError


class Status(Enum):
    """A solver failure is no status: it raises SolverError."""

    OPTIMAL = "optimal"
    INFEASIBLE = "infeasible"
    UNBOUNDED = "unbounded"
    TIME_LIMIT = "time limit"


@dataclass(frozen=True, eq=False)
class Solution:
    status: Status
    values: Floats | None = None
    """Checked against the program. At a time limit, the best point found, if any."""
    objective: float | None = None
    bound: float | None = None
    """No point does better than this."""
    duals: Floats | None = None
    """The objective's rate of change in each row's bound, where the solver gives it."""
    within_big_m: bool = False
    """The status and the bound hold only among the points within the SOS1 sets' assumed bounds."""
    solver: str = ""
    """Who solved it, as `--solver` names them."""


class SolverError(UncertainError):
    rejected: Floats | None = None
    """A point that the solver called optimal, and that failed a check."""


def solver_failure(solver: str, cause: str, rejected: Floats | None = None) -> SolverError:
    hint = "try another --solver; `prefdsl solvers` lists them"
    error = SolverError(Diagnostic("solver-failed", f"{solver} failed: {cause}", hint=hint))
    error.rejected = rejected
    return error


def missing_solver(message: str, hint: str) -> InputError:
    return InputError(Diagnostic("solver-missing", message, hint=hint))
