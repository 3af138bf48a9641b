"""The canonical order of the criteria, which follows from the spec's content.

Every choice among equals is made in this order, so names, units, queries and the order of lines
decide nothing. Criteria go by their mean value's place in their range, and then by colour
refinement. Where that ties too, swapping them maps the spec onto itself, and they stay as declared.
Categories go by colour refinement too, and where they are symmetric, by name.
"""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.colours import Colours, grid_places, hashed, refined
from prefdsl.ir.criteria import Criterion, Curvature
from prefdsl.ir.points import Points
from prefdsl.ir.requests import Shape
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE, Form, Relation, Statements

_MOST_SYMMETRIES = 8


def with_canonical_order(spec: Spec, shapes: tuple[Shape, ...] = ()) -> Spec:
    """The spec with each criterion's `position` set. A part of such a spec keeps its order."""
    if all(criterion.position is not None for criterion in spec.criteria):
        return spec
    places = _grid(spec)
    totals, colours = places.sum(axis=0), _declared_colours(spec, shapes)
    if len(set(zip(totals.tolist(), colours.tolist(), strict=True))) < len(colours):
        colours = _told_apart(spec, places, colours)
    positions = np.argsort(np.lexsort((colours, totals))).tolist()
    pairs = zip(spec.criteria, positions, strict=True)
    return replace(spec, criteria=tuple(replace(each, position=at) for each, at in pairs))


def with_category_places(spec: Spec, shapes: tuple[Shape, ...] = ()) -> Spec:
    """The spec with the `places` of its categories set."""
    criteria = list(spec.criteria)
    columns = [at for at, each in enumerate(criteria) if not (each.is_ordered or each.places)]
    if not columns:
        return spec
    known = replace(spec, points=spec.points.within(criteria))
    labels = [(at, name) for at in columns for name in criteria[at].levels]
    firsts = np.cumsum([0, *(len(criteria[at].levels) for at in columns)])
    # A profile that leaves a criterion out has no category, and gets the last number.
    cells = known.points.values[:, columns].astype(np.int64) + firsts[:-1]
    cells[known.points.is_unknown[:, columns]] = len(labels)
    ranks = _category_ranks(known, shapes, columns, cells, [name for _, name in labels])
    for at, own in zip(columns, np.split(ranks, firsts[1:-1]), strict=True):
        criteria[at] = replace(criteria[at], places=tuple(np.argsort(np.argsort(own)).tolist()))
    return replace(spec, criteria=tuple(criteria))


def in_canonical_places(points: Points, criteria: Sequence[Criterion]) -> Points:
    """With each category numbered by its place in the canonical order."""
    if not any(criterion.places for criterion in criteria):
        return points
    values = points.values.copy()
    for column, criterion in zip(values.T, criteria, strict=True):
        if criterion.places:
            column[:] = np.take(criterion.places, column.astype(np.int64))
    upper = None if points.upper is None else in_canonical_places(points.upper, criteria)
    return replace(points, values=values, upper=upper)


def canonical_order(criteria: tuple[Criterion, ...]) -> list[int]:
    return sorted(range(len(criteria)), key=lambda index: criteria[index].position or 0)


def point_colours(spec: Spec) -> Colours:
    """They tell points of equal values apart by what is said of them."""
    columns = hashed([criterion.position or 0 for criterion in spec.criteria])
    return _refined(spec, _grid(spec), columns)[0]


def criterion_colours(spec: Spec, shapes: tuple[Shape, ...]) -> Colours:
    """They are equal for criteria that the spec does not tell apart."""
    return _refined(spec, _grid(spec), _declared_colours(spec, shapes))[1]


def _grid(spec: Spec) -> Floats:
    return grid_places(in_canonical_places(spec.points, spec.criteria).values)


def _category_ranks(
    spec: Spec, shapes: tuple[Shape, ...], columns: list[int], cells: Ints, names: list[str]
) -> Ints:
    """A category's colour is that of its points, which in turn take it for their value."""
    places, declared = grid_places(spec.points.values), _declared_colours(spec, shapes)
    by_name, used = np.argsort(names, kind="stable"), np.unique(cells)
    ranks = np.zeros(len(names) + 1, dtype=np.int64)
    for _ in range(2 * _MOST_SYMMETRIES):
        places[:, columns], colours = ranks[cells], np.zeros(len(ranks), dtype=np.uint64)
        points, criteria = _refined(spec, places, declared)
        np.add.at(colours, cells, hashed(points[:, None], criteria[columns]))
        before, ranks = ranks, np.unique(hashed(ranks, colours), return_inverse=True)[1]
        tied = by_name[np.isin(by_name, used) & (np.bincount(ranks)[ranks[by_name]] > 1)]
        if not len(tied):
            break
        if len(np.unique(ranks)) == len(np.unique(before)):
            ranks[tied[ranks[tied].argmin()]] = len(ranks)
    return np.argsort(by_name[np.argsort(ranks[by_name], kind="stable")])


def _declared_colours(spec: Spec, shapes: tuple[Shape, ...]) -> Colours:
    def declared(criterion: Criterion, shape: Shape, values: Floats) -> int:
        listed = shape.knots if isinstance(shape.knots, tuple) else ()
        marks = np.array([criterion.low, criterion.high, *listed])
        if criterion.declared_range and len(values):
            marks = np.append(marks, [values.min(), values.max()])
        options = replace(shape, knots=None) if listed else shape
        facts: tuple[object, ...] = int(criterion.direction), len(criterion.levels), options
        if criterion.curvature is not Curvature.ANY or not criterion.is_ordered:
            facts += criterion.curvature.value, criterion.is_ordered
        return zlib.crc32(repr(facts).encode() + grid_places(marks[:, None]).tobytes())

    shapes = shapes or (Shape(),) * len(spec.criteria)
    return hashed(list(map(declared, spec.criteria, shapes, spec.points.values.T)))


def _told_apart(spec: Spec, places: Floats, colours: Colours) -> Colours:
    """Singling out one of some equal columns can tell others apart, so they go one at a time."""
    for _ in range(_MOST_SYMMETRIES):
        colours = _refined(spec, places, colours)[1]
        order = np.argsort(colours, kind="stable")
        if not len(tied := order[:-1][np.diff(colours[order]) == 0]):
            break
        colours[tied[:1]] = hashed(colours[tied[:1]])
    return colours


def _refined(spec: Spec, places: Floats, columns: Colours) -> tuple[Colours, Colours]:
    is_named = np.arange(len(places)) < len(spec.points.names)
    return refined(places, hashed(is_named), columns, partial(_linked, spec.statements))


def _linked(statements: Statements, points: Colours) -> Colours:
    is_tie = (statements.form == Form.COMPARISON) & (statements.relation == Relation.TIE)
    roles, used = np.arange(4) * ~is_tie[:, None], statements.points != NONE
    if statements.factors is not None:
        roles = np.where(statements.factors, statements.factors, roles)
    members = hashed(np.append(points, np.uint64(0))[statements.points], roles) * used
    said = hashed(statements.form, statements.relation, *statements.classes.T, members.sum(axis=1))
    colours = hashed(points)
    np.add.at(colours, statements.points[used], hashed(said[:, None], roles)[used])
    return colours
