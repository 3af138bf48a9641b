"""Rules on weights and trade-offs, as statements on made-up points.

Let o be the point that is worst on every criterion, and p(S) the same with the criteria S at their
best. The weight of S is U(p(S)) − U(o) in any additive function, so a rule on two weights is one
row over three points. A trade-off compares two points that each gain on one criterion.
"""

import math
from collections.abc import Sequence
from decimal import MAX_PREC, Context, Decimal
from fractions import Fraction

import numpy as np

from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.criteria import Criterion, Curvature, Direction
from prefdsl.ir.points import Points, joined
from prefdsl.ir.rules import Rule, Term
from prefdsl.ir.statements import NONE


def worst_values(criteria: Sequence[Criterion]) -> Floats:
    """A criterion with no direction has its low end, or its first category."""
    return np.array(
        [c.high if c.direction is Direction.DECREASING else c.low + c.first for c in criteria]
    )


def at_best(criteria: Sequence[Criterion], chosen: Sequence[int]) -> Points:
    """p(chosen)."""
    values = worst_values(criteria)
    for index in chosen:
        each = criteria[index]
        values[index] = each.low if each.direction is Direction.DECREASING else each.high
    return Points(values[None])


def rule_rows(rules: Sequence[Rule], criteria: Sequence[Criterion]) -> tuple[Points, Ints, Ints]:
    """The made-up points; and for each rule four of them and their factors, the largest first."""
    made = [at_best(criteria, ())]
    points, factors = np.full((len(rules), 4), NONE), np.zeros((len(rules), 4), dtype=np.int64)
    for row, rule in enumerate(rules):
        sides, ratio = (rule.left, rule.right), Fraction(1)
        if rule.per_unit:
            scale = _scale_within_ranges(sides, criteria)
            made += [_gaining(criteria, side.criteria[0], side.factor * scale) for side in sides]
        else:
            made += [at_best(criteria, side.criteria) for side in sides]
            ratio = rule.right.factor / rule.left.factor if rule.left.factor else ratio
        left, right = (ratio.denominator, ratio.numerator) if rule.left.factor else (0, 1)
        terms = [(left, len(made) - 2), (-right, len(made) - 1), (right - left, 0)]
        terms = sorted((term for term in terms if term[0]), key=lambda term: -term[0])
        factors[row, : len(terms)], points[row, : len(terms)] = zip(*terms, strict=True)
    return joined(made, len(criteria)), points, factors


def bend_rows(criteria: Sequence[Criterion], index: int) -> tuple[Points, Ints, Ints]:
    """As `rule_rows`: each inner level of a concave criterion is above its neighbours' mean."""
    count = len(criteria[index].levels)
    values = np.tile(worst_values(criteria), (count, 1))
    values[:, index] = np.arange(count)
    is_concave = criteria[index].curvature is Curvature.CONCAVE
    offsets, factors = ([0, -1, 1], [2, -1, -1]) if is_concave else ([-1, 1, 0], [1, 1, -2])
    points = np.column_stack([np.arange(1, count - 1)[:, None] + offsets, [NONE] * (count - 2)])
    return Points(values), points, np.tile([*factors, 0], (len(points), 1))


def _scale_within_ranges(sides: Sequence[Term], criteria: Sequence[Criterion]) -> Fraction:
    """A power of ten, so that the points are decimals, which keeps them well inside the ranges."""
    widths = ((criteria[side.criteria[0]], float(side.factor)) for side in sides if side.factor)
    room = [math.log10((c.high - c.low) / 2 / units) for c, units in widths if c.low < c.high]
    return Fraction(10) ** math.floor(min(room, default=0))


def _gaining(criteria: Sequence[Criterion], index: int, units: Fraction) -> Points:
    """The worst point, made better by some units of one criterion."""
    values, exact = worst_values(criteria)[None], Context(prec=MAX_PREC)
    gain = exact.divide(int(criteria[index].direction) * units.numerator, units.denominator)
    value = exact.add(Decimal(repr(float(values[0, index]))), gain)
    values[0, index] = float(value)
    if Decimal(repr(float(value))) == value:
        return Points(values)
    spelled = [str(value).encode() if at == index else b"" for at in range(len(criteria))]
    return Points(values, spelled=np.array([spelled]))
