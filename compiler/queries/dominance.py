"""`query dominance`: the verdict on every pair."""

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.queries.candidates import candidates
from prefdsl.compiler.queries.pairs import verdicts
from prefdsl.ir.requests import Query
from prefdsl.results.order import Dominance, Relations


def answer(model: Model, query: Query) -> Dominance:
    points = candidates(model, query)
    return Dominance(relations=Relations(points.names, verdicts(model, points)))
