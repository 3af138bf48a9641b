"""The one way in: a query put to a model."""

import pkgutil
from collections.abc import Callable
from dataclasses import replace

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.settings import ANSWERING
from prefdsl.ir.catalog import EXPECTATION, QUERY_KINDS
from prefdsl.ir.requests import Query
from prefdsl.results.base import Answer


def answer(model: Model, query: Query) -> Answer:
    kind = EXPECTATION if query.kind == "expect" else QUERY_KINDS[query.kind]
    ask: Callable[[Model, Query], Answer] = pkgutil.resolve_name(kind.implementation)
    before = ANSWERING.set(model.settings)
    try:
        return replace(model.annotate(ask(model, query)), _origin=model.fingerprint)
    finally:
        ANSWERING.reset(before)
