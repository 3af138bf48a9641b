"""The admitted functions as seen on some points: an exact system, and its matrix games."""

from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from prefdsl.compiler.families.features import Family, Function
from prefdsl.compiler.models.feasibility.system import Core, System
from prefdsl.compiler.models.function_set import Found, Refuted
from prefdsl.compiler.models.ordinal.orthant import Orthant, orthant_of
from prefdsl.compiler.numerics import hit_and_run
from prefdsl.compiler.numerics.exact.numbers import Vector
from prefdsl.compiler.numerics.matrix_games import Games, RoughRows
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.statements.content import Content
from prefdsl.compiler.statements.rows import Rows
from prefdsl.compiler.statements.thresholds import lowered_rows
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.points import Points

WIDEST_GAME = 150
_SAMPLED_CELLS = 200_000
_ALWAYS_SAMPLED = 127
_FOR_A_START, _FOR_A_MEAN, FOR_A_SURVEY = (63, 8), (255, 40), (511, 40)
"""The number of hit-and-run chains, and of their steps."""


class AdmittedSet:
    def __init__(self, system: System, points: Points, thresholds: ArrayLike = ()) -> None:
        """The system is consistent. Its first points are those given."""
        self.system, self.points, self.settings = system, points, system.settings
        self.nodes = np.append(np.arange(len(points)), thresholds).astype(np.int64)
        """The system's numbers for the points and the thresholds."""

    @staticmethod
    def with_thresholds(
        family: Family, content: Content, settings: Settings, points: Points
    ) -> "AdmittedSet":
        """With every threshold, even those that no example bounds."""
        count, rows = lowered_rows(content, len(points), every=True)
        features = family.features(points.followed_by(content.points)).with_thresholds(count)
        thresholds = len(points) + len(content.points) + np.arange(count)
        return AdmittedSet(System.on_rows(features, rows, settings), points, thresholds)

    def find(self, conditions: Rows) -> Found | Refuted:
        outcome = self.system.solve(conditions) if len(conditions) else self.any_function
        if isinstance(outcome, Core):
            return Refuted(outcome.conditions)
        return Found(self.ranks(outcome))

    def ranks(self, function: Function) -> Ints:
        return self.system.features.ranks(np.arange(len(self.points)), function)

    @cached_property
    def any_function(self) -> Function:
        function = self.system.solve()
        assert isinstance(function, Function), "the statements are consistent"
        return function

    def typical_function(self) -> Function:
        """An admitted function near the middle of them all."""
        features, rows = self.system.features, self.system.rows
        if self.centre is None:
            return self.any_function
        floats = self.orthant.change.point(self.samples(*_FOR_A_MEAN).mean(axis=0))
        exact = Vector.of([Fraction(weight) for weight in floats.tolist()]).numerators
        function = features.function(exact * features.inverse_units)
        # It is rounded, so ties hold only nearly, as in any printed weights.
        strict = rows.take(rows.strict)
        return self.any_function if features.broken(strict, function).any() else function

    @cached_property
    def orthant(self) -> Orthant:
        return orthant_of(self.system)

    @cached_property
    def games(self) -> Games:
        return Games(self.orthant.rows, self.orthant.necessary)

    @cached_property
    def centre(self) -> Floats | None:
        return hit_and_run.centre(self.games)

    def suits_games(self, widest: int = WIDEST_GAME) -> bool:
        """A lost game leaves z = 0, which ties all the points, so that must not be admitted."""
        features = self.system.features
        excludes_zero = self.system.rows.strict.any() or not features.admits_zero
        return bool(excludes_zero) and features.width <= widest and self.centre is not None

    def samples(self, count: int, steps: int) -> Floats:
        """Rows of z; fewer if they are wide, and none if the functions have no inside."""
        if self.centre is None:
            return np.zeros((0, self.orthant.points.shape[1]))
        count = min(count, max(_SAMPLED_CELLS // len(self.centre), _ALWAYS_SAMPLED))
        return hit_and_run.sample(self.games, self.centre, count, steps, self.settings)

    @cached_property
    def first_samples(self) -> Floats:
        """A few quick ones, to start a search from."""
        return self.samples(*_FOR_A_START)

    def scores(self, functions: Floats) -> Floats:
        """A row for each point and a column for each z."""
        return self.orthant.points[: len(self.points)] @ functions.T

    def rough_rows(self, comparisons: Rows, size: float = 1.0) -> RoughRows:
        """Rows for a game, of the given largest magnitude."""
        orthant, (upper, lower) = self.orthant, comparisons.points[:, :2].T
        cells = orthant.points[upper] - orthant.points[lower]
        factors = size / np.abs(cells).max(axis=1, initial=orthant.error)

        def support(chosen: Ints) -> Bools:
            exact = self.system.features.exact_rows(comparisons.take(chosen))[0]
            return orthant.change.support(exact != 0)

        errors = 8 * orthant.error * factors
        return RoughRows(cells * factors[:, None], errors, comparisons.strict, support)
