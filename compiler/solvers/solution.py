"""What a solver hands back."""

from dataclasses import dataclass
from enum import Enum

from prefdsl.ir.arrays import Floats


class Status(Enum):
    """A solver failure is no status: it raises UncertainError."""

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
