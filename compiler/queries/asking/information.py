"""Questions by the mutual information between their reply and the winner, over weighted draws."""

from collections.abc import Collection

import numpy as np

from prefdsl.ir.arrays import Floats, Ints

_CONTENDERS = 20
_SURE = 30.0
"""Log odds past which a reply is certain."""


def information(replies: Floats, winners: Ints, weights: Floats) -> Floats:
    """In bits. `replies[draw, question]` is the probability that the left side is chosen."""
    groups = (np.unique(winners)[:, None] == winners) * weights / weights.sum()
    shares = groups.sum(axis=1)
    chosen = groups.astype(np.float32) @ replies.astype(np.float32)
    return np.asarray(entropy(chosen.sum(axis=0)) - shares @ entropy(chosen / shares[:, None]))


def entropy(chances: Floats) -> Floats:
    """Of a reply, in bits."""
    chances = np.clip(chances, 1e-6, 1 - 1e-6)
    return np.asarray(-chances * np.log2(chances) - (1 - chances) * np.log2(1 - chances))


def faultless(leads: Floats) -> Floats:
    """The probability that the left side is chosen, as `logistic` is under `bayes`."""
    return np.asarray(np.heaviside(leads, 0.5))


def logistic(leads: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(np.minimum(-leads, _SURE))))


def leading_pairs(scores: Floats, weights: Floats, closed: Collection[frozenset[int]]) -> Ints:
    """Those of the likeliest winners and the highest scores that are not closed."""
    wins = np.bincount(scores.argmax(axis=1), weights, scores.shape[1])
    leaders = np.lexsort([-(weights @ scores), -wins])[:_CONTENDERS]
    return open_among(leaders[np.transpose(np.triu_indices(len(leaders), 1))], closed)


def open_among(pairs: Ints, closed: Collection[frozenset[int]]) -> Ints:
    is_open = [frozenset(each) not in closed for each in pairs.tolist()]
    return np.compress(is_open, pairs, axis=0)
