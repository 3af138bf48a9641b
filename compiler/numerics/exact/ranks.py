"""Exact ranks from float scores, with integers only where the floats nearly tie."""

from collections.abc import Callable

import numpy as np

from prefdsl.ir.arrays import Floats, Ints, Objects


def exact_ranks(scores: Floats, tolerance: float, exact: Callable[[Ints], Objects]) -> Ints:
    """1 for the best; ties share the better rank.

    `tolerance` bounds the error of a difference. `exact` gives some scores, on one scale.
    """
    order = np.argsort(-scores)
    apart = np.diff(scores[order], prepend=np.inf, append=-np.inf) < -tolerance
    ranks = np.empty(len(scores), dtype=np.int64)
    ranks[order] = np.arange(len(scores)) + 1
    # Runs of close scores lie in the right order, so one exact sort serves them all.
    if len(close := np.flatnonzero(~(apart[:-1] & apart[1:]))):
        losses = -exact(order[close])
        if np.abs(losses).max() < 2**62:
            losses = losses.astype(np.int64)
        ranks[order[close]] = close[np.searchsorted(np.sort(losses), losses)] + 1
    return ranks
