"""Classes and ranks over all the parts of a set of functions, which has one for each repair.

The known parts show what is reached. If they may not be all, the hull bounds the rest.
"""

import numpy as np

from prefdsl.compiler.models.function_set import FunctionSet
from prefdsl.compiler.queries.classes import ClassTable, possible_classes
from prefdsl.compiler.queries.rank_ranges import RankRanges, rank_ranges
from prefdsl.ir.points import Points


def classes_over_parts(model: FunctionSet, points: Points) -> ClassTable:
    possible, unknown = np.zeros((2, len(points), len(model.spec.classes)), dtype=bool)
    bound = ~possible
    if model.hull:
        outer = possible_classes(model.hull, points)
        bound = outer.possible | outer.unknown
    for part in model.parts:
        if (left := (bound & ~possible).any(axis=1)).any():
            rows = np.flatnonzero(left)
            some = points.take(rows, tuple(points.names[row] for row in rows if points.names))
            own = possible_classes(part, points if left.all() else some)
            possible[left] |= own.possible
            unknown[left] |= own.unknown
    return ClassTable(possible, (unknown | (not model.has_all_parts)) & bound & ~possible)


def ranks_over_parts(model: FunctionSet, points: Points) -> RankRanges:
    if not model.parts:
        ones = np.ones(len(points), dtype=np.int64)
        return RankRanges(ones, len(points) * ones, ones > 0)
    found = [rank_ranges(part, points) for part in model.parts]
    best = np.min([own.best for own in found], axis=0)
    worst = np.max([own.worst for own in found], axis=0)
    unknown = np.any([own.unknown for own in found], axis=0)
    if model.has_all_parts or not model.hull:
        return RankRanges(best, worst, np.asarray(unknown))
    outer = rank_ranges(model.hull, points)
    return RankRanges(
        outer.best, outer.worst, unknown | (outer.best < best) | (outer.worst > worst)
    )
