"""`query sort`: each alternative's class."""

from itertools import compress

from prefdsl.compiler.models.function_set import FunctionSet
from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.compiler.queries.candidates import candidates
from prefdsl.compiler.queries.parts import classes_over_parts
from prefdsl.ir.requests import Query
from prefdsl.results.order import Assignment, PossibleClasses, Sorting


def answer(model: SingleFunction | FunctionSet, query: Query) -> Sorting:
    points, classes = candidates(model, query), model.spec.classes
    if isinstance(model, SingleFunction):
        names = [classes[index] for index in model.classes(points).tolist()]
        assignments = map(Assignment, points.names, names, model.scores(points).tolist())
        return Sorting(assignments=tuple(assignments), thresholds=model.thresholds())
    table = classes_over_parts(model, points)
    possible = [tuple(compress(classes, row)) for row in table.possible.tolist()]
    unknown = [tuple(compress(classes, row)) or None for row in table.unknown.tolist()]
    return Sorting(assignments=tuple(map(PossibleClasses, points.names, possible, unknown)))
