"""Each turn of a sitting: narrow the candidates, check the answers, and only then name the best."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, cast

import numpy as np

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.queries.answering import answer
from prefdsl.compiler.queries.asking.adviser import SURE, adviser_of, has_posterior, still_in
from prefdsl.compiler.queries.asking.contest import Contest, Pair
from prefdsl.compiler.queries.asking.information import (
    faultless,
    information,
    leading_pairs,
    logistic,
)
from prefdsl.compiler.queries.asking.made_up import Trades
from prefdsl.compiler.queries.asking.open_pairs import between_contenders
from prefdsl.ir.arrays import Floats
from prefdsl.ir.diagnostics import UncertainError
from prefdsl.ir.requests import Query
from prefdsl.results.order import Question

if TYPE_CHECKING:
    from prefdsl.compiler.models.bayes.model import BayesModel

_TRUSTED = 3
"""Until a sitting has so many answers, there is too little to hold one of them against."""
_REAL_CHANCE = 0.01
_EASIER = 0.3
"""A trade-off is put while it tells at least this share of what the best real pair would."""
_LEAST_BITS = 0.02


@dataclass(frozen=True)
class Plan:
    """What the person has asked for, and what the sitting knows beyond the file."""

    made_up: bool = False
    sure: float = SURE
    answers: int = 0
    skipped: Collection[frozenset[object]] = ()
    remembered: Collection[frozenset[object]] = ()
    """Pairs whose answers were taken back. Put again, they would test nothing."""
    checked: tuple[str, ...] = ()
    """The winner that has been named, and needs no more checks."""


@dataclass(frozen=True, eq=False)
class Turn:
    aim: Literal["best", "check", "order"]
    pair: Pair | None
    candidates: tuple[str, ...]
    best: tuple[str, ...] = ()
    """Once the statements settle it and the checks are over. Under `bayes`, the likeliest."""
    chance: float | None = None
    """Under `bayes`, that it is the best."""
    is_checked: bool | None = False
    """None if there was no answer to check."""
    is_repeat: bool = False


def next_turn(model: Model, plan: Plan) -> Turn:
    contest = Contest.of(model)
    if has_posterior(model):
        return _under_a_posterior(cast("BayesModel", model), contest, plan)
    candidates = still_in(adviser_of(model)[0], contest.points)
    turn = Turn("best", None, contest.names(candidates.tolist()))
    if len(candidates) > 1 and (plan.made_up or plan.answers >= _TRUSTED):
        with suppress(UncertainError):
            if found := _allowing_for_a_slip(model, contest, plan, turn):
                return found

    skipped = (sorted(map(str, key)) for key in plan.skipped if set(key) <= set(contest.places))
    query = Query("question", model.declaration.name, model.declaration.span)
    query = replace(query, skipped=tuple((left, right) for left, right in skipped))
    question = cast(Question, answer(model, query))
    if question.left and question.right and question.goal:
        pair = contest.pair(contest.places[question.left], contest.places[question.right])
        turn = replace(turn, aim=question.goal, pair=pair)
    if not question.best:
        return turn
    turn = replace(turn, candidates=question.best, best=question.best)
    return turn if turn.best == plan.checked else _checked(model, contest, plan, turn)


def _checked(model: Model, contest: Contest, plan: Plan, turn: Turn) -> Turn:
    if not contest.typed:
        return replace(turn, is_checked=None)
    from prefdsl.compiler.queries.asking.checks import next_check  # slow to import

    best = np.array([contest.places[name] for name in turn.best])
    try:
        check = next_check(model, contest, best, {*plan.skipped, *plan.remembered})
    except UncertainError:
        return turn
    if check.pair is None:
        return replace(turn, is_checked=check.is_passed)
    pair = check.pair.swapped() if check.is_repeat else _either_way(check.pair, contest)
    return Turn("check", pair, turn.candidates, is_repeat=check.is_repeat)


def _allowing_for_a_slip(model: Model, contest: Contest, plan: Plan, turn: Turn) -> Turn | None:
    """A slip that shows early wastes few answers. None once the draws agree on the winner."""
    from prefdsl.compiler.queries.asking.cases import Person  # slow to import

    person = Person.of(model)
    firm = person.agreeing
    if len(np.unique(firm.argmax(axis=1))) == 1:
        return None
    trades = Trades.of(contest, model.spec.criteria) if plan.made_up else None
    cases = person.cases(trades.stops if trades else None)
    if trades:
        draws = cases.scores, cases.extra, cases.weights
        if pair := _trade(model, contest, plan, trades, draws, faultless):
            return replace(turn, pair=pair)
    closed = contest.closed([*plan.skipped, *plan.remembered])
    for left, right in between_contenders(cases.scores, cases.weights):
        if frozenset((left, right)) not in closed:
            is_foregone = len(np.unique(firm[:, left] > firm[:, right])) == 1
            pair = _either_way(contest.pair(left, right), contest)
            return replace(turn, aim="check" if is_foregone else "best", pair=pair)
    return None


def _either_way(pair: Pair, contest: Contest) -> Pair:
    """The likelier reply must not always be the same key."""
    coin = np.random.default_rng(len(contest.spec.statements)).integers(2)
    return pair.swapped() if coin else pair


def _under_a_posterior(model: "BayesModel", contest: Contest, plan: Plan) -> Turn:
    from prefdsl.compiler.queries.asking.posterior import Prospects  # slow to import

    prospects, pair = Prospects(model, contest), None
    chance = float(prospects.first.max())
    if chance < plan.sure and plan.made_up:
        trades = Trades.of(contest, model.spec.criteria)
        draws = prospects.scores, prospects.values(trades.stops), prospects.weights
        pair = _trade(model, contest, plan, trades, draws, logistic)
    if chance < plan.sure and not pair:
        found = prospects.about_the_winner(contest.closed([*plan.skipped, *plan.remembered]))
        pair = contest.pair(*found) if found else None
    candidates = np.flatnonzero(prospects.first >= min(_REAL_CHANCE, chance))
    leader = contest.names([int(prospects.first.argmax())])
    return Turn("best", pair, contest.names(candidates.tolist()), leader, chance)


def _trade(
    model: Model,
    contest: Contest,
    plan: Plan,
    trades: Trades,
    draws: tuple[Floats, Floats, Floats],
    replies: Callable[[Floats], Floats],
) -> Pair | None:
    """`draws` has the contest's scores, those of the stops, and the weights."""
    scores, stops, weights = draws
    winners = scores.argmax(axis=1)
    left, right = leading_pairs(scores, weights, contest.answered).T
    real = information(replies(scores[:, left] - scores[:, right]), winners, weights)
    bits = information(replies(trades.leads(stops)), winners, weights)
    avoided = {*plan.skipped, *plan.remembered, *(each.key for each in contest.typed.values())}
    for trade in np.argsort(-bits, kind="stable").tolist():
        if bits[trade] < max(_EASIER * real.max(initial=0), _LEAST_BITS):
            break
        if (pair := trades.pair(trade, model.spec.criteria)).key not in avoided:
            return pair
    return None
