"""`dominance`, `best` and `sort` where every value is a knot, each put as questions on pairs."""

from contextlib import suppress
from itertools import product

import numpy as np

from prefdsl.compiler.ordinal.content import Content
from prefdsl.compiler.ordinal.families.features import Family
from prefdsl.compiler.ordinal.field import Field
from prefdsl.compiler.ordinal.proved import Proved
from prefdsl.compiler.ordinal.steps.leads import NO, UNKNOWN, YES, Leads
from prefdsl.compiler.ordinal.system import System, lowered_rows, stacked
from prefdsl.compiler.search.classes import ClassTable
from prefdsl.compiler.search.finder import above, joined
from prefdsl.compiler.search.winners import Winners
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Ints
from prefdsl.ir.criteria import Points
from prefdsl.ir.diagnostics import TimeLimitError
from prefdsl.ir.requests import Verdict
from prefdsl.results.order import CODE, VerdictMatrix, verdict_of

MOST_CONTENDERS = 5000
"""`winners` keeps a few bits for every pair."""

_PAIRS_AT_ONCE = 1_000_000
_POINTS_AT_ONCE = 1024
"""Fewer with many criteria, as points times knots is limited."""


def verdicts(field: Field) -> VerdictMatrix:
    everyone = np.arange(len(field.points))
    leads = Leads(field.system, everyone, Proved(field.points, field.content))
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


def winners(field: Field) -> Winners:
    """A point can be on top if it can reach a bar that no point is above."""
    system, everyone = field.system, np.arange(len(field.points))
    proved, bar = Proved(field.points, field.content, 1), len(everyone)
    leads, ranks = Leads(system, everyone, proved), field.ranks(field.any_function)
    front = _front(proved, np.argsort(ranks, kind="stable"))
    features = system.features.with_thresholds(1)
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
        own_rows = len(system.rows) + np.arange(len(front))
        possible[front[barred.shown_above(front, np.full(len(front), bar), own_rows)]] = YES
    rest = everyone[possible != YES]
    possible[rest] = barred.ask(rest, bar, strict=False)
    undominated[:], rest = possible, everyone[possible != YES]
    undominated[rest] = leads.ask(rest[:, None], front, strict=False, until=NO).min(axis=1)
    necessary[ranks > 1], rest = NO, everyone[ranks == 1]
    necessary[rest] = -leads.ask(front, rest[:, None], strict=True, until=YES).max(axis=1)
    return Winners(*(answers == YES), unknown=(answers == UNKNOWN).any(axis=0))


def classes(family: Family, content: Content, settings: Settings, points: Points) -> ClassTable:
    """A point can be in a class if it can be above the threshold before and below the one after.

    A mix of those two functions puts it between them, and thresholds can always sink a little.
    """
    table = np.full((len(points), len(content.source.classes)), UNKNOWN, dtype=np.int8)
    size = _POINTS_AT_ONCE // (1 if len(content.source.criteria) <= 10 else 4)
    for start in range(0, len(points), size):
        if settings.seconds_left() <= 0:
            break
        part = slice(start, start + size)
        some = points.take(part)
        count, rows = lowered_rows(content, len(some), every=True)
        features = family.features(joined(some, content.points)).with_thresholds(count)
        everyone, thresholds = np.arange(len(some)), np.arange(count)
        places = np.append(everyone, len(some) + len(content.points) + thresholds)
        leads = Leads(System.guided(features, rows, settings), places, Proved(some, content, count))
        pairs = np.stack(np.broadcast_arrays(everyone[:, None], len(some) + thresholds))
        over, under = leads.ask(pairs, pairs[::-1], strict=True)
        table[part] = np.minimum(np.insert(over, 0, YES, 1), np.insert(under, count, YES, 1))
    return ClassTable(table == YES, table == UNKNOWN)


def _front(proved: Proved, order: Ints) -> Ints:
    """Points of which one is at least as good as any other."""
    front = order[:0]
    for point in order.tolist():
        own = np.full(len(front), point)
        if not proved.weakly(front, own).any():
            front = np.append(front[~proved.weakly(own, front)], point)
    return front
