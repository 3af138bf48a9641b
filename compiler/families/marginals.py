"""One criterion's columns in an additive function, as exact integers."""

from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from math import comb, gcd, lcm

import numpy as np

from prefdsl.compiler.families.features import Integers
from prefdsl.compiler.numerics.exact.numbers import integers
from prefdsl.compiler.statements.codes import column_codes
from prefdsl.ir.arrays import Ints
from prefdsl.ir.criteria import Criterion, Points
from prefdsl.ir.requests import Shape


@dataclass(frozen=True, eq=False)
class Columns:
    """Each column rises from 0 to its scale, so its weight is an increment of the marginal."""

    cells: Integers
    scales: list[int]
    knots: list[float]
    degree: int = 1
    equalities: list[dict[int, int]] = field(default_factory=list)

    def names(self, criterion: Criterion) -> list[str]:
        pieces = [
            f"{criterion.name} {criterion.show(low)}..{criterion.show(high)}"
            for low, high in pairwise(self.knots)
        ]
        if self.degree == 1:
            return pieces
        return [f"{piece} {order + 1}" for piece in pieces for order in range(self.degree)]


def has_any_shape(criterion: Criterion, shape: Shape) -> bool:
    is_given = shape.pieces or isinstance(shape.knots, tuple) or (shape.degree or 1) > 1
    return bool(criterion.levels) or not is_given


def step_codes(criterion: Criterion, column: Points, more: list[float]) -> tuple[Ints, list[float]]:
    """Each point's place among the knots, which are its column's values, the ends and `more`."""
    values = column.values[:, 0]
    further = np.setdiff1d([criterion.low, criterion.high, *more], values)
    every = np.concatenate([values, further])[:, None]
    spelled = column.spelled
    if spelled is not None:
        spelled = np.vstack([spelled, np.zeros((len(further), 1), dtype=spelled.dtype)])
    codes = column_codes(Points(every, (), spelled), 0)
    knots = np.empty(codes.max() + 1)
    knots[codes] = every[:, 0]
    return codes[: len(values)], knots.tolist()


def steps(codes: Ints, knots: list[float]) -> Columns:
    cells = (codes[:, None] > np.arange(len(knots) - 1)).astype(np.int8)
    return Columns(cells, [1] * (len(knots) - 1), knots)


def exact_range(criterion: Criterion, columns: list[Points]) -> tuple[Fraction, Fraction]:
    """A cell with more digits than a float holds may lie just outside the float range."""
    ends = [Fraction(repr(float(end))) for end in (criterion.low, criterion.high)]
    for column in columns:
        if column.spelled is not None:
            at_an_end = np.isin(column.values[:, 0], (criterion.low, criterion.high))
            ends += [column.exact(row)[0] for row in np.flatnonzero(at_an_end).tolist()]
    return min(ends), max(ends)


def exact_knots(low: Fraction, high: Fraction, shape: Shape, sample: Points) -> list[Fraction]:
    pieces = shape.pieces or 1
    shares = [Fraction(piece, pieces) for piece in range(1, pieces)]
    if isinstance(shape.knots, tuple):
        inner = [Fraction(repr(float(knot))) for knot in shape.knots]
    elif shape.knots == "quantile" and len(sample):
        order = np.argsort(sample.values[:, 0])
        inner = [_quantile(sample, order, share * (len(order) - 1)) for share in shares]
    else:
        inner = [low + share * (high - low) for share in shares]
    return sorted({low, high, *(knot for knot in inner if low < knot < high)})


def _quantile(sample: Points, order: Ints, place: Fraction) -> Fraction:
    before, after = (sample.exact(order[min(int(place) + k, len(order) - 1)])[0] for k in (0, 1))
    return before + (place % 1) * (after - before)


def spline(column: Points, knots: list[Fraction], shape: Shape) -> Columns:
    """A piece's weights are the steps between its Bernstein coefficients."""
    degree = shape.degree or 1
    continuity = degree - 1 if shape.continuity is None else min(shape.continuity, degree - 1)
    numerators, denominator = column.integers()
    unit = lcm(denominator, *(knot.denominator for knot in knots))
    values = numerators[:, 0] * (unit // denominator)
    ends = [int(knot * unit) for knot in knots]
    common = gcd(*ends, *values.tolist()) or 1
    values, ends = values // common, [end // common for end in ends]
    widths = [end - start for start, end in pairwise(ends)]

    cells = np.zeros((len(column), len(widths) * degree), dtype=object)
    for piece, width in enumerate(widths):
        done = np.minimum(np.maximum(values - ends[piece], 0), integers([width]))
        total = np.zeros(len(column), dtype=object)
        for order in range(degree, 0, -1):
            total = total + comb(degree, order) * done**order * (width - done) ** (degree - order)
            cells[:, piece * degree + order - 1] = total

    equalities = []
    for piece, (left, right) in enumerate(pairwise(widths), start=1):
        for order in range(1, continuity + 1):
            row = {}
            for k in range(order):
                difference = (-1) ** k * comb(order - 1, k)
                row[piece * degree - order + k] = difference * left ** (degree - order)
                row[piece * degree + k] = -difference * right ** (degree - order)
            equalities.append(row)
    scales = [width**degree for width in widths for _ in range(degree)]
    return Columns(cells, scales, [float(knot) for knot in knots], degree, equalities)
