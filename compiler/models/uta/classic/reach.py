"""How far a linear row can go over the functions, of any size, whose error is within a level."""

from functools import cached_property
from typing import TYPE_CHECKING

from prefdsl.compiler.backends.interior.elimination import Elimination
from prefdsl.compiler.models.uta.classic.first_stage import WIDEST_SPAN, FirstStage
from prefdsl.compiler.models.uta.optimum import (
    interior_optimum,
    numerical_doubt,
    session_within,
    values_of,
)
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats
from prefdsl.ir.diagnostics import UncertainError

if TYPE_CHECKING:
    from prefdsl.compiler.backends.solvers.highs import HighsSession

LARGEST_SPAN = 2.0
"""The bounds hold for functions up to this span, with as much again to spare."""

_MOST_SIMPLEX_ROWS = 180
"""Beyond this, the built-in method, where its steps take linear time, beats a warm simplex."""
_SHRINK = 10.0
"""Leaves room below the limit on the span for a row that is small beside the span."""


class Reach:
    def __init__(self, stage: FirstStage, level: float, settings: Settings) -> None:
        self.stage, self.level, self.settings = stage, level, settings
        height = len(stage.problem.rhs)
        is_linear = Elimination(stage.problem.errors, height).is_linear
        self._is_interior = is_linear and height > _MOST_SIMPLEX_ROWS

    def __call__(self, row: Floats, *, exact: bool = False) -> tuple[float, Floats]:
        """A bound, and parameters that attain it. Unless `exact`, polynomials may dip below 0."""
        if self._is_interior:
            return self._by_interior(row) or self._by_simplex(row, exact=exact)
        try:
            return self._by_simplex(row, exact=exact)
        except UncertainError:
            self.settings.check_time()
            if found := self._by_interior(row):
                return found
            raise

    def _by_interior(self, row: Floats) -> tuple[float, Floats] | None:
        """By the least error at a fixed value of the row."""
        problem = self.stage.normalised(_SHRINK * row)
        found = interior_optimum(problem, self.settings, scale=1e-4, precision=1e-6)
        if not found or found.value * _SHRINK * WIDEST_SPAN <= self.level:
            return None
        x = found.x[: len(row)] * self.level / found.value
        return max(float(row @ x), 2 * LARGEST_SPAN / WIDEST_SPAN / _SHRINK), x

    def _by_simplex(self, row: Floats, *, exact: bool) -> tuple[float, Floats]:
        session = self._session
        session.set_cost(-row)
        values = values_of(session.solve() if exact else session.solve_relaxed(), self.settings)
        if values is None:
            raise numerical_doubt("the fits were lost while placing the peaks of free criteria")
        return float(row @ values[: len(row)]), values[: len(row)]

    @cached_property
    def _session(self) -> "HighsSession":
        return session_within(self.stage.problem, self.level, self.settings)
