"""`query question`: the comparison most worth asking next."""

from dataclasses import replace

import numpy as np

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.cone.model import ConeModel
from prefdsl.compiler.models.function_set import FunctionSet
from prefdsl.compiler.models.robust.model import RobustModel
from prefdsl.compiler.queries.open_pairs import open_pairs
from prefdsl.compiler.statements.codes import distinct_rows, order_codes
from prefdsl.ir.diagnostics import ConflictError, InputError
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
    for left, right, goal in open_pairs(_adviser(model), points):
        if frozenset(ids[rows[[left, right]]].tolist()) not in answered:
            return Question(left=points.names[left], right=points.names[right], goal=goal)
    return Question()


def _adviser(model: Model) -> FunctionSet:
    """The set of functions that the person may yet turn out to have."""
    spec, declaration, settings = model.spec, model.declaration, model.settings
    if not isinstance(model, FunctionSet):
        pieces = _PIECES if declaration.objective == "predict" else 1
        shapes = tuple(
            replace(shape, pieces=shape.pieces or pieces)
            for shape in declaration.shapes or [Shape()] * len(spec.criteria)
        )
        declaration = replace(declaration, kind="robust", shapes=shapes)
        kept = RobustModel(spec, declaration, settings).judge.roughly_mended()
        return RobustModel(kept, declaration, settings)
    try:
        _ = model.kept
    except ConflictError:
        raise
    except InputError:
        # `rescale` has no margin to maximise yet.
        return ConeModel(spec, declaration, settings)
    return model
