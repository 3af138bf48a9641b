"""The range of the ratio of two weights over a set of functions."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

from prefdsl.compiler.models.finding.ratios import Ratio
from prefdsl.compiler.models.function_set import Found, FunctionSet
from prefdsl.compiler.statements.rules import at_best
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.points import joined


def ratios_of(
    criteria: Sequence[Criterion], top: Sequence[int], bottom: Sequence[int]
) -> Iterator[Ratio]:
    """A side is some criteria with directions, or one straight line that may rise or fall."""
    points = joined([at_best(criteria, side) for side in ((), top, bottom)], len(criteria))
    ways = (
        (1,) if all(criteria[at].direction for at in side) else (1, -1) for side in (top, bottom)
    )
    return (Ratio(points, (first, second)) for first, second in product(*ways))


def least_ratio(model: FunctionSet, top: Sequence[int], bottom: Sequence[int]) -> float:
    """It may only be approached. It is infinite if the bottom never has a weight."""
    least = math.inf
    for ratio in ratios_of(model.spec.criteria, top, bottom):
        for part in model.every_part():
            if least and isinstance(part.find(ratio.points, ratio.sides), Found):
                least = min(least, part.least_ratio(ratio))
    return least
