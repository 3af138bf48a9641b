"""The one way in: a query put to a model."""

import pkgutil
from collections.abc import Callable
from dataclasses import replace

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.settings import ANSWERING, Settings
from prefdsl.ir.catalog import EXPECTATION, QUERY_KINDS
from prefdsl.ir.requests import Query
from prefdsl.results.base import Answer, values_outside


def answer(model: Model, query: Query) -> Answer:
    """By the model's own methods. A named solver must then find the same from its programs."""
    found = _by_own_methods(model, query)
    if model.settings.solver != Settings.solver:
        from prefdsl.compiler.queries.by_solver.checking import checked  # slow to import

        found = checked(model, query, found, model.settings)
    outside = None
    if query.operands and len(model.spec.points):
        outside = values_outside(model.spec.criteria, query.operands)
    return replace(found, outside=outside, _origin=model.fingerprint)


def _by_own_methods(model: Model, query: Query) -> Answer:
    kind = EXPECTATION if query.kind == "expect" else QUERY_KINDS[query.kind]
    ask: Callable[[Model, Query], Answer] = pkgutil.resolve_name(kind.implementation)
    settings = model.settings
    named, settings.solver = settings.solver, Settings.solver
    before = ANSWERING.set(settings)
    try:
        return model.annotate(ask(model, query))
    finally:
        ANSWERING.reset(before)
        settings.solver = named
