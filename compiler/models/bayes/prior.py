"""The prior of `bayes`: standard normal coordinates around the centre of the default `uta` fit.

Every criterion follows its reference curve and weighs about alike, in the median. The log of a
marginal's slope varies along the curve as an Ornstein-Uhlenbeck process. A `free` marginal's slope
does so itself, around 0, and the values of categories are independent.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.families.splines.spline import Spline
from prefdsl.compiler.models.bayes.link import Link
from prefdsl.compiler.models.uta.predict.reference import reference_increments
from prefdsl.compiler.models.uta.space import Space
from prefdsl.ir.arrays import Floats

_SCALE, _SCALE_SPREAD = 12.0, 1.0
"""The median root of the summed squared weights, in log odds; and the deviation of its log."""
_WEIGHT_SPREAD = 1.8
"""This makes the normal distribution close to the logistic, whose softplus is exponential."""
RULED_SPREAD = 1.8
"""Of a weight under rules, as a multiple of an equal one. The walls cut most of it off."""
_SLOPE_SPREAD, _SLOPE_REACH = 1.0, 0.4
_BENT = 0.4
"""The share of a concave or convex centre that is spread over all its hinges."""
_FREE_RISE = 1.3
"""The deviation of a free marginal's rise from end to end."""
_THRESHOLD_SPREAD, _GAPS = 0.4, 1.5
"""The deviation of the thresholds' middle, and all classes' width. A score deviates by 0.4."""
_GRID, _CURVE_GRID = 1e6 * np.sqrt(2), 1e6 * np.sqrt(3)
"""Irrational, so that no round number lies where the rounding of a change of unit could tip it.
Half a step of one grid would be such a place, so what is rounded twice has two."""


@dataclass(frozen=True, eq=False)
class _Part:
    """Some parameters: `columns` @ z, where z or its log is `centre` + `spread` @ x."""

    columns: Floats
    centre: Floats
    spread: Floats
    """With its columns in descending order of importance."""


@dataclass(frozen=True, eq=False)
class Prior:
    weighted: list[_Part]
    """The monotone marginals, and then the gaps between thresholds."""
    signed: list[_Part]
    monotone: int
    """The number of those marginals."""
    criteria: int

    @staticmethod
    def of(space: Space, stretched: Sequence[bool]) -> "Prior":
        """`stretched` is as for the prior of `uta`."""
        basis, training = space.basis, space.training
        values = [training.population[column] for column in training.columns.tolist()]
        weighted: list[_Part] = []
        signed: list[_Part] = []
        lift = np.eye(space.size)
        if training.thresholds:
            # The thresholds are placed around the alternatives' mean score.
            means = (
                one.features(own).mean(axis=0)
                for one, own in zip(basis.splines, values, strict=True)
            )
            lift[basis.size, : basis.size] = np.concatenate(list(means))
        for (spline, part), own, is_stretched in zip(basis.parts(), values, stretched, strict=True):
            if spline.size:
                curve = (
                    on_grid(each, _CURVE_GRID)
                    for each in reference_increments(spline, own, is_stretched)
                )
                found = (_free if spline.is_free else _monotone)(spline, *curve)
                lifted = _Part(lift[:, part] @ found.columns, found.centre, found.spread)
                (signed if spline.is_free else weighted).append(lifted)
        monotone, criteria = len(weighted), len(weighted) + len(signed)
        if training.thresholds:
            first, *later = np.sqrt(criteria) * np.eye(space.size)[basis.size :, :, None]
            gap = _GAPS / (training.thresholds + 1)
            weighted += [
                _Part(gap * (each - first / 2), np.zeros(1), np.eye(1, 0)) for each in later
            ]
            signed.append(_Part(_THRESHOLD_SPREAD * first, np.zeros(1), np.eye(1)))
        return Prior(weighted, signed, monotone, criteria)

    @property
    def generators(self) -> Floats:
        """The space's parameters are this times the link's."""
        return np.hstack([part.columns for part in self.weighted + self.signed])

    @property
    def members(self) -> Floats:
        sizes = [len(part.centre) for part in self.weighted]
        return np.repeat(np.eye(len(sizes)), sizes, axis=1)

    def link(self, ruled: tuple[Floats, Floats] | None = None) -> Link:
        """Under rules, the weights are a point plus orthonormal columns times the coordinates.

        The coordinates are the scale's, the weights', and then the others by their importance.
        """
        gaps = len(self.weighted) - self.monotone
        weights = np.zeros(self.monotone), _WEIGHT_SPREAD * contrasts(self.monotone)
        if ruled:
            weights = ruled[0], RULED_SPREAD * ruled[1]
        terms = [
            (np.log([_SCALE / np.sqrt(self.criteria)]), _SCALE_SPREAD * np.eye(1)),
            weights,
            (np.zeros(gaps), _WEIGHT_SPREAD * np.eye(gaps)),
            *((part.centre, part.spread) for part in self.weighted + self.signed),
        ]
        offsets, spreads = zip(*terms, strict=True)
        rows, columns = np.cumsum([(0, 0), *(each.shape for each in spreads)], axis=0).T
        loadings, ranks = np.zeros((rows[-1], columns[-1])), np.zeros(columns[-1])
        for index, spread in enumerate(spreads):
            own = slice(columns[index], columns[index + 1])
            loadings[rows[index] : rows[index + 1], own] = spread
            if index > 2:
                ranks[own] = np.arange(spread.shape[1]) + (index < 3 + len(self.weighted))
        loadings = loadings[:, np.argsort(ranks, kind="stable")]
        return Link(
            loadings, np.concatenate(offsets)[:, None], self.members, bool(ruled) * self.monotone
        )


