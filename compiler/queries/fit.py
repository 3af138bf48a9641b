"""`query fit`: what the model learnt."""

from prefdsl.compiler.models.base import Model
from prefdsl.ir.requests import Query
from prefdsl.results.fit import Fit


def answer(model: Model, query: Query) -> Fit:
    return model.fit(ranges="ranges" in query.flags)
