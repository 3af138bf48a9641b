"""Where every value is a knot: HiGHS proposes a solution or a Farkas ray, and integers check it.

The proposal is rounded to integers. If that fails, the exact simplex method solves the few rows and
columns that it uses.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from prefdsl.compiler.families.features import Core, Function
from prefdsl.compiler.families.steps import StepFeatures, whole_multiple
from prefdsl.compiler.models.feasibility.step_program import StepProgram
from prefdsl.compiler.numerics.exact.numbers import integers
from prefdsl.compiler.numerics.exact.rounding import on_tight_planes
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.statements import NONE

Exactly = Callable[[Rows, Bools, Ints | None], Function | Ints]
"""Solves in integers from some working rows, and with only some columns if they are given."""


@dataclass(frozen=True, eq=False)
class StepSolver:
    features: StepFeatures
    program: Callable[[], StepProgram]
    knots: Ints
    """Those of the statements' points."""
    rows: Rows
    kept: Bools

    @staticmethod
    def of(
        features: StepFeatures, rows: Rows, settings: Settings, like: "StepSolver | None"
    ) -> "StepSolver":
        program = (
            like.program
            if like
            else cache(lambda: StepProgram(features, rows, _first_bounds(rows), settings))
        )
        return StepSolver(
            features, program, features.knots_of(rows), rows, np.ones(len(rows), dtype=bool)
        )

    def keeping(self, chosen: Bools, settings: Settings) -> "StepSolver":
        kept = self.kept.copy()
        kept[kept] = chosen
        if 2 * kept.sum() < len(kept):
            return StepSolver.of(self.features, self.rows.take(kept), settings, None)
        return replace(self, kept=kept)

    def solve(self, rows: Rows, conditions: Rows, exactly: Exactly) -> Function | Core | None:
        """`rows` are the kept ones and then the conditions. None if no proposal passes its check.

        Weak rows that are no statements are first asked as strict ones. A function then survives
        rounding and tells more, and a core with any strict row in it holds for the weak ones too.
        """
        is_on = np.append(self.kept, np.ones(len(conditions), dtype=bool))
        bounds = np.full(len(is_on), -np.inf)
        for wanted in _first_bounds(rows), 1.0 * rows.strict:
            bounds[is_on] = wanted
            found = self.program().propose(
                self.features, self.knots, self.rows, conditions, bounds.copy()
            )
            if found.steps is not None:
                return self._function(rows, found.steps, exactly)
            if found.multipliers is None:
                break
            ray = found.multipliers[is_on]
            used = np.flatnonzero(ray > 1e-9 * ray.max(initial=0))
            if rows.strict[used].any():
                return self.core(rows, used, ray[used], exactly)
        return None

    def _function(self, rows: Rows, steps: Floats, exactly: Exactly) -> Function | None:
        features = self.features
        used = np.flatnonzero((steps != 0) & (steps * features.directions >= 0))
        exact = np.zeros(features.width, dtype=object)
        if features.has_small_cells(rows):
            exact[used] = integers(whole_multiple(steps[used]))
        else:
            tops, sides = features.tops[used], np.sign(steps[used]).astype(np.int64)
            planes, units = features.cells(rows, tops, sides), features.knot_units[tops]
            exact[used] = np.abs(on_tight_planes(planes, np.abs(steps[used]), units)) * sides
        function = features.function(exact)
        signs, slacks = features.slacks(rows, function)
        if (signs < rows.strict).any():
            tight = slacks <= slacks[rows.strict].min(initial=1) + 1e-6
            if not isinstance(mended := exactly(rows, tight, used), Function):
                return None
            function = mended
        return None if features.is_left_out(function) else function

    def core(self, rows: Rows, used: Ints, ray: Floats, exactly: Exactly) -> Core | None:
        features, core = self.features, rows.take(used)
        if features.has_small_cells(core):
            multipliers = whole_multiple(ray / ray.max())
        else:
            planes = -features.cells(core, *features.useful_steps(core)).T
            multipliers = np.abs(on_tight_planes(planes, ray, np.asarray(core.sizes, np.float64)))
        if multipliers[core.strict].any() and features.is_never_positive(core, multipliers):
            return Core.of(used, int(self.kept.sum()))
        outcome = exactly(core, np.ones(len(used), dtype=bool), None)
        return (
            None if isinstance(outcome, Function) else Core.of(used[outcome], int(self.kept.sum()))
        )


def _first_bounds(rows: Rows) -> Floats:
    return np.where(rows.strict | (rows.statement == NONE), 1.0, 0.0)
