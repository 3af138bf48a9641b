"""`query conflicts`: the statements that contradict each other."""

from prefdsl.compiler.models.base import Model
from prefdsl.ir.requests import Query
from prefdsl.results.conflicts import Conflicts


def answer(model: Model, query: Query) -> Conflicts:
    return model.conflicts()
