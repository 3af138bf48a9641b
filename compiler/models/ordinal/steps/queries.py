"""`dominance`, `best` and `sort` where every value is a knot, each put as questions on pairs."""

from collections.abc import Callable
from contextlib import suppress
from itertools import product

import numpy as np
from numpy.typing import NDArray

from prefdsl.compiler.families.features import Family, Function
from prefdsl.compiler.models.feasibility.system import System
from prefdsl.compiler.models.ordinal.field import Field
from prefdsl.compiler.models.ordinal.proved import Proved
from prefdsl.compiler.models.ordinal.steps.leads import NO, UNKNOWN, YES, Leads
from prefdsl.compiler.models.search.classes import ClassTable
from prefdsl.compiler.models.search.winners import Winners
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.statements.codes import distinct_rows, joined, order_codes, pareto
from prefdsl.compiler.statements.content import Content
from prefdsl.compiler.statements.order import canonical_order
from prefdsl.compiler.statements.rows import above, stacked
from prefdsl.compiler.statements.thresholds import lowered_rows
from prefdsl.ir.arrays import Ints
from prefdsl.ir.criteria import Criterion, Points
from prefdsl.ir.diagnostics import TimeLimitError
from prefdsl.ir.requests import Verdict
from prefdsl.ir.statements import NONE
from prefdsl.results.order import CODE, VerdictMatrix, verdict_of

Criteria = tuple[Criterion, ...]

_PAIRS_AT_ONCE = 1_000_000
_POINTS_AT_ONCE = 1024
"""Fewer with many criteria, as points times knots is limited."""


