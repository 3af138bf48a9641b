"""Whether rescaling matters, and the range of each weight: from the vertices, or by bisection."""

from fractions import Fraction

import numpy as np

from prefdsl.compiler.models.cone.ratios import least_ratio_in_cone
from prefdsl.compiler.models.rescale.inequalities import Inequalities
from prefdsl.compiler.models.rescale.optimal_set import OptimalSet, point_of
from prefdsl.compiler.numerics.exact.numbers import Vector, integers, with_zero_column
from prefdsl.ir.arrays import Floats, Objects

PRECISION = 1e-4
"""Of a range found by search, relative to the largest size that the weight is seen to take."""


def is_unique(optimal: OptimalSet) -> bool:
    """Corollary 1: any other rescale-optimal point is smaller in some coordinate."""
    point, frontier = optimal.refits.unscaled.point, optimal.frontier
    if optimal.within is None and frontier.is_complete:
        weights = point.fractions()
        return all(frontier.vertex(index).fractions() == weights for index in range(len(frontier)))
    return all(
        point_of(optimal.find(_beyond(len(point.numerators), j, -side, -abs(weight)))) is None
        for j, (side, weight) in enumerate(zip(point.signs(), point.fractions(), strict=True))
        if side
    )


def from_frontier(optimal: OptimalSet) -> tuple[Floats, Floats]:
    """The least and greatest weights, which the set may only approach."""
    frontier = optimal.frontier
    low, high = (
        np.array([frontier.vertex(index).floats()[j] for j, index in enumerate(extremes.tolist())])
        for extremes in (frontier.points.argmin(axis=0), frontier.points.argmax(axis=0))
    )
    return low, high


def least_ratio(optimal: OptimalSet, sides: Objects) -> Fraction:
    """Of a top of at least 0 to a bottom above 0, by Dinkelbach's method. There is no `within`.

    The whole face of a point that is found lies in the closure of the set, so each round ends at a
    vertex. Only the last needs a proof.
    """
    (top, bottom), least = sides, None
    asked = Inequalities(sides, integers([0, 0]), np.array([False, True]))
    while least != 0 and (point := point_of(optimal.find(asked))):
        polyhedron = optimal.system.polyhedron
        rows, signs = polyhedron.homogeneous, np.append(point.signs(), 1)
        tight, zeros = rows[polyhedron.slacks(point)[0] == 0], np.diag(1 * (signs == 0))[signs == 0]
        face = np.vstack([rows, -tight, zeros, -zeros])
        least = least_ratio_in_cone(face, signs, with_zero_column(sides))
        below = least.numerator * bottom - least.denominator * top
        asked = Inequalities(np.vstack([top, below]), asked.bounds, asked.strict)
    assert least is not None, "the ratio has a value"
    return least


def by_search(optimal: OptimalSet) -> tuple[Floats, Floats]:
    """Push each end outward until the search proves that it goes no further."""
    seen = [optimal.refits.unscaled.point.floats()]
    width, units = len(seen[0]), optimal.system.polyhedron.balanced[2]
    least_size = units * np.abs(seen[0] / units).max() * PRECISION
    for done, (j, side) in enumerate((j, side) for j in range(width) for side in (1, -1)):
        optimal.settings.step("weight ranges", done, 2 * width)
        step, ceiling = 0.0, np.inf
        while True:
            best = max(side * point[j] for point in seen)
            tolerance = PRECISION * max(least_size[j], *(abs(point[j]) for point in seen))
            if ceiling <= best + tolerance:
                break
            step = min(step, (ceiling - best) / 2)
            target = best + max(step, tolerance)
            found = point_of(optimal.find(_beyond(width, j, side, Fraction(target))))
            if found is None:
                step, ceiling = 0.0, target
            else:
                seen.append(found.floats())
                step = 4 * max(step, tolerance)
    return np.min(seen, axis=0), np.max(seen, axis=0)


def _beyond(width: int, j: int, side: int, bound: Fraction) -> Inequalities:
    """side·w_j > bound."""
    row = Vector.of([int(side) * (column == j) for column in range(width)]).numerators
    return Inequalities(
        row[None] * bound.denominator, integers([bound.numerator]), np.array([True])
    )
