"""Hit-and-run sampling of the z ≥ 0 of sum 1 that make some rows positive, alike on every run."""

import numpy as np

from prefdsl.compiler.numerics.matrix_games import Games, RoughRows
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats

_ATTEMPTS = 12
_SCATTERING_STEPS = 12
_FEW_ROWS = 256
"""To carry this many rows costs less than to learn from another attempt which ones matter."""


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
    # Sparse targets, as with many columns dense ones would all look alike.
    targets = generator.gamma(min(1, 10 / len(start)), size=(count, len(start))) + 1e-12
    targets /= targets.sum(axis=1, keepdims=True)
    for _ in range(_ATTEMPTS):
        rows = games.rows if len(games.rows) <= _FEW_ROWS else games.rows[games.working]
        chains = np.tile(start, (count, 1))
        for step in range(_SCATTERING_STEPS + steps):
            settings.check_time()
            if step < _SCATTERING_STEPS:
                # Shuffled columns are as good as a new draw, and far quicker.
                moves = targets.take(generator.permutation(len(start)), axis=1) - chains
            else:
                moves = chains[generator.permutation(count)]
                moves -= chains[generator.permutation(count)]
            back, forth = _chord(chains, moves, rows)
            if step < _SCATTERING_STEPS:
                back, forth = 0 * back, np.minimum(forth, 1)
            moves *= (back + (forth - back) * generator.random(count))[:, None]
            chains += moves
        chains = np.maximum(chains, 0)
        chains /= chains.sum(axis=1, keepdims=True)
        inside, widened = games.admit(chains)
        if widened.sum() <= count // 4:
            break
    return np.vstack([start, chains[inside]])


def _chord(chains: Floats, moves: Floats, rows: Floats) -> tuple[Floats, Floats]:
    """How far each chain can go back and forth along its move."""
    most, least = np.full(len(chains), 1e-6), np.full(len(chains), -1e-6)
    for slacks, changes in (chains, moves), (chains @ rows.T, moves @ rows.T):
        rates = changes / np.maximum(slacks, 1e-300)
        most = np.maximum(most, rates.max(axis=1, initial=0))
        least = np.minimum(least, rates.min(axis=1, initial=0))
    return -1 / most, -1 / least