def on_grid(values: Floats, grid: float = _GRID) -> Floats:
    """Rounded so that a change of unit changes no bit, which a long walk would magnify."""
    return np.asarray(np.rint(values * grid) / grid + 0.0)


def contrasts(count: int) -> Floats:
    """Orthonormal columns that sum to 0, after Helmert."""
    steps = np.arange(1, count)
    columns = (np.arange(count)[:, None] < steps) - steps * (np.arange(count)[:, None] == steps)
    return np.asarray(columns / np.sqrt(steps * (steps + 1)))


def _monotone(spline: Spline, shares: Floats, increments: Floats) -> _Part:
    centre, covariance = increments, _SLOPE_SPREAD**2 * _correlations(shares)
    if spline.bend:
        # A hinge that the reference curve barely has must still be within reach.
        own = np.maximum(on_grid(np.asarray(np.linalg.solve(spline.hinges, increments))), 0)
        centre = (1 - _BENT) * own / own.sum() + _BENT * shares / shares.sum()
        covariance += np.eye(spline.size)
    across = contrasts(spline.size)
    spread = across @ _principal(across.T @ covariance @ across)
    return _Part(increments.sum() * spline.hinges, np.log(centre), spread)


def _free(spline: Spline, shares: Floats, increments: Floats) -> _Part:
    count = spline.size + 1
    if spline.criterion.is_ordered:
        covariance = _correlations(shares) * shares[:, None] * shares
        rises = _FREE_RISE * increments.sum() * _principal(covariance / covariance.sum())
        columns = np.cumsum(rises, axis=0)
    else:
        values = contrasts(count)[list(spline.criterion.places or range(count))]
        columns = (values[1:] - values[0]) / np.sqrt(2 * np.log(count))
    return _Part(columns, np.zeros(spline.size), np.eye(spline.size))


def _correlations(shares: Floats) -> Floats:
    middles = (np.cumsum(shares) - shares / 2) / shares.sum()
    return np.asarray(np.exp(-np.abs(middles[:, None] - middles) / _SLOPE_REACH))


def _principal(covariance: Floats) -> Floats:
    """A square root, whose columns are the principal components."""
    variances, axes = np.linalg.eigh(covariance)
    return np.asarray((axes * np.sqrt(np.maximum(variances, 0)))[:, ::-1])
