"""`query accuracy`: agreement with the statements under `holdout`, or else by cross-validation."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import cast

from prefdsl.compiler.models.base import compile_model
from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.compiler.models.uta.folds import Fold, folds_of
from prefdsl.compiler.models.uta.model import UtaModel
from prefdsl.compiler.models.uta.training import TrainingSet, training_set
from prefdsl.compiler.queries.validation.marks import (
    Examples,
    Marks,
    Pairs,
    Predictor,
    Probabilistic,
    Tasks,
    marks_of,
    row_marks,
)
from prefdsl.compiler.queries.validation.measures import accuracy_of
from prefdsl.compiler.queries.validation.splits import task_folds, without_points
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.statements.lowering import lowered
from prefdsl.ir.arrays import Bools
from prefdsl.ir.diagnostics import InputError
from prefdsl.ir.requests import Query
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE
from prefdsl.results.fit import Accuracy
from prefdsl.results.notes import MethodNote

_BY_POINTS = (
    "each statement was scored by a fit, made afresh, that had seen none of its alternatives"
)
_BY_TASKS = "each task was scored by a fit, made afresh, that had seen none of it"
_NOTHING_LEFT = ("nothing-to-fit", "nothing-to-learn", "no-examples", "conflict-tie")
"""The errors of a fold that leaves too little to learn one function from."""


def answer(model: SingleFunction, query: Query) -> Accuracy | Marks:
    spec = model.spec
    if spec.holdout is None:
        marks = _cross_validated(model)
    else:
        held = replace(spec.holdout, criteria=spec.criteria)
        marks = marks_of(model, lowered(held, kindest=False))
    return marks if query.is_part else _summed_up(marks, spec, query, people=bool(spec.groups))


def combine(
    spec: Spec, query: Query, parts: Mapping[str, Marks | None], settings: Settings
) -> Accuracy:
    """The marks of all the people count alike."""
    found = [part for part in parts.values() if part]
    own = (part.of_person(person) for person, part in enumerate(found))
    marks = Marks.joined(own, max(part.folds for part in found))
    left_out = tuple(name for name, part in parts.items() if not part)
    return replace(_summed_up(marks, spec, query, people=True), left_out=left_out or None)


def _summed_up(marks: Marks, spec: Spec, query: Query, *, people: bool) -> Accuracy:
    how = MethodNote(_BY_TASKS if marks.tasks or people else _BY_POINTS)
    notes = (how,) if marks.folds else None
    records: list[Pairs | Examples | Tasks] = [*marks.pairs, *marks.examples, *marks.tasks]
    scored = {person for each in records for person in each.person.tolist()} if people else ()
    return replace(accuracy_of(marks, spec, query.span), people=len(scored) or None, notes=notes)


def _cross_validated(model: SingleFunction) -> Marks:
    if not isinstance(model, Probabilistic):
        # Statements that the model refuses whole must not pass in parts.
        model.scores(model.spec.points.take(slice(1)))
    folds, parts = list(_folds(model)), []
    for done, scored in enumerate(folds):
        model.settings.step("cross-validating", done, len(folds))
        try:
            parts.append(scored())
        except InputError as error:
            if error.diagnostics[0].code not in _NOTHING_LEFT:
                raise
    return Marks.joined(filter(None, parts), folds=sum(part is not None for part in parts))


def _folds(model: SingleFunction) -> Iterator[Callable[[], Marks | None]]:
    spec, task = model.spec, model.spec.statements.task
    if spec.groups or (task is not None and (task != NONE).any()):
        return (partial(_on_tasks, model, is_held) for is_held in task_folds(spec))
    training = model.training if isinstance(model, UtaModel) else training_set(spec)
    return (partial(_on_points, model, training, fold) for fold in folds_of(training))


def _on_tasks(model: SingleFunction, is_held: Bools) -> Marks | None:
    if is_held.all():
        return None
    return marks_of(_refitted(model, model.spec.keeping(~is_held)), model.spec.keeping(is_held))


def _on_points(model: SingleFunction, training: TrainingSet, fold: Fold) -> Marks | None:
    seen = training.keeping(~fold.held_out)
    if not seen.stated.has_margin.any():
        return None
    if isinstance(model, UtaModel):
        return row_marks(model.refitted(seen), training, fold.scored)
    refitted = _refitted(model, without_points(training, fold.held_out))
    return row_marks(refitted, training, fold.scored)


def _refitted(model: SingleFunction, spec: Spec) -> Predictor:
    return cast(SingleFunction, compile_model(spec, model.declaration, model.settings))
