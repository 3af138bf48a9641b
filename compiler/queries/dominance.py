"""`query dominance`: the verdict on every pair."""

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.function_set import FunctionSet
from prefdsl.ir.requests import Query
from prefdsl.results.order import Dominance, Relations


def answer(model: Model, query: Query) -> Dominance:
    points = model.spec.alternatives
    matrix = model.relation(points) if isinstance(model, FunctionSet) else model.verdicts(points)
    return Dominance(relations=Relations(points.names, matrix))
