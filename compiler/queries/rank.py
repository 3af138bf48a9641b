"""`query rank`: the alternatives, best first."""

import numpy as np

from prefdsl.compiler.models.function_set import FunctionSet
from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.compiler.queries.candidates import candidates
from prefdsl.compiler.queries.parts import ranks_over_parts
from prefdsl.compiler.statements.lowering import at_best_or_worst
from prefdsl.ir.requests import Query
from prefdsl.results.order import Place, PlaceRange, Ranking


def answer(model: SingleFunction | FunctionSet, query: Query) -> Ranking:
    points = candidates(model, query)
    if isinstance(model, SingleFunction):
        ranks = model.ranks(points)
        criteria, sides = model.spec.criteria, () if points.upper is None else (-1, 1)
        scored = points, *(at_best_or_worst(points, criteria, side) for side in sides)
        scores, *ends = (model.scores_on(each, query.on).tolist() for each in scored)
        places = list(map(Place, points.names, scores, ranks.tolist(), *ends))
        return Ranking(ranking=tuple(places[row] for row in np.argsort(ranks, kind="stable")))
    found = ranks_over_parts(model, points)
    unknown = [flag or None for flag in found.unknown.tolist()]
    ranges = list(map(PlaceRange, points.names, found.best.tolist(), found.worst.tolist(), unknown))
    return Ranking(ranking=tuple(ranges[row] for row in np.lexsort((found.worst, found.best))))
