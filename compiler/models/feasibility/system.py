"""The one exact question: does a function of the family meet these weak and strict rows?

The rows are homogeneous, so "above 0" can be asked as "at least 1". Only the rows that turn out
to matter go into the polyhedron; every function is checked against all of them.
"""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from prefdsl.compiler.families.features import Core, Family, Features, Function, Integers
from prefdsl.compiler.families.slopes import Grid
from prefdsl.compiler.families.steps import StepFeatures
from prefdsl.compiler.models.feasibility.step_solver import StepSolver
from prefdsl.compiler.numerics.exact.numbers import Vector, integers
from prefdsl.compiler.numerics.exact.polyhedron import Infeasible, Polyhedron
from prefdsl.compiler.numerics.row_generation import Violations, evenly_spread, generate_rows
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.statements.content import Content
from prefdsl.compiler.statements.rows import Rows, above, stacked
from prefdsl.compiler.statements.thresholds import lowered_rows
from prefdsl.ir.arrays import Bools, Floats, Ints, Objects
from prefdsl.ir.diagnostics import Diagnostic, UncertainError
from prefdsl.ir.points import Points
from prefdsl.ir.statements import NONE

__all__ = ["Core", "System"]

_REFINEMENTS = 24

NO_ROWS = above(np.zeros(0, np.int64), 0, strict=False)


class System:
    def __init__(
        self,
        features: Features,
        rows: Rows,
        settings: Settings,
        step_solver: StepSolver | None = None,
    ) -> None:
        self.features, self.rows, self.settings, self.step_solver = (
            features,
            rows,
            settings,
            step_solver,
        )
        # Few rows for their columns may well all bind, as those of a core do.
        self.working = evenly_spread(len(rows)) | (len(rows) <= features.width + 1)

    @staticmethod
    def of(
        family: Family,
        content: Content,
        settings: Settings,
        points: Points,
        like: "System | None" = None,
    ) -> "System":
        """Its points are those given, then the statements' own, then the thresholds.

        `like` holds the same statements beside other points, and shares what it has worked out.
        """
        thresholds, rows = lowered_rows(content, len(points))
        features = family.features(points.followed_by(content.points)).with_thresholds(thresholds)
        return System.on_rows(features, rows, settings, like.step_solver if like else None)

    @staticmethod
    def on_rows(
        features: Features, rows: Rows, settings: Settings, like: StepSolver | None = None
    ) -> "System":
        step_solver = None
        if isinstance(features, StepFeatures) and features.width > settings.tuning.dense_columns:
            step_solver = StepSolver.of(features, rows, settings, like)
        return System(features, rows, settings, step_solver)

    @property
    def ties(self) -> Bools:
        """The rows of the statements that are a weak row each way."""
        rows = self.rows
        plain = (rows.statement != NONE) & (rows.threshold == NONE)
        counts = np.bincount(rows.statement[plain], minlength=rows.statement.max(initial=0) + 1)
        return np.asarray(plain & (counts[rows.statement] == 2))

    def keeping(self, statements: Ints) -> "System":
        return self.taking((self.rows.statement == NONE) | np.isin(self.rows.statement, statements))

    def taking(self, chosen: Bools) -> "System":
        rows, step_solver = self.rows.take(chosen), None
        if self.step_solver and len(rows) > self.settings.tuning.dense_rows:
            step_solver = self.step_solver.keeping(chosen, self.settings)
        return System(self.features, rows, self.settings, step_solver)

    def statements(self, core: Core) -> Ints:
        return np.setdiff1d(self.rows.statement[core.rows], [NONE]).astype(np.int64)

    def solve(self, conditions: Rows = NO_ROWS) -> Function | Core:
        rows = stacked(self.rows, conditions)
        if self.step_solver and (
            proposed := self.step_solver.solve(rows, conditions, self._solve_part)
        ):
            return proposed
        working = np.concatenate([self.working, evenly_spread(len(conditions))])
        outcome = self._solve_non_zero(rows, working)
        self.working = working[: len(self.rows)]
        return outcome if isinstance(outcome, Function) else Core.of(outcome, len(self.rows))

    def core_near(self, multipliers: Floats) -> Core | None:
        """A core among the rows that have rough Farkas multipliers, if there is one."""
        used = np.flatnonzero(multipliers)
        if self.step_solver:
            return self.step_solver.core(self.rows, used, multipliers[used], self._solve_part)
        outcome = self.taking(multipliers > 0).solve()
        return Core.of(used[outcome.rows], len(self.rows)) if isinstance(outcome, Core) else None

    def can_be_positive(self, coefficients: Ints) -> bool:
        """Does some function give this sum of its exact weights a value above 0?"""
        row = integers(coefficients)
        return isinstance(self._solve_curved(self.rows, self.working, row[None]), Function)

    def _solve_part(self, rows: Rows, working: Bools, columns: Ints | None) -> Function | Ints:
        none = np.zeros((0, self.features.width), dtype=object)
        return self._solve_linear(rows, working, none, none, columns)

    def _solve_non_zero(self, rows: Rows, working: Bools) -> Function | Ints:
        features = self.features
        outcome = self._solve_curved(rows, working, np.zeros((0, features.width), dtype=object))
        if not isinstance(outcome, Function) or not features.is_left_out(outcome):
            return outcome
        cores = []
        for positive in _ways_to_be_non_zero(features):
            outcome = self._solve_curved(rows, working, positive[None])
            if isinstance(outcome, Function):
                return outcome
            cores.append(outcome)
        return np.unique(np.concatenate(cores))

    def _solve_curved(self, rows: Rows, working: Bools, positive: Objects) -> Function | Ints:
        grid = Grid(self.features, 2)
        for step in range(_REFINEMENTS):
            necessary, further = grid.necessary(), grid.further()
            outcome = self._solve_linear(rows, working, necessary, positive)
            if not isinstance(outcome, Function) or (further @ outcome.exact >= 0).all():
                return outcome
            inside = self._solve_linear(rows, working, np.vstack([necessary, further]), positive)
            if isinstance(inside, Function):
                return inside
            grid.refine(outcome, 8 << step)
        message = "the answer rests on a spline that only just keeps its shape, and is not certain"
        hint = "use a `degree` of 1 or 2 with more pieces: those are always decided"
        raise UncertainError(Diagnostic("borderline-spline", message, hint=hint))

    def _solve_linear(
        self,
        rows: Rows,
        working: Bools,
        weak: Objects,
        positive: Objects,
        among: Ints | None = None,
    ) -> Function | Ints:
        """With `among`, only those columns may be other than 0."""
        features = self.features
        shape = np.vstack([weak, positive])
        shape_bounds = np.arange(len(shape)) >= len(shape) - len(positive)

        def solve(chosen: Ints) -> Function | Ints:
            self.settings.check_time()
            matrix = features.exact_rows(rows.take(chosen))[0]
            if len(shape):
                matrix = np.vstack([matrix, shape])
            bounds = np.concatenate([rows.strict[chosen], shape_bounds]).astype(np.int64)
            columns = among
            if among is None and not len(shape):
                columns = features.useful_columns(rows.take(chosen))
            if columns is None:
                columns = _distinct_columns(matrix, features.signs)
            polyhedron = Polyhedron(matrix[:, columns], integers(bounds), features.signs[columns])
            is_large = min(polyhedron.rows.shape) > self.settings.tuning.dense_columns
            point = _rounded_point(polyhedron) if is_large else None
            if point is None:
                if isinstance(outcome := polyhedron.find(), Infeasible):
                    return chosen[outcome.rows[outcome.rows < len(chosen)]]
                point = outcome.point.numerators
            exact = np.zeros(features.width, dtype=object)
            exact[columns] = point
            return features.function(exact)

        def violations(outcome: Function | Ints) -> Violations | None:
            if not isinstance(outcome, Function):
                return None
            # The working rows hold, and their slacks of 0 would all take exact arithmetic.
            slacks, violated = np.zeros(len(rows)), np.zeros(len(rows), dtype=bool)
            signs, slacks[~working] = features.slacks(rows.take(~working), outcome)
            violated[~working] = signs < rows.strict[~working]
            return slacks, violated

        return generate_rows(working, solve, violations)


