"""A greedy search for witnesses that are easy to read: few, small and round multipliers.

Rough fits guide it, and an exact fit confirms the result. `logs` are logarithms of multipliers.
"""

import math
from collections.abc import Generator, Sequence

import numpy as np

from prefdsl.compiler.models.rescale.inequalities import Inequalities
from prefdsl.compiler.models.rescale.refits import (
    ALONE,
    CLEAR,
    Refit,
    Refits,
    Trials,
    centred,
    harshness,
)
from prefdsl.compiler.numerics.lockstep import in_lockstep
from prefdsl.ir.arrays import Floats, Ints

_SHARES = np.array([0.03, 0.06, *np.linspace(0.1, 0.9, 9)])[:, None]
_Request = tuple[Floats, Ints]
"""Rescalings to fit, and the support to start from."""


def mild_fits(refits: Refits, fits: Sequence[tuple[Refit, Inequalities]]) -> list[Refit]:
    """For each fit, one that is no harsher than its conditions need."""

    def fitted(requests: list[_Request]) -> list[Trials]:
        counts = [len(logs) for logs, _ in requests]
        logs, starts = map(np.vstack, zip(*requests, strict=True))
        trials = refits.rough(logs, starts.repeat(counts, axis=0))
        ends = np.cumsum(counts).tolist()
        return [
            trials.take(slice(end - count, end)) for end, count in zip(ends, counts, strict=True)
        ]

    return in_lockstep([_milder(refits, *each) for each in fits], fitted)


def _milder(refits: Refits, fit: Refit, shown: Inequalities) -> Generator[_Request, Trials, Refit]:
    if fit is refits.unscaled:
        return fit
    # Numerators and denominators can each be too long for a float.
    logs = centred(
        np.array([math.log(s.numerator) - math.log(s.denominator) for s in fit.squares]) / 2
    )
    own = Trials(logs[None], fit.point.floats()[None], fit.support[None])
    best, at, room = own, 0, shown.room(own.points)[0]
    if shown.strict.all() and room < CLEAR / 10:
        best = yield _bolder(logs, math.log(refits.within or math.inf)), fit.support
        rooms = shown.room(best.points)
        at, logs, room = int(rooms.argmax()), best.logs[rooms.argmax()], rooms.max()

    def mildest(trials: Trials) -> tuple[Trials, int]:
        is_met = shown.room(trials.points) >= min(CLEAR, room * 0.9) - 1e-12
        first = int(np.where(is_met, harshness(trials.logs), np.inf).argmin())
        return (trials, first) if is_met[first] else (best, at)

    if len(changed := np.flatnonzero(logs)) > 1:
        # Columns go back to their own scale in the order of the harm that each does alone.
        alone = np.eye(len(logs))[changed]
        rooms = shown.room((yield logs * (1 - alone), fit.support).points)
        dropped = alone[np.argsort(-rooms, kind="stable")[:-1]].cumsum(axis=0)
        best, at = mildest((yield logs * (1 - dropped), fit.support))
    # One multiplier from the pool is as mild as its neighbours there allow.
    if len(changed) > 1 or np.abs(logs).max() > math.log(ALONE[-2]) + 1e-9:
        best, at = mildest((yield _shrunk(best.logs[at]), best.supports[at]))
    return refits.meeting(best, at, shown) or refits.meeting(own, 0, shown) or fit


def _bolder(logs: Floats, reach: float) -> Floats:
    axes = np.eye(len(logs))
    steps = np.vstack([logs * 0, logs, axes, -axes])
    trials = logs + np.vstack([steps * size for size in (0.1, 0.5)])
    return np.asarray(np.minimum(trials, trials.min(axis=1, keepdims=True) + reach))


def _shrunk(logs: Floats) -> Floats:
    """Milder scalings: all in proportion, or capped."""
    caps = _SHARES * np.abs(logs).max()
    return np.unique(np.vstack([logs * _SHARES, np.clip(logs, -caps, caps)]).round(12), axis=0)
