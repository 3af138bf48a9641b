"""The points that can be on top, those that must be, and those that nothing beats."""

from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.models.search.finder import Finder, Found, among
from prefdsl.compiler.statements.codes import order_codes, pareto
from prefdsl.compiler.statements.order import canonical_order
from prefdsl.compiler.statements.rows import above
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.criteria import Criterion, Points
from prefdsl.ir.diagnostics import UncertainError
from prefdsl.ir.requests import Verdict
from prefdsl.results.order import VerdictMatrix

_BLOCK = 256
_NOT_BELOW = (Verdict.BETTER, Verdict.NOT_WORSE, Verdict.EQUAL)


@dataclass(frozen=True, eq=False)
class Winners:
    possible: Bools
    necessary: Bools
    undominated: Bools
    unknown: Bools
    """Where one of the other three is False only for want of a proof."""


def search(model: Finder, points: Points) -> Winners:
    """A beaten point changes nothing for the others, as what beats it stands in for it."""
    winners = Winners(*np.zeros((4, len(points)), dtype=bool))
    survivors, relation, unseen = _unbeaten(model, points)
    winners.unknown[unseen] = True
    doubtful = among(relation, Verdict.UNKNOWN).any(axis=1) | bool(len(unseen))
    winners.unknown[survivors] = doubtful
    winners.undominated[survivors] = ~doubtful
    if len(unseen):
        return winners
    contested = ~among(relation, *_NOT_BELOW)
    possible = np.asarray(~contested.any(axis=1))
    winners.necessary[survivors] = possible
    field = points.take(survivors)
    for point in range(len(field)):
        if possible[point]:
            continue
        try:
            model.settings.step("possible winners", point, len(field))
            outcome = model.find(
                field, above(point, np.flatnonzero(contested[point]), strict=False)
            )
        except UncertainError:
            winners.unknown[survivors[point]] = True
            continue
        if isinstance(outcome, Found):
            possible |= outcome.ranks == 1
    winners.possible[survivors] = possible
    return winners


def _unbeaten(model: Finder, points: Points) -> tuple[Ints, VerdictMatrix, Ints]:
    """The points not shown to be beaten, their verdicts, and those that time left unseen."""
    criteria = model.spec.criteria
    codes, unseen = order_codes(points, criteria), np.arange(len(points))
    if len(points) > _BLOCK:
        directions = [criteria[index].direction for index in canonical_order(criteria)]
        unseen = np.argsort(-(codes / (codes.max(axis=0) + 1)) @ directions, kind="stable")
    survivors = unseen[:0]
    while True:
        size = max(_BLOCK, len(survivors))
        field, unseen = np.concatenate([survivors, unseen[:size]]), unseen[size:]
        relation = model.relation(points if len(points) <= _BLOCK else points.take(field))
        standing = ~among(relation, Verdict.WORSE).any(axis=1)
        survivors = field[standing]
        unseen = _not_below(criteria, codes, field[~standing], unseen)
        if not len(unseen) or model.settings.seconds_left() <= 0:
            return survivors, relation[np.ix_(standing, standing)], unseen


def _not_below(criteria: tuple[Criterion, ...], codes: Ints, beaten: Ints, unseen: Ints) -> Ints:
    """What is no better than a beaten point on any criterion is beaten too."""
    for some in np.array_split(beaten, len(beaten) // 16 + 1):
        unseen = unseen[~pareto(codes, criteria, some[:, None], unseen).any(axis=0)]
    return unseen
