"""The classes that each point can be in, under a connected set of functions.

A point can be in a class if some function puts it above the threshold before, and some function
below the one after. Every function does one or the other, and both conditions are open, so on a
path from the first function to the second there is one that does both.
"""

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from prefdsl.compiler.models.function_set import NO, UNKNOWN, YES, Answers, FunctionSet
from prefdsl.compiler.queries.unknown_cells import UnknownCells, unknown_cells
from prefdsl.compiler.statements.codes import distinct_rows, order_codes
from prefdsl.ir.arrays import Bools
from prefdsl.ir.points import Points

_MANY_CRITERIA = 10
"""With more, parts are a quarter the size, as `robust` limits points times knots."""


@dataclass(frozen=True, eq=False)
class ClassTable:
    """A row for each point and a column for each class."""

    possible: Bools
    unknown: Bools


def possible_classes(model: FunctionSet, points: Points) -> ClassTable:
    cells = unknown_cells(model, points)
    over, under = _with_unknown_cells(cells, len(points)) if cells else _sides(model, points)
    table = np.minimum(over, under)
    return ClassTable(table == YES, table == UNKNOWN)


def _with_unknown_cells(cells: UnknownCells, count: int) -> tuple[Answers, Answers]:
    """A stated class holds for the true values, and so bounds all that is surely above or below."""
    over, under = _sides(cells.model, cells.ends)
    over, under = over[: len(cells.worst)], under[cells.worst]
    for node, lowest, highest in cells.stated.classes:
        over[node, highest + 1 :], under[node, :lowest] = NO, NO
    nodes = np.arange(len(cells.worst))
    for node in cells.linked:
        is_below, is_above = (
            cells.holds(*pair, strict=False) for pair in permutations((node, nodes))
        )
        over[is_below] = np.minimum(over[is_below], over[node])
        under[is_above] = np.minimum(under[is_above], under[node])
    cells.require_settled()
    return over[:count], under[:count]


def _sides(model: FunctionSet, points: Points) -> Answers:
    """For each point and class: can it be in that class or above, and can it be in it or below?"""
    criteria, count = model.spec.criteria, len(model.spec.classes) - 1
    distinct, place = distinct_rows(order_codes(points, criteria))
    sides = np.full((2, len(distinct), count + 1), YES, dtype=np.int8)
    size = model.settings.tuning.points_at_once // (4 if len(criteria) > _MANY_CRITERIA else 1)
    for start in range(0, len(distinct), size):
        some = points.take(distinct[start : start + size])
        bars = len(some) + np.arange(count)
        pairs = np.stack(np.broadcast_arrays(np.arange(len(some))[:, None], bars))
        over, under = model.find_many(some, pairs, pairs[::-1], strict=True, thresholds=True)
        sides[0, start : start + size, 1:], sides[1, start : start + size, :-1] = over, under
    return sides[:, place]
