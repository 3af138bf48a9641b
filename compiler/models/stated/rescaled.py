"""The stated distribution under `rescale(within = K)`: random scale factors, each fitted anew.

Each factor is log-uniform on 1..K. Each threshold is uniform between the examples on its two sides.
"""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from prefdsl.compiler.models.distribution.draws import Distribution, Draws
from prefdsl.compiler.models.rescale.model import RescaleModel
from prefdsl.compiler.numerics.exact.least_norm import LeastNorm
from prefdsl.compiler.numerics.exact.numbers import Vector, integers
from prefdsl.compiler.numerics.exact.polyhedron import Polyhedron
from prefdsl.compiler.numerics.exact.simplex import batches
from prefdsl.compiler.settings import check_time
from prefdsl.compiler.statements.thresholds import separations
from prefdsl.ir.arrays import Floats
from prefdsl.ir.points import Points
from prefdsl.ir.wording import shortest

_COUNT = 512
_TOLERANCE = 1e-9
"""Of the fits, as a share of the whole range of scores."""


class Rescaled(Distribution):
    def __init__(self, model: RescaleModel) -> None:
        self._model, self._within = model, float(model.declaration.within)
        criteria, family = model.spec.criteria, model.features
        self._ends = Points(np.array([(each.low, each.high) for each in criteria]).T)
        self._origin = family.floats(self._ends)[0]

    @property
    def cases(self) -> str:
        return (
            "The cases are the maximum-margin fits after each criterion is multiplied by a random"
            f" factor from 1 to {shortest(self._within)}."
        )

    def draws(self, points: Points) -> Iterator[Draws]:
        model, generator = self._model, np.random.default_rng(0)
        content, features = model.solved.content, self._features(points)
        rows, examples = content.rows, self._features(content.points)
        sides = separations(rows, len(model.spec.classes))
        for weights in self._fits(generator):
            lowest, highest = self._extremes(weights)
            spans = highest - lowest
            total = spans.sum(axis=1, keepdims=True)
            weights, floor = weights / total, lowest.sum(axis=1, keepdims=True) / total
            values = weights @ examples.T - floor
            thresholds = generator.random((_COUNT, len(sides)))
            for column, (over, under) in zip(thresholds.T, sides, strict=True):
                low = (values[:, rows.points[under, 0]] + 2 * _TOLERANCE).max(axis=1, initial=0)
                high = values[:, rows.points[over, 0]].min(axis=1, initial=1)
                column[:] = low + column * np.maximum(high - low, 0)
            thresholds.sort(axis=1)
            scores = weights @ features.T - floor
            yield Draws(scores[None], (spans / total)[None], thresholds[None], None, _TOLERANCE)

    def _features(self, points: Points) -> Floats:
        return np.asarray(self._model.features.floats(points) - self._origin)

    def _fits(self, generator: np.random.Generator) -> Iterator[Floats]:
        """Batches of weights. Rows are generated as the fits run into them."""
        model, solved = self._model, self._model.solved
        working, width = solved.system, len(model.features.names)
        while True:
            squares = np.exp(-2 * math.log(self._within) * generator.random((_COUNT, width)))
            while True:
                model.settings.check_time()
                weights = _fitted(working.polyhedron, squares)
                if (wider := solved.constraints.widened(working, weights)) is None:
                    break
                working = wider
            yield weights

    def _extremes(self, weights: Floats) -> tuple[Floats, Floats]:
        """Each marginal's lowest and highest value."""
        family, ends = self._model.features, []
        for index, criterion in enumerate(self._model.spec.criteria):
            values = (
                np.arange(len(criterion.levels))
                if criterion.levels
                else self._ends.values[:, index]
            )
            points = np.repeat(self._ends.values[:1], len(values), axis=0)
            points[:, index] = values
            own = family.criterion == index
            marginal = weights[:, own] @ self._features(Points(points))[:, own].T
            ends.append((marginal.min(axis=1), marginal.max(axis=1)))
        lowest, highest = np.transpose(ends, (1, 2, 0))
        return lowest, highest


def _fitted(polyhedron: Polyhedron, squares: Floats) -> Floats:
    """Floats fit each row of squared factors, and a fit that breaks a row is redone exactly."""
    solver, width = LeastNorm(polyhedron), squares.shape[1]
    near = solver.exact(integers([1] * width))
    assert near is not None, "the statements are consistent"
    parts = batches(len(squares), width**2)
    weights = np.vstack([solver.rough(squares[part], near) for part in parts])
    rows, bounds, units = polyhedron.balanced
    balanced = weights / units
    slacks = np.hstack([balanced @ rows.T - bounds, balanced * polyhedron.signs])
    is_sound = slacks.min(axis=1) >= -_TOLERANCE / 10 * np.abs(balanced).max(axis=1)
    for index in np.flatnonzero(~is_sound).tolist():
        check_time()
        own = Vector.of([Fraction(square) for square in squares[index].tolist()]).numerators
        nearest = solver.exact(own, near)
        assert nearest is not None
        weights[index] = nearest.point.floats()
    return weights
