"""Folds for cross-validation in which no scored statement shares a point with a trained one.

A fit that has seen one side of a pair knows whether it ranks high, and so beats chance on noise.
So points are held out, and a statement is scored by the fit that saw none of its points. The
points are dealt into groups, with each task of a survey in one. If enough statements lie within
a group, a fold is one group. If not, as with pairs over shared alternatives, it is the groups
that a statement spans.
"""

from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.models.uta.training import TrainingSet
from prefdsl.compiler.statements.chains import components
from prefdsl.compiler.statements.conditions import Conditions
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.colours import hashed

_GROUPS, _SMALL_GROUPS = 5, 7
_REACH = 24
"""A ranked point is scored against so many on each side. More would add next to nothing."""
_ENOUGH_A_POINT, _ENOUGH = 2, 1000
_LARGEST_TASK = 1 / 3
"""As a share of the points. A connected set that is larger must be split."""


@dataclass(frozen=True, eq=False)
class Fold:
    held_out: Bools
    """For each point."""
    scored: Conditions


def folds_of(training: TrainingSet) -> list[Fold]:
    count = len(training.source)
    turn = _turns(training)
    rows, spans = _spanned(training, turn, _GROUPS)
    is_within = spans & (spans - 1) == 0
    groups = _GROUPS
    if is_within.all() or (is_within & ~rows.assigns).sum() >= min(
        _ENOUGH_A_POINT * count, _ENOUGH
    ):
        spans *= is_within
    else:
        groups = _SMALL_GROUPS
        rows, spans = _spanned(training, turn, groups)
        # A statement within one group joins a fold of two that holds it.
        for span in np.unique(spans[spans & (spans - 1) != 0]).tolist():
            spans[(spans & (spans - 1) == 0) & (spans & span != 0)] = span
    return [
        Fold(span >> turn % groups & 1 == 1, rows.take(spans == span))
        for span in np.unique(spans[spans > 0]).tolist()
    ]


def _turns(training: TrainingSet) -> Ints:
    """The order in which the points are dealt: scrambled, class by class, and a task at once."""
    count, stated = len(training.source), training.stated
    rows, places = np.nonzero(stated.signs)
    task = components(count, np.c_[stated.points[rows, 0], stated.points[rows, places]])
    task = np.where(np.bincount(task)[task] <= _LARGEST_TASK * count, task, np.arange(count))
    tasks, task = np.unique(task, return_inverse=True)
    examples = stated.take(stated.assigns)
    bounds = examples.signs[:, 0] * (training.thresholds + 1) + examples.threshold + 1
    stratum = np.bincount(task[examples.points[:, 0]], bounds, len(tasks))
    return np.argsort(np.lexsort((hashed(tasks), stratum)))[task]


def scored_rows(training: TrainingSet, group: Ints | None = None) -> Conditions:
    """The rows that can be scored. A ranked point is paired first with those of its own group."""
    scrambled, others = hashed(np.arange(len(training.source))), training.others
    order = np.argsort(np.lexsort((scrambled,) if group is None else (scrambled, group)))
    return training.chains.pairs(order, _REACH) + others.take(others.has_margin | others.tie)


def _spanned(training: TrainingSet, turn: Ints, groups: int) -> tuple[Conditions, Ints]:
    """The rows that can be scored, and for each the groups of its points, as bits."""
    rows = scored_rows(training, turn % groups)
    bits = (1 << turn % groups)[rows.points] * (rows.signs != 0)
    return rows, np.bitwise_or.reduce(bits, axis=1)
