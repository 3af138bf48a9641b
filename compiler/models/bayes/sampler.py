"""Markov chains over all people's coordinates and their population.

A sweep has three parts. Each person moves by Hamiltonian Monte Carlo. The population is drawn given
the people. Then its mean and deviations move with the people attached, since the first two parts
alone are slow where each person says little; that is the interweaving of Yu and Meng (2011).

A metric is the prior's precision plus the mean square of the likelihood's gradient, which is the
Fisher information. It and the steps adapt only in the warm-up.
"""

from collections.abc import Callable, Sequence
from copy import copy, deepcopy
from typing import Any

import numpy as np

from prefdsl.compiler.models.bayes.likelihood import Likelihood
from prefdsl.compiler.models.bayes.link import Link
from prefdsl.compiler.models.bayes.population import Population
from prefdsl.compiler.models.bayes.walls import Region
from prefdsl.compiler.numerics.hamiltonian import Evaluation, Hamiltonian, Singles, Walls, adapted
from prefdsl.ir.arrays import Floats

_OWN_METRICS = 64
"""More people than these share one metric."""
_PATH, _SHIFT_LEAPS, _MOST_LEAPS = 1.8, 2, 48
"""The length of a path, in standard deviations."""
_FIRST_STEP = 0.3
_WALL_STIFFNESS = 0.5


