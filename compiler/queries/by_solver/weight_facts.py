"""The answers about weights and places as plain facts, beside what the solver finds of them."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import cast

import numpy as np

from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.compiler.queries.by_solver import facts
from prefdsl.compiler.queries.by_solver.facts import Facts, Route, yes_or_no
from prefdsl.compiler.queries.by_solver.fits import FitRoute
from prefdsl.compiler.queries.by_solver.sets import SetRoute
from prefdsl.compiler.queries.candidates import candidates
from prefdsl.compiler.queries.standing import contest_of, marginals_of
from prefdsl.compiler.queries.tradeoff import unit_factor
from prefdsl.compiler.queries.weight_ratios import ratios_of
from prefdsl.ir.arrays import Floats
from prefdsl.ir.requests import Query
from prefdsl.results.comparison import Expectation
from prefdsl.results.explanation import Sensitivity, Standing, Tradeoff
from prefdsl.results.fit import Fit

_ACCURACY = 1e-2
"""Of a ratio's end, relative to it. Functions nearer than this need large weights to be seen."""
_NEAR_ZERO, _VAST = 1e-3, 1e3
"""The ratios of two weights that stand in for 0 and for no bound."""


def of_place(route: Route, query: Query, answer: Expectation) -> Iterator[Facts]:
    contest, top = contest_of(route.model, query), cast(int, query.expected_top)
    if contest.is_excluded:
        return
    if isinstance(route, FitRoute):
        ranks = route.ranks(contest.points)[:, contest.row]
    else:
        ranks = np.full(2, route.worst_rank(contest.points, contest.row))
    yield Facts(
        "whether {} holds", [[answer.text]], bool(answer.passed), ranks[::-1] <= top, yes_or_no
    )


def of_tradeoff(route: Route, query: Query, answer: Tradeoff) -> Iterator[Facts]:
    first, second = query.criteria
    factor = unit_factor(*(route.spec.criteria[at] for at in query.criteria))
    if isinstance(route, FitRoute):
        weights = _weights(route)
        with np.errstate(all="ignore"):
            bounds = factor * weights[:, first] / weights[::-1, second]
        if not math.isnan(rate := cast(float, answer.rate)):
            yield Facts("the rate", [], rate, bounds)
        return
    low, high = (cast(float, end) / factor for end in (answer.lowest, answer.highest))
    yield _of_least(route, [first], [second], low, "the lowest rate")
    yield _of_least(route, [second], [first], 1 / high if high else math.inf, "the highest rate")


def of_standing(route: FitRoute, query: Query, answer: Standing) -> Iterator[Facts]:
    """The changes of `improve` are read from the marginals, of which the ends are checked."""
    points = contest_of(route.model, query).points
    model = cast(SingleFunction, route.model)
    scores = dict(zip(points.names, model.scores(points).tolist(), strict=True))
    scores[answer.name] = answer.score
    yield Facts("the score of {}", [points.names], [*scores.values()], route.scores(points))
    yield _of_weights(route, marginals_of(model).weights)
    if answer.class_:
        thresholds = model.thresholds()
        yield Facts(
            "the threshold of {}", [[*thresholds]], [*thresholds.values()], route.thresholds()
        )


def of_sensitivity(route: FitRoute, query: Query, answer: Sensitivity) -> Iterator[Facts]:
    points, model = candidates(route.model, query), cast(SingleFunction, route.model)
    own = [name in answer.winners for name in points.names]
    yield Facts("whether {} wins", [points.names], own, route.winners(points)[:, 0], yes_or_no)
    yield Facts("the score of {}", [points.names], model.scores(points), route.scores(points))
    shares = np.array([each.weight for each in answer.weights])
    yield _of_weights(route, shares * marginals_of(model).weights.sum())


def of_fit(route: Route, query: Query, answer: Fit) -> Iterator[Facts]:
    yield from facts.of_fit(route, query, answer)
    criteria = route.spec.criteria
    if isinstance(route, SetRoute) and all(each.direction for each in criteria):
        everything = range(len(criteria))
        for group, found in zip(route.spec.criterion_groups, answer.groups or (), strict=True):
            rest = [at for at in everything if at not in group.criteria]
            if found.lowest is not None and found.highest is not None:
                what = f"weight of {group.name}"
                yield _of_least(
                    route, group.criteria, everything, found.lowest, f"the least {what}"
                )
                yield _of_least(route, rest, everything, 1 - found.highest, f"the greatest {what}")


def _weights(route: FitRoute) -> Floats:
    swings = marginals_of(cast(SingleFunction, route.model)).swings()
    return np.maximum(route.gains(swings), 0)


def _of_weights(route: FitRoute, own: Floats) -> Facts:
    names = [each.name for each in route.spec.criteria]
    return Facts("the weight of {}", [names], own, _weights(route))


def _of_least(
    route: SetRoute, top: Sequence[int], bottom: Sequence[int], least: float, what: str
) -> Facts:
    """No function has a ratio a little below the least, and some has one a little above."""
    trials = {}
    if least > 0:
        trials["passed"] = least * (1 - _ACCURACY) if math.isfinite(least) else _VAST, False
    if math.isfinite(least):
        trials["approached"] = least * (1 + _ACCURACY) or _NEAR_ZERO, True
    ratios = list(ratios_of(route.spec.criteria, top, bottom))
    found = [
        any(route.can_be_below(ratio, Fraction(f"{bound:.3e}")) for ratio in ratios)
        for bound, _ in trials.values()
    ]
    own = [expected for _, expected in trials.values()]
    return Facts("whether {} can be {}", [[what], [*trials]], own, [found, found], yes_or_no)
