"""The functions that a person may yet turn out to have, and what they prove of the winner.

Maximum margin and a fit both guess, so neither may end the questions.
"""

from dataclasses import replace
from typing import cast

import numpy as np

from prefdsl.compiler.models.base import Model, compile_model
from prefdsl.compiler.models.function_set import NO, YES, FunctionSet
from prefdsl.compiler.models.ordinal.model import OrdinalModel
from prefdsl.compiler.models.repaired import RepairedSet
from prefdsl.compiler.queries.unknown_cells import unknown_cells
from prefdsl.compiler.queries.winners import pareto_front, winners
from prefdsl.compiler.statements.codes import order_codes
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.points import Points
from prefdsl.ir.requests import ModelDeclaration, Shape
from prefdsl.ir.spec import Spec

SURE = 0.9
"""Under `bayes`, the leader's probability at which the questions about the winner end."""
_PIECES = 3
"""Stands for the shapes that `predict` may come to choose."""


def has_posterior(model: Model) -> bool:
    return bool(MODEL_KINDS[model.declaration.kind].probabilities)


def advising(model: Model) -> ModelDeclaration:
    """A `cone` or a `robust`."""
    declaration = model.declaration
    if MODEL_KINDS[declaration.kind].linear:
        return replace(declaration, kind="cone")
    if declaration.kind == "uta":
        pieces = _PIECES if declaration.objective == "predict" else 1
        shapes = tuple(
            replace(shape, pieces=shape.pieces or pieces)
            for shape in declaration.shapes or [Shape()] * len(model.spec.criteria)
        )
        declaration = replace(declaration, shapes=shapes)
    if isinstance(model, FunctionSet):
        return declaration
    return replace(declaration, kind="robust").with_options(conflicts="drop")


def whole_adviser(model: Model) -> OrdinalModel | RepairedSet:
    if (declaration := advising(model)).kind != model.declaration.kind:
        if "adviser" not in model.memo:
            model.memo["adviser"] = compile_model(model.spec, declaration, model.settings)
        model = model.memo["adviser"]
    return cast(OrdinalModel | RepairedSet, model)


def adviser_of(model: Model) -> tuple[FunctionSet, bool]:
    """With whether it has all those functions, which takes every repair of the conflicts."""
    adviser = whole_adviser(model)
    if isinstance(adviser, RepairedSet) and not adviser.has_all_parts:
        return adviser.best_guess, False
    return adviser, True


def strict_model(model: Model, spec: Spec) -> OrdinalModel:
    """The adviser's kind on another spec, with no statement set aside."""
    declaration = advising(model).with_options(conflicts="refuse")
    return cast(OrdinalModel, compile_model(spec, declaration, model.settings))


def allows_mistakes(model: Model) -> bool:
    return bool(advising(model).conflicts == "drop")


def first_repair(adviser: OrdinalModel | RepairedSet) -> Bools:
    """The statements that it drops, among those of the spec as it was written."""
    consistency, spec = adviser.consistency, adviser.spec
    dropped = np.flatnonzero(consistency.content.copies(consistency.repairs.found[0]))
    if spec.statements.written is not None:
        dropped = spec.statements.written[dropped]
    return np.isin(np.arange(len((spec.written or spec).statements)), dropped)


def never_beaten(adviser: FunctionSet, points: Points) -> Ints:
    if unknown_cells(adviser, points):
        return np.flatnonzero(winners(adviser, points).necessary)
    leaders = np.flatnonzero(adviser.any_ranks(points) == 1)
    rivals = np.arange(len(points))
    beaten = adviser.find_many(points, rivals, leaders[:, None], strict=True, until=YES)
    return np.extract((beaten == NO).all(axis=1), leaders)


def still_in(adviser: FunctionSet, points: Points) -> Ints:
    """Those that can be on top. One that is Pareto dominated could only tie, and is left out."""
    if unknown_cells(adviser, points):
        found = winners(adviser, points)
        return np.flatnonzero(found.possible | found.unknown)
    criteria = adviser.spec.criteria
    front = np.sort(pareto_front(order_codes(points, criteria), criteria))
    on_top = adviser.find_many(points.take(front), np.arange(len(front)), len(front), strict=False)
    return np.extract(on_top != NO, front)