class Sampler:
    def __init__(
        self,
        link: Link,
        likelihood: Likelihood,
        regions: Sequence[Region],
        x: Singles,
        population: Population,
    ) -> None:
        """`regions` has none, one for all, or one for each person. One alone learns no prior."""
        self.x, self.population, self.patience = x, population, 1.0
        self._link, self._likelihood = link.in_singles(), likelihood
        self._rng = np.random.default_rng(0)
        self._walls, self._equations = _padded(regions, len(x)) if regions else (None, None)
        self._has_own_rules, self._learns = len(regions) > 1, x.shape[1] > 1
        self._fit = self._likelihood_at(x, True)
        self._steps = np.full(x.shape[1:], _FIRST_STEP, dtype=np.float32)
        self._shift_steps = self._steps[:1].copy()
        self._information: list[Any] = []
        self._note_information()
        self._set_metrics()

    def fork(self) -> "Sampler":
        """A copy that goes on from here, and leaves this one as it is."""
        other = copy(self)
        other._rng = deepcopy(self._rng)
        return other

    def warm_up(self, windows: Sequence[int], step: Callable[[], None]) -> None:
        """The metrics are set anew after each window but the last."""
        for index, length in enumerate(windows, start=1):
            for turn in range(length):
                step()
                own, shift = self.sweep()
                rate = 1.5 / np.sqrt(1 + turn)
                self._steps = adapted(self._steps, own, rate)
                self._shift_steps = adapted(self._shift_steps, shift, rate)
                if turn >= length // 3:
                    self._note_information()
            if index < len(windows):
                self._set_metrics()
        for steps in self._steps, self._shift_steps:
            steps[:] = np.exp(np.log(steps).mean(axis=1, keepdims=True))

    def sweep(self) -> tuple[Singles, Singles]:
        """The chances with which the people's moves and the population's were accepted."""
        short = np.partition(self._steps, self._steps.size // 4, axis=None)[self._steps.size // 4]
        self.leaps = leaps = int(np.ceil(self.patience * min(_PATH / short, _MOST_LEAPS)))
        here = self._with_prior(self.x, self._fit)
        self.x, (_, _, *self._fit), chance = self._own.move(
            self._density, self.x, here, self._steps, leaps, self._rng
        )
        if not self._learns:
            return chance, chance
        self.population = self.population.redrawn(self.x, self._rng)
        return chance, self._shift()

    def _likelihood_at(self, x: Singles, with_value: bool) -> Sequence[Any]:
        z, pulled_back = self._link(x)
        value, gradient = self._likelihood(z, with_value)
        return value, pulled_back(gradient)

    def _density(self, x: Singles, with_value: bool) -> Evaluation:
        return self._with_prior(x, self._likelihood_at(x, with_value))

    def _with_prior(self, x: Singles, fit: Sequence[Any]) -> Evaluation:
        (value, gradient), gaps = fit, x - self.population.mean
        pull = self.population.pull(gaps)
        total = None if value is None else value - (pull * gaps).sum(axis=0) / 2
        return total, gradient - pull, value, gradient

    def _shift(self) -> Singles:
        """The position is the shift of the mean, and then the log of each deviation's stretch."""
        population, start, size = self.population, self.x, len(self.x)
        gaps = start - population.mean

        def people_at(move: Singles) -> Singles:
            return start + move[:size] + np.expm1(move[size:]) * gaps

        def with_prior(move: Singles, fit: Sequence[Any]) -> Evaluation:
            (value, gradient), (prior, pull) = fit, population.prior_of_move(*np.split(move, 2))
            pull[:size] += _summed(gradient)
            pull[size:] += _summed(gradient * gaps) * np.exp(move[size:])
            return None if value is None else prior + value.sum(axis=0), pull, value, gradient

        def density(move: Singles, with_value: bool) -> Evaluation:
            return with_prior(move, self._likelihood_at(people_at(move), with_value))

        still = np.zeros((2 * size, 1, start.shape[2]), dtype=np.float32)
        move, (_, _, *self._fit), chance = self._common.move(
            density, still, with_prior(still, self._fit), self._shift_steps, _SHIFT_LEAPS, self._rng
        )
        self.x, self.population = (
            people_at(move),
            population.moved(move[:size], np.exp(move[size:])),
        )
        return chance

    def _note_information(self) -> None:
        gradient, people = self._fit[1], self.x.shape[1]
        is_apart = people <= _OWN_METRICS or self._has_own_rules
        own = _squares(
            gradient.swapaxes(0, 1) if is_apart else gradient.reshape(1, len(gradient), -1)
        )
        both = np.concatenate([gradient, gradient * (self.x - self.population.mean)])
        common = people * _squares(both.reshape(1, len(both), -1)) if self._learns else 0.0
        slacks = (
            0.0 if self._walls is None else self._walls.slacks(self.x).mean(axis=2, dtype=float)
        )
        found = [1, own + self.population.mean_precision, common, slacks]
        self._information = [*map(np.add, found, self._information or [0] * len(found))]

    def _set_metrics(self) -> None:
        count, *sums = self._information
        own, common, slacks = (each / count for each in sums)
        self._information, is_free = [], np.ones(len(self.x), dtype=bool)
        if self._walls:
            if len(own) == 1:
                slacks = slacks.mean(axis=1, keepdims=True)
            rows = self._walls.rows / slacks.T[:, :, None]
            own, is_free = own + _WALL_STIFFNESS * rows.mT @ rows, ~rows.any(axis=(0, 1))
        factor = _inverse_root(own)
        if self._equations is not None:
            across = self._equations @ factor
            factor -= factor @ np.linalg.pinv(across) @ across
            is_free &= ~self._equations.any(axis=(0, 1))
        self._own = Hamiltonian(factor, self._walls)
        if self._learns:
            # All people cannot be moved at once without some crossing a wall.
            is_free = np.tile(is_free, 2)
            common = common * np.outer(is_free, is_free) + np.diag(
                self.population.stiffness_of_move
            )
            self._common = Hamiltonian(_inverse_root(common) * is_free)


def _summed(values: Singles) -> Singles:
    """Over the people; quicker than `sum`, as the last axis is short."""
    return np.ones((1, values.shape[1]), dtype=np.float32) @ values


def _squares(columns: Singles) -> Floats:
    wide = columns.astype(float)
    return np.asarray(wide @ wide.mT / wide.shape[2])


def _inverse_root(metrics: Floats) -> Floats:
    return np.asarray(np.linalg.inv(np.linalg.cholesky(metrics)).mT)


def _padded(regions: Sequence[Region], size: int) -> tuple[Walls | None, Floats | None]:
    """The weights' coordinates come after the scale's. A wall that only pads is never met."""
    walls, tight = (
        max(len(getattr(one, name)) for one in regions) for name in ("rows", "equations")
    )
    rows, equations = (np.zeros((len(regions), count, size)) for count in (walls, tight))
    offsets = np.ones((walls, len(regions), 1))
    for index, region in enumerate(regions):
        own = slice(1, 1 + len(region.inside))
        rows[index, : len(region.rows), own] = region.rows
        offsets[: len(region.rows), index, 0] = region.offsets
        equations[index, : len(region.equations), own] = region.equations
    found = Walls(rows.astype(np.float32), offsets.astype(np.float32))
    return found if walls else None, equations.astype(np.float32).astype(float) if tight else None
