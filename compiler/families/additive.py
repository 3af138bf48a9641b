"""The additive family: for each criterion, any function of its shape, or a given spline."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

import numpy as np

from prefdsl.compiler.families import columns, curved
from prefdsl.compiler.families.features import Family, Features
from prefdsl.compiler.families.hinges import HingeFeatures
from prefdsl.compiler.families.splines.exact import ExactSpline
from prefdsl.compiler.families.splines.knots import has_given_shape
from prefdsl.compiler.families.steps import StepFeatures
from prefdsl.compiler.numerics.bernstein import turning_points
from prefdsl.compiler.numerics.exact.numbers import EPSILON
from prefdsl.compiler.statements.order import canonical_order, in_canonical_places
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.criteria import Curvature
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span
from prefdsl.ir.points import Points
from prefdsl.ir.requests import Shape
from prefdsl.ir.spec import Spec

MOST_CELLS = 50_000_000
"""Points times steps, where every value is a knot."""
_MOST_BITS = 900
"""The programs on steps take hinges as floats, which longer integers would overflow."""


class AdditiveFamily(Family):
    def __init__(self, spec: Spec, shapes: tuple[Shape, ...], span: Span) -> None:
        super().__init__(spec.criteria)
        self.spec, self.span = spec, span
        self.splines = {
            index: ExactSpline.of(spec.criteria[index], shape, spec.points.column(index))
            for index, shape in enumerate(shapes)
            if has_given_shape(spec.criteria[index], shape)
        }
        """By criterion. The others have a knot at every value."""
        self.noun = "additive function of this shape" if self.splines else "additive function"
        self._directions = np.array([criterion.direction for criterion in spec.criteria])
        self._is_curved = [each.curvature is not Curvature.ANY for each in spec.criteria]

    def column_names(self, points: Points) -> list[str]:
        return [name for _, part in self._columns(points) for name in part.names()]

    def features(self, points: Points) -> Features:
        if not self.splines and (steps := self._step_features(points)):
            return steps
        indices, parts = zip(*self._columns(points), strict=True)
        cells, widths = np.hstack([part.cells for part in parts]), [len(p.scales) for p in parts]
        owners = np.repeat(indices, widths)
        return Features(
            exact=lambda chosen: (cells[chosen], 1),
            scales=[scale for part in parts for scale in part.scales],
            rough=lambda: np.hstack([part.floats() for part in parts]),
            error=EPSILON,
            owners=owners,
            directions=self._directions[owners],
            on_range=np.concatenate([part.on_range for part in parts]),
            rises=np.concatenate([1.0 * p.on_range if p.rises is None else p.rises for p in parts]),
            slopes=tuple(
                replace(slope, columns=first + slope.columns)
                for part, first in zip(parts, accumulate(widths, initial=0), strict=False)
                for slope in part.slopes
            ),
        )

    def spans(self, features: Features, increments: Floats) -> Floats:
        """For each criterion, the distance from its marginal's lowest value to its highest."""
        spans = np.zeros(len(self.criteria))
        for index in range(len(self.criteria)):
            chosen = np.flatnonzero(features.on_range & (features.owners == index))
            own = increments[chosen]
            if self._is_curved[index] and features.rises is not None:
                spans[index] = abs(own @ features.rises[chosen])
                continue
            values = np.append(0, np.cumsum(own))
            if len(own) and (spline := self.splines.get(index)) and spline.degree > 1:
                pieces = spline.coefficients(own)
                values = np.concatenate([turning_points(piece)[1] for piece in pieces])
            spans[index] = np.ptp(values)
        return spans

    def _step_features(self, points: Points) -> StepFeatures | None:
        coded, order = self._coded(points), canonical_order(self.criteria)
        codes = np.column_stack([coded[index][0] for index in order])
        on_range = [columns.steps_on_range(self.criteria[at], coded[at][1]) for at in order]
        lengths = np.array(list(map(len, on_range)))
        owners = np.repeat(order, lengths)
        signs, hinges = self._directions.copy(), {}
        for chain, index in enumerate(order):
            if self._is_curved[index] and lengths[chain]:
                criterion, column = self.criteria[index], points.column(index)
                hinges[chain] = curved.hinges_of(criterion, column, *coded[index])
                if curved.side_of(criterion) < 0:
                    codes[:, chain], signs[index] = lengths[chain] - codes[:, chain], -signs[index]
        if any(int(own.places[-1]).bit_length() > _MOST_BITS for own in hinges.values()):
            return None
        steps = StepFeatures.of(codes, lengths, owners, signs[owners], np.concatenate(on_range))
        return HingeFeatures.over(steps, hinges) if hinges else steps

    def _coded(self, points: Points) -> dict[int, tuple[Ints, Floats]]:
        points = in_canonical_places(points, self.criteria)
        coded = {
            index: columns.step_codes(criterion, points.column(index), self._observed(index))
            for index, criterion in enumerate(self.criteria)
            if index not in self.splines
        }
        bending = (at for at in coded if self.criteria[at].curvature is not Curvature.LINEAR)
        self._check_size(len(points), sum(len(coded[at][1]) for at in bending))
        return coded

    def _columns(self, points: Points) -> Iterator[tuple[int, columns.Columns]]:
        """Each run of columns, with its criterion."""
        coded = self._coded(points)
        for index in canonical_order(self.criteria):
            criterion, column = self.criteria[index], points.column(index)
            if index in self.splines:
                make = (
                    curved.bent_spline_columns if self._is_curved[index] else columns.spline_columns
                )
                yield from ((index, part) for part in make(self.splines[index], column))
            elif self._is_curved[index]:
                yield index, curved.hinge_columns(criterion, column, *coded[index])
            else:
                yield index, columns.step_columns(criterion, *coded[index])

    def _observed(self, index: int) -> list[float]:
        """A free marginal can differ from 0 at one value alone, so it needs all of its knots."""
        criterion = self.spec.criteria[index]
        if criterion.levels:
            return list(range(len(criterion.levels)))
        return [] if criterion.direction else self.spec.points.values[:, index].tolist()

    def _check_size(self, points: int, knots: int) -> None:
        if points * knots > MOST_CELLS:
            message = (
                f"with every value as a knot, this model has {knots:,} knots for {points:,}"
                f" alternatives and profiles; the limit on their product is {MOST_CELLS:,}"
            )
            hint = "give the marginals a shape, such as `pieces = 4`"
            raise InputError(Diagnostic("too-many-knots", message, self.span, hint))
