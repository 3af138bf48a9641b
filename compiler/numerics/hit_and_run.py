"""Hit-and-run sampling of the z ≥ 0 of sum 1 that make some rows positive, alike on every run."""

import numpy as np

from prefdsl.compiler.numerics.matrix_games import Games, RoughRows
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats

_ATTEMPTS = 12
_SCATTERING_STEPS = 12


def centre(games: Games) -> Floats | None:
    """A z strictly inside, if floats can find one."""
    width = games.rows.shape[1]
    if not width:
        return None
    ones = np.ones((1, width))
    outcome = games.play(RoughRows(ones, np.zeros(1), np.ones(1, dtype=bool), lambda _: ones > 0))
    if not outcome.met[0]:
        return None
    corner = outcome.strategies[0]
    share = min(float((games.rows @ corner).min(initial=4)) / 4, 1.0)
    inner = (1 - share) * corner + share / width
    return np.asarray(inner if games.admit(inner[None])[0][0] else corner)


def sample(games: Games, start: Floats, count: int, steps: int, settings: Settings) -> Floats:
    """Hit-and-run chains, which tend to the uniform distribution on the z that sum to 1.

    Each chain moves along the line between two others, so a thin set is no harder than a round one.
    """
    generator = np.random.default_rng(0)
    for _ in range(_ATTEMPTS):
        rows = games.rows[games.working]
        chains = np.tile(start, (count, 1))
        for step in range(_SCATTERING_STEPS + steps):
            settings.check_time()
            if step < _SCATTERING_STEPS:
                # Sparse targets, as with many columns dense ones would all look alike.
                targets = generator.gamma(min(1, 10 / len(start)), size=chains.shape) + 1e-12
                moves = targets / targets.sum(axis=1, keepdims=True) - chains
            else:
                moves = chains[generator.permutation(count)] - chains[generator.permutation(count)]
            back, forth = _chord(chains, moves, rows)
            if step < _SCATTERING_STEPS:
                back, forth = 0 * back, np.minimum(forth, 1)
            chains += (back + (forth - back) * generator.random(count))[:, None] * moves
        chains = np.maximum(chains, 0)
        chains /= chains.sum(axis=1, keepdims=True)
        inside, widened = games.admit(chains)
        if widened.sum() <= count // 4:
            break
    return np.vstack([start, chains[inside]])


def _chord(chains: Floats, moves: Floats, rows: Floats) -> tuple[Floats, Floats]:
    """How far each chain can go back and forth along its move."""
    slacks = np.maximum(np.hstack([chains, chains @ rows.T]), 1e-300)
    rates = np.hstack([moves, moves @ rows.T]) / slacks
    return -1 / np.maximum(rates.max(axis=1), 1e-6), -1 / np.minimum(rates.min(axis=1), -1e-6)