def verdicts(field: Field) -> VerdictMatrix:
    everyone = np.arange(len(field.points))
    leads = Leads(field.system, everyone, Proved(field.points, field.content).closed())
    parts = np.array_split(everyone, len(everyone) ** 2 // _PAIRS_AT_ONCE + 1)
    higher = np.vstack([leads.ask(part[:, None], everyone, strict=True) for part in parts])
    level = np.full(higher.shape, YES, dtype=np.int8)
    for part in parts:
        losers, winners = np.nonzero((higher[part] == NO) & (higher[:, part].T == YES))
        losers = part[losers]
        level[losers, winners] = level[winners, losers] = leads.ask(losers, winners, strict=False)
    codes = np.full((3, 3, 3), CODE[Verdict.UNKNOWN], dtype=np.int8)
    for answers in product((YES, NO), repeat=3):
        can = [answer == YES for answer in answers]
        codes[answers] = CODE[verdict_of(higher=can[0], lower=can[1], level=can[2])]
    np.fill_diagonal(higher, NO)
    return codes[higher, higher.T, level]


def winners(field_of: Callable[[Points], Field], points: Points, criteria: Criteria) -> Winners:
    """Only the Pareto front matters as rivals, so the other points can meet it a part at a time."""
    codes = order_codes(points, criteria)
    distinct, place = distinct_rows(codes)
    answers = np.full((3, len(distinct)), UNKNOWN, dtype=np.int8)
    front = distinct[:0]
    if len(distinct) > _POINTS_AT_ONCE:
        front = _pareto_front(codes[distinct], criteria)
    rest = np.setdiff1d(np.arange(len(distinct)), front)
    with suppress(TimeLimitError):
        for part in np.array_split(rest, len(rest) // max(_POINTS_AT_ONCE + 1, 4 * len(front)) + 1):
            some = np.union1d(front, part)
            field = field_of(points.take(distinct[some]))
            field.settings.check_time()
            found = _winners(field)
            answers[:, some] = np.where(found == UNKNOWN, answers[:, some], found)
    possible, necessary, undominated = answers[:, place] == YES
    return Winners(possible, necessary, undominated, (answers == UNKNOWN).any(axis=0)[place])


def _winners(field: Field) -> NDArray[np.int8]:
    """Which points are possible winners, necessary ones, and undominated.

    A point can be on top if it can reach a bar that no point is above.
    """
    system, everyone = field.system, np.arange(len(field.points))
    proved, bar = Proved(field.points, field.content, 1).closed(), len(everyone)
    leads, ranks = Leads(system, everyone, proved), field.ranks(field.any_function)
    front = _front(proved, np.argsort(ranks, kind="stable"))
    features = leads.features.with_thresholds(1)
    place = len(features.knots) - 1
    rows = stacked(system.rows, above(place, front, strict=False))
    barred = Leads(
        System.guided(features, rows, field.settings), np.append(everyone, place), proved
    )
    proved.add(np.full(len(front), bar), front, strict=False)

    answers = np.full((3, len(everyone)), UNKNOWN, dtype=np.int8)
    possible, necessary, undominated = answers
    possible[ranks == 1] = YES
    with suppress(TimeLimitError):
        # Most winners can pass a bar that only the others are under, which is quicker to show.
        own_rows = len(system.rows) + np.arange(len(front))
        possible[front[barred.shown_above(front, np.full(len(front), bar), own_rows)]] = YES
    rest = everyone[possible != YES]
    possible[rest] = barred.ask(rest, bar, strict=False)
    undominated[:], rest = possible, everyone[possible != YES]
    undominated[rest] = leads.ask(rest[:, None], front, strict=False, until=NO).min(axis=1)
    necessary[ranks > 1], rest = NO, everyone[ranks == 1]
    necessary[rest] = -leads.ask(front, rest[:, None], strict=True, until=YES).max(axis=1)
    return answers


def classes(family: Family, content: Content, settings: Settings, points: Points) -> ClassTable:
    """A point can be in a class if it can be above the threshold before and below the one after.

    A mix of those two functions puts it between them, and thresholds can always sink a little.
    """
    distinct, place = distinct_rows(order_codes(points, content.source.criteria))
    table = np.full((len(distinct), len(content.source.classes)), UNKNOWN, dtype=np.int8)
    size = _POINTS_AT_ONCE // (1 if len(content.source.criteria) <= 10 else 4)
    for start in range(0, len(distinct), size):
        if settings.seconds_left() <= 0:
            break
        part = slice(start, start + size)
        some = points.take(distinct[part])
        count, rows = lowered_rows(content, len(some), every=True)
        features = family.features(joined(some, content.points)).with_thresholds(count)
        everyone, thresholds = np.arange(len(some)), np.arange(count)
        places = np.append(everyone, len(some) + len(content.points) + thresholds)
        leads = Leads(System.guided(features, rows, settings), places, _by_examples(some, content))
        with suppress(TimeLimitError):
            if isinstance(function := leads.system.solve(), Function):
                # Strict rows hold by 1 or more, so the thresholds can sink by a half.
                leads.learn(features.function(2 * function.exact - (features.owners == NONE)))
        pairs = np.stack(np.broadcast_arrays(everyone[:, None], len(some) + thresholds))
        over, under = leads.ask(pairs, pairs[::-1], strict=True)
        table[part] = np.minimum(np.insert(over, 0, YES, 1), np.insert(under, count, YES, 1))
    return ClassTable(table[place] == YES, table[place] == UNKNOWN)


def _by_examples(points: Points, content: Content) -> Proved:
    """A point that is no worse than an example is above the thresholds below that, and so on."""
    criteria, rows = content.source.criteria, content.rows
    proved = Proved(points, content, len(content.source.classes) - 1)
    codes, everyone = order_codes(joined(points, content.points), criteria), np.arange(len(points))
    for threshold, side in product(range(len(content.source.classes) - 1), (1, -1)):
        is_beyond = (rows.threshold != NONE) & ((rows.threshold - threshold) * side >= 0)
        examples = len(points) + rows.points[is_beyond & (rows.signs[:, 0] == side), :1]
        bound = everyone[pareto(codes, criteria, *(everyone, examples)[::side]).any(axis=0)]
        pair = bound, np.full(len(bound), len(points) + threshold)
        proved.add(*pair[::side], strict=False)
    return proved


def _pareto_front(codes: Ints, criteria: Criteria) -> Ints:
    """Of distinct points. In the order of their summed places, none is above an earlier one."""
    left = np.argsort(-codes @ [criteria[index].direction for index in canonical_order(criteria)])
    front = []
    while len(left):
        some, left = np.split(left, [32])
        front.append(some[pareto(codes, criteria, some[:, None], some).sum(axis=0) == 1])
        left = left[~pareto(codes, criteria, front[-1][:, None], left).any(axis=0)]
    return np.concatenate(front)


def _front(proved: Proved, order: Ints) -> Ints:
    """Points of which one is at least as good as any other."""
    front = order[:0]
    for point in order.tolist():
        own = np.full(len(front), point)
        if not proved.weakly(front, own).any():
            front = np.append(front[~proved.weakly(own, front)], point)
    return front
