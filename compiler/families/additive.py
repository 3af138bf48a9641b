"""The additive family: for each criterion, any function of its direction, or a given spline."""

import numpy as np

from prefdsl.compiler.families import marginals
from prefdsl.compiler.families.features import Family, Features, Slope
from prefdsl.compiler.families.steps import StepFeatures
from prefdsl.compiler.numerics.bernstein import turning_points
from prefdsl.compiler.numerics.exact.numbers import EPSILON, integers
from prefdsl.compiler.statements.order import canonical_order
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.criteria import Points
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span
from prefdsl.ir.requests import Shape
from prefdsl.ir.spec import Spec

MOST_CELLS = 50_000_000
"""Points times steps, where every value is a knot."""


class AdditiveFamily(Family):
    def __init__(self, spec: Spec, shapes: tuple[Shape, ...], span: Span) -> None:
        super().__init__(spec.criteria)
        self.spec, self.span = spec, span
        self.shapes = shapes or (Shape(),) * len(spec.criteria)
        sample = spec.alternatives if len(spec.alternatives) else spec.points
        mentioned = [spec.points, *(query.operands for query in spec.queries if query.operands)]
        self.knots = {
            index: marginals.exact_knots(
                *marginals.exact_range(criterion, [_column(part, index) for part in mentioned]),
                shape,
                _column(sample, index),
            )
            for index, (criterion, shape) in enumerate(zip(spec.criteria, self.shapes, strict=True))
            if not marginals.has_any_shape(criterion, shape)
        }
        self.noun = "additive function of this shape" if self.knots else "additive function"

    def written(self, points: Points) -> tuple[Floats, list[str]]:
        parts = self._columns(points)
        names = [name for at, part in parts.items() for name in part.names(self.spec.criteria[at])]
        return _floats(parts), names

    def features(self, points: Points) -> Features:
        if not self.knots:
            return self._step_features(points)
        parts = self._columns(points)
        cells = np.hstack([part.cells for part in parts.values()])
        owners = np.repeat(list(parts), [len(part.scales) for part in parts.values()])
        directions = np.array([criterion.direction for criterion in self.spec.criteria])[owners]
        equalities, curves = [], []
        for index, part in parts.items():
            columns = np.flatnonzero(owners == index)
            for entries in part.equalities:
                equalities.append(np.zeros(len(owners), dtype=object))
                equalities[-1][columns[list(entries)]] = integers(list(entries.values()))
            if part.degree > 2 and self.spec.criteria[index].direction:
                signs = np.eye(part.degree, dtype=np.int64) * int(directions[columns[0]])
                names = part.names(self.spec.criteria[index])[:: part.degree]
                curves += [
                    Slope(f"slope {name.removesuffix(' 1')}", own, 1.0 * signs, integers(signs))
                    for name, own in zip(names, columns.reshape(-1, part.degree), strict=True)
                ]
        return Features(
            exact=lambda chosen: (cells[chosen], 1),
            scales=[scale for part in parts.values() for scale in part.scales],
            rough=lambda: _floats(parts),
            error=EPSILON,
            owners=owners,
            directions=directions,
            equalities=integers(equalities).reshape(len(equalities), len(owners)),
            slopes=tuple(curves),
            on_range=np.full(len(owners), not self.admits_zero),
        )

    def degree(self, index: int) -> int:
        return (self.shapes[index].degree or 1) if index in self.knots else 1

    def spans(self, features: Features, increments: Floats) -> Floats:
        """For each criterion, the distance from its marginal's lowest value to its highest."""
        spans = np.zeros(len(self.shapes))
        for index in range(len(self.shapes)):
            degree = self.degree(index)
            values = np.append(0, np.cumsum(increments[features.owners == index]))
            if degree > 1 and len(values) > 1:
                pieces = np.lib.stride_tricks.sliding_window_view(values, degree + 1)[::degree]
                values = np.concatenate([turning_points(piece)[1] for piece in pieces])
            spans[index] = np.ptp(values)
        return spans

    def _step_features(self, points: Points) -> StepFeatures:
        coded, order = self._coded(points), canonical_order(self.spec.criteria)
        codes = np.column_stack([coded[index][0] for index in order])
        lengths = np.array([len(coded[index][1]) - 1 for index in order])
        owners = np.repeat(order, lengths)
        signs = np.array([criterion.direction for criterion in self.spec.criteria])[owners]
        return StepFeatures.of(
            codes, lengths, owners, signs, np.full(len(owners), not self.admits_zero)
        )

    def _coded(self, points: Points) -> dict[int, tuple[Ints, list[float]]]:
        criteria = self.spec.criteria
        coded = {
            index: marginals.step_codes(criterion, _column(points, index), self._observed(index))
            for index, criterion in enumerate(criteria)
            if index not in self.knots
        }
        self._check_size(len(points), sum(len(knots) for _, knots in coded.values()))
        return coded

    def _columns(self, points: Points) -> dict[int, marginals.Columns]:
        criteria, coded = self.spec.criteria, self._coded(points)
        return {
            index: marginals.steps(*coded[index])
            if index in coded
            else marginals.spline(_column(points, index), self.knots[index], self.shapes[index])
            for index in canonical_order(criteria)
        }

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


def _column(points: Points, index: int) -> Points:
    spelled = None if points.spelled is None else points.spelled[:, [index]]
    return Points(points.values[:, [index]], (), spelled)


def _floats(parts: dict[int, marginals.Columns]) -> Floats:
    return np.hstack(
        [
            part.cells / integers(part.scales) if part.cells.dtype == object else part.cells
            for part in parts.values()
        ],
        dtype=np.float64,
        casting="unsafe",
    )
