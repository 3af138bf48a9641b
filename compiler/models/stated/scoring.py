"""From the chains' coordinates to whole functions, and their scores.

What no row speaks of is drawn afresh from the prior: how a run of shapes shares its coordinate,
and the other unknown cells.
"""

import numpy as np

from prefdsl.compiler.models.stated.marginals import Marginal
from prefdsl.compiler.models.stated.region import Runs
from prefdsl.compiler.models.stated.state import State
from prefdsl.compiler.models.stated.table import Table
from prefdsl.ir.arrays import Floats

_PAST_THE_TOP = 1e-13, 2.0
"""A threshold this near 1 was forced there by a perfect example below it, and gets this value."""


def scores_and_weights(table: Table, state: State) -> tuple[Floats, Floats]:
    """A row for each chain: the scores of the distinct points, and the criteria's shares."""
    marginals, generator = table.marginals, state.generator
    tops = state.top[: len(marginals)].T
    straight = [weight for weight, each in enumerate(marginals) if each.size == 1]
    lines = np.array([marginals[weight].known for weight in straight])
    scores = tops[:, straight] @ lines.reshape(-1, len(table.source))
    spans = np.zeros((len(table.spec.criteria), state.count))
    for weight, (marginal, runs) in enumerate(zip(marginals, state.face.region.runs, strict=True)):
        mixes = tops[:, [weight]]
        if marginal.size > 1:
            mixes = _split((state.mixes[runs.columns] * mixes.T).T, runs, marginal, generator)
            scores += marginal.values(mixes)
        if len(unknown := marginal.unknown):
            sources, cells = np.unique(table.source[unknown], return_inverse=True)
            shares = generator.random((state.count, len(sources)))
            moving = zip(state.face.region.cells, state.shares, strict=True)
            for cell, own in (*moving, *state.face.placed):
                if cell.weight == weight:
                    shares[:, np.searchsorted(sources, cell.source)] = own
            scores[:, unknown] += marginal.values_at(
                mixes, marginal.position(unknown, shares[:, cells])
            )
        span = marginal.spans(mixes) if marginal.spline.is_free else tops[:, weight]
        # The two weights of a free straight line pull against each other.
        spans[marginal.criterion] = np.abs(span - spans[marginal.criterion])
    return scores, (spans / spans.sum(axis=0)).T


def draw_work(table: Table) -> int:
    """About the nanoseconds that it takes to score, check and count one draw."""
    shapes = sum(each.size for each in table.marginals)
    return 500 + 25 * (len(table.source) + len(table.rows)) + 10 * shapes


def thresholds_of(state: State) -> Floats:
    gaps = state.top[state.face.region.weights :].T
    thresholds, (near, past) = np.cumsum(gaps[:, :-1], axis=1), _PAST_THE_TOP
    return np.where(thresholds > 1 - near, past, thresholds)


def _split(
    totals: Floats, runs: Runs, marginal: Marginal, generator: np.random.Generator
) -> Floats:
    if len(runs.starts) == marginal.size:
        return totals
    mixes = generator.standard_exponential((len(totals), marginal.size))
    factors = totals / np.add.reduceat(mixes, runs.starts, axis=1)
    mixes *= np.repeat(factors, np.diff(runs.starts, append=marginal.size), axis=1)
    return mixes
