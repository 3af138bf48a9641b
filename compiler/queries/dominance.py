"""`query dominance`: the verdict on every pair."""

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.queries.pairs import verdicts
from prefdsl.ir.requests import Query
from prefdsl.results.order import Dominance, Relations


def answer(model: Model, query: Query) -> Dominance:
    points = model.spec.alternatives
    return Dominance(relations=Relations(points.names, verdicts(model, points)))
