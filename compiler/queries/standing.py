"""Where points stand under one function: against the next class, or the best other candidate."""

from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.compiler.queries.candidates import candidates
from prefdsl.compiler.queries.marginals import Marginals, ValueFunction
from prefdsl.compiler.statements.order import canonical_order
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.points import Points, joined
from prefdsl.ir.requests import Query
from prefdsl.ir.statements import Form
from prefdsl.results.explanation import Standing, Value


@dataclass(frozen=True, eq=False)
class Contest:
    """The candidates, with the query's alternative among them even if it is none."""

    points: Points
    row: int
    is_excluded: bool


def marginals_of(model: SingleFunction) -> Marginals:
    if "marginals" not in model.memo:
        model.memo["marginals"] = Marginals(model, model.spec.criteria, model.function)
    marginals: Marginals = model.memo["marginals"]
    return marginals


def contest_of(model: Model, query: Query) -> Contest:
    assert query.operands is not None
    spec, pool, (name,) = model.spec, candidates(model, query), query.operands.names
    if name in pool.names:
        return Contest(pool, pool.names.index(name), False)
    points = joined([pool, query.operands], pool.values.shape[1], (*pool.names, name))
    return Contest(points, len(pool), name in spec.points.names)


def standing(model: SingleFunction, query: Query) -> tuple[Standing, Points | None]:
    """With the candidate that it is measured against, if it has no next class."""
    assert query.operands is not None
    spec, point = model.spec, query.operands
    contest = contest_of(model, query)
    ranks, score = model.ranks(contest.points), float(model.scores(point)[0])
    own = following = rival = target = None
    if sorts := bool((spec.statements.form == Form.ASSIGNMENT).any()):
        (index,), (above,), (lack,) = next_classes(model, point)
        own = spec.classes[index]
        if above > index:
            following, target = spec.classes[above], model.thresholds()[spec.classes[above]]
    if following is None and len(ranks) > 1:
        rival = _best_other(model, contest, ranks)
        target = float(model.scores(rival)[0])
    if not sorts:
        lack = 0.0 if target is None or ranks[contest.row] == 1 else max(target - score, 0.0)
    found = Standing(
        name=point.names[0],
        score=score,
        rank=None if contest.is_excluded else int(ranks[contest.row]),
        class_=own,
        next_class=following,
        against=rival.names[0] if rival else None,
        target=target,
        needed=float(lack),
        values=values_of(point, spec.criteria)[0],
        _units={each.name: each.unit for each in spec.criteria if each.unit},
    )
    return found, rival


def next_classes(function: ValueFunction, points: Points) -> tuple[Ints, Ints, Floats]:
    """Each point's class, the class that it would enter next, and the points that it lacks.

    A class that begins where the next one does is passed over. The best is its own next.
    """
    cuts, own = np.array([*function.thresholds().values()]), function.classes(points)
    bars = cuts[np.minimum(own, len(cuts) - 1)]
    lack = np.where(own < len(cuts), np.maximum(bars - function.scores(points), 0), 0.0)
    entered = np.where(np.isinf(bars), own + 1, np.searchsorted(cuts, bars, side="right"))
    return own, np.minimum(entered, len(cuts)), lack


def values_of(points: Points, criteria: tuple[Criterion, ...]) -> list[dict[str, Value]]:
    """Each point's cells as they were typed."""
    cells = points.as_typed(criteria).values.astype(object)
    for at, criterion in enumerate(criteria):
        if criterion.levels:
            cells[:, at] = np.array(criterion.levels, object)[points.values[:, at].astype(np.int64)]
    for row, at in np.argwhere(points.is_unknown).tolist():
        cells[row, at] = points.cell(row, at, criteria[at])
    names = [each.name for each in criteria]
    return [dict(zip(names, row, strict=True)) for row in cells.tolist()]


def _best_other(model: SingleFunction, contest: Contest, ranks: Ints) -> Points:
    """Among equals by their values. Only twins are left to their names."""
    points, others = contest.points, np.delete(np.arange(len(ranks)), contest.row)
    order = canonical_order(model.spec.criteria)
    tied = others[ranks[others] == ranks[others].min()].tolist()
    row = min(tied, key=lambda at: (points.values[at, order].tolist(), points.names[at]))
    return points.take([row], (points.names[row],))
