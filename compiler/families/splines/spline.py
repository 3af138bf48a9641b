"""The shapes that one criterion's marginal can take: I-splines, with any curvature.

A concave or convex marginal has a monotone slope. The slope is a spline too, whose coefficients are
the increments over their `runs`. So the conditions for a direction apply one degree higher, and
their parameters are the weights of `hinges`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from prefdsl.compiler.families.splines.i_splines import ISplines
from prefdsl.compiler.families.splines.knots import place_knots, takes_shape, with_ends
from prefdsl.ir.arrays import Bools, Floats
from prefdsl.ir.criteria import Criterion, Curvature
from prefdsl.ir.points import Points
from prefdsl.ir.requests import Shape


@dataclass(frozen=True, eq=False)
class Spline(ISplines):
    @property
    def bend(self) -> int:
        """1 if the marginal must be steepest at its low end, -1 if at its high end; else 0."""
        return bend_of(self.criterion) if self.size > 1 else 0

    @property
    def needs_polynomials(self) -> bool:
        """Up to degree 2, monotone means exactly that no increment is negative.

        Up to degree 3, concave or convex means exactly that no hinge has a negative weight.
        """
        return self.degree > 2 + abs(self.bend) and not self.is_free

    @cached_property
    def certificates(self) -> Floats:
        """For each piece, from its parameters to the Bernstein form that must not be negative.

        That is the slope or, with a bend, the fall of the slope toward the flat end.
        """
        return -self.bend * np.diff(self.slopes, axis=1) if self.bend else self.slopes

    @cached_property
    def hinges(self) -> Floats:
        """A column of increments for each extreme shape: straight for a stretch, and else flat.

        Each sums to 1, and their sums with weights of at least 0 have the criterion's shape.
        Without a bend they are the single increments.
        """
        if not self.bend:
            return np.eye(self.size)
        stretches = np.tri(self.size).T if self.bend > 0 else np.tri(self.size)
        return np.asarray(stretches * self.runs[:, None] / (self.runs @ stretches))

    @cached_property
    def is_plain_hinge(self) -> Bools:
        """The hinges whose weight is never negative. `certificates` bound the others.

        These are the straight line, and a corner at each knot if the continuity is 0.
        """
        if not self.needs_polynomials:
            return np.ones(self.size, dtype=bool)
        is_plain = np.ones(self.size, dtype=bool)
        is_plain[self.local[:, :-1] if self.bend > 0 else self.local[:, -self.bend :]] = False
        return is_plain

    @cached_property
    def bend_rows(self) -> Floats:
        """With `certificates`, rows @ increments ≥ 0 gives the curvature and the direction.

        The rows give the weights of the plain hinges. There are none without a bend.
        """
        if not self.bend:
            return np.zeros((0, self.size))
        falls = (np.eye(self.size) - np.eye(self.size, k=self.bend)) / self.runs
        stretches = np.cumsum(self.runs[:: self.bend])[:: self.bend]
        return np.asarray(stretches[:, None] * falls)[self.is_plain_hinge]

    def shape(self, given: Shape) -> Shape:
        """Options that leave nothing to choose. Even knots stay so, since floats only near them."""
        if given.pieces and given.knots in (None, "even"):
            return given
        knots = tuple(self.breaks[1:-1].tolist())
        return Shape(len(knots) + 1, knots or None, self.degree, self.continuity)

    def labels(self) -> list[str]:
        name, show = self.criterion.name, self.criterion.show
        if self.degree > 1:
            return [f"{name} {k + 1}" for k in range(self.size)]
        if self.is_free:
            return [f"{name} at {show(end)}" for end in self.breaks[1:]]
        return [
            f"{name} {show(self.breaks[k])}..{show(self.breaks[k + 1])}" for k in range(self.size)
        ]


def bend_of(criterion: Criterion) -> int:
    signs = {Curvature.CONCAVE: 1, Curvature.CONVEX: -1}
    return signs.get(criterion.curvature, 0) * int(criterion.direction)


def spline_of(criterion: Criterion, shape: Shape, values: Floats) -> Spline:
    """What is not given is one even piece of degree 1. Quantiles are those of `values`."""
    knots: Sequence[float | Fraction]
    if isinstance(shape.knots, tuple) and takes_shape(criterion):
        knots = shape.knots
    else:
        knots = place_knots(criterion, shape, Points(values[:, None]))
    breaks = np.array(with_ends(criterion.low, criterion.high, map(float, knots)), dtype=np.float64)
    return Spline(criterion, breaks, *degree_and_continuity(criterion, shape))


def degree_and_continuity(criterion: Criterion, shape: Shape) -> tuple[int, int]:
    degree = (shape.degree or 1) if takes_shape(criterion) else 1
    return degree, degree - 1 if shape.continuity is None else min(shape.continuity, degree - 1)
