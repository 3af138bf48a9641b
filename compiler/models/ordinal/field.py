"""The admitted functions as seen on some points, with all that queries on those points share."""

from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from prefdsl.compiler.families.features import Family, Function
from prefdsl.compiler.models.feasibility.system import Core, System
from prefdsl.compiler.models.function_set import Found, Refuted
from prefdsl.compiler.models.ordinal.games import sampling
from prefdsl.compiler.models.ordinal.games.orthant import Orthant, RoughRows, orthant_of
from prefdsl.compiler.models.ordinal.games.play import Games
from prefdsl.compiler.numerics.exact.numbers import Vector
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.statements.codes import joined
from prefdsl.compiler.statements.content import Content
from prefdsl.compiler.statements.rows import Rows
from prefdsl.compiler.statements.thresholds import lowered_rows
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.criteria import Points

_WIDEST_GAME = 150
_SAMPLED_CELLS = 200_000


class Field:
    def __init__(self, system: System, points: Points, thresholds: ArrayLike = ()) -> None:
        """The system is consistent. Its first points are those given."""
        self.system, self.points, self.settings = system, points, system.settings
        self.nodes = np.append(np.arange(len(points)), thresholds).astype(np.int64)
        """The system's numbers for the points and the thresholds."""

    @staticmethod
    def with_thresholds(
        family: Family, content: Content, settings: Settings, points: Points
    ) -> "Field":
        """With every threshold, even those that no example bounds."""
        count, rows = lowered_rows(content, len(points), every=True)
        features = family.features(joined(points, content.points)).with_thresholds(count)
        thresholds = len(points) + len(content.points) + np.arange(count)
        return Field(System.guided(features, rows, settings), points, thresholds)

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
        floats = self.orthant.change.point(self.samples(255, 40).mean(axis=0))
        exact = Vector.of([Fraction(weight) for weight in floats.tolist()]).numerators
        function = features.function(exact * features.inverse_units)
        # It is rounded, so ties and continuity hold only nearly, as in any printed weights.
        strict = rows.take(rows.strict)
        return self.any_function if features.broken(strict, function).any() else function

    @cached_property
    def orthant(self) -> Orthant:
        return orthant_of(self.system)

    @cached_property
    def games(self) -> Games:
        return Games(self.orthant, len(self.orthant.rows))

    @cached_property
    def centre(self) -> Floats | None:
        return sampling.centre(self.games)

    @property
    def suits_games(self) -> bool:
        """Where every value is a knot, few games have a clear value, and all are wide."""
        return self.system.features.width <= _WIDEST_GAME and self.centre is not None

    @cached_property
    def excludes_zero(self) -> bool:
        """Is z = 0 ruled out? It ties all the points."""
        features = self.system.features
        return bool(self.system.rows.strict.any()) or not features.admits_zero

    def samples(self, count: int, steps: int) -> Floats:
        """Rows of z; fewer if they are wide, and none if the functions have no inside."""
        if self.centre is None:
            return np.zeros((0, self.orthant.points.shape[1]))
        count = min(count, max(_SAMPLED_CELLS // len(self.centre), 127))
        return sampling.sample(self.games, self.centre, count, steps, self.settings)

    @cached_property
    def first_samples(self) -> Floats:
        """A few quick ones, to start a search from."""
        return self.samples(63, 8)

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
