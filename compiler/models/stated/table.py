"""A spec as the stated distribution reads it: marginals on its distinct points, and rows on those.

Values become positions in exact arithmetic, and all is sorted by content. So no unit, name or
order changes a single bit, nor therefore any draw.
"""

from dataclasses import dataclass, replace

import numpy as np

from prefdsl.compiler.families.splines.knots import has_given_shape, place_knots, takes_shape
from prefdsl.compiler.families.splines.spline import Spline, degree_and_continuity
from prefdsl.compiler.models.stated.marginals import Marginal, as_weighted
from prefdsl.compiler.statements.codes import distinct_rows
from prefdsl.compiler.statements.lowering import lowered
from prefdsl.compiler.statements.order import canonical_order, in_canonical_places, point_colours
from prefdsl.compiler.statements.rows import Rows, statement_rows
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.criteria import Criterion, Curvature, Direction
from prefdsl.ir.points import Points, joined
from prefdsl.ir.requests import Shape
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE, Form

_ONE_LINE = Shape(pieces=1)


@dataclass(frozen=True, eq=False)
class Table:
    spec: Spec
    """Lowered, but with its unknown cells as they were written."""
    marginals: list[Marginal]
    place: Ints
    """Each of the spec's points among the distinct ones."""
    source: Ints
    """For each distinct point, the first that shares its unknown cells: itself, but for `on`."""
    rows: Rows
    """The distinct rows, on the distinct points."""
    row_place: Ints
    row_statement: Ints
    """For each row of the spec, its place among `rows`, and its statement's number as written."""

    @staticmethod
    def of(compiled: Spec, shapes: tuple[Shape, ...] | None) -> "Table":
        """Without `shapes`, the marginals are those of a linear model."""
        spec = compiled
        if compiled.written and compiled.written.points.upper is not None:
            spec = replace(lowered(compiled.written, kindest=False), criteria=compiled.criteria)
        own = [_ONE_LINE] * len(spec.criteria) if shapes is None else shapes
        order = canonical_order(spec.criteria)
        varying = [at for at in order if spec.criteria[at].low < spec.criteria[at].high]
        points = in_canonical_places(spec.points, spec.criteria)
        marginals = [
            _marginal(spec, at, own[at], points, compiled.points) for at in varying or order[:1]
        ]

        origins, keys = _origins(spec), _position_keys(marginals)
        if spec.written and spec.points.upper is not None:
            # Two points with the same intervals may yet have different values.
            points = spec.written.points.within(spec.criteria)
            colours = point_colours(replace(spec.written, criteria=spec.criteria, points=points))
            identities = np.column_stack([colours.view(np.int64)[origins], origins])
            keys = np.hstack([keys, identities * spec.points.is_unknown.any(1, keepdims=True)])
        first, place = distinct_rows(keys)
        sources = np.full(origins.max() + 1, len(first))
        np.minimum.at(sources, origins[first], np.arange(len(first)))

        rows = statement_rows(spec)
        rows = replace(rows, points=np.append(place, 0)[rows.points])
        chosen, row_place = distinct_rows(
            np.column_stack([rows.points, rows.signs, rows.strict, rows.threshold])
        )
        return Table(
            spec,
            [part for each in marginals for part in as_weighted(each.at_points(first))],
            place,
            sources[origins[first]],
            rows.take(chosen),
            row_place,
            written_numbers(spec)[rows.statement],
        )

    @property
    def thresholds(self) -> int:
        return max(len(self.spec.classes) - 1, 0)

    def rows_of(self, statements: Ints) -> Bools:
        """The rows that only these statements ask for, by their numbers as written."""
        others = self.row_place[~np.isin(self.row_statement, statements)]
        return np.asarray(np.bincount(others, minlength=len(self.rows)) == 0)


def written_numbers(spec: Spec) -> Ints:
    numbers = spec.statements.written
    return np.arange(len(spec.statements)) if numbers is None else numbers


def _origins(spec: Spec) -> Ints:
    """Each point's number as written. One that was made for a rule has no unknown cell, and 0."""
    if spec.written is None:
        return np.arange(len(spec.points))
    origins, statements = np.zeros(len(spec.points), dtype=np.int64), spec.statements
    origins[: len(spec.points.names)] = np.arange(len(spec.points.names))
    is_plain = statements.form != Form.RULE
    points = statements.points[is_plain]
    written = spec.written.statements.points[written_numbers(spec)[is_plain]]
    origins[points[points != NONE]] = written[points != NONE]
    return origins


def _position_keys(marginals: list[Marginal]) -> Ints:
    """The bits of floats that are not negative sort as the floats do."""
    ends = [each.lows for each in marginals] + [m.highs for m in marginals if len(m.unknown)]
    return (np.column_stack(ends) + 0.0).view(np.int64)


def _marginal(spec: Spec, index: int, shape: Shape, points: Points, observed: Points) -> Marginal:
    """`observed` are the points by which the model itself places its knots."""
    criterion = spec.criteria[index]
    ends, is_falling = [points.column(index)], criterion.direction is Direction.DECREASING
    if (
        points.upper is not None
        and (points.upper.values[:, index] != points.values[:, index]).any()
    ):
        ends.append(points.upper.column(index))
    is_shapeless = takes_shape(criterion) and not has_given_shape(criterion, shape)
    by_order = is_shapeless and criterion.curvature is Curvature.ANY and len(ends) == 1
    positions = _positions(criterion, ends, by_order=by_order)
    if is_shapeless or criterion.low == criterion.high:
        breaks = np.union1d(positions, [0, 1])
    else:
        knots = place_knots(criterion, shape, observed.column(index))[:: 1 - 2 * is_falling]
        breaks = np.unique([float((knot - knots[0]) / (knots[-1] - knots[0])) for knot in knots])
    direction = Direction.INCREASING if criterion.direction else Direction.FREE
    turned = replace(criterion, direction=direction)
    spline = Spline(turned, breaks, *degree_and_continuity(criterion, shape))
    return Marginal(index, spline, positions.min(axis=0), positions.max(axis=0))


def _positions(criterion: Criterion, ends: list[Points], *, by_order: bool) -> Floats:
    """A row for the cells' low ends and, if some are unknown, one for their high ends."""
    limits = Points(np.array([[criterion.low], [criterion.high]]))
    cells = joined([*ends, limits], 1).integers()[0][:, 0]
    if by_order:
        cells = np.unique(cells, return_inverse=True)[1].astype(object)
    gains = cells.max() - cells if criterion.direction < 0 else cells - cells.min()
    return np.asarray(gains[:-2] / (gains.max() or 1), np.float64).reshape(len(ends), -1)
