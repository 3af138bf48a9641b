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
from prefdsl.ir.arrays import Bools, Floats
from prefdsl.ir.diagnostics import Diagnostic, UncertainError

_WORK = 70_000
"""Rows times chains, at which arithmetic costs a few times what the calls do."""
_MOST_CHAINS = 128
_DRAWS, _FEWEST_DRAWS, _ALL_DRAWS = 8192, 256, 400_000
"""Those kept of each person, and of all together if that leaves each enough."""
_MOST_SWEEPS = 400
_WINDOWS_ALONE, _WINDOWS = (8, 8, 12, 20, 10), (8, 8, 14, 30, 50, 10)
WINDOWS_WHEN_WARM = 6, 6, 6
_FEWEST_EFFECTIVE, _MOST_DRIFT, _STUCK = 60, 0.1, 0.3
"""In each coordinate, over the people: the effective draws, and that ratio of variances. And the
ratio over one person's coordinates, which is noisier."""
_ATTEMPTS = 4


@dataclass(frozen=True, eq=False)
class Run:
    draws: Singles
    """[person, coordinate, turn, chain]"""
    populations: Population
    """With a chain for each turn and chain."""
    drift: Floats
    """[person, coordinate]: the variance of the half chains' means, over that of the draws."""

    @property
    def is_stuck(self) -> Bools:
        return np.asarray(~(self.drift.mean(axis=1) < _STUCK))

    @property
    def effective_draws(self) -> float:
        """In the worst coordinate, of a typical person."""
        return float(2 * self.draws.shape[3] / self.drift.mean(axis=0).max())

    @property
    def has_mixed(self) -> bool:
        return self.effective_draws > max(_FEWEST_EFFECTIVE, 2 * self.draws.shape[3] / _MOST_DRIFT)


def chains_for(rows: int, people: int, size: int) -> int:
    """A power of two. Many people tell as much about mixing as many chains do."""
    fewest = 2 if people > 100 else 4 if people > 10 else 8
    return int(
        2 ** np.floor(np.log2(np.clip(_WORK / (rows + 3 * people * size), fewest, _MOST_CHAINS)))
    )


def run(sampler: Sampler, settings: Settings, *, is_warm: bool = False) -> Run:
    """Until the chains mix, each time with more patience. Else raises UncertainError."""
    _, people, chains = sampler.x.shape
    turns = int(np.clip(_ALL_DRAWS // people, _FEWEST_DRAWS, _DRAWS)) // chains
    turns = max(min(turns, _MOST_SWEEPS), 16) // 16 * 16
    for attempt in range(_ATTEMPTS):
        windows = _WINDOWS_ALONE if people == 1 else _WINDOWS
        if is_warm:
            windows = WINDOWS_WHEN_WARM
        if attempt:
            windows = tuple(length * 2 ** (attempt // 2) for length in windows[-3:])
        sampler.patience = 2.0 ** ((attempt + 1) // 2)
        thinning = 2 ** (attempt // 2) * (1 if people == 1 or turns > 200 else 2)
        found = _attempt(sampler, windows, turns, thinning, settings)
        if found.has_mixed and (people > 100 or not found.is_stuck.any()):
            return found
    if found.has_mixed:
        return found
    raise not_mixed(f"{found.draws[0, 0].size:,} draws are worth {found.effective_draws:.0f}")


def not_mixed(cause: str) -> UncertainError:
    message = f"the sampler's chains do not mix, so the distribution is not known: {cause}"
    hint = "give the marginals a simpler shape, such as `pieces = 2`, or fit them with `uta`"
    return UncertainError(Diagnostic("not-mixed", message, hint=hint))


def _attempt(
    sampler: Sampler, windows: tuple[int, ...], turns: int, thinning: int, settings: Settings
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
    variance = squares.mean(axis=(0, 3)) - means.mean(axis=(0, 3)) ** 2
    # What a person's equations fix does not vary, and has mixed.
    drift = means.var(axis=(0, 3), ddof=1) / np.maximum(variance, 1e-9)
    return Run(draws.transpose(2, 1, 0, 3), Population.joined(populations), drift.T)
