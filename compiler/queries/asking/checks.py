"""The question that best tests the answers that a winner rests on.

The risk is the weight of the cases in which one answer is a slip and another alternative wins.
A check is a question whose reply follows from the answers, and which those cases would answer the
other way. Picking the one that exposes most of them, turn after turn, is a greedy set cover.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.queries.asking.cases import TIE, Cases, Person
from prefdsl.compiler.queries.asking.contest import Contest, Pair
from prefdsl.compiler.queries.asking.made_up import at_kindest, made_easier, shifted
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.points import joined
from prefdsl.ir.statements import NONE

_ACCEPTED_RISK = 0.04
_MADE_UP, _REPEATED = 0.8, 0.3
"""What such a question counts for, beside a new real pair. A repeat may be answered from memory."""
_LEADERS = 40
_UNANIMOUS = 0.99
_CLEAR_LEAD = 0.03
"""Of the scores' spread. A closer call is hard to make, and counts for down to `_CLOSE_CALL`."""
_CLOSE_CALL = 0.7
_SUSPECTS = 3
_LEAST_WORTH = 0.002


@dataclass(frozen=True, eq=False)
class Check:
    pair: Pair | None
    """None if no more is needed, or if none that is left would help."""
    is_passed: bool = False
    is_repeat: bool = False


def next_check(
    model: Model, contest: Contest, best: Ints, avoided: Collection[frozenset[object]]
) -> Check:
    """`avoided` has the keys of pairs that must not be put."""
    person = Person.of(model)
    cases = person.cases(ties=True)
    risks = _risks(cases, best)
    if risks.sum() < _ACCEPTED_RISK:
        return Check(None, is_passed=True)

    options = list(_real(contest, cases, risks, contest.closed(avoided)))
    doubts = risks @ (cases.slips[:, None] == np.arange(len(person.answers)))
    if max((worth for worth, _ in options), default=0) < _MADE_UP * doubts.max():
        options += _variants(model, contest, person, best, doubts)
    options += [
        (_REPEATED * doubt, Check(answer.pair, is_repeat=True))
        for doubt, answer in zip(doubts.tolist(), person.answers, strict=True)
    ]
    allowed = (each for each in options if each[1].pair and each[1].pair.key not in avoided)
    worth, check = max(allowed, key=lambda each: each[0], default=(0, Check(None)))
    return check if worth >= _LEAST_WORTH else Check(None)


def _risks(cases: Cases, best: Ints) -> Floats:
    is_beaten = cases.scores.max(axis=1) > cases.scores[:, best].min(axis=1) + TIE
    return np.asarray(cases.weights * (is_beaten & (cases.slips != NONE)))


def _real(
    contest: Contest, cases: Cases, risks: Floats, closed: Collection[frozenset[int]]
) -> Iterator[tuple[float, Check]]:
    """The best pair of leading alternatives that is not closed, if there is one."""
    firm, risky = cases.scores[cases.slips == NONE], cases.scores[risks > 0]
    leaders = np.argsort(-firm.mean(axis=0) - risky.mean(axis=0), kind="stable")[:_LEADERS]
    upper, lower = leaders[np.indices((len(leaders),) * 2).reshape(2, -1)]
    leads = firm[:, upper] - firm[:, lower]
    follows = (leads > TIE).mean(axis=0) >= _UNANIMOUS
    upper, lower, leads = upper[follows], lower[follows], leads[:, follows]
    clarity = leads.mean(axis=0) / (_CLEAR_LEAD * np.ptp(firm, axis=1).mean() + TIE)
    worth = risks[risks > 0] @ (risky[:, lower] > risky[:, upper] + TIE)
    worth *= np.clip(clarity, _CLOSE_CALL, 1)
    for each in np.argsort(-worth, kind="stable").tolist():
        if frozenset(pair := (int(upper[each]), int(lower[each]))) not in closed:
            yield float(worth[each]), Check(contest.pair(*pair))
            return


def _variants(
    model: Model, contest: Contest, person: Person, best: Ints, doubts: Floats
) -> Iterator[tuple[float, Check]]:
    """Made-up pairs like the answers that are most in doubt."""
    criteria, easier = model.spec.criteria, []
    is_linear = MODEL_KINDS[model.declaration.kind].linear
    for suspect in np.argsort(-doubts, kind="stable")[:_SUSPECTS].tolist():
        answer = person.answers[suspect]
        known = at_kindest(answer.pair, criteria)
        moved = shifted(known, contest, is_linear=is_linear)
        if moved and answer.pair.sides.upper is None:
            yield _MADE_UP * doubts[suspect], Check(moved)
        elif not answer.is_tie:
            easier += [moved] if moved else made_easier(known, contest, criteria)
    if easier:
        cases = person.cases(joined([each.sides for each in easier], len(criteria)))
        exposed = _risks(cases, best) @ (cases.extra[:, 1::2] > cases.extra[:, ::2] + TIE)
        yield from zip((_MADE_UP * exposed).tolist(), map(Check, easier), strict=True)
