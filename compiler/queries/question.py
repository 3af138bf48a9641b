"""`query question`: the comparison most worth asking next."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from prefdsl.compiler.families.splines.knots import has_given_shape, takes_shape
from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.function_set import FunctionSet
from prefdsl.compiler.queries.asking.adviser import SURE, adviser_of, has_posterior, never_beaten
from prefdsl.compiler.queries.asking.contest import Contest
from prefdsl.compiler.queries.asking.open_pairs import Goal, open_pairs, sampled
from prefdsl.ir.arrays import Floats
from prefdsl.ir.diagnostics import UncertainError
from prefdsl.ir.requests import Query, Shape
from prefdsl.results.order import Question

if TYPE_CHECKING:
    from prefdsl.compiler.models.bayes.model import BayesModel


def answer(model: Model, query: Query) -> Question:
    contest = Contest.of(model)
    if has_posterior(model):
        return _under_a_posterior(cast("BayesModel", model), contest, query)
    adviser, is_certain = adviser_of(model)
    closed, names, question = contest.closed(query.skipped), contest.points.names, Question()
    for left, right, goal in open_pairs(adviser, contest.points, _guide(model, adviser, contest)):
        if frozenset((left, right)) not in closed:
            question = Question(left=names[left], right=names[right], goal=goal)
            break
    if question.goal == "best" or not is_certain:
        return question
    best = contest.names(never_beaten(adviser, contest.points).tolist())
    return replace(question, best=best or None)


def _guide(model: Model, adviser: FunctionSet, contest: Contest) -> Floats:
    """The adviser's own samples are quick to start, but poor where every value is a knot."""
    criteria, declaration = model.spec.criteria, adviser.declaration
    shapes = zip(criteria, declaration.shapes or [Shape()] * len(criteria), strict=True)
    is_shapeless = declaration.kind == "robust" and any(
        takes_shape(criterion) and not has_given_shape(criterion, shape)
        for criterion, shape in shapes
    )
    if not is_shapeless and len(scores := sampled(adviser, contest.points)) > 1:
        return scores
    from prefdsl.compiler.queries.asking.cases import Person  # slow to import

    adviser.any_ranks(contest.points.take(slice(0)))  # Refuses a conflict.
    with suppress(UncertainError):
        return Person.of(model).agreeing
    return sampled(adviser, contest.points)


def _under_a_posterior(model: "BayesModel", contest: Contest, query: Query) -> Question:
    from prefdsl.compiler.queries.asking.posterior import Prospects  # slow to import

    prospects, closed = Prospects(model, contest), contest.closed(query.skipped)
    names, chance = contest.points.names, float(prospects.first.max())
    question = Question(likeliest=contest.names([int(prospects.first.argmax())]), chance=chance)
    pair = prospects.about_the_winner(closed) if chance < SURE else None
    goal: Goal = "best" if pair else "order"
    if pair := pair or prospects.about_the_order(closed):
        return replace(question, left=names[pair[0]], right=names[pair[1]], goal=goal)
    return question
