"""What each fit of a cross-validation learns from. Rules are in all of them."""

from dataclasses import replace

import numpy as np

from prefdsl.compiler.models.uta.training import TrainingSet
from prefdsl.compiler.statements.codes import distinct_rows, order_codes
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.colours import Colours, hashed
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE, Form, Origin, Relation

_FOLDS = 5


def task_folds(spec: Spec) -> list[Bools]:
    """The statements that each fold holds out: whole tasks, and of each person about as many.

    With no choices, a task is one person's statement or whole ranking. The tasks are dealt in an
    order that is scrambled, and follows from their content.
    """
    statements = spec.statements
    if statements.task is not None and (statements.task != NONE).any():
        task, is_dealt = statements.task, statements.task != NONE
    else:
        is_ranking = np.array([each.is_ranking for each in statements.origins])[statements.origin]
        task = np.where(is_ranking, len(statements) + statements.origin, np.arange(len(statements)))
        is_dealt = (statements.form != Form.RULE) & (statements.group != NONE)
    dealt = statements.take(is_dealt)
    _, first, task = np.unique(task[is_dealt], return_index=True, return_inverse=True)
    places = np.append(_value_numbers(spec), NONE)[dealt.points]
    content = _sums(task, hashed(*places.T, dealt.relation, *dealt.classes.T))
    person = dealt.group[first] + 1
    order = np.lexsort((content, _sums(person, content)[person]))
    fold = np.full(len(statements), NONE)
    fold[is_dealt] = (np.argsort(order) % _FOLDS)[task]
    return [fold == number for number in range(min(_FOLDS, len(first)))]


def without_points(training: TrainingSet, is_held: Bools) -> Spec:
    """What is known of the other points; a ranking closes up over those that are held out."""
    spec, chains = training.spec, training.chains
    numbers, statements = _value_numbers(spec), spec.statements
    is_hidden = np.append(np.isin(numbers, numbers[training.source[is_held]]), False)
    kept = statements.take((statements.form == Form.RULE) | ~is_hidden[statements.points].any(1))
    left = np.flatnonzero(~is_held[chains.point])
    gaps = np.flatnonzero((np.diff(left) > 1) & (np.diff(chains.chain[left]) == 0))
    above, below = left[gaps], left[gaps + 1]
    # A chain's links are comparisons, so the first of them serves as a pattern for the new ones.
    pattern = np.argmax(statements.form == Form.COMPARISON)
    links = statements.take(np.full(len(gaps), pattern))
    points = links.points.copy()
    points[:, :2] = training.source[chains.point[np.column_stack([above, below])]]
    links = replace(
        links,
        points=points,
        relation=np.where(
            chains.level[above] == chains.level[below], Relation.TIE, Relation.STRICT
        ),
        origin=np.full(len(gaps), len(statements.origins)),
        origins=(*statements.origins, Origin(statements.span(int(pattern)))),
    )
    return replace(spec, statements=kept.followed_by(links))


def _value_numbers(spec: Spec) -> Ints:
    """Equal for points of equal values, and the same under any order of rows or criteria."""
    return distinct_rows(order_codes(spec.points, spec.criteria))[1]


def _sums(of: Ints, hashes: Colours) -> Colours:
    sums = np.zeros(of.max(initial=NONE) + 1, dtype=np.uint64)
    np.add.at(sums, of, hashes)
    return hashed(sums)
