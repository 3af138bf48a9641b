"""Hamiltonian Monte Carlo (Neal, 2011), for many densities and many chains at once.

Positions have the shape [coordinate, density, chain], in single precision, which halves the time.
Each density has a metric, or all share one. A chain that meets a wall of its polyhedron is
reflected, which keeps volume and reversibility, so the polyhedron is sampled exactly.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Singles = NDArray[np.float32]
Evaluation = tuple[Any, ...]
"""The log density [density, chain], its gradient, and whatever else goes with the position."""
Density = Callable[[Singles, bool], Evaluation]
"""It may leave the log density out unless the flag is set."""

_MOST_BOUNCES = 50
"""A step that needs more is refused, and so is its reverse."""
_WANTED_ACCEPTANCE = 0.8
_LONGEST_STEP = 1.0
_TINY, _ROUNDING = 1e-20, 1e-12


@dataclass(frozen=True, eq=False)
class Walls:
    """rows @ x + offsets ≥ 0, with rows [density or 1, wall, coordinate]."""

    rows: Singles
    offsets: Singles
    """[wall, density or 1, 1]"""

    def slacks(self, x: Singles) -> Singles:
        return products(self.rows, x) + self.offsets


class Hamiltonian:
    """`factor` [density or 1, coordinate, coordinate] times its transpose is the inverse metric."""

    def __init__(self, factor: NDArray[Any], walls: Walls | None = None) -> None:
        self.factor, self.walls = factor.astype(np.float32), walls
        if walls:
            normals = walls.rows @ self.factor
            lengths = np.sqrt((normals**2).sum(axis=2, keepdims=True) + _TINY)
            self._normals, self._lengths = normals / lengths, lengths.swapaxes(0, 1)

    def move(
        self,
        density: Density,
        x: Singles,
        here: Evaluation,
        steps: Singles,
        leaps: int,
        rng: np.random.Generator,
        units: Singles | float = 1.0,
    ) -> tuple[Singles, Evaluation, Singles]:
        """One transition by leapfrog: the position, its evaluation, and the chance of accepting.

        `units` rescale the metric in each chain. They must be 1 in every coordinate of a wall.
        """
        momentum = rng.standard_normal(x.shape, dtype=np.float32)
        # A step of random length cannot fall in with a period of the motion.
        steps = steps * (0.7 + 0.5 * rng.random(steps.shape, dtype=np.float32))
        before, y, there = here[0] - (momentum**2).sum(axis=0) / 2, x, here
        # A path that diverges ends in an energy that is not finite, and is refused.
        with np.errstate(all="ignore"):
            for leap in range(leaps):
                momentum += (steps if leap else steps / 2) * products(
                    self.factor.mT, units * there[1]
                )
                y = y + units * products(self.factor, self._drift(y, momentum, steps))
                there = density(y, leap == leaps - 1)
            momentum += steps / 2 * products(self.factor.mT, units * there[1])
            gain = there[0] - (momentum**2).sum(axis=0) / 2 - before
            chance = np.where(np.isfinite(gain), np.exp(np.minimum(gain, 0)), 0).astype(np.float32)
        is_taken = rng.random(chance.shape, dtype=np.float32) < chance
        kept = tuple(np.where(is_taken, new, old) for new, old in zip(there, here, strict=True))
        return np.where(is_taken, y, x), kept, chance

    def _drift(self, x: Singles, momentum: Singles, steps: Singles) -> Singles:
        """The way gone in one step, before `factor`. It reflects the momentum in place."""
        if self.walls is None:
            return steps * momentum
        slacks, way, left = self.walls.slacks(x) / self._lengths, np.zeros_like(x), steps
        owners = np.arange(len(self._normals))[:, None]
        for _ in range(_MOST_BOUNCES):
            rates = products(self._normals, momentum)
            times = np.where(rates < 0, np.maximum(slacks, 0) / -rates, np.inf)
            gone = np.minimum(times.min(axis=0), left)
            way += gone * momentum
            if not (is_hit := (left := left - gone) > 0).any():
                return way
            slacks += gone * rates
            normals = np.moveaxis(self._normals[owners, times.argmin(axis=0)], 2, 0)
            momentum -= 2 * is_hit.astype(np.float32) * (normals * momentum).sum(axis=0) * normals
        return np.where(left > 0, np.float32(np.nan), way)


def adapted(steps: Singles, chance: Singles, rate: float) -> Singles:
    """Step lengths after one update by Robbins and Monro."""
    return np.minimum(steps * np.exp(rate * (chance - _WANTED_ACCEPTANCE)), _LONGEST_STEP)


def singles(values: NDArray[Any]) -> Singles:
    """What rounding left of 0 is 0 again, since a long walk would magnify any difference."""
    return np.where(np.abs(values) < _ROUNDING, 0, values).astype(np.float32)


def products(matrices: Singles, x: Singles) -> Singles:
    """Each density's matrix, or the one that all share, times its chains."""
    if len(matrices) == 1:
        return np.asarray(matrices[0] @ x.reshape(len(x), -1)).reshape(-1, *x.shape[1:])
    result = np.empty((matrices.shape[1], *x.shape[1:]), dtype=x.dtype)
    np.matmul(matrices, x.swapaxes(0, 1), out=result.swapaxes(0, 1))
    return result
