"""`query compare`: the verdict on two alternatives, or on two differences."""

from prefdsl.compiler.models.base import Model
from prefdsl.ir.requests import Query
from prefdsl.results.comparison import Comparison


def answer(model: Model, query: Query) -> Comparison:
    assert query.operands is not None
    return model.compare(query.operands)
