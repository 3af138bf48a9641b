"""The logit likelihoods of a choice, a class and a ranking, with their derivatives."""

from collections.abc import Callable
from typing import Any

import numpy as np

from prefdsl.compiler.numerics.hamiltonian import Singles
from prefdsl.ir.arrays import Ints
from prefdsl.ir.statements import NONE

Loss = Callable[[Singles, bool], tuple[Any, Singles]]
"""From the rows' values [row of a case, case, bundle, chain], which it may overwrite, to each
case's log likelihood if the flag is set, and its derivative by each value."""

_SURE = 40.0
"""A lead so large leaves no doubt in single precision, and its exponential is still finite."""
ABSENT = -1e6
"""The value of a row that only pads."""
_WIDEST = 600.0
"""Exponentials over a range so wide still fit in double precision."""


def choice(leads: Singles, with_value: bool) -> tuple[Any, Singles]:
    """Multinomial logit, given the lead of each other option over the chosen one."""
    beyond = np.maximum(leads.max(axis=0) - _SURE, 0) if with_value else 0
    odds = np.exp(np.clip(leads, -_SURE, _SURE, out=leads), out=leads)
    total = odds.sum(axis=0)
    total += 1
    odds *= -1 / total
    return -np.log(total) - beyond if with_value else None, odds


def between(leads: Singles, with_value: bool) -> tuple[Any, Singles]:
    """Ordered logit, given the lower threshold less the value, and the value less the upper one.

    With σ the logistic function, σ(−a) − σ(b) = σ(−a) σ(−b) (1 − exp(a + b)).
    """
    room = -np.expm1(np.maximum(leads.sum(axis=0), -_SURE))
    value, slopes = choice(leads[None], with_value)
    return value.sum(axis=0) + np.log(room) if with_value else None, slopes[0] + (1 - 1 / room)


class Ranking:
    """Plackett and Luce's model: each place is a choice among the points not yet placed.

    Ties go by Efron's rule: the k-th of d tied points meets all below and 1 − k/d of its level.
    So a tie of two has the likelihood of both strict statements.
    """

    def __init__(self, levels: Ints) -> None:
        """`levels` is [place, ranking, bundle], with NONE for padding."""
        place = np.arange(len(levels))[:, None, None]
        self.is_real = (levels != NONE)[..., None]
        is_first = (np.diff(levels, axis=0, prepend=NONE) != 0) | (levels == NONE)
        first = np.maximum.accumulate(place * is_first, axis=0)
        ends = np.where(np.roll(is_first, -1, axis=0), place, len(levels))
        last = np.minimum.accumulate(ends[::-1], axis=0)[::-1]
        self.spent = ((place - first) / (last - first + 1)).astype(np.float32)[..., None]
        self.has_ties, self.first, self.last = bool(self.spent.any()), first, last

    def __call__(self, values: Singles, with_value: bool) -> tuple[Any, Singles]:
        width = values.max() - values.min(initial=np.inf, where=self.is_real)
        running_sums = _log_sums if width < _WIDEST else np.logaddexp.accumulate
        rivals = running_sums(values[::-1])[::-1]
        if self.has_ties:
            own = _at(rivals, self.first)
            below = np.exp(_at(np.concatenate([rivals[1:], 0 * own[:1] + ABSENT]), self.last) - own)
            left = 1 - self.spent * (1 - below)
            rivals = own + np.log(left)
        met = running_sums(np.where(self.is_real, -rivals, ABSENT))
        slopes = 1 - np.exp(values + (_at(met, self.last) if self.has_ties else met))
        if self.has_ties:
            spared = np.cumsum(self.spent / left, axis=0)
            slopes += np.exp(values - own) * (_at(spared, self.last) - _at(spared, self.first))
        value = ((values - rivals) * self.is_real).sum(axis=0) if with_value else None
        return value, slopes * self.is_real


def _log_sums(logs: Singles) -> Singles:
    """As `np.logaddexp.accumulate`, which takes three times as long."""
    top = logs.max()
    sums = np.exp(np.maximum(logs - top, -_WIDEST - 2 * _SURE), dtype=np.float64).cumsum(axis=0)
    return np.asarray(np.log(sums, out=sums) + top, dtype=np.float32)


def _at(values: Singles, places: Ints) -> Singles:
    """For each place of each ranking, the chains' values at another place."""
    _, rankings, bundles = places.shape
    return values[places, np.arange(rankings)[:, None], np.arange(bundles)]
