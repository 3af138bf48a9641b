"""Heuristic search over rescalings, each fitted by least-norm programming and confirmed exactly.

A fixed pool of rescalings gives most witnesses, and a greedy pass makes a witness's multipliers
fewer and rounder. `squares` are squared multipliers.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from prefdsl.compiler.models.rescale.inequalities import Inequalities
from prefdsl.compiler.numerics.exact.least_norm import LeastNorm, Nearest
from prefdsl.compiler.numerics.exact.numbers import Vector, integers
from prefdsl.compiler.numerics.exact.polyhedron import Polyhedron
from prefdsl.compiler.numerics.exact.simplex import batches
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats

_ALONE = (1.5, 2, 3, 5, 10, 100)
_TOGETHER = (1.5, 2, 3, 5, 10, 100, 10_000)
_CLEAR = 0.01
"""A difference that a reader can see, as a share of its terms."""


@dataclass(frozen=True, eq=False)
class Refit:
    """A rescale-optimal point, with the squared column multipliers that give it maximum margin."""

    point: Vector
    squares: tuple[Fraction, ...]


class Refits:
    def __init__(
        self,
        polyhedron: Polyhedron,
        within: Fraction | None,
        near: Nearest | None,
        settings: Settings,
    ) -> None:
        self._solver, self._within = LeastNorm(polyhedron), within
        self._settings = settings
        self._width = len(polyhedron.signs)
        nearest = near or self._solver.exact(integers([1] * self._width))
        assert nearest is not None
        self._near = nearest
        self.unscaled = Refit(nearest.point, (Fraction(1),) * self._width)
        self._nearest = {self.unscaled.squares: nearest}

    def exact(self, squares: tuple[Fraction, ...]) -> Refit:
        if squares not in self._nearest:
            nearest = self._solver.exact(Vector.of(squares).numerators, self._near)
            assert nearest is not None
            self._nearest[squares] = nearest
        return Refit(self._nearest[squares].point, squares)

    @cached_property
    def pool(self) -> tuple[Floats, Floats]:
        """Logarithms of multipliers, mildest first, and the rough point of each."""
        random, axes = np.random.default_rng(0), np.eye(self._width)
        alone = [
            side * axes * np.log(factor)
            for factor in _ALONE[:: 1 + self._width // 25]
            for side in (1, -1)
        ]
        together = [
            (random.random((min(2 * self._width, 40), self._width)) < 0.5) * np.log(factor)
            for factor in _TOGETHER
        ]
        logs = np.vstack([np.zeros(self._width), *alone, *together])
        if self._within is not None:
            logs = np.clip(logs, -math.log(self._within), math.log(self._within))
        logs = logs[np.argsort(_harshness(logs), kind="stable")]
        return logs, self._rough(logs)

    def from_pool(self, conditions: Inequalities) -> Refit | None:
        if conditions.hold(self.unscaled.point):
            return self.unscaled
        logs, points = self.pool
        room = conditions.room(points)
        clear = np.flatnonzero(room >= max(min(_CLEAR, room.max() / 2), -1e-12))
        return self._typed(logs[clear[0]], conditions) if len(clear) else None

    def milder(self, fit: Refit, conditions: Inequalities) -> Refit:
        """A fit that also meets the conditions, with fewer, smaller and rounder multipliers."""
        if not (logs := _centred(_logs(fit.squares))).any():
            return fit
        room = conditions.room(fit.point.floats()[None])[0]
        if conditions.strict.all() and room < _CLEAR / 10:
            bolder = self._bolder(logs)
            rooms = conditions.room(self._rough(bolder))
            logs, room = bolder[rooms.argmax()], rooms.max()
        # One multiplier from the pool is as mild as its neighbours there allow.
        is_plain = np.count_nonzero(logs) == 1 and np.abs(logs).max() < math.log(_ALONE[-2]) + 1e-9
        near, least = self._nearest[fit.squares], min(_CLEAR, room * 0.9) - 1e-12

        def mildest(trials: Floats) -> Floats:
            fitting = conditions.room(self._rough(trials, near)) >= least
            return trials[fitting][_harshness(trials[fitting]).argmin()] if fitting.any() else logs

        if len(changed := np.flatnonzero(logs)) > 1:
            # Columns go back to their own scale in the order of the harm that each does alone.
            alone = np.eye(self._width)[changed]
            rooms = conditions.room(self._rough(logs * (1 - alone), near))
            logs = mildest(logs * (1 - alone[np.argsort(-rooms, kind="stable")[:-1]].cumsum(0)))
        if logs.any() and not is_plain:
            logs = mildest(_shrunk(logs))
        return (
            self._typed(logs, conditions)
            or self._typed(_centred(_logs(fit.squares)), conditions)
            or fit
        )

    def _bolder(self, logs: Floats) -> Floats:
        steps = np.vstack([logs * 0, logs, np.eye(self._width), -np.eye(self._width)])
        trials = logs + np.vstack([steps * size for size in (0.1, 0.5)])
        reach = np.inf if self._within is None else math.log(self._within)
        return np.asarray(np.minimum(trials, trials.min(axis=1, keepdims=True) + reach))

    def _rough(self, logs: Floats, near: Nearest | None = None) -> Floats:
        squares = np.exp(2 * np.maximum(logs - logs.max(axis=1, keepdims=True), -300))
        points = []
        for batch in batches(len(logs), self._width**2):
            self._settings.check_time()
            points.append(self._solver.rough(squares[batch], near or self._near))
        return np.vstack(points)

    def _typed(self, logs: Floats, conditions: Inequalities) -> Refit | None:
        """The exact fit for multipliers of few digits, if it meets the conditions."""
        for digits in 2, 4, 12:
            factors = [Fraction(f"{factor:.{digits}g}") for factor in np.exp(_centred(logs))]
            if self._within is None or max(factors) <= self._within * min(factors):
                fit = self.exact(tuple(factor * factor for factor in factors))
                if conditions.hold(fit.point):
                    return fit
        return None


def _logs(squares: tuple[Fraction, ...]) -> Floats:
    """The natural logarithms of the multipliers."""
    return np.array([math.log(s.numerator) / 2 - math.log(s.denominator) / 2 for s in squares])


def _centred(logs: Floats) -> Floats:
    """Only ratios matter, so leave as many columns as possible unscaled, or else the least."""
    alike = (np.abs(logs[:, None] - logs) < 1e-9).sum(axis=1)
    return np.asarray(np.clip(logs - logs[alike == alike.max()].min(), -600, 600))


def _harshness(logs: Floats) -> Floats:
    """The widest ratio, counted more the more columns it takes to tell."""
    changed = np.count_nonzero(logs, axis=1)
    return np.asarray(np.ptp(logs, axis=1) * (1 + np.log(np.maximum(changed, 1))))


def _shrunk(logs: Floats) -> Floats:
    """Milder scalings: all in proportion, or capped."""
    shares = np.array([0.03, 0.06, *np.linspace(0.1, 0.9, 9)])[:, None]
    caps = shares * np.abs(logs).max()
    is_even = np.ptp(np.abs(logs[logs != 0])) < 1e-9
    return logs * shares if is_even else np.vstack([logs * shares, np.clip(logs, -caps, caps)])
