"""The metrics of the sampler's moves, learnt in the warm-up.

That of a person is the geometric mean of the gradients' covariance and the inverse of the draws',
as in nutpie. For a normal density it is exact, however far the chains still are from it. Each wall
adds its row over its mean slack, as in Dikin's ellipsoid. That of the whole population is the mean
square of the people's gradients, which is the Fisher information.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from prefdsl.compiler.models.bayes.population import Population
from prefdsl.compiler.models.bayes.walls import Bounds
from prefdsl.compiler.numerics.hamiltonian import Hamiltonian, Singles
from prefdsl.ir.arrays import Floats

_OWN_METRICS = 64
"""More people than these share one metric, unless some have rules of their own."""
_WALL_STIFFNESS = 0.5
_LEAST_MEMORY = 0.02
"""The weight of the metric before, which is more if the draws are few."""


@dataclass(frozen=True, eq=False)
class Metrics:
    root: Floats
    """[person or 1, coordinate, coordinate]: times its transpose, the inverse of a person's."""
    own: Hamiltonian
    common: Hamiltonian
    """For the shift and stretch of the whole population."""
    precisions: Floats
    information: Floats
    """The parts of a person's diagonal that come from the population, and from the statements."""
    bounds: Bounds

    @staticmethod
    def of(root: Floats, common: Floats, precision: Floats, bounds: Bounds) -> "Metrics":
        factor = root
        if bounds.equations is not None:
            across = bounds.equations @ root
            factor = root - root @ np.linalg.pinv(across) @ across
        # All people cannot be moved at once without some crossing a wall.
        is_free = np.tile(~bounds.is_walled, 2)[: len(common)]
        common = np.where(np.outer(is_free, is_free), common, np.eye(len(common)))
        kernels = (
            Hamiltonian(factor, bounds.walls),
            Hamiltonian(_inverse_root(common[None]) * is_free),
        )
        precisions = np.diag(precision)[:, None, None]
        whole = (np.linalg.inv(root) ** 2).sum(axis=1).mean(axis=0)[:, None, None]
        return Metrics(root, *kernels, precisions, np.maximum(whole - precisions, 0), bounds)

    @staticmethod
    def first(population: Population, people: int, bounds: Bounds) -> "Metrics":
        precision = metric = population.mean_precision
        if bounds.walls:
            metric = precision + _of_walls(bounds, bounds.walls.slacks(bounds.inside)[:, :, 0])
        common = np.diag(population.stiffness_of_move + people) if people > 1 else np.eye(0)
        return Metrics.of(
            _inverse_root(metric.reshape(-1, *precision.shape)), common, precision, bounds
        )

    def units(self, population: Population) -> Singles:
        """Each coordinate's, in each chain. They follow the population's variances."""
        ratios = (self.precisions + self.information) / (population.diagonal + self.information)
        return np.where(self.bounds.is_walled[:, None, None], 1, np.sqrt(ratios)).astype(np.float32)


class Window:
    """The moments of some sweeps."""

    def __init__(self, before: Metrics) -> None:
        self._before, self._count = before, 0
        self._sums: dict[str, Any] = {}

    def add(self, x: Singles, gradient: Singles, population: Population) -> None:
        """`gradient` is that of the likelihood."""
        bounds, (_, people, chains) = self._before.bounds, x.shape
        self._is_apart = people <= _OWN_METRICS or bounds.are_personal
        self._stiffness = population.stiffness_of_move
        self._draws = (self._count + 1) * chains * (1 if self._is_apart else people)
        gaps = x - population.mean
        slopes = gradient - population.pull(gaps)
        found = {
            "x": x.mean(axis=2, keepdims=True, dtype=float),
            "x squared": _mean_squares(x, self._is_apart),
            "slopes": slopes.mean(axis=2, keepdims=True, dtype=float),
            "slopes squared": _mean_squares(slopes, self._is_apart),
            "precision": population.mean_precision,
        }
        if people > 1:
            found["common"] = people * _mean_squares(np.vstack([gradient, gradient * gaps]), False)
        if bounds.walls:
            found["slacks"] = bounds.walls.slacks(x).mean(axis=2, dtype=float)
        self._sums = {name: self._sums.get(name, 0) + each for name, each in found.items()}
        self._count += 1

    def metrics(self) -> Metrics:
        means = {name: each / self._count for name, each in self._sums.items()}
        root, bounds, is_apart = self._before.root, self._before.bounds, self._is_apart
        of_x, of_slopes = (
            means[f"{name} squared"] - _mean_squares(means[name], is_apart)
            for name in ("x", "slopes")
        )
        if bounds.walls:
            slacks = means["slacks"]
            of_slopes += _of_walls(
                bounds, slacks if is_apart else slacks.mean(axis=1, keepdims=True)
            )
        # In the coordinates of the metric before, where that is the identity.
        size, inverse = root.shape[1], np.linalg.inv(root)
        memory = (_LEAST_MEMORY + (size / self._draws) ** 2) * np.eye(size)
        of_x, of_slopes = inverse @ of_x @ inverse.mT + memory, root.mT @ of_slopes @ root + memory
        lower = np.linalg.cholesky(of_slopes)
        sizes, axes = np.linalg.eigh(lower.mT @ of_x @ lower)
        root = root @ np.linalg.solve(lower.mT, axes * np.abs(sizes[:, None]) ** 0.25)
        common = means["common"][0] + np.diag(self._stiffness) if "common" in means else np.eye(0)
        return Metrics.of(root, common, means["precision"], bounds)


def _of_walls(bounds: Bounds, slacks: Floats | Singles) -> Floats:
    assert bounds.walls
    rows = bounds.walls.rows / slacks.T[:, :, None].astype(float)
    return np.asarray(_WALL_STIFFNESS * rows.mT @ rows)


def _mean_squares(values: Singles | Floats, is_apart: bool) -> Floats:
    """Over the chains, and unless they are apart over the people."""
    wide = (values.swapaxes(0, 1) if is_apart else values.reshape(1, len(values), -1)).astype(float)
    return np.asarray(wide @ wide.mT / wide.shape[2])


def _inverse_root(metrics: Floats) -> Floats:
    return np.asarray(np.linalg.inv(np.linalg.cholesky(metrics)).mT)
