"""How many chains run for how long, and the test that they have mixed.

Each chain is cut in two. The variance of those halves' means, over that of the draws, is the
inverse of a half's effective number of draws, and R-hat squared less 1 (Gelman and Rubin, 1992).
"""

from dataclasses import dataclass
from itertools import count

import numpy as np

from prefdsl.compiler.models.bayes.population import Population
from prefdsl.compiler.models.bayes.sampler import Sampler
from prefdsl.compiler.numerics.hamiltonian import Singles
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats
from prefdsl.ir.diagnostics import Diagnostic, UncertainError

_WORK = 70_000
"""Rows times chains, at which arithmetic costs a few times what the calls do."""
_ROWS_A_TERM = 3
"""A term of the link costs as much as so many rows."""
_MOST_CHAINS = 128
_DRAWS, _FEWEST_DRAWS, _ALL_DRAWS = 8192, 256, 400_000
"""Those kept of each person, and of all together if that leaves each enough."""
_FEWEST_TURNS, _MOST_TURNS = 64, 512
_FEWEST_SWEEPS = 256
"""For a population, which moves more slowly than one person."""
_WINDOWS_ALONE, _WINDOWS, WINDOWS_WHEN_WARM = (
    (6, 6, 8, 12, 20, 10),
    (6, 6, 8, 12, 28, 50, 10),
    (6, 6, 6),
)
_EFFORTS = (1, 1), (2, 1), (3, 2), (4, 4)
"""For each attempt, what multiplies the length of a path and the number of sweeps."""
_FEWEST_EFFECTIVE = 50
_MIXED, _USABLE = (0.1, 0.3), (0.25, 0.8)
"""The most drift, in the mean and in the worst coordinate."""
_STUCK = 0.8
"""The same for one person's mean, which is much noisier."""
_FIXED = 1e-9
"""A variance so small is that of a coordinate that equations fix."""


@dataclass(frozen=True, eq=False)
class Run:
    draws: Singles
    """[person, coordinate, turn, chain]"""
    populations: Population
    """With a chain for each turn and chain."""
    drift: Floats
    """[person, coordinate]: the variance of the half chains' means, over that of the draws."""
    effective_draws: float
    """Of a typical person and coordinate."""

    def is_stuck(self, person: int) -> bool:
        return not self.drift[person].mean() < _STUCK

    @property
    def has_mixed(self) -> bool:
        return self.drifts_within(*_MIXED) and self.effective_draws > _FEWEST_EFFECTIVE

    def drifts_within(self, mean: float, worst: float) -> bool:
        return bool(self.drift.mean() < mean and self.drift.mean(axis=0).max() < worst)


def chains_for(rows: int, people: int, terms: int) -> int:
    """A power of two. Many people tell as much about mixing as many chains do."""
    fewest = 2 if people > 100 else 4 if people > 10 else 8
    count = np.clip(_WORK / (rows + _ROWS_A_TERM * people * terms), fewest, _MOST_CHAINS)
    return 1 << int(np.log2(count))


def run(sampler: Sampler, settings: Settings, *, is_warm: bool = False) -> Run:
    """Until the chains mix, each time with more effort. Raises UncertainError if they cannot.

    Warm chains each have a population of their own, so each is held only against itself.
    """
    _, people, chains = sampler.x.shape
    turns = int(np.clip(_ALL_DRAWS // people, _FEWEST_DRAWS, _DRAWS)) // chains
    turns = int(np.clip(turns, _FEWEST_TURNS, _MOST_TURNS)) // 2 * 2
    thinning = 1 if people == 1 else -(-min(_FEWEST_SWEEPS, 2 * turns) // turns)
    windows = WINDOWS_WHEN_WARM if is_warm else _WINDOWS_ALONE if people == 1 else _WINDOWS
    for sampler.patience, more in _EFFORTS:
        found = _attempt(
            sampler, [more * each for each in windows], turns, more * thinning, settings, is_warm
        )
        if found.has_mixed:
            return found
        windows = windows[-3:]
    if found.drifts_within(*_USABLE):
        return found
    raise not_mixed(f"R-hat is {np.sqrt(1 + found.drift.mean(axis=0).max()):.2f} or more")


def not_mixed(cause: str) -> UncertainError:
    message = f"the sampler's chains do not mix, so the distribution is not known: {cause}"
    hint = "give the marginals a simpler shape, such as `pieces = 2`, or fit them with `uta`"
    return UncertainError(Diagnostic("not-mixed", message, hint=hint))


def _attempt(
    sampler: Sampler,
    windows: list[int],
    turns: int,
    thinning: int,
    settings: Settings,
    is_warm: bool,
) -> Run:
    done, total = count(), sum(windows) + turns * thinning

    def step() -> None:
        settings.step("sampling", next(done), total)

    sampler.warm_up(windows, step)
    size, people, chains = sampler.x.shape
    draws, populations = np.empty((turns, size, people, chains), dtype=np.float32), []
    sums = np.zeros((2, 2, size, people, chains))
    for turn in range(turns):
        for _ in range(thinning):
            step()
            sampler.sweep()
        draws[turn] = sampler.x
        populations.append(sampler.population)
        wide = sampler.x.astype(float)
        sums[:, 2 * turn // turns] += wide, wide**2
    step()
    means, squares = sums / (turns / 2)
    variance = np.maximum(squares.mean(axis=(0, 3)) - means.mean(axis=(0, 3)) ** 2, _FIXED)
    drift = means.var(axis=(0, 3), ddof=1) / variance
    effective = min(2 * chains / max(drift.mean(), _FIXED), turns * chains)
    if is_warm:
        variance = np.maximum((squares.mean(axis=0) - means.mean(axis=0) ** 2).mean(axis=2), _FIXED)
        drift = means.var(axis=0, ddof=1).mean(axis=2) / variance
    return Run(
        draws.transpose(2, 1, 0, 3), Population.joined(populations), drift.T, float(effective)
    )
