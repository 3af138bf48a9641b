"""How far a linear row can go over the functions, of any size, whose error is within a level."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from prefdsl.compiler.settings import Settings
from prefdsl.compiler.uta.classic.first_stage import WIDEST_SPAN, FirstStage
from prefdsl.compiler.uta.optimum import interior_optimum, numerical_doubt, values_of
from prefdsl.ir.arrays import Floats

if TYPE_CHECKING:
    from prefdsl.compiler.solvers.highs import HighsSession

LARGEST_SPAN = 2.0
"""The bounds hold for functions up to this span, with as much again to spare."""

_MOST_SIMPLEX_ROWS = 500
"""Beyond this, the built-in method from scratch beats the simplex method from its last basis."""
_SHRINK = 10.0
"""Leaves room below the limit on the span for a row that is small beside the span."""


class Reach:
    def __init__(self, stage: FirstStage, level: float, settings: Settings) -> None:
        self.stage, self.level, self.settings = stage, level, settings

    def __call__(self, row: Floats, *, exact: bool = False) -> tuple[float, Floats]:
        """A bound, and parameters that attain it. Unless `exact`, polynomials may dip below 0."""
        if len(self.stage.problem.rhs) > _MOST_SIMPLEX_ROWS:
            problem = self.stage.normalised(_SHRINK * row)
            found = interior_optimum(problem, self.settings, scale=1e-4, precision=1e-7)
            if found and found.value * _SHRINK * WIDEST_SPAN > self.level:
                x = found.x[: len(row)] * self.level / found.value
                return max(float(row @ x), 2 * LARGEST_SPAN / WIDEST_SPAN / _SHRINK), x
        session = self._session
        session.set_cost(np.append(-row, np.zeros(len(session.program.cost) - len(row))))
        values = values_of(session.solve() if exact else session.solve_relaxed(), self.settings)
        if values is None:
            raise numerical_doubt("the fits were lost while placing the peaks of free criteria")
        return float(row @ values[: len(row)]), values[: len(row)]

    @cached_property
    def _session(self) -> "HighsSession":
        from prefdsl.compiler.solvers.highs import HighsSession  # slow to load

        program = self.stage.problem.program("peaks")
        session = HighsSession(replace(program, cost=0 * program.cost), self.settings)
        session.add_rows(program.cost[None], upper=self.level)
        return session
