"""Markov chains over all people's coordinates and their population.

A sweep has three parts. Each person moves by Hamiltonian Monte Carlo. The population is drawn given
the people. Then its mean and deviations move with the people attached, since the first two parts
alone are slow where each person says little; that is the interweaving of Yu and Meng (2011).
"""

from collections.abc import Callable, Sequence
from copy import copy, deepcopy
from typing import Any

import numpy as np

from prefdsl.compiler.models.bayes.likelihood import Likelihood
from prefdsl.compiler.models.bayes.link import Link
from prefdsl.compiler.models.bayes.metrics import Metrics, Window
from prefdsl.compiler.models.bayes.population import Population, summed
from prefdsl.compiler.models.bayes.walls import Bounds
from prefdsl.compiler.numerics.hamiltonian import Evaluation, Singles, adapted

_PATH, _SHIFT_LEAPS, _MOST_LEAPS = 2.0, 3, 48
"""The length of a path is in standard deviations."""
_FIRST_STEP = 0.3


class Sampler:
    """With one person, the population stays as it is given."""

    def __init__(
        self, link: Link, likelihood: Likelihood, bounds: Bounds, x: Singles, population: Population
    ) -> None:
        self.x, self.population = x, population
        self.patience = 1.0
        """Multiplies the length of each path."""
        self._link, self._likelihood, self._bounds = link.in_singles(), likelihood, bounds
        self._rng = np.random.default_rng(0)
        self._fit = self._likelihood_at(x, True)
        self._steps = np.full(x.shape[1:], _FIRST_STEP, dtype=np.float32)
        self._shift_steps = self._steps[:1].copy()
        self._metrics = Metrics.first(population, x.shape[1], bounds)

    def fork(self) -> "Sampler":
        """A copy that goes on from here, and leaves this one as it is."""
        other = copy(self)
        other._rng = deepcopy(self._rng)
        return other

    def warm_up(self, windows: Sequence[int], step: Callable[[], None]) -> None:
        """The steps adapt throughout, and the metrics after each window but the last."""
        for index, length in enumerate(windows, start=1):
            window, is_last = Window(self._metrics), index == len(windows)
            for turn in range(length):
                step()
                (own, shift), rate = self.sweep(), 1.5 / (1 + turn) ** 0.5
                self._steps = adapted(self._steps, own, rate)
                self._shift_steps = adapted(self._shift_steps, shift, rate)
                if turn >= length // 3 and not is_last:
                    window.add(self.x, self._fit[1], self.population)
            if not is_last:
                self._metrics = window.metrics()
        for steps in self._steps, self._shift_steps:
            steps[:] = np.exp(np.log(steps).mean(axis=1, keepdims=True))

    def sweep(self) -> tuple[Singles, Singles]:
        """The chances with which the people's moves and the population's were accepted."""
        chance = self._move_people()
        if self.x.shape[1] == 1:
            return chance, chance
        self.population = self.population.redrawn(self.x, self._bounds.is_walled, self._rng)
        return chance, self._move_all()

    def _likelihood_at(self, x: Singles, with_value: bool) -> Sequence[Any]:
        z, pulled_back = self._link(x)
        value, gradient = self._likelihood(z, with_value)
        return value, pulled_back(gradient)

    def _move_people(self) -> Singles:
        population, steps = self.population, self._steps
        mean, units = map(
            self._for_each, (population.mean, self._metrics.units(population.diagonal))
        )

        def with_prior(x: Singles, fit: Sequence[Any]) -> Evaluation:
            (value, gradient), gaps = fit, x - mean
            pull = population.pull(gaps)
            total = None if value is None else value - (pull * gaps).sum(axis=0) / 2
            return total, gradient - pull, value, gradient

        def density(x: Singles, with_value: bool) -> Evaluation:
            return with_prior(x, self._likelihood_at(x, with_value))

        short = np.partition(steps, steps.size // 4, axis=None)[steps.size // 4]
        leaps = int(np.ceil(self.patience * min(_PATH / short, _MOST_LEAPS)))
        self.x, (_, _, *self._fit), chance = self._metrics.own.move(
            density, self.x, with_prior(self.x, self._fit), steps, leaps, self._rng, units
        )
        return chance

    def _move_all(self) -> Singles:
        """The position is the shift of the mean, and then the log of each deviation's stretch."""
        population, start, size = self.population, self.x, len(self.x)
        gaps = start - self._for_each(population.mean)

        def people_at(move: Singles) -> Singles:
            shift, growth = map(self._for_each, (move[:size], np.expm1(move[size:])))
            return np.asarray(start + shift + growth * gaps)

        def with_prior(move: Singles, fit: Sequence[Any]) -> Evaluation:
            (value, gradient), (prior, pull) = (
                fit,
                population.prior_of_move(move[:size], move[size:]),
            )
            pull[:size] += summed(gradient)
            pull[size:] += summed(gradient * gaps) * np.exp(move[size:])
            return None if value is None else prior + value.sum(axis=0), pull, value, gradient

        def density(move: Singles, with_value: bool) -> Evaluation:
            return with_prior(move, self._likelihood_at(people_at(move), with_value))

        still = np.zeros((2 * size, 1, start.shape[2]), dtype=np.float32)
        move, (_, _, *self._fit), chance = self._metrics.common.move(
            density, still, with_prior(still, self._fit), self._shift_steps, _SHIFT_LEAPS, self._rng
        )
        self.x, self.population = (
            people_at(move),
            population.moved(move[:size], np.exp(move[size:])),
        )
        return chance

    def _for_each(self, values: Singles) -> Singles:
        """Person. Broadcasting is slow, as the last axis is short."""
        return values.repeat(self.x.shape[1], axis=1)
