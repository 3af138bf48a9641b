"""Whether given weights satisfy the directions, and each statement with its margin of 1."""

import numpy as np

from prefdsl.compiler.families.linear import LinearFamily
from prefdsl.compiler.numerics.exact.numbers import Vector
from prefdsl.compiler.statements.content import Content
from prefdsl.compiler.statements.thresholds import separations
from prefdsl.ir.arrays import Ints
from prefdsl.ir.statements import NONE


def why_not(content: Content, family: LinearFamily, weights: Vector) -> str | None:
    """None if they do. Every linear model asks at least this of its weights."""
    signs = weights.signs()
    for column in np.flatnonzero(signs * family.signs < 0).tolist():
        direction = family.criteria[family.criterion[column]].direction.name.lower()
        return f"the weight of {family.names[column]} has the wrong sign: it is {direction}"
    features, denominator = family.exact(content.points)
    rows, unit = content.rows, denominator * weights.denominator
    slacks = rows.over((features @ weights.numerators)[:, None])[:, 0]

    def tightest(*sides: Ints) -> Ints:
        return np.array([side[slacks[side].argmin()] for side in sides])

    plain = [np.flatnonzero((rows.threshold == NONE) & (rows.strict == own)) for own in (0, 1)]
    tests = [tightest(side) for side in plain if len(side)]
    tests += [
        tightest(*sides)
        for sides in separations(rows, len(content.source.classes))
        if all(map(len, sides))
    ]
    for test in sorted(tests, key=lambda test: slacks[test].sum()):
        gap, is_strict = slacks[test].sum(), bool(rows.strict[test].any())
        if gap < is_strict * unit:
            said = " with ".join(
                f"`{quote.text}`" for quote in content.quotes(rows.statement[test])
            )
            if gap <= 0:
                return f"these weights break {said}"
            short = (unit - gap) / unit
            return (
                f"{said} needs a gap of 1, and these weights fall short by {short:.3g};"
                " a large enough multiple of them meets every statement"
            )
    varies = np.array([each.low < each.high for each in family.criteria])[family.criterion]
    if varies.any() and not signs[varies].any():
        return "these weights give every alternative the same score, which is nobody's preference"
    return None
