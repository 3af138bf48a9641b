"""Whether every function of a set keeps one point among the top k.

Only the rivals that can be above it matter. It fails if k of the conditions "B is above A" can hold
together, that is if a small enough set hits all their cores. The first such set ends the search.
"""

from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.models.finding.rank_checks import RankChecks
from prefdsl.compiler.models.function_set import NO, YES, FunctionSet
from prefdsl.compiler.models.hitting.search import BranchAndCut
from prefdsl.compiler.queries.unknown_cells import unknown_cells
from prefdsl.compiler.statements.codes import order_codes, pareto
from prefdsl.compiler.statements.rows import above
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.points import Points


@dataclass(frozen=True, eq=False)
class Threat:
    """The rivals that can be above a point, each at its best with that point at its worst."""

    ends: Points
    point: int
    rivals: Ints
    """With those for which it is not settled."""
    is_sure: Bools


def threat_to(model: FunctionSet, points: Points, point: int) -> Threat:
    others = np.delete(np.arange(len(points)), point)
    if cells := unknown_cells(model, points):
        answers = cells.find_many(others, point, strict=True)
        cells.require_settled()
        points, point = cells.ends, int(cells.worst[point])
    else:
        answers = model.find_many(points, others, point, strict=True)
    return Threat(points, point, others[answers != NO], answers[answers != NO] == YES)


def rivals_ousting(model: FunctionSet, points: Points, point: int, top: int) -> Ints | None:
    """None if it is always in the top. Else all that can be above it. Doubt raises an error."""
    if len(points) <= top:
        return None
    if model.hull and not _can_oust(model.hull, threat_to(model.hull, points, point), top):
        return None
    threats = [threat_to(part, points, point) for part in model.parts]
    if any(_can_oust(*each, top) for each in zip(model.parts, threats, strict=True)):
        return np.unique(np.concatenate([each.rivals[each.is_sure] for each in threats]))
    model.every_part()
    return None


def _can_oust(model: FunctionSet, threat: Threat, top: int) -> bool:
    ends, rivals = threat.ends, threat.rivals
    if len(rivals) < top or (top == 1 and threat.is_sure.any()):
        return len(rivals) >= top
    is_quick = model.settings.tuning.quick_routes
    checks = model.rank_checks(ends, for_all=False) if is_quick else None
    checks = checks or RankChecks(model.find, ends)
    conditions = above(rivals, threat.point, strict=True)
    check, separate = checks.checker(conditions), checks.separator(conditions)
    criteria = model.spec.criteria
    implies = pareto(order_codes(ends, criteria), criteria, rivals, rivals[:, None])
    weights, settings = np.ones(len(rivals), np.int64), model.settings
    search = BranchAndCut(weights, check, separate, settings.check_time, settings, implies)
    return next(search.lighter_than(len(rivals) - top + 1), None) is not None
