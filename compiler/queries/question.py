"""`query question`: the comparison most worth asking next."""

from dataclasses import replace
from typing import cast

import numpy as np

from prefdsl.compiler.models.base import Model, compile_model
from prefdsl.compiler.models.function_set import NO, YES, FunctionSet
from prefdsl.compiler.models.repaired import RepairedSet
from prefdsl.compiler.queries.open_pairs import open_pairs
from prefdsl.compiler.queries.unknown_cells import unknown_cells
from prefdsl.compiler.queries.winners import winners
from prefdsl.compiler.statements.codes import distinct_rows, order_codes
from prefdsl.ir.arrays import Ints
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.criteria import Criterion, Points
from prefdsl.ir.requests import Query, Shape
from prefdsl.ir.statements import Form, Relation
from prefdsl.results.order import Question

_PIECES = 3
"""Stands for the shapes that `predict` may come to choose."""


def answer(model: Model, query: Query) -> Question:
    spec = model.spec.written or model.spec
    names, every = spec.points.names, spec.points.within(model.spec.criteria)
    # Alternatives are taken by content, and of those with equal values, the first by name.
    by_name = np.array(sorted(range(len(names)), key=names.__getitem__), dtype=np.int64)
    ids = _identities(every, model.spec.criteria, by_name)
    by_name = by_name[~np.isin(by_name, [each.alternative for each in spec.exclusions])]
    rows = by_name[np.unique(ids[by_name], return_index=True)[1]]

    # A statement that was dropped leaves its pair open, but it has been answered.
    statements = spec.statements
    is_answer = (statements.form == Form.COMPARISON) & (statements.relation != Relation.WEAK)
    is_answer &= ~np.array([bool(each.on) for each in statements.origins], bool)[statements.origin]
    answered = set(map(frozenset, ids[statements.points[is_answer, :2]].tolist()))
    answered |= {frozenset(int(ids[names.index(name)]) for name in pair) for pair in query.skipped}
    points = every.take(rows, tuple(names[row] for row in rows))
    adviser, is_certain = _adviser(model)
    question = Question()
    for left, right, goal in open_pairs(adviser, points):
        if frozenset(ids[rows[[left, right]]].tolist()) not in answered:
            question = Question(left=points.names[left], right=points.names[right], goal=goal)
            break
    if question.goal == "best" or not is_certain:
        return question
    best = by_name[np.isin(ids[by_name], ids[rows[_never_beaten(adviser, points)]])]
    return replace(question, best=tuple(names[row] for row in np.sort(best)) or None)


def _identities(points: Points, criteria: tuple[Criterion, ...], by_name: Ints) -> Ints:
    """In the order of content. Points are the same if their values are equal, and known."""
    keys = order_codes(points, criteria)
    if points.upper is not None:
        own = np.arange(len(points))
        own[by_name] = np.arange(len(by_name))
        tops = order_codes(points.upper, criteria)
        keys = np.column_stack([keys, tops, own * points.is_unknown.any(axis=1)])
    return distinct_rows(keys)[1]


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
    if unknown_cells(adviser, points):
        return np.flatnonzero(winners(adviser, points).necessary)
    leaders = np.flatnonzero(adviser.any_ranks(points) == 1)
    rivals = np.arange(len(points))
    beaten = adviser.find_many(points, rivals, leaders[:, None], strict=True, until=YES)
    return np.extract((beaten == NO).all(axis=1), leaders)
