"""Whether rescaling matters, and the range of each weight: from the vertices, or by search."""

from collections.abc import Generator
from fractions import Fraction

import numpy as np

from prefdsl.compiler.models.cone.ratios import least_ratio_in_cone
from prefdsl.compiler.models.rescale.complementarity import Pairs
from prefdsl.compiler.models.rescale.inequalities import Inequalities
from prefdsl.compiler.models.rescale.optimal_set import OptimalSet, point_of
from prefdsl.compiler.numerics.exact.numbers import Vector, integers, with_zero_column
from prefdsl.compiler.numerics.lockstep import in_lockstep
from prefdsl.ir.arrays import Floats, Objects

_Push = Generator[Inequalities, Vector | None, float]
"""It asks for points ever further out, and returns the greatest side·w_j."""


def is_unique(optimal: OptimalSet) -> bool:
    """Corollary 1: any other rescale-optimal point is smaller in some coordinate."""
    point, frontier = optimal.refits.unscaled.point, optimal.frontier
    if optimal.within is None and frontier.is_complete:
        weights = point.fractions()
        return all(frontier.vertex(index).fractions() == weights for index in range(len(frontier)))
    smaller = [
        _beyond(len(point.numerators), j, -side, -abs(weight))
        for j, (side, weight) in enumerate(zip(point.signs(), point.fractions(), strict=True))
        if side
    ]
    return not any(point_of(found) for _, found in optimal.find_each(smaller, limits=True))


def from_frontier(optimal: OptimalSet) -> tuple[Floats, Floats]:
    """The least and greatest weights, which the set may only approach."""
    frontier = optimal.frontier
    low, high = (
        np.array([frontier.vertex(index).floats()[j] for j, index in enumerate(extremes.tolist())])
        for extremes in (frontier.points.argmin(axis=0), frontier.points.argmax(axis=0))
    )
    return low, high


def least_ratio(optimal: OptimalSet, sides: Objects) -> Fraction:
    """Of a top of at least 0 to a bottom above 0, by Dinkelbach's method.

    The whole cell of a point that is found lies in the closure of the set, so each round ends at a
    vertex. Only the last needs a proof.
    """
    (top, bottom), least = sides, None
    asked = Inequalities(sides, integers([0, 0]), np.array([False, True]))
    while least != 0 and (point := point_of(optimal.find(asked))):
        least = _least_in_cell(optimal, point, with_zero_column(sides))
        below = least.numerator * bottom - least.denominator * top
        asked = Inequalities(np.vstack([top, below]), asked.bounds, asked.strict)
    assert least is not None, "the ratio has a value"
    return least


def by_search(optimal: OptimalSet) -> tuple[Floats, Floats]:
    """Push all the ends outward together, until the search proves that each goes no further."""
    width = len(optimal.system.polyhedron.signs)

    def beyond(asked: list[Inequalities]) -> list[Vector | None]:
        optimal.settings.step("weight ranges", 2 * width - len(asked), 2 * width)
        outcomes = dict(optimal.find_each(asked, limits=True))
        return [point_of(outcomes[at]) for at in range(len(asked))]

    ends = in_lockstep([_push(optimal, j, side) for side in (-1, 1) for j in range(width)], beyond)
    return 0.0 - np.array(ends[:width]), np.array(ends[width:]) + 0.0


def _push(optimal: OptimalSet, j: int, side: int) -> _Push:
    """From each point that is found, go as far as its cell does."""
    point: Vector | None = optimal.refits.unscaled.point
    while point:
        weight, t = integers(np.eye(len(point.numerators) + 1, dtype=np.int64)[[j, -1]])
        if (best := side * point.fractions()[j]) > 0:
            best = 1 / _least_in_cell(optimal, point, np.array([t, side * weight]))
        elif best < 0:
            best = -_least_in_cell(optimal, point, np.array([-side * weight, t]))
        point = yield _beyond(len(weight) - 1, j, side, best)
    return float(best)


def _least_in_cell(optimal: OptimalSet, point: Vector, sides: Objects) -> Fraction:
    """The least ratio of two rows over (w, t), in a polyhedron of the set's closure at the point.

    That is the face that has the point inside it, or under `within` the set's part of that face.
    """
    if optimal.within is not None:
        pairs = optimal.branching
        assert isinstance(pairs, Pairs)
        rows, signs = pairs.cell_of(point)
        further = integers(np.zeros((2, len(signs) - sides.shape[1]), np.int64))
        return least_ratio_in_cone(rows, signs, np.hstack([sides, further]))
    polyhedron = optimal.system.polyhedron
    rows, signs = polyhedron.homogeneous, np.append(point.signs(), 1)
    tight, used = rows[polyhedron.slacks(point)[0] == 0], signs != 0
    return least_ratio_in_cone(np.vstack([rows, -tight])[:, used], signs[used], sides[:, used])


def _beyond(width: int, j: int, side: int, bound: Fraction) -> Inequalities:
    """side·w_j > bound."""
    row = Vector.of([int(side) * (column == j) for column in range(width)]).numerators
    return Inequalities(
        row[None] * bound.denominator, integers([bound.numerator]), np.array([True])
    )
