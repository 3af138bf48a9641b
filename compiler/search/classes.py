"""The classes that each point can be in.

Thresholds can put a point in a class exactly when its value is above that of every example
known to be in a lower class, and below that of every example known to be in a higher one.
"""

from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.search.finder import Finder, Found, above, joined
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
    classes = np.arange(len(spec.classes))[:, None]
    lower, higher = assigned.classes[:, 1] < classes, assigned.classes[:, 0] > classes
    table = ClassTable(*np.zeros((2, len(points), len(classes)), dtype=bool))
    size = max(_BATCH, len(examples))
    for start in range(0, len(points), size):
        batch = slice(start, start + size)
        field = joined(examples, points.take(batch))
        possible, unknown = table.possible[batch], table.unknown[batch]
        for row, class_ in np.ndindex(possible.shape):
            if possible[row, class_]:
                continue
            below, over = np.flatnonzero(lower[class_]), np.flatnonzero(higher[class_])
            point = len(examples) + row
            conditions = above(
                np.concatenate([np.full(len(below), point), over]),
                np.concatenate([below, np.full(len(over), point)]),
                strict=True,
            )
            try:
                model.settings.step("classes", start + row, len(points))
                outcome = model.find(field, conditions)
            except UncertainError:
                unknown[row, class_] = True
                continue
            if isinstance(outcome, Found):
                possible |= _allowed(outcome.ranks, lower, higher)
        unknown &= ~possible
    return table


def _allowed(ranks: Ints, lower: Bools, higher: Bools) -> Bools:
    """The classes that one function allows each point, given the ranks of examples, then points."""
    examples, points = np.split(ranks, [lower.shape[1]])
    last = len(ranks) + 1
    top_of_lower = np.where(lower, examples, last).min(axis=1, initial=last)
    bottom_of_higher = np.where(higher, examples, 0).max(axis=1, initial=0)
    return np.asarray((points[:, None] < top_of_lower) & (points[:, None] > bottom_of_higher))
