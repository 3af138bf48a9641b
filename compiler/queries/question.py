"""`query question`: the comparison most worth asking next."""

from dataclasses import replace
from itertools import compress
from typing import cast

import numpy as np

from prefdsl.compiler.models.base import Model, compile_model
from prefdsl.compiler.models.function_set import NO, YES, FunctionSet
from prefdsl.compiler.models.repaired import RepairedSet
from prefdsl.compiler.queries.open_pairs import open_pairs
from prefdsl.compiler.statements.codes import distinct_rows, order_codes
from prefdsl.ir.arrays import Ints
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.criteria import Points
from prefdsl.ir.requests import Query, Shape
from prefdsl.ir.statements import Form, Relation
from prefdsl.results.order import Question

_PIECES = 3
"""Stands for the shapes that `predict` may come to choose."""


def answer(model: Model, query: Query) -> Question:
    spec = model.spec
    names = spec.alternatives.names
    # Alternatives are taken by content, and of those with equal values, the first by name.
    ids = distinct_rows(order_codes(spec.points, spec.criteria))[1]
    by_name = np.array(sorted(range(len(names)), key=names.__getitem__), dtype=np.int64)
    rows = by_name[np.unique(ids[by_name], return_index=True)[1]]

    # A statement that was dropped leaves its pair open, but it has been answered.
    statements = spec.statements
    is_answer = (statements.form == Form.COMPARISON) & (statements.relation != Relation.WEAK)
    answered = set(map(frozenset, ids[statements.points[is_answer, :2]].tolist()))
    answered |= {frozenset(int(ids[names.index(name)]) for name in pair) for pair in query.skipped}
    points = spec.points.take(rows, tuple(names[row] for row in rows))
    adviser, is_certain = _adviser(model)
    question = Question()
    for left, right, goal in open_pairs(adviser, points):
        if frozenset(ids[rows[[left, right]]].tolist()) not in answered:
            question = Question(left=points.names[left], right=points.names[right], goal=goal)
            break
    if question.goal == "best" or not is_certain:
        return question
    is_best = np.isin(ids[: len(names)], ids[rows[_never_beaten(adviser, points)]])
    return replace(question, best=tuple(compress(names, is_best.tolist())) or None)


def _adviser(model: Model) -> tuple[FunctionSet, bool]:
    """The functions that the person may yet turn out to have, and whether it has them all.

    Maximum margin and a fit both guess, so neither may end the questions.
    """
    declaration = model.declaration
    if MODEL_KINDS[declaration.kind].linear:
        declaration = replace(declaration, kind="cone")
    elif not isinstance(model, FunctionSet):
        pieces = _PIECES if declaration.objective == "predict" else 1
        shapes = tuple(
            replace(shape, pieces=shape.pieces or pieces)
            for shape in declaration.shapes or [Shape()] * len(model.spec.criteria)
        )
        declaration = replace(declaration, kind="robust", shapes=shapes)
        declaration = declaration.with_options(conflicts="drop")
    if declaration.kind != model.declaration.kind:
        model = compile_model(model.spec, declaration, model.settings)
    if isinstance(model, RepairedSet) and not model.has_all_parts:
        return model.best_guess, False
    return cast(FunctionSet, model), True


def _never_beaten(adviser: FunctionSet, points: Points) -> Ints:
    leaders = np.flatnonzero(adviser.any_ranks(points) == 1)
    rivals = np.arange(len(points))
    beaten = adviser.find_many(points, rivals, leaders[:, None], strict=True, until=YES)
    return np.extract((beaten == NO).all(axis=1), leaders)
