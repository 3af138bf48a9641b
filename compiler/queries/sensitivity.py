"""`query sensitivity`: how far each weight can move before the winner changes.

One share s of the total moves, and the other weights keep their proportions. Each score is then the
line s·P + (1 − s)·R, where P and R are its weighted means, from 0 to 1, on the criteria that move
and on the rest. The winner holds until another line crosses its own.
"""

from itertools import compress

import numpy as np

from prefdsl.compiler.families.splines.function import TIE
from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.compiler.queries.candidates import candidates
from prefdsl.compiler.queries.standing import marginals_of
from prefdsl.compiler.statements.rules import at_best
from prefdsl.ir.arrays import Bools, Floats
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.criteria import Criterion, Curvature
from prefdsl.ir.points import Points
from prefdsl.ir.requests import Query
from prefdsl.ir.wording import listed
from prefdsl.results.explanation import Leeway, Sensitivity

_PAST_RULES = (
    "these moves take no account of the rules on weights and trade-offs, which may forbid them"
)


def answer(model: SingleFunction, query: Query) -> Sensitivity:
    points, criteria, marginals = candidates(model, query), model.spec.criteria, marginals_of(model)
    weights, is_winner = marginals.weights, model.ranks(points) == 1
    has_line = np.array([each.direction and each.low < each.high for each in criteria], dtype=bool)
    worths = _straight_lines(points, criteria)
    gains = model.contributions(points) - marginals.floors
    np.divide(gains, weights, out=worths, where=weights > 0)

    def mean_on(chosen: Bools) -> Floats | None:
        """Criteria that have no weight between them share it equally."""
        own = weights * chosen if weights[chosen].any() else 1.0 * (has_line & chosen)
        return worths @ own / own.sum() if own.any() else None

    def leeway(name: str, members: tuple[int, ...]) -> Leeway:
        chosen = np.isin(np.arange(len(criteria)), members)
        share = float(weights[chosen].sum() / (weights.sum() or 1.0))
        own, rest = mean_on(chosen), mean_on(~chosen)
        if own is None or rest is None:
            return Leeway(name, share, None, None, (), ())
        scores = share * own + (1 - share) * rest
        down, below = _first_crossing(scores, rest - own, is_winner, share)
        up, above = _first_crossing(scores, own - rest, is_winner, 1 - share)
        lowest, highest = share - down, share + up if above.any() else 1.0
        return Leeway(name, share, lowest, highest, _named(points, below), _named(points, above))

    is_linear = MODEL_KINDS[model.declaration.kind].linear
    assumed = [
        each.name
        for each in compress(criteria, has_line & (weights == 0))
        if len(each.levels) > 2 or not (is_linear or each.curvature is Curvature.LINEAR)
    ]
    note = f"with no weight there is no shape, so a straight line stands in for {listed(assumed)}"
    has_rules = model.spec.written is not None and bool(model.spec.written.rules)
    notes = [note] * bool(assumed) + [_PAST_RULES] * has_rules
    return Sensitivity(
        winners=_named(points, is_winner),
        weights=tuple(leeway(each.name, (at,)) for at, each in enumerate(criteria)),
        groups=tuple(leeway(one.name, one.criteria) for one in model.spec.criterion_groups) or None,
        notes=tuple(notes) or None,
    )


def _first_crossing(
    scores: Floats, slopes: Floats, is_winner: Bools, room: float
) -> tuple[float, Bools]:
    """How far the winners stay as they are, and who wins then. A tie at the end is no change."""
    gains = slopes - slopes[is_winner].min()
    behind = np.where(is_winner, 0.0, np.maximum(scores[is_winner].max() - scores, 0))
    steps = np.divide(behind, gains, out=np.full(len(scores), np.inf), where=gains > TIE)
    if (step := float(steps.min())) >= room - TIE:
        return room, np.zeros(len(scores), dtype=bool)
    is_level = steps <= step + TIE
    return step, is_level & (slopes >= slopes[is_level].max() - TIE)


def _straight_lines(points: Points, criteria: tuple[Criterion, ...]) -> Floats:
    """From 0 at each criterion's worst value to 1 at its best."""
    worst, best = (at_best(criteria, chosen).values for chosen in ((), range(len(criteria))))
    middles = points.values if points.upper is None else (points.values + points.upper.values) / 2
    return np.asarray((middles - worst) / np.where(best == worst, 1.0, best - worst))


def _named(points: Points, chosen: Bools) -> tuple[str, ...]:
    return tuple(points.names[row] for row in np.flatnonzero(chosen).tolist())
