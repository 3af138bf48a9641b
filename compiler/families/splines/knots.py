"""Where a marginal's pieces meet: evenly, at quantiles or as listed, in exact rationals."""

from collections.abc import Iterable
from fractions import Fraction
from typing import TypeVar

import numpy as np

from prefdsl.ir.arrays import Ints
from prefdsl.ir.criteria import Criterion, Curvature
from prefdsl.ir.points import Points
from prefdsl.ir.requests import Shape

Number = TypeVar("Number", float, Fraction)


def takes_shape(criterion: Criterion) -> bool:
    """A model's shape options do not apply to levels, categories or a straight line."""
    return not criterion.levels and criterion.curvature is not Curvature.LINEAR


def has_given_shape(criterion: Criterion, shape: Shape) -> bool:
    """Do its shape options make it a spline?"""
    is_given = shape.pieces or isinstance(shape.knots, tuple) or (shape.degree or 1) > 1
    return bool(is_given) and takes_shape(criterion)


def place_knots(criterion: Criterion, shape: Shape, column: Points) -> list[Fraction]:
    """Ascending, with the ends of the range. A `levels` criterion has a knot at each level.

    `column` has the criterion's values. Quantiles are those of its named rows, if it has any.
    """
    if criterion.curvature is Curvature.LINEAR:
        return with_ends(*_exact_range(criterion, column), ())
    if criterion.levels:
        return list(map(Fraction, range(len(criterion.levels))))
    low, high = _exact_range(criterion, column)
    pieces = shape.pieces or 1
    shares = [Fraction(piece, pieces) for piece in range(1, pieces)]
    if isinstance(shape.knots, tuple):
        inner = [Fraction(repr(float(knot))) for knot in shape.knots]
    elif shape.knots == "quantile" and len(column):
        order = np.argsort(column.values[: len(column.names) or None, 0])
        inner = [_quantile(column, order, share * (len(order) - 1)) for share in shares]
    else:
        inner = [low + share * (high - low) for share in shares]
    return with_ends(low, high, inner)


def with_ends(low: Number, high: Number, inner: Iterable[Number]) -> list[Number]:
    """Knots that coincide are one, and those outside the range none."""
    knots = {low, high}
    for knot in inner:
        knots.add(min(max(knot, low), high))
    return sorted(knots)


def _exact_range(criterion: Criterion, column: Points) -> tuple[Fraction, Fraction]:
    """A cell with more digits than a float holds may lie just outside the float range."""
    ends = [Fraction(repr(float(end))) for end in (criterion.low, criterion.high)]
    if column.spelled is not None:
        at_an_end = np.isin(column.values[:, 0], (criterion.low, criterion.high))
        ends += [column.exact(row)[0] for row in np.flatnonzero(at_an_end).tolist()]
    return min(ends), max(ends)


def _quantile(column: Points, order: Ints, place: Fraction) -> Fraction:
    before, after = (column.exact(order[min(int(place) + k, len(order) - 1)])[0] for k in (0, 1))
    return before + (place % 1) * (after - before)
