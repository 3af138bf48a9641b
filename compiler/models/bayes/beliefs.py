"""One person's draws as value functions, and what follows from them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from prefdsl.compiler.families.splines.function import AdditiveFunction
from prefdsl.compiler.families.splines.spline import Spline
from prefdsl.compiler.models.bayes.link import Link
from prefdsl.compiler.models.distribution.draws import Draws
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.numerics.hamiltonian import Singles
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.criteria import Points

LEVEL = 0.9
"""Of every interval, which leaves as much out on each side."""
_CELLS_AT_ONCE, _FEWEST_AT_ONCE = 100_000, 16
_SURE = 700.0
_STOPS_A_DEGREE = 4
"""In each piece of a free curve, the places at which its highest and lowest are sought."""


@dataclass(frozen=True, eq=False)
class Reader:
    """The way from coordinates to functions, which all people share."""

    space: Space
    generators: Floats
    link: Link

    def beliefs(self, x: Singles) -> "Beliefs":
        """Of x[coordinate, turn, chain]."""
        z, _ = self.link(x.reshape(len(x), -1).astype(float))
        return Beliefs(self, self.generators @ z, x.shape[2])

    def features(self, points: Points) -> Floats:
        """As the basis has them, but going on in a straight line past the ranges."""
        basis, points = self.space.basis, self.space.training.in_order(points)
        features, points = basis.features(points), points.within(basis.criteria)
        highs = points.values if points.upper is None else points.upper.values
        for at, (spline, part) in enumerate(basis.parts()):
            is_past = (points.values[:, at] < spline.breaks[0]) | (highs[:, at] > spline.breaks[-1])
            if spline.size and is_past.any():
                cells = Points(
                    points.values[is_past, at, None], upper=Points(highs[is_past, at, None])
                )
                features[is_past, part] = _extended(spline, cells)
        return features

    @cached_property
    def outlines(self) -> dict[int, Floats]:
        """Of each free criterion, the features at some places all along it."""
        found = {}
        for at, spline in enumerate(self.space.basis.splines):
            if spline.is_free and spline.size:
                stops = spline.pieces * (_STOPS_A_DEGREE * (spline.degree - 1) + 1) + 1
                places = np.linspace(0, spline.pieces, stops)
                found[at] = spline.features(
                    np.interp(places, range(spline.pieces + 1), spline.breaks)
                )
        return found


@dataclass(frozen=True, eq=False)
class Beliefs:
    """Every array has the draws on its last axis: turn by turn, and in each turn chain by chain."""

    reader: Reader
    parameters: Floats
    """Of the space, in log odds."""
    chains: int

    @cached_property
    def scale(self) -> Floats:
        """The best score less the worst, in log odds."""
        return np.asarray(self._extents[0].sum(axis=0))

    @cached_property
    def weights(self) -> Floats:
        """Shares, in the spec's order."""
        return np.asarray(
            self._extents[0][np.argsort(self.reader.space.training.columns)] / self.scale
        )

    @property
    def thresholds(self) -> Floats:
        return self.as_scores(self._cuts)

    def values(self, features: Floats) -> Floats:
        """In log odds."""
        return features @ self.parameters[: features.shape[1]]

    def as_scores(self, values: Floats) -> Floats:
        """From 0 to 1 under each draw."""
        return np.asarray((values - self._extents[1]) / self.scale)

    @property
    def mean(self) -> Floats:
        """The parameters' mean, with each draw scaled to scores from 0 to 1."""
        return np.asarray(self.parameters @ (1 / self.scale) / len(self.scale))

    def class_probabilities(self, features: Floats) -> Floats:
        """[point, class]: that the person would put it there, slips included."""
        reached = np.zeros((len(features), len(self._cuts)))
        for draws in self._in_parts(len(features)):
            values = features @ self.parameters[: features.shape[1], draws]
            for index, cut in enumerate(self._cuts[:, draws]):
                reached[:, index] += (1 / (1 + np.exp(np.minimum(cut - values, _SURE)))).sum(axis=1)
        return np.asarray(0.0 - np.diff(reached / len(self.scale), prepend=1.0, append=0.0))

    def choice_probabilities(self, features: Floats, task: Ints) -> Floats:
        """For each point, that the person would choose it from the points of its task."""
        order, found = np.argsort(task, kind="stable"), np.zeros(len(task))
        _, starts, own = np.unique(task[order], return_index=True, return_inverse=True)
        for draws in self._in_parts(len(features)):
            values = features[order] @ self.parameters[: features.shape[1], draws]
            odds = np.exp(values - np.maximum.reduceat(values, starts)[own])
            found[order] += (odds / np.add.reduceat(odds, starts)[own]).sum(axis=1)
        return found / len(self.scale)

    def draws(self, features: Floats) -> Draws:
        """For counting."""
        found = self.as_scores(self.values(features)), self.weights, self.thresholds
        turns = len(self.scale) // self.chains
        return Draws(*(each.T.reshape(turns, self.chains, len(each)) for each in found))

    def _in_parts(self, points: int) -> Iterator[slice]:
        """The draws, so many at a time that all the points' values stay in the cache."""
        length = max(_CELLS_AT_ONCE // max(points, 1), _FEWEST_AT_ONCE)
        return (slice(first, first + length) for first in range(0, len(self.scale), length))

    @property
    def _cuts(self) -> Floats:
        return np.cumsum(self.parameters[self.reader.space.basis.size :], axis=0)

    @cached_property
    def _extents(self) -> tuple[Floats, Floats]:
        """Each marginal's rise from its worst to its best, and the worst value of all."""
        space = self.reader.space
        rises, floor = space.weight_rows @ self.parameters, np.zeros(self.parameters.shape[1])
        for at, features in self.reader.outlines.items():
            values = features @ self.parameters[space.basis.slices[at]]
            rises[at], floor = np.ptp(values, axis=0), floor + values.min(axis=0)
        return rises, floor


def interval_of(draws: Floats) -> tuple[float, float]:
    """By order statistics, so that a draw may be infinite."""
    ordered, cut = np.sort(draws), int((1 - LEVEL) / 2 * len(draws))
    return float(ordered[cut]), float(ordered[-1 - cut])


def _extended(spline: Spline, cells: Points) -> Floats:
    criteria = (spline.criterion,)
    functions = (AdditiveFunction(criteria, (spline.marginal(one),)) for one in np.eye(spline.size))
    return np.column_stack([function.scores(cells) for function in functions])
