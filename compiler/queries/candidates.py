"""The points that a query speaks of."""

from dataclasses import replace

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.statements.lowering import projected
from prefdsl.ir.criteria import CriterionSet
from prefdsl.ir.points import Points
from prefdsl.ir.requests import Query


def candidates(model: Model, query: Query) -> Points:
    """Those that pass every `require`, as seen `on` the query's criteria.

    The same object comes back each time, so a model keeps what it has worked out for it.
    """
    seen: dict[CriterionSet | None, Points] = model.memo.setdefault("candidates", {})
    if query.on not in seen:
        seen[query.on] = projected(model.spec.candidates, model.spec.criteria, query.on)
    return seen[query.on]


def as_seen(model: Model, query: Query) -> Query:
    """With its operands as seen `on` its criteria, and each `?` as the model's range."""
    operands, criteria = query.operands, model.spec.criteria
    if operands is None or (query.on is None and operands.upper is None):
        return query
    return replace(query, operands=projected(operands.within(criteria), criteria, query.on))