def _rounded_point(polyhedron: Polyhedron) -> Objects | None:
    """A float solution, if it meets the rows. An exact corner of a large program is very dear."""
    tableau, (coordinate, side) = polyhedron.tableau(), polyhedron.halves
    tableau.solve()
    sizes = np.maximum(tableau.values()[0, : len(side)], 0)
    floats = np.bincount(coordinate, sizes * side, len(polyhedron.signs)) * polyhedron.balanced[2]
    if not np.isfinite(floats).all():
        return None
    point = Vector.of([2 * Fraction(value) for value in floats.tolist()])
    return point.numerators if polyhedron.contains(point) else None


def _ways_to_be_non_zero(features: Features) -> Iterator[Objects]:
    """Rows of which every function that is not 0 on the ranges makes one positive."""
    if (directions := features.directions * features.on_range).any():
        yield features.units * integers(directions)
    for column in np.flatnonzero((features.directions == 0) & features.on_range):
        for sign in (1, -1):
            yield integers(sign * (np.arange(features.width) == column))


def _distinct_columns(matrix: Integers, signs: Ints) -> Ints:
    """Where every value is a knot, a few rows tell few neighbouring steps apart."""
    repeats = np.zeros(len(signs), dtype=bool)
    repeats[1:] = (matrix[:, 1:] == matrix[:, :-1]).all(axis=0) & (signs[1:] == signs[:-1])
    return np.flatnonzero(~repeats)
