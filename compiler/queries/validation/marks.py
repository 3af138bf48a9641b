"""What a model predicts of statements, kept as marks that add up over folds and people."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar, cast, runtime_checkable

import numpy as np

from prefdsl.compiler.families.splines.function import TIE
from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.uta.agreement import row_values, signs_of
from prefdsl.compiler.models.uta.folds import scored_rows
from prefdsl.compiler.models.uta.training import TrainingSet, training_set
from prefdsl.compiler.statements.conditions import Conditions
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.points import Points
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE
from prefdsl.results.base import Answer


class Predictor(Protocol):
    def scores(self, points: Points) -> Floats: ...

    def classes(self, points: Points) -> Ints: ...


@runtime_checkable
class Probabilistic(Protocol):
    """Each row is a point, with its task and its person."""

    def choice_probabilities(self, points: Points, task: Ints, group: Ints) -> Floats: ...

    def class_probabilities(self, points: Points, group: Ints) -> Floats: ...


class Pairs(NamedTuple):
    person: Ints
    points: Ints
    """Shape (count, 4). Marks that share a point are correlated."""
    is_strict: Bools
    sign: Floats
    """1 if the stated order is predicted, 0 for a tie and -1 for the opposite."""
    log_chance: Floats
    """NaN from a model that gives no probabilities."""


class Examples(NamedTuple):
    person: Ints
    points: Ints
    stated: Ints
    """Shape (count, 2): the lowest and the highest class."""
    placed: Ints
    log_chance: Floats


class Tasks(NamedTuple):
    person: Ints
    points: Ints
    """Shape (count, 1): the task's number, as no two tasks are held to share anything."""
    options: Ints
    hit: Floats
    """1 if the chosen option is predicted first, and 1/k if it ties with k - 1 others."""
    log_chance: Floats


Record = TypeVar("Record", Pairs, Examples, Tasks)


@dataclass(frozen=True, kw_only=True, eq=False)
class Marks(Answer):
    """One person's part in `accuracy`. Each field has a record for each fit that was scored."""

    pairs: tuple[Pairs, ...] = ()
    examples: tuple[Examples, ...] = ()
    tasks: tuple[Tasks, ...] = ()
    folds: int = 0

    def of_person(self, person: int) -> "Marks":
        def own(records: tuple[Record, ...]) -> tuple[Record, ...]:
            return tuple(
                each._replace(person=np.full(len(each.person), person)) for each in records
            )

        return Marks(pairs=own(self.pairs), examples=own(self.examples), tasks=own(self.tasks))

    @staticmethod
    def joined(parts: Iterable["Marks"], folds: int = 0) -> "Marks":
        parts = list(parts)
        return Marks(
            pairs=tuple(record for part in parts for record in part.pairs),
            examples=tuple(record for part in parts for record in part.examples),
            tasks=tuple(record for part in parts for record in part.tasks),
            folds=folds,
        )


def marks_of(predictor: Predictor, held: Spec) -> Marks:
    """Of all the statements of a lowered spec. Only a pooled model is given several people's."""
    statements = held.statements
    is_choice = np.zeros(len(statements), bool) if statements.task is None else statements.task >= 0
    parts = [Marks(tasks=(_tasks(predictor, held.keeping(is_choice)),))] if is_choice.any() else []
    others = np.flatnonzero(~is_choice)
    others = others[np.argsort(statements.group[others], kind="stable")]
    starts = np.flatnonzero(np.diff(statements.group[others] * bool(held.groups))) + 1
    for own in filter(len, np.split(others, starts)):
        training = training_set(held.keeping(own).without_spare_points())
        person = int(statements.group[own[0]]) if held.groups else NONE
        parts.append(row_marks(predictor, training, scored_rows(training), person))
    return Marks.joined(parts)


def row_marks(
    predictor: Predictor, training: TrainingSet, rows: Conditions, person: int = NONE
) -> Marks:
    points = training.spec.points.take(training.source)
    pairs, examples = rows.take(~rows.assigns), rows.take(rows.assigns)
    classes = len(training.spec.classes)
    return Marks(
        pairs=(_pairs(predictor, points, pairs, person),) if len(pairs) else (),
        examples=(_examples(predictor, points, examples, person, classes),)
        if len(examples)
        else (),
    )


def _relative_scores(predictor: Predictor, points: Points) -> Floats:
    """At most 1 in size, so that one tolerance tells ties under a linear model too."""
    scores = predictor.scores(points)
    return np.asarray(scores / max(np.abs(scores).max(), 1))


def _own(predictor: Predictor, person: int) -> Predictor:
    return predictor if person == NONE else cast(Predictor, cast(Model, predictor).of_group(person))


def _pairs(predictor: Predictor, points: Points, rows: Conditions, person: int) -> Pairs:
    signs = signs_of(row_values(rows, _relative_scores(_own(predictor, person), points), ()))
    chances = np.full(len(rows), np.nan)
    is_choice = rows.strict & (rows.signs[:, 2] == 0)
    if isinstance(predictor, Probabilistic) and is_choice.any():
        options = points.take(rows.points[is_choice, :2].ravel())
        task, people = np.arange(len(options)) // 2, np.full(len(options), person)
        chances[is_choice] = predictor.choice_probabilities(options, task, people)[::2]
    return Pairs(np.full(len(rows), person), rows.points, rows.strict, signs, np.log(chances))


def _examples(
    predictor: Predictor, points: Points, rows: Conditions, person: int, classes: int
) -> Examples:
    _, first, example = np.unique(rows.statement, return_index=True, return_inverse=True)
    stated = np.tile([0, classes - 1], (len(first), 1))
    stated[example, rows.strict.astype(np.int64)] = rows.threshold + ~rows.strict
    points, people = points.take(rows.points[first, 0]), np.full(len(first), person)
    chances = np.full(len(first), np.nan)
    if isinstance(predictor, Probabilistic):
        is_stated = (stated[:, :1] <= np.arange(classes)) & (np.arange(classes) <= stated[:, 1:])
        chances = (predictor.class_probabilities(points, people) * is_stated).sum(axis=1)
    placed = _own(predictor, person).classes(points)
    return Examples(people, rows.points[first], stated, placed, np.log(chances))


def _tasks(predictor: Predictor, held: Spec) -> Tasks:
    """The options are the chosen one of each task, and then all the others."""
    statements = held.statements
    assert statements.task is not None
    numbers, first, task = np.unique(statements.task, return_index=True, return_inverse=True)
    count = len(numbers)
    options = held.points.take(np.append(statements.points[first, 0], statements.points[:, 1]))
    people = statements.group[first] if held.groups else np.full(count, NONE)
    if isinstance(predictor, Probabilistic):
        of_option = np.append(np.arange(count), task)
        values = predictor.choice_probabilities(options, of_option, people[of_option])
        log_chance = np.log(values[:count])
    else:
        values, log_chance = _relative_scores(predictor, options), np.full(count, np.nan)
    leads = values[task] - values[count:]
    is_first = np.bincount(task, leads < -TIE) == 0
    hit = is_first / (1 + np.bincount(task, np.abs(leads) <= TIE))
    return Tasks(people, numbers[:, None], 1 + np.bincount(task), hit, log_chance)
