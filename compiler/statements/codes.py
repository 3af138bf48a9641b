"""Points by the order of their values alone, which is exact and the same for any row order."""

from fractions import Fraction

import numpy as np

from prefdsl.compiler.statements.order import canonical_order, in_canonical_places
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.points import Points


def order_codes(points: Points, criteria: tuple[Criterion, ...]) -> Ints:
    """Each cell's exact place among its column's values, with the criteria in canonical order."""
    points = in_canonical_places(points, criteria)
    return np.column_stack([column_codes(points, column) for column in canonical_order(criteria)])


def column_codes(points: Points, column: int) -> Ints:
    values = points.values[:, column]
    if points.spelled is not None and (points.spelled[:, column] != b"").any():
        values = np.array([Fraction(points.decimal(row, column)) for row in range(len(points))])
    return np.unique(values, return_inverse=True)[1].astype(np.int64)


def distinct_rows(keys: Ints) -> tuple[Ints, Ints]:
    """One row for each distinct key, in the keys' order; and each row's place among them."""
    order = np.lexsort(keys.T[::-1])
    is_first = np.ones(len(keys), dtype=bool)
    is_first[1:] = (keys[order[1:]] != keys[order[:-1]]).any(axis=1)
    place = np.empty(len(keys), dtype=np.int64)
    place[order] = np.cumsum(is_first) - 1
    return order[is_first], place


def pareto(codes: Ints, criteria: tuple[Criterion, ...], upper: Ints, lower: Ints) -> Bools:
    """Is `upper` no worse than `lower` on any criterion? On a free one that takes equal values."""
    holds = np.ones(np.broadcast(upper, lower).shape, dtype=bool)
    for column, index in zip(codes.T, canonical_order(criteria), strict=True):
        direction, gain = int(criteria[index].direction), column[upper] - column[lower]
        holds &= gain * direction >= 0 if direction else gain == 0
    return holds
