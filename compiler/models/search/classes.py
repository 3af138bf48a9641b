"""The classes that each point can be in.

Thresholds can put a point in a class exactly when its value is above that of every example
known to be in a lower class, and below that of every example known to be in a higher one.
"""

from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.models.search.finder import Finder, Found
from prefdsl.compiler.statements.codes import joined, order_codes, pareto
from prefdsl.compiler.statements.rows import above
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.criteria import Points
from prefdsl.ir.diagnostics import UncertainError
from prefdsl.ir.statements import Form

_BATCH = 256


@dataclass(frozen=True, eq=False)
class ClassTable:
    """A row for each point and a column for each class."""

    possible: Bools
    unknown: Bools


def search(model: Finder, points: Points) -> ClassTable:
    spec = model.kept
    assigned = spec.statements.take(spec.statements.form == Form.ASSIGNMENT)
    examples = spec.points.take(assigned.points[:, 0])
    table = ClassTable(*np.zeros((2, len(points), len(spec.classes)), dtype=bool))
    size = max(_BATCH, len(examples))
    for start in range(0, len(points), size):
        part = slice(start, start + size)
        batch = _Batch(model, joined(examples, points.take(part)), assigned.classes)
        possible, unknown = table.possible[part], table.unknown[part]
        for row in range(len(possible)):
            point = len(examples) + row
            batch.narrow(point)
            for class_ in range(len(spec.classes)):
                if (
                    possible[row, class_]
                    or not batch.lowest[point] <= class_ <= batch.highest[point]
                ):
                    continue
                try:
                    model.settings.step("classes", start + row, len(points))
                    possible |= batch.attempt(point, class_)
                except UncertainError:
                    unknown[row, class_] = True
        unknown &= ~possible
    return table


class _Batch:
    """The examples and then some points, with the bounds that are proved on their classes."""

    def __init__(self, model: Finder, field: Points, assigned: Ints) -> None:
        self._model, self._field, self._criteria = model, field, model.kept.criteria
        self._codes = order_codes(field, self._criteria)
        classes = np.arange(len(model.kept.classes))[:, None]
        self._lower, self._higher = assigned[:, 1] < classes, assigned[:, 0] > classes
        others = np.tile([0, len(classes) - 1], (len(field) - len(assigned), 1))
        self.lowest, self.highest = np.vstack([assigned, others]).T

    def narrow(self, point: int) -> None:
        """By Pareto dominance."""
        everyone, one = np.arange(len(self._field)), np.array([point])
        self.lowest[point] = self.lowest[pareto(self._codes, self._criteria, one, everyone)].max()
        self.highest[point] = self.highest[pareto(self._codes, self._criteria, everyone, one)].min()

    def attempt(self, point: int, class_: int) -> Bools:
        """The classes that a function which puts the point in this one allows each point."""
        below, over = np.flatnonzero(self._lower[class_]), np.flatnonzero(self._higher[class_])
        conditions = above(
            np.concatenate([np.full(len(below), point), over]),
            np.concatenate([below, np.full(len(over), point)]),
            strict=True,
        )
        outcome = self._model.find(self._field, conditions)
        if isinstance(outcome, Found):
            return _allowed(outcome.ranks, self._lower, self._higher)
        if (outcome.core < len(below)).all():
            self.highest[point] = class_ - 1
        elif (outcome.core >= len(below)).all():
            self.lowest[point] = class_ + 1
        return np.zeros(1, dtype=bool)


def _allowed(ranks: Ints, lower: Bools, higher: Bools) -> Bools:
    """The classes that one function allows each point, given the ranks of examples, then points."""
    examples, points = np.split(ranks, [lower.shape[1]])
    last = len(ranks) + 1
    top_of_lower = np.where(lower, examples, last).min(axis=1, initial=last)
    bottom_of_higher = np.where(higher, examples, 0).max(axis=1, initial=0)
    return np.asarray((points[:, None] < top_of_lower) & (points[:, None] > bottom_of_higher))
