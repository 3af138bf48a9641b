"""The classes that each point can be in, under a connected set of functions.

A point can be in a class if some function puts it above the threshold before, and some function
below the one after. Every function does one or the other, and both conditions are open, so on a
path from the first function to the second there is one that does both.
"""

from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.models.function_set import UNKNOWN, YES, FunctionSet
from prefdsl.compiler.statements.codes import distinct_rows, order_codes
from prefdsl.ir.arrays import Bools
from prefdsl.ir.criteria import Points

_MANY_CRITERIA = 10
"""With more, parts are a quarter the size, as `robust` limits points times knots."""


@dataclass(frozen=True, eq=False)
class ClassTable:
    """A row for each point and a column for each class."""

    possible: Bools
    unknown: Bools


def possible_classes(model: FunctionSet, points: Points) -> ClassTable:
    criteria, count = model.spec.criteria, len(model.spec.classes) - 1
    distinct, place = distinct_rows(order_codes(points, criteria))
    table = np.full((len(distinct), count + 1), UNKNOWN, dtype=np.int8)
    size = model.settings.tuning.points_at_once // (4 if len(criteria) > _MANY_CRITERIA else 1)
    for start in range(0, len(distinct), size):
        some = points.take(distinct[start : start + size])
        bars = len(some) + np.arange(count)
        pairs = np.stack(np.broadcast_arrays(np.arange(len(some))[:, None], bars))
        over, under = model.find_many(some, pairs, pairs[::-1], strict=True, thresholds=True)
        over, under = np.insert(over, 0, YES, axis=1), np.insert(under, count, YES, axis=1)
        table[start : start + size] = np.minimum(over, under)
    return ClassTable(table[place] == YES, table[place] == UNKNOWN)
