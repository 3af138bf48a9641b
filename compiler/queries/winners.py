"""The points that can be on top, those that must be, and those that nothing beats."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.models.function_set import NO, UNKNOWN, YES, Answers, Found, FunctionSet
from prefdsl.compiler.queries.unknown_cells import UnknownCells, unknown_cells
from prefdsl.compiler.statements.codes import distinct_rows, order_codes, pareto
from prefdsl.compiler.statements.order import canonical_order
from prefdsl.compiler.statements.rows import above
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.diagnostics import UncertainError
from prefdsl.ir.points import Points

_SKYLINE_BLOCK = 32


@dataclass(frozen=True, eq=False)
class Winners:
    possible: Bools
    necessary: Bools
    undominated: Bools
    unknown: Bools
    """Where one of the other three is False only for want of a proof."""


def winners(model: FunctionSet, points: Points) -> Winners:
    """Only the Pareto front matters as rivals, and of that only what nothing beats.

    So a long table is taken a part at a time, the front first. A NO holds whatever rivals are yet
    to come, and a YES once the whole front has been seen.
    """
    if cells := unknown_cells(model, points):
        return _with_unknown_cells(cells, len(points))
    criteria = model.spec.criteria
    codes = order_codes(points, criteria)
    distinct, place = distinct_rows(codes)
    codes = codes[distinct]
    front = pareto_front(codes, criteria)
    is_front = np.isin(np.arange(len(distinct)), front)
    answers = np.full((3, len(distinct)), UNKNOWN, dtype=np.int8)
    rivals, unseen = front[:0], np.append(front, np.flatnonzero(~is_front))
    while len(unseen):
        size = max(model.settings.tuning.points_at_once, len(rivals))
        some, unseen = np.append(rivals, unseen[:size]), unseen[size:]
        is_asked = (answers[:, some] == UNKNOWN).any(axis=0)
        found = _judged(model, points.take(distinct[some]), is_asked, is_front[some])
        if is_front[unseen].any():
            found = np.minimum(found, UNKNOWN)
        answers[:, some] = np.where(found == UNKNOWN, answers[:, some], found)
        is_beaten = answers[2, some] == NO
        rivals = some[is_front[some] & ~is_beaten]
        is_below = _dominated(codes, criteria, some[is_beaten], unseen)
        answers[:, unseen[is_below]], unseen = NO, unseen[~is_below]
        if model.settings.seconds_left() <= 0:
            break
    return _winners(answers[:, place])


def _winners(answers: Answers) -> Winners:
    possible, necessary, undominated = answers == YES
    return Winners(possible, necessary, undominated, (answers == UNKNOWN).any(axis=0))


def _with_unknown_cells(cells: UnknownCells, count: int) -> Winners:
    """A point is possibly on top if it can be at its best, with all the others at their worst."""
    model, everyone = cells.model, np.arange(count)
    undominated = cells.find_many(everyone[:, None], everyone, strict=False, until=NO).min(axis=1)
    possible, necessary = np.minimum(undominated, UNKNOWN), np.full(count, NO, dtype=np.int8)
    is_known = cells.worst[:count] == everyone
    rest = np.flatnonzero((undominated != NO) & is_known)
    at_worst = cells.ends.take(cells.worst[:count])
    possible[rest] = model.find_many(at_worst, rest, count, strict=False)
    for point in np.flatnonzero((undominated != NO) & ~is_known).tolist():
        with suppress(UncertainError):
            model.settings.step("winners", point, count)
            on_top = model.find(cells.ends, above(point, cells.worst[:count], strict=False))
            possible[point] = YES if isinstance(on_top, Found) else NO
    rest = np.flatnonzero(possible != NO)
    necessary[rest] = -cells.find_many(everyone, rest[:, None], strict=True, until=YES).max(axis=1)
    return _winners(np.array([np.minimum(possible, undominated), necessary, undominated]))


def _judged(model: FunctionSet, points: Points, is_asked: Bools, is_rival: Bools) -> Answers:
    """Is each point possibly on top, necessarily so, and undominated?"""
    answers = np.full((3, len(points)), UNKNOWN, dtype=np.int8)
    possible, necessary, undominated = answers
    rivals = np.flatnonzero(is_rival)
    with suppress(UncertainError):
        is_top = model.any_ranks(points) == 1
        possible[is_top], necessary[~is_top] = YES, NO

    rest = np.flatnonzero(is_asked & (possible != YES))
    possible[rest] = model.find_many(points, rest, len(points), strict=False)
    undominated[possible == YES], necessary[possible == NO] = YES, NO
    rest = np.flatnonzero(is_asked & (possible != YES))
    level = model.find_many(points, rest[:, None], rivals, strict=False, until=NO)
    undominated[rest] = level.min(axis=1)
    answers[:, undominated == NO] = NO
    rest = np.flatnonzero(is_asked & (necessary != NO))
    passed = model.find_many(points, rivals, rest[:, None], strict=True, until=YES)
    necessary[rest] = -passed.max(axis=1)
    answers[:, necessary == YES] = YES
    return answers


def pareto_front(codes: Ints, criteria: tuple[Criterion, ...]) -> Ints:
    """Of distinct points. In the order of their summed places, none is above an earlier one."""
    directions = [criteria[index].direction for index in canonical_order(criteria)]
    left = np.argsort(-codes @ directions, kind="stable")
    front = left[:0]
    while len(left):
        some, left = np.split(left, [_SKYLINE_BLOCK])
        some = some[pareto(codes, criteria, some[:, None], some).sum(axis=0) == 1]
        front, left = np.append(front, some), left[~_dominated(codes, criteria, some, left)]
    return front


def _dominated(codes: Ints, criteria: tuple[Criterion, ...], upper: Ints, lower: Ints) -> Bools:
    """Which of `lower` are no better on any criterion than one of `upper`?"""
    is_below = np.zeros(len(lower), dtype=bool)
    for start in range(0, len(upper) if len(lower) else 0, _SKYLINE_BLOCK):
        some, rest = upper[start : start + _SKYLINE_BLOCK, None], np.flatnonzero(~is_below)
        is_below[rest] = pareto(codes, criteria, some, lower[rest]).any(axis=0)
    return is_below
