"""The stated distribution by plain rejection. It imports nothing of prefdsl's.

Every criterion runs from 0 to 100. A marginal takes a row of values for each draw, and gives their
worth between 0 and 1.
"""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import BSpline


def rising(rng, values):
    return values / 100


def falling(rng, values):
    return 1 - values / 100


def through(knots, heights, values):
    knots = np.asarray(knots, dtype=float)
    piece = np.clip(np.searchsorted(knots, values) - 1, 0, len(knots) - 2)
    low, high = (np.take_along_axis(heights, piece + side, axis=1) for side in (0, 1))
    return low + (high - low) * (values - knots[piece]) / np.diff(knots)[piece]


def climbing(rng, count, steps):
    """From 0 to 1, by increments that are uniform on the simplex."""
    return np.pad(rng.dirichlet(np.ones(steps), count).cumsum(axis=1), ((0, 0), (1, 0)))


def polygon(*inner, is_falling=False):
    def marginal(rng, values):
        worth = through([0, *inner, 100], climbing(rng, len(values), len(inner) + 1), values)
        return 1 - worth if is_falling else worth

    return marginal


def bent(knots, *, is_concave, is_falling=False):
    """The increments are uniform, and those of another curvature are thrown away."""

    def marginal(rng, values):
        heights = climbing(rng, 12 * len(values), len(knots) - 1)
        heights = 1 - heights if is_falling else heights
        turns = np.diff(np.diff(heights) / np.diff(knots))
        fits = (turns <= 0 if is_concave else turns >= 0).all(axis=1)
        return through(knots, heights[fits][: len(values)], values)

    return marginal


def spline(pieces, degree):
    knots = np.r_[[0] * degree, np.linspace(0, 100, pieces + 1), [100] * degree]

    def marginal(rng, values):
        basis = BSpline.design_matrix(values[0], knots, degree).toarray()
        return climbing(rng, len(values), basis.shape[1] - 1) @ basis.T

    return marginal


def signed(rng, values):
    return np.where(rng.random((len(values), 1)) < 0.5, values, 100 - values) / 100


def scattered(*knots):
    """Each knot's value is uniform on 0..1."""
    return lambda rng, values: through(knots, rng.random((len(values), len(knots))), values)


@dataclass
class Cases:
    weights: np.ndarray
    parts: np.ndarray
    """[draw, alternative, criterion]"""
    thresholds: np.ndarray

    def __getitem__(self, alternative):
        return self.parts[:, alternative].sum(axis=1)

    def where(self, holds):
        return Cases(self.weights[holds], self.parts[holds], self.thresholds[holds])


def drawn(table, marginals, count, *, classes=1, concentrations=None, weights=None):
    """A cell is a number, an interval (low, high), or a list of the levels that it may be."""
    rng = np.random.default_rng(1)
    if weights is None:
        weights = rng.dirichlet(concentrations or [1] * len(marginals), count)

    def cell(given):
        if isinstance(given, list):
            return rng.choice(given, count)
        return rng.uniform(*given, count) if isinstance(given, tuple) else np.full(count, given)

    columns = (np.column_stack([cell(row[at]) for row in table]) for at in range(len(marginals)))
    worth = [marginal(rng, column) for marginal, column in zip(marginals, columns, strict=True)]
    thresholds = np.sort(rng.random((count, classes - 1)), axis=1)
    return Cases(weights, np.stack(worth, axis=2) * weights[:, None], thresholds)


def assert_agrees(answer, scores, thresholds=None):
    """Within four standard errors of the two estimates."""
    count, size = scores.shape
    assert count > 3000
    assert answer.standard_error < 0.005
    room = 4 * np.hypot(answer.standard_error, 0.5 / count**0.5)
    wins = scores[:, :, None] > scores[:, None] + 1e-9
    ranks = (wins.sum(axis=1)[:, :, None] == np.arange(size)).mean(axis=0)
    np.testing.assert_allclose([each.ranks for each in answer.alternatives], ranks, atol=room)
    np.testing.assert_allclose(answer.wins, wins.mean(axis=0), atol=room)
    if thresholds is not None and thresholds.size:
        own = (scores[:, :, None] >= thresholds[:, None]).sum(axis=2)
        classes = (own[:, :, None] == np.arange(thresholds.shape[1] + 1)).mean(axis=0)
        found = [list(each.classes.values()) for each in answer.alternatives]
        np.testing.assert_allclose(found, classes, atol=room)
