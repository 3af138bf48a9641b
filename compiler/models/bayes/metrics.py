"""The metrics of the sampler's moves, learnt in the warm-up.

That of a person is the geometric mean of the gradients' covariance and the inverse of the draws',
as in nutpie. For a normal density it is exact, however far the chains still are from it. Each wall
adds its row over its mean slack, as in Dikin's ellipsoid. That of the whole population is the mean
square of the people's gradients, which is the Fisher information.
"""

from dataclasses import dataclass
from functools import cached_property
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
    precisions: Floats
    """[coordinate, 1, 1]: those of the population for which `root` holds."""
    of_all: Floats
    """That of the population's shift and stretch. It is empty for one person."""
    bounds: Bounds

    @staticmethod
    def first(population: Population, people: int, bounds: Bounds) -> "Metrics":
        precisions = np.exp(np.log(population.diagonal).mean(axis=2, keepdims=True, dtype=float))
        metric = np.diag(precisions.ravel())[None]
        if bounds.walls:
            metric = metric + _of_walls(bounds, bounds.walls.slacks(bounds.inside)[:, :, 0])
        of_all = np.diag(population.stiffness_of_move + people) if people > 1 else np.eye(0)
        return Metrics(_inverse_root(metric), precisions, of_all, bounds)

    @cached_property
    def own(self) -> Hamiltonian:
        root, equations = self.root, self.bounds.equations
        if equations is not None:
            root = root - root @ np.linalg.pinv(equations @ root) @ (equations @ root)
        return Hamiltonian(root, self.bounds.walls)

    @cached_property
    def common(self) -> Hamiltonian:
        # All people cannot be moved at once without some crossing a wall.
        is_free = np.tile(~self.bounds.is_walled, 2)
        metric = np.where(np.outer(is_free, is_free), self.of_all, np.eye(len(is_free)))
        return Hamiltonian(_inverse_root(metric[None]) * is_free)

    @cached_property
    def information(self) -> Floats:
        """The part of a person's diagonal that the statements give."""
        whole = (np.linalg.inv(self.root) ** 2).sum(axis=1).mean(axis=0)[:, None, None]
        return np.asarray(np.maximum(whole - self.precisions, 0))

    def units(self, precisions: Singles | Floats) -> Singles:
        """Each coordinate's, in each chain. They follow the population's variances."""
        ratios = (self.precisions + self.information) / (precisions + self.information)
        return np.where(self.bounds.is_walled[:, None, None], 1, np.sqrt(ratios)).astype(np.float32)


class Window:
    """The moments of some sweeps, in the units of the metrics before."""

    def __init__(self, before: Metrics) -> None:
        self._before, self._count = before, 0
        self._sums: dict[str, Any] = {}

    def add(self, x: Singles, gradient: Singles, population: Population) -> None:
        """`gradient` is that of the likelihood."""
        before, precisions, (_, people, chains) = self._before, population.diagonal, x.shape
        self._is_apart = people <= _OWN_METRICS or before.bounds.are_personal
        self._draws = (self._count + 1) * chains * (1 if self._is_apart else people)
        gaps, units = x - population.mean, before.units(precisions)
        # A person follows the mean as far as the statements allow, which is no part of the spread.
        followed = population.mean * precisions / (precisions + before.information)
        places = (x - followed * ~before.bounds.is_walled[:, None, None]) / units
        found = {"log precisions": np.log(precisions).mean(axis=2, keepdims=True, dtype=float)}
        for name, own in ("x", places), ("slopes", (gradient - population.pull(gaps)) * units):
            found[name] = own.mean(axis=2, keepdims=True, dtype=float)
            found[f"{name} squared"] = _mean_squares(own, self._is_apart)
        if people > 1:
            squares = _mean_squares(np.vstack([gradient, gradient * gaps]), is_apart=False)[0]
            found["of all"] = people * squares + np.diag(population.stiffness_of_move)
        if walls := before.bounds.walls:
            found["slacks"] = walls.slacks(x).mean(axis=2, dtype=float)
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
        precisions = np.exp(means["log precisions"])
        root *= self._before.units(precisions)[:, 0]
        return Metrics(root, precisions, means.get("of all", np.eye(0)), bounds)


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
