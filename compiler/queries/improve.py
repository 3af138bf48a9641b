"""`query improve A`: for each criterion, the nearest value that alone would be enough."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.compiler.queries.marginals import Marginals, allowed
from prefdsl.compiler.queries.standing import marginals_of, standing
from prefdsl.ir.arrays import Floats, Objects
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.points import Points
from prefdsl.ir.requests import Query
from prefdsl.ir.rules import Bound
from prefdsl.results.explanation import Improvement


def answer(model: SingleFunction, query: Query) -> Improvement:
    """A leader keeps its values. In the best class no value reaches a next one."""
    assert query.operands is not None
    (found, _), point, criteria = standing(model, query), query.operands, model.spec.criteria
    changes: dict[str, Any] = dict(found.values)
    notes = None
    if found.needed or found.class_:
        marginals, needed = marginals_of(model), np.array([found.needed])
        bounds = _not_failed(model.spec.bounds, point.as_typed(criteria))
        (row,) = changes_of(marginals, point, needed, bounds)
        changes = dict(zip(changes, row, strict=True))
        if bounds and found.needed:
            (unbound,) = _values(marginals, point, needed, ())
            notes = tuple(dict.fromkeys(_obstacles(criteria, bounds, unbound))) or None
    return Improvement(**vars(replace(found, notes=notes)), changes=changes)


def changes_of(
    marginals: Marginals, points: Points, needed: Floats, bounds: Sequence[Bound] = ()
) -> Objects:
    """For each point and criterion a number or a level; None if none is enough, or needed."""
    found = _values(marginals, points, needed, bounds)
    changes = np.full(found.shape, None, dtype=object)
    for at, (criterion, column) in enumerate(zip(marginals.criteria, found.T, strict=True)):
        rows = ~np.isnan(column) & allowed(column, [b for b in bounds if b.criterion == at])
        levels = np.array(criterion.levels, dtype=object)
        changes[rows, at] = levels[column[rows].astype(np.int64)] if len(levels) else column[rows]
    return changes


def _values(
    marginals: Marginals, points: Points, needed: Floats, bounds: Sequence[Bound]
) -> Floats:
    """As they are typed, and NaN for none."""
    found = np.full(points.values.shape, np.nan)
    if len(rows := np.flatnonzero((needed > 0) & np.isfinite(needed))):
        found[rows] = marginals.values_adding(points.take(rows), needed[rows], bounds)
    for at, criterion in enumerate(marginals.criteria):
        if near := criterion.near:
            rows = np.flatnonzero(~np.isnan(found[:, at]))
            sides = np.signbit(points.offsets(at))[rows].tolist()
            pairs = zip(found[rows, at].tolist(), sides, strict=True)
            found[rows, at] = [near.beside(distance, is_below=side) for distance, side in pairs]
    return found


def _not_failed(bounds: Sequence[Bound], point: Points) -> list[Bound]:
    """The answer for an excluded alternative is as if it met the conditions that it fails."""
    ends = np.vstack([point.values, (point.upper or point).values])
    return [bound for bound in bounds if bound.allows(ends[:, bound.criterion]).any()]


def _obstacles(
    criteria: Sequence[Criterion], bounds: Sequence[Bound], values: Floats
) -> Iterator[str]:
    for bound in bounds:
        value = values[[bound.criterion]]
        if not np.isnan(value[0]) and not bound.allows(value)[0]:
            name, line = criteria[bound.criterion].name, bound.span.line
            yield f"the nearest {name} that would be enough fails `{bound.text}`, on line {line}"
