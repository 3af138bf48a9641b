"""Cells that are not known, where a kind of model cannot take them."""

from dataclasses import replace

import numpy as np

from prefdsl.frontend.checks.scope import Scope
from prefdsl.frontend.names import shown
from prefdsl.ir.arrays import Bools
from prefdsl.ir.criteria import CriterionSet
from prefdsl.ir.diagnostics import Label
from prefdsl.ir.points import Points
from prefdsl.ir.query_rules import unknown_cells_refusal
from prefdsl.ir.spec import Spec


def refuse_unknown_cells(scope: Scope, spec: Spec) -> None:
    refusals = {
        each.name: found for each in spec.models if (found := unknown_cells_refusal(each.kind))
    }
    if not refusals:
        return
    cell = _first_unknown(scope, spec)
    for model in spec.models:
        if cell and model.name in refusals:
            scope.log.add(replace(refusals[model.name], span=model.span, labels=(cell,)))
    for query in spec.queries:
        if query.model in refusals and query.operands and _counted(query.operands, query.on).any():
            scope.log.add(replace(refusals[query.model], span=query.span))


def _first_unknown(scope: Scope, spec: Spec) -> Label | None:
    points, statements = spec.points, spec.statements
    if points.upper is None:
        return None
    for row, column in np.argwhere(spec.alternatives.is_unknown)[:1].tolist():
        message = f"{shown(points.names[row])} has no exact {shown(spec.criteria[column].name)}"
        return Label(scope.listing_of(row).span(row), message)
    for on in dict.fromkeys(origin.on for origin in statements.origins):
        is_own = np.array([origin.on == on for origin in statements.origins])[statements.origin]
        has_unknown = np.isin(statements.points, np.nonzero(_counted(points, on))[0])
        for index in np.flatnonzero(is_own & has_unknown.any(axis=1))[:1].tolist():
            return Label(statements.span(index), "this statement has one")
    return None


def _counted(points: Points, on: CriterionSet | None) -> Bools:
    """The unknown cells, under the criteria that count."""
    return points.is_unknown[:, list(on.criteria)] if on else points.is_unknown
