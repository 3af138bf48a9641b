"""The leader against the runner-up: why it is ahead, and what would have to change."""

from collections.abc import Mapping, Sequence

import numpy as np

from prefdsl.compiler.queries.standing import values_of
from prefdsl.ir.requests import Verdict
from prefdsl.ir.spec import Spec
from prefdsl.ir.wording import listed, shortest
from prefdsl.render.blocks import number
from prefdsl.render.weights import closest_call
from prefdsl.report.leaders import favourites, places, race_of
from prefdsl.report.summary.parts import (
    MOST_REASONS,
    OFTEN,
    Summary,
    changes_text,
    grouped,
    quotes_text,
)
from prefdsl.report.views import Findings
from prefdsl.results.chances import Chances
from prefdsl.results.comparison import Comparison
from prefdsl.results.explanation import Sensitivity

RUNNER_UP = "Runner-up"
_WEIGHT_SHIFT = 0.02
"""Mean weights that differ by less tell a reader nothing."""
_NOISE = 1e-9


def add_reasons(summary: Summary, found: Findings, whose: str) -> None:
    if not (race := race_of(found)):
        return
    spec, leaders = found.model.spec.written or found.model.spec, favourites(found)
    leader, second = (race.left, race.right) if race.left in leaders else (race.right, race.left)
    is_level = second in leaders
    why, chase = ("Differences", "What tips it") if is_level else ("Why", RUNNER_UP)
    if race.contributions:
        leads = race.contributions
    else:
        leads = _leads_by_direction(spec, leader, second, found.get("chances", Chances))
    if not is_level:
        summary.add(chase, _standing(found, leader, second) + whose)
    for first, other, side in (leader, second, 1), (second, leader, -1):
        if points := _strengths(spec, first, other, {n: side * x for n, x in leads.items()}):
            summary.add(why, f"{first} is ahead of {other} on {points}")
    if race.reason and race.reason.statements and race.verdict is not Verdict.EQUAL:
        winner = race.left if race.verdict in (Verdict.BETTER, Verdict.NOT_WORSE) else race.right
        summary.add(
            why,
            f"That {winner} comes out ahead follows from: {quotes_text(race.reason.statements)}",
        )
    if found.is_set:
        summary.add(chase, _when_it_wins(found, race, leader, second))
    summary.add(chase, changes_text(found))
    if not is_level and (leeway := found.get("sensitivity", Sensitivity)):
        moves = any(each.below or each.above for each in (*leeway.weights, *(leeway.groups or ())))
        rules = " The rules on weights may forbid that." * bool(spec.rules and moves)
        words = closest_call(leeway) if moves else f"No single weight can unseat {leader}."
        summary.add(chase, words + rules)


def _standing(found: Findings, leader: str, second: str) -> str:
    ranked = {place.name: place for place in places(found)}
    if not ranked:
        return f"{second} comes next"
    own, best = ranked[second], ranked[leader]
    digits = next((n for n in range(3, 9) if number(own.score, n) != number(best.score, n)), 9)
    words = f"{second} scores {number(own.score, digits)}, against {number(best.score, digits)}"
    words += f" for {leader}"
    floor = best.score if best.lowest is None else best.lowest
    rivals = [p.name for p in ranked.values() if p is not best and (p.highest or -np.inf) > floor]
    if rivals:
        words += (
            f". Values that are not known could put {listed(rivals[:MOST_REASONS], 'or')} ahead"
        )
    return words


def _leads_by_direction(
    spec: Spec, leader: str, second: str, chances: Chances | None
) -> dict[str, float]:
    """Where one is better for certain: the gap as a share of the range, times a mean weight."""
    points = spec.candidates.within(spec.criteria)
    rows = [points.names.index(leader), points.names.index(second)]
    low, high = points.values[rows], (points if points.upper is None else points.upper).values[rows]
    gaps = np.maximum(low[0] - high[1], 0) - np.maximum(low[1] - high[0], 0)
    weights = _mean_weights(chances, leader)
    return {
        each.name: each.direction * gap / (each.high - each.low or 1) * weights.get(each.name, 1)
        for each, gap in zip(spec.criteria, gaps.tolist(), strict=True)
    }


def _strengths(spec: Spec, first: str, other: str, leads: Mapping[str, float]) -> str:
    """The criteria with the largest leads, each with the two values."""
    points, size = spec.candidates, max(map(abs, leads.values()))
    pair = values_of(points.take([points.names.index(n) for n in (first, other)]), spec.criteria)
    ahead = [each for each in spec.criteria if leads[each.name] > _NOISE * size]
    ahead.sort(key=lambda each: -leads[each.name])
    parts = []
    for each in ahead[:MOST_REASONS]:
        cells: Sequence[float | str] = [values[each.name] for values in pair]
        own, theirs = (grouped(c if isinstance(c, str) else shortest(c), each) for c in cells)
        parts.append(f"{each.name} ({f'{own} against {theirs} {each.unit}'.rstrip()})")
    rest = [each.name for each in ahead[MOST_REASONS:]]
    return listed(parts + (rest if len(rest) < 2 else [f"{len(rest)} other criteria"]))


def _when_it_wins(found: Findings, race: Comparison, leader: str, second: str) -> str:
    if race.verdict is not Verdict.OPEN:
        is_ahead = race.verdict in (Verdict.BETTER, Verdict.NOT_WORSE)
        loser, winner = (race.right, race.left) if is_ahead else (race.left, race.right)
        is_decided = race.settled and race.verdict is not Verdict.EQUAL
        return f"No scoring under this model puts {loser} above {winner}" * is_decided
    chances = found.get("chances", Chances)
    own, theirs = _mean_weights(chances, second), _mean_weights(chances, leader)
    shifts = {name: own[name] - theirs[name] for name in own if name in theirs}
    if not shifts or max(shifts.values()) < _WEIGHT_SHIFT:
        return f"Some scorings put {second} above {leader}"
    name = max(shifts, key=shifts.__getitem__)
    return (
        f"{second} tends to win when {name} weighs more: {own[name]:.0%} on average, against"
        f" {theirs[name]:.0%} when {leader} wins"
    )


def _mean_weights(chances: Chances | None, name: str) -> dict[str, float]:
    """In the cases where it is first, if those are enough for a mean."""
    rows = chances.alternatives if chances else ()
    return next((one.weights or {} for one in rows if one.name == name and one.first >= OFTEN), {})
