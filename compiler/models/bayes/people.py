"""How the people differ: statistics across them under each draw, and then over the draws."""

from collections.abc import Iterator, Sequence

import numpy as np

from prefdsl.compiler.models.bayes.beliefs import LEVEL, Beliefs, interval_of
from prefdsl.ir.criteria import Criterion
from prefdsl.results.posterior import People, Spread


def described(batches: Iterator[Beliefs], criteria: Sequence[Criterion]) -> People:
    """In each batch, the people stand in the place of the chains."""
    parts, tails = [], [(1 - LEVEL) / 2, (1 + LEVEL) / 2]
    for batch in batches:
        weights = batch.weights.reshape(len(criteria), -1, batch.chains)
        parts.append([weights.mean(axis=2), *np.quantile(weights, tails, axis=2)])
    columns = zip(criteria, *np.concatenate(parts, axis=2), strict=True)
    spreads = {
        criterion.name: Spread(
            float(means.mean()), interval_of(means), float(lows.mean()), float(highs.mean())
        )
        for criterion, means, lows, highs in columns
    }
    return People(batch.chains, spreads)
