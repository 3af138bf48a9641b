"""The one way in: a query put to a model."""

import pkgutil
from collections.abc import Callable
from dataclasses import replace

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.function_set import FunctionSet
from prefdsl.compiler.queries.candidates import as_seen
from prefdsl.compiler.queries.unknown_cells import unknown_cells
from prefdsl.compiler.settings import ANSWERING, Settings
from prefdsl.ir.catalog import EXPECTATION, MODEL_KINDS, QUERY_KINDS
from prefdsl.ir.diagnostics import ConflictError, InputError
from prefdsl.ir.query_rules import unknown_cells_refusal
from prefdsl.ir.requests import Query
from prefdsl.results.base import Answer, excluded_from, values_outside

_AUTO = Settings.solver


def answer(model: Model, query: Query) -> Answer:
    route = _by_own_methods if model.settings.solver == _AUTO else _by_both
    spec, query, outside = model.spec, as_seen(model, query), None
    refusal = (
        query.operands and query.operands.upper and unknown_cells_refusal(model.declaration.kind)
    )
    if refusal:
        raise InputError(refusal)
    if query.operands and len(spec.points):
        outside = values_outside(spec.criteria, query.operands)
    if isinstance(model, FunctionSet):
        refuse_hidden_cycles(model)
    return replace(
        route(model, query),
        outside=outside,
        excluded=excluded_from(spec),
        on=query.on.name or None if query.on else None,
        _origin=model.fingerprint,
    )


def refuse_hidden_cycles(model: FunctionSet) -> None:
    """Those through unknown cells. The query itself meets any other conflict."""
    if model.spec.written is None or model.spec.written.points.upper is None:
        return
    if "no points" not in model.memo:
        model.memo["no points"] = model.spec.points.take(slice(0))
    try:
        cells = unknown_cells(model, model.memo["no points"])
    except ConflictError:
        return
    if cells:
        cells.refuse_cycles()


def _by_own_methods(model: Model, query: Query) -> Answer:
    """They never use the named solver, so their answer is the same under any."""
    kind = EXPECTATION if query.kind == "expect" else QUERY_KINDS[query.kind]
    ask: Callable[[Model, Query], Answer] = pkgutil.resolve_name(kind.implementation)
    settings = model.settings
    named, settings.solver = settings.solver, _AUTO
    before = ANSWERING.set(settings)
    try:
        return model.annotate(_with_probabilities(model, query, ask(model, query)))
    finally:
        ANSWERING.reset(before)
        settings.solver = named


def _with_probabilities(model: Model, query: Query, found: Answer) -> Answer:
    if not (name := MODEL_KINDS[model.declaration.kind].probabilities):
        return found
    add: Callable[[Model, Query, Answer], Answer] = pkgutil.resolve_name(name)
    return add(model, query, found)


def _by_both(model: Model, query: Query) -> Answer:
    """The named solver must find the same answer from the model's programs."""
    from prefdsl.compiler.queries.by_solver import checking  # slow to import

    try:
        found = _by_own_methods(model, query)
    except ConflictError:
        checking.check_refusal(model, query)
        raise
    return checking.checked(model, query, found)
