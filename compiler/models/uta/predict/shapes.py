"""The shape of each marginal, where the options leave it open.

The prior keeps a fine shape smooth, so the shape follows from the table and needs no search.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from prefdsl.compiler.families.splines.spline import bend_of
from prefdsl.compiler.models.uta.predict.reference import FEW_VALUES
from prefdsl.compiler.models.uta.training import TrainingSet
from prefdsl.ir.arrays import Floats
from prefdsl.ir.criteria import Criterion, Direction
from prefdsl.ir.requests import Shape

_PIECES, _PIECES_OF_MANY = 5, 8
_MOST_PARAMETERS = 240
"""Many criteria get fewer pieces, which keeps the programs small, dense and accurate."""
_VALUES_A_PIECE = 3
_REPEATS = 2
"""A column of few values, each there so often on average, is a scale: its values are its knots."""
_FAR = 0.07**0.5
"""An unused end of a range gets its own piece if it is longer than this share of the used part.
Irrational, so that no change of unit tips a round share."""


def default_shapes(training: TrainingSet, given: Sequence[Shape], halvings: int = 0) -> list[Shape]:
    """Both are in the spec's order. `halvings` halves the number of pieces so many times.

    Straight pieces follow skewed values and cut-offs best. Curves pay only with many comparisons.
    """
    pieces = _PIECES_OF_MANY if training.is_large else _PIECES
    pieces = max(min(pieces, _MOST_PARAMETERS // len(given) - 1) >> halvings, 1)
    degree = 2 if training.is_large and not training.mostly_assigns else 1
    columns = zip(training.spec.criteria, given, training.population, strict=True)
    return [_completed(*column, pieces, degree) for column in columns]


def finest_shapes(training: TrainingSet, given: Sequence[Shape]) -> list[Shape]:
    """A knot at each judged value, which reproduces whatever any additive function can."""
    columns = zip(default_shapes(training, given), given, training.judged, strict=True)
    return [
        default if is_fixed(shape) or shape.knots == "even" else _at(values.tolist(), shape, 1)
        for default, shape, values in columns
    ]


def is_fixed(shape: Shape) -> bool:
    return bool(shape.pieces) or isinstance(shape.knots, tuple)


def _completed(
    criterion: Criterion, shape: Shape, values: Floats, pieces: int, degree: int
) -> Shape:
    """`values` ascend."""
    if is_fixed(shape):
        if shape.knots == "quantile" and shape.pieces:
            return _at(_quantiles(values, shape.pieces), shape, 1)
        return shape
    if criterion.direction is Direction.FREE or bend_of(criterion):
        degree = 2  # so that even one piece can have a peak, or bend
    if shape.knots == "even":
        return replace(shape, pieces=pieces, degree=_degree(shape, degree))
    is_new = values[1:] > values[:-1]
    distinct = 1 + int(np.count_nonzero(is_new))
    if distinct <= min(pieces + 1, len(values) // _REPEATS):
        return _at([values.item(0), *values[1:][is_new].tolist()], shape, 1)
    knots = _quantiles(values, max(min(pieces, distinct // _VALUES_A_PIECE), 1), nearest=True)
    first, last = values.item(0), values.item(-1)
    if first < last and len(values) > FEW_VALUES:
        ends, far = ((first, criterion.low), (last, criterion.high)), _FAR * (last / 2 - first / 2)
        knots += [value for value, end in ends if abs(end / 2 - value / 2) > far]
    return _at(knots, shape, degree)


def _at(knots: list[float], shape: Shape, degree: int) -> Shape:
    listed = tuple(sorted(set(knots)))
    return Shape(len(listed) + 1, listed, _degree(shape, degree), shape.continuity)


def _degree(shape: Shape, default: int) -> int:
    return shape.degree or max(default, (shape.continuity or 0) + 1)


def _quantiles(values: Floats, pieces: int, *, nearest: bool = False) -> list[float]:
    """`nearest` takes the nearer value and not one between, which reads better."""
    found = []
    for piece in range(1, pieces):
        place, part = divmod(piece * (len(values) - 1), pieces)
        below, above = values.item(place) / 2, values.item(min(place + 1, len(values) - 1)) / 2
        share = ((2 * part > pieces) + (2 * part >= pieces)) / 2 if nearest else part / pieces
        found.append(2 * (below + (above - below) * share if share < 1 else above))
    return found
