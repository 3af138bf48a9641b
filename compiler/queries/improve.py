"""`query improve A`: for each criterion, the nearest value that alone would be enough."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.compiler.queries.marginals import Marginals
from prefdsl.compiler.queries.standing import marginals_of, standing
from prefdsl.ir.arrays import Floats, Objects
from prefdsl.ir.criteria import Criterion, Direction, Points
from prefdsl.ir.requests import Query
from prefdsl.ir.spec import Quote
from prefdsl.results.explanation import Improvement


def answer(model: SingleFunction, query: Query) -> Improvement:
    """A leader keeps its values. In the best class no value reaches a next one."""
    assert query.operands is not None
    found, _ = standing(model, query)
    changes: dict[str, Any] = dict(found.values)
    if found.needed or found.class_:
        (row,) = changes_of(marginals_of(model), query.operands, np.array([found.needed]))
        changes = dict(zip(changes, row, strict=True))
    notes = tuple(
        f"a new value of {each.name} must also meet `{rule.text}`, on line {rule.line}"
        for each in model.spec.criteria
        for rule in model.spec.requirements
        if found.needed and changes[each.name] is not None and _may_forbid(rule, each)
    )
    return Improvement(**vars(replace(found, notes=notes or None)), changes=changes)


def changes_of(marginals: Marginals, points: Points, needed: Floats) -> Objects:
    """For each point and criterion a number or a level; None if none is enough, or needed."""
    changes = np.full(points.values.shape, None, dtype=object)
    if not len(rows := np.flatnonzero((needed > 0) & np.isfinite(needed))):
        return changes
    points = points.take(rows)
    found = marginals.values_adding(points, needed[rows])
    for at, criterion in enumerate(marginals.criteria):
        is_found = ~np.isnan(found[:, at])
        values: Any = found[is_found, at]
        if criterion.levels:
            values = np.array(criterion.levels, dtype=object)[values.astype(np.int64)]
        elif near := criterion.near:
            sides = np.signbit(points.offsets(at))[is_found].tolist()
            pairs = zip(values.tolist(), sides, strict=True)
            values = [near.beside(distance, is_below=side) for distance, side in pairs]
        changes[rows[is_found], at] = values
    return changes


def _may_forbid(requirement: Quote, criterion: Criterion) -> bool:
    """Does it limit the criterion on its better side, as a floor on prices does?"""
    signs = {Direction.INCREASING: "<=!", Direction.DECREASING: ">=!", Direction.FREE: "<>=!"}
    condition = (
        rf'(require|and) "?{re.escape(criterion.name)}"? [{signs[criterion.as_typed.direction]}]'
    )
    return re.search(condition, requirement.text, re.IGNORECASE) is not None
