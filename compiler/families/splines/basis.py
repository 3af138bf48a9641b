"""Additive functions of a given shape: U(point) = features(point) @ parameters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from prefdsl.compiler.backends.program import NonNegativePolynomial
from prefdsl.compiler.families.splines.means import at_cells, ends_of
from prefdsl.compiler.families.splines.spline import Spline, spline_of
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.points import Points
from prefdsl.ir.requests import Shape
from prefdsl.results.fit import Piece


@dataclass(frozen=True, eq=False)
class Basis:
    splines: tuple[Spline, ...]

    @staticmethod
    def of(criteria: Sequence[Criterion], shapes: Sequence[Shape], points: Points) -> "Basis":
        """`points` place the quantile knots. A `levels` criterion has a step for each level."""
        columns = zip(criteria, shapes or [Shape()] * len(criteria), points.values.T, strict=True)
        return Basis(tuple(spline_of(*column) for column in columns))

    @property
    def criteria(self) -> tuple[Criterion, ...]:
        return tuple(spline.criterion for spline in self.splines)

    @cached_property
    def slices(self) -> tuple[slice, ...]:
        """Each criterion's parameters."""
        ends = accumulate((spline.size for spline in self.splines), initial=0)
        return tuple(slice(*pair) for pair in pairwise(ends))

    @cached_property
    def size(self) -> int:
        return sum(spline.size for spline in self.splines)

    @cached_property
    def owners(self) -> Ints:
        """The criterion of each parameter."""
        return np.repeat(np.arange(len(self.splines)), [spline.size for spline in self.splines])

    @cached_property
    def monotone(self) -> Bools:
        """The increments of criteria with a direction. Their sum is those criteria's weight."""
        return np.array([not spline.is_free for spline in self.splines])[self.owners]

    @cached_property
    def lower(self) -> Floats:
        """The bounds that, with `bend_rows` and `polynomials`, give every marginal its shape."""
        unbounded = np.array([each.is_free or each.needs_polynomials for each in self.splines])
        return np.where(unbounded[self.owners], -np.inf, 0.0)

    def parts(self) -> Iterator[tuple[Spline, slice]]:
        return zip(self.splines, self.slices, strict=True)

    def features(self, points: Points) -> Floats:
        """A row for each point. A cell that is not known has their means over its interval."""
        features = np.empty((len(points), self.size))
        for (one, part), cells in zip(self.parts(), ends_of(points, self.criteria), strict=True):
            if one.size:
                features[:, part] = at_cells(
                    one.features, one.criterion, one.breaks, one.degree, *cells
                )
        return features

    def shares(self, points: Points) -> tuple[Ints, Floats]:
        """For each known point, a few B-spline coefficients and their shares in its value."""
        columns = zip(self.parts(), points.values.T, strict=True)
        found = [(part.start, *one.shares(values)) for (one, part), values in columns if one.size]
        places = np.hstack([(first + places).astype(np.int32) for first, places, _ in found])
        return places, np.hstack([shares for *_, shares in found])

    @cached_property
    def bend_rows(self) -> Floats:
        """rows @ parameters ≥ 0, for the concave and convex marginals."""
        rows = [
            np.pad(spline.bend_rows, ((0, 0), (part.start, self.size - part.stop)))
            for spline, part in self.parts()
            if spline.bend
        ]
        return np.vstack([np.zeros((0, self.size)), *rows])

    def polynomials(self) -> list[NonNegativePolynomial]:
        """The slope of each monotone piece from degree 3, or its bend from degree 4."""
        return [
            NonNegativePolynomial(
                f"{spline.criterion.name} {'bend' if spline.bend else 'slope'} {piece + 1}",
                part.start + spline.local[piece],
                spline.certificates[piece],
            )
            for spline, part in self.parts()
            if spline.needs_polynomials
            for piece in range(spline.pieces)
        ]

    def marginals(self, parameters: Floats) -> tuple[tuple[Piece, ...], ...]:
        """A free criterion's marginal is 0 at its lowest value."""
        return tuple(spline.marginal(parameters[part]) for spline, part in self.parts())

    def labels(self) -> list[str]:
        return [label for spline in self.splines for label in spline.labels()]
