"""`query best`: the alternatives that can be on top."""

from itertools import compress

from prefdsl.compiler.models.function_set import FunctionSet
from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.compiler.queries.candidates import candidates
from prefdsl.compiler.queries.winners import winners
from prefdsl.ir.arrays import Bools
from prefdsl.ir.requests import Query
from prefdsl.results.order import Best


def answer(model: SingleFunction | FunctionSet, query: Query) -> Best:
    points = candidates(model, query)

    def named(chosen: Bools) -> tuple[str, ...]:
        return tuple(compress(points.names, chosen.tolist()))

    if isinstance(model, SingleFunction):
        top = named(model.ranks(points) == 1)
        return Best(possible=top, necessary=top, undominated=top, rests_on=model.rests_on)
    found = winners(model, points)
    return Best(
        possible=named(found.possible),
        necessary=named(found.necessary),
        undominated=named(found.undominated),
        unknown=named(found.unknown) or None,
        rests_on=model.rests_on,
    )
