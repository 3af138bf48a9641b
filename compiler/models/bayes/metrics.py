"""The metrics of the sampler's moves, learnt in the warm-up.

A metric is the prior's precision plus the mean square of the likelihood's gradient, which is the
Fisher information. Each wall adds its row over its mean slack, as in Dikin's ellipsoid.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from prefdsl.compiler.models.bayes.population import Population
from prefdsl.compiler.models.bayes.walls import Bounds
from prefdsl.compiler.numerics.hamiltonian import Hamiltonian, Singles
from prefdsl.ir.arrays import Bools, Floats

_OWN_METRICS = 64
"""More people than these share one metric, unless some have rules of their own."""
_WALL_STIFFNESS = 0.5


@dataclass(frozen=True, eq=False)
class Metrics:
    own: Hamiltonian
    common: Hamiltonian
    """For the shift and stretch of the whole population."""
    precisions: Floats
    information: Floats
    """The diagonals of the two parts of the mean `own` metric."""
    is_walled: Bools

    def units(self, population: Population) -> Singles:
        """Each coordinate's, in each chain. They follow the population's variances."""
        ratios = (self.precisions + self.information) / (population.diagonal + self.information)
        return np.where(self.is_walled[:, None, None], 1, np.sqrt(ratios)).astype(np.float32)


class Information:
    def __init__(self, bounds: Bounds) -> None:
        self._bounds, self._count = bounds, 0
        self._sums: dict[str, Any] = {}

    def add(self, x: Singles, gradient: Singles, population: Population) -> "Information":
        people, walls = x.shape[1], self._bounds.walls
        is_apart = people <= _OWN_METRICS or self._bounds.are_personal
        both = np.concatenate([gradient, gradient * (x - population.mean)]) if people > 1 else x[:0]
        found = {
            "own": _mean_squares(gradient.swapaxes(0, 1) if is_apart else _pooled(gradient)),
            "common": people * _mean_squares(_pooled(both)),
            "precision": population.mean_precision,
            "slacks": 0.0 if walls is None else walls.slacks(x).mean(axis=2, dtype=float),
        }
        self._sums = {name: self._sums.get(name, 0) + each for name, each in found.items()}
        self._count, self._stiffness = self._count + 1, population.stiffness_of_move
        return self

    def metrics(self) -> Metrics:
        information, common, precision, slacks = (
            each / self._count for each in self._sums.values()
        )
        bounds, own = self._bounds, information + precision
        if bounds.walls:
            slacks = slacks.mean(axis=1, keepdims=True) if len(own) == 1 else slacks
            rows = bounds.walls.rows / slacks.T[:, :, None]
            own += _WALL_STIFFNESS * rows.mT @ rows
        factor = _inverse_root(own)
        if bounds.equations is not None:
            across = bounds.equations @ factor
            factor -= factor @ np.linalg.pinv(across) @ across
        if common.size:
            # All people cannot be moved at once without some crossing a wall.
            is_free = np.tile(~bounds.is_walled, 2)
            common = common * np.outer(is_free, is_free) + np.diag(self._stiffness)
            common = _inverse_root(common) * is_free
        diagonals = (np.diag(each)[:, None, None] for each in (precision, information.mean(axis=0)))
        kernels = Hamiltonian(factor, bounds.walls), Hamiltonian(common)
        return Metrics(*kernels, next(diagonals), next(diagonals), bounds.is_walled)


def _pooled(values: Singles) -> Singles:
    return values.reshape(1, len(values), values.shape[1] * values.shape[2])


def _mean_squares(columns: Singles) -> Floats:
    wide = columns.astype(float)
    return np.asarray(wide @ wide.mT / wide.shape[2])


def _inverse_root(metrics: Floats) -> Floats:
    return np.asarray(np.linalg.inv(np.linalg.cholesky(metrics)).mT)
