"""Heuristic search over rescalings, each fitted by least-norm programming and confirmed exactly.

A fixed pool of mild rescalings gives most witnesses, and a spread of bold ones settles most pairs
of a table. Under `within`, coordinate ascent finds more.
`squares` are squared multipliers, and `logs` the logarithms of multipliers.
"""

import math
from collections.abc import Iterator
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
from prefdsl.ir.arrays import Floats, Ints

ALONE = (1.5, 2, 3, 5, 10, 100)
_TOGETHER = (1.5, 2, 3, 5, 10, 100, 10_000)
_BOLDEST = 7
"""As a power of two."""
_CLIMBS = 3
CLEAR = 0.01
"""A difference that a reader can see, as a share of its terms."""


@dataclass(frozen=True, eq=False)
class Refit:
    """A rescale-optimal point, with the squared column multipliers that give it maximum margin."""

    point: Vector
    squares: tuple[Fraction, ...]
    support: Ints


@dataclass(frozen=True, eq=False)
class Trials:
    """Rescalings, each with its rough fit."""

    logs: Floats
    points: Floats
    supports: Ints

    def take(self, chosen: slice) -> "Trials":
        return Trials(self.logs[chosen], self.points[chosen], self.supports[chosen])


class Refits:
    def __init__(
        self,
        polyhedron: Polyhedron,
        within: Fraction | None,
        near: Nearest | None,
        settings: Settings,
    ) -> None:
        self._solver, self.within = LeastNorm(polyhedron), within
        self._settings = settings
        self._width = len(polyhedron.signs)
        nearest = near or self._solver.exact(integers([1] * self._width))
        assert nearest is not None
        self._near = nearest
        self.unscaled = Refit(nearest.point, (Fraction(1),) * self._width, nearest.support)
        self._fits = {self.unscaled.squares: self.unscaled}

    def exact(self, squares: tuple[Fraction, ...], support: Ints | None = None) -> Refit:
        if squares not in self._fits:
            nearest = self._solver.exact(Vector.of(squares).numerators, self._near, support)
            assert nearest is not None
            self._fits[squares] = Refit(nearest.point, squares, nearest.support)
        return self._fits[squares]

    @cached_property
    def pool(self) -> Trials:
        """The mildest come first."""
        random, axes = np.random.default_rng(0), np.eye(self._width)
        alone = [
            side * axes * np.log(factor)
            for factor in ALONE[:: 1 + self._width // 25]
            for side in (1, -1)
        ]
        together = [
            (random.random((min(2 * self._width, 40), self._width)) < 0.5) * np.log(factor)
            for factor in _TOGETHER
        ]
        logs = np.vstack([np.zeros(self._width), *alone, *together])
        if self.within is not None:
            logs = np.clip(logs, -math.log(self.within), math.log(self.within))
        logs = logs[np.argsort(harshness(logs), kind="stable")]
        return self.rough(logs)

    def spread(self, count: int) -> Trials:
        """Bold rescalings, which tell of many pairs."""
        base, most = (self.within, 1) if self.within else (2, _BOLDEST)
        powers = np.random.default_rng(0).integers(0, most + 1, (count, self._width))
        return self.rough(powers.astype(np.float64) * math.log(base))

    def from_pool(self, conditions: Inequalities) -> Refit | None:
        room = conditions.room(self.pool.points)
        clear = np.flatnonzero(room >= max(min(CLEAR, room.max() / 2), -1e-12))
        return self.meeting(self.pool, clear[0], conditions) if len(clear) else None

    def climb(self, conditions: Inequalities) -> Iterator[Refit | None]:
        """Under `within`, move one multiplier at a time to a bound. A step gives None, or a fit."""
        if self.within is None:
            return
        axes, widest = np.eye(self._width, dtype=bool), math.log(self.within)
        for at in np.argsort(-conditions.room(self.pool.points))[:_CLIMBS].tolist():
            trials, best = self.pool, -np.inf
            while True:
                logs = trials.logs[at] - trials.logs[at].min()
                moved = np.vstack([np.where(axes, bound, logs) for bound in (0, widest)])
                trials = self.rough(moved, trials.supports[[at] * len(moved)])
                if (rooms := conditions.room(trials.points)).max() <= best + 1e-9:
                    break
                at, best = int(rooms.argmax()), rooms.max()
                yield self.meeting(trials, at, conditions) if best > 0 else None

    def typed(self, trials: Trials, at: int) -> Iterator[Refit]:
        """The exact fits for one trial's multipliers, with ever more digits."""
        multipliers = np.exp(centred(trials.logs[at])).tolist()
        for digits in 2, 4, 12:
            typed = {each: Fraction(f"{each:.{digits}g}") ** 2 for each in set(multipliers)}
            if not self.within or max(typed.values()) <= self.within**2 * min(typed.values()):
                yield self.exact(tuple(map(typed.__getitem__, multipliers)), trials.supports[at])

    def rough(self, logs: Floats, starts: Ints | None = None) -> Trials:
        """Each fit starts from a support, by default that of the unscaled one."""
        squares = np.exp(2 * np.maximum(logs - logs.max(axis=1, keepdims=True), -300))
        parts = []
        for batch in batches(len(logs), self._width**2):
            self._settings.check_time()
            parts.append(
                self._solver.propose(
                    squares[batch], self._near, None if starts is None else starts[batch]
                )
            )
        return Trials(logs, *map(np.vstack, zip(*parts, strict=True)))

    def meeting(self, trials: Trials, at: int, conditions: Inequalities) -> Refit | None:
        return next((fit for fit in self.typed(trials, at) if conditions.hold(fit.point)), None)


def centred(logs: Floats) -> Floats:
    """Only ratios matter, so leave as many columns as possible unscaled, or else the least."""
    alike = (np.abs(logs[:, None] - logs) < 1e-9).sum(axis=1)
    return np.asarray(np.clip(logs - logs[alike == alike.max()].min(), -600, 600))


def harshness(logs: Floats) -> Floats:
    """The widest ratio, counted more the more columns it takes to tell."""
    changed = np.count_nonzero(logs, axis=1)
    return np.asarray(np.ptp(logs, axis=1) * (1 + np.log(np.maximum(changed, 1))))
