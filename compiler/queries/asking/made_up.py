"""Made-up pairs: swings, trade-offs between two criteria, and variants of an answered pair.

But for the swings, their values lie among those of the candidates, so they look like real ones.
"""

from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import permutations

import numpy as np

from prefdsl.compiler.queries.asking.contest import Contest, Pair
from prefdsl.compiler.statements.lowering import at_best_or_worst
from prefdsl.compiler.statements.order import canonical_order
from prefdsl.compiler.statements.rules import at_best, worst_values
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.criteria import Criterion, Curvature
from prefdsl.ir.points import Points

_STOPS = 7
"""Values of each criterion that a trade-off may use."""
_MOST_TRADES = 4000
_LEAST_SHIFT = 0.1
"""Of a criterion's span. A pair that moves less looks the same."""


def swing(criteria: tuple[Criterion, ...], first: int, second: int) -> Pair:
    """One criterion at its best and the other at its worst, against the reverse."""
    values = np.vstack([at_best(criteria, [each]).values for each in (first, second)])
    return Pair(_on_their_sides(values, criteria))


@dataclass(frozen=True, eq=False)
class Trades:
    """Pairs that differ on two criteria. Additive functions score them from a few stops."""

    stops: Points
    """Each is the worst point, but for one criterion."""
    columns: Ints
    """That criterion."""
    trades: Ints
    """For each pair, four stops: the left's two, and the right's on the same criteria."""

    @staticmethod
    def of(contest: Contest, criteria: tuple[Criterion, ...]) -> "Trades":
        worst, columns, gains = worst_values(criteria), [], []
        stops: list[Floats] = []
        for column in canonical_order(criteria):
            values = _stops(contest.points, column, criteria[column])
            for (to, high), (start, low) in permutations(enumerate(values, len(stops)), 2):
                if (high - low) * criteria[column].direction >= 0:
                    gains.append((to, start))
            stops += [np.where(np.arange(len(criteria)) == column, each, worst) for each in values]
            columns += [column] * len(values)
        steps, owners = np.array(gains, np.int64).reshape(-1, 2), np.array(columns, np.int64)
        first, second = np.triu_indices(len(steps), 1)
        apart = np.flatnonzero(owners[steps[first, 0]] != owners[steps[second, 0]])
        if len(apart) > _MOST_TRADES:
            generator = np.random.default_rng(len(contest.spec.statements))
            apart = generator.choice(apart, _MOST_TRADES, replace=False)
        (to, start), (other_to, other_start) = steps[first[apart]].T, steps[second[apart]].T
        return Trades(
            _on_their_sides(np.reshape(stops, (-1, len(criteria))), criteria),
            owners,
            np.column_stack([to, other_start, start, other_to]),
        )

    def leads(self, scores: Floats) -> Floats:
        """The left's lead in each pair, from a row of the stops' scores for each draw."""
        signs = np.zeros((len(self.stops), len(self.trades)), dtype=np.float32)
        signs[self.trades, np.arange(len(self.trades))[:, None]] = 1, 1, -1, -1
        return np.asarray(scores.astype(np.float32) @ signs)

    def pair(self, trade: int, criteria: tuple[Criterion, ...]) -> Pair:
        stops, values = self.trades[trade].reshape(2, 2), np.tile(worst_values(criteria), (2, 1))
        columns = self.columns[stops[0]]
        values[:, columns] = self.stops.values[stops, columns]
        return Pair(_on_their_sides(values, criteria))


def at_kindest(pair: Pair, criteria: tuple[Criterion, ...]) -> Pair:
    """With unknown cells as a statement takes them, so that it implies this pair's order."""
    return Pair(at_best_or_worst(pair.sides.within(criteria), criteria, np.array([1, -1])))


def shifted(pair: Pair, contest: Contest, *, is_linear: bool) -> Pair | None:
    """The same differences at other values, which a straight marginal cannot tell apart."""
    values, criteria = pair.sides.values.copy(), contest.spec.criteria
    for column in pair.differing:
        criterion, own = criteria[column], values[:, column]
        is_straight = is_linear or criterion.curvature is Curvature.LINEAR
        if criterion.has_steps or criterion.near or not is_straight:
            continue
        if len(seen := _values(contest.points, column)) < 2:
            continue
        down, up = _exact(seen[0]) - _exact(own.min()), _exact(seen[-1]) - _exact(own.max())
        if down <= 0 <= up and abs(move := max(up, down, key=abs)) >= _LEAST_SHIFT * np.ptp(seen):
            values[:, column] = [float(_exact(value) + move) for value in own]
    if np.array_equal(values, pair.sides.values):
        return None
    return Pair(Points(values, is_below=pair.sides.is_below))


def made_easier(pair: Pair, contest: Contest, criteria: tuple[Criterion, ...]) -> list[Pair]:
    """The better side improves by one step, on each criterion in turn where it is behind."""
    found = []
    for column in canonical_order(criteria):
        criterion, (own, other) = criteria[column], pair.sides.values[:, column]
        if (other - own) * criterion.direction > 0:
            steps = np.append(_values(contest.points, column), other)
            steps = steps[(steps - own) * criterion.direction > 0]
            values = pair.sides.values.copy()
            values[0, column] = steps[np.abs(steps - own).argmin()]
            found.append(Pair(_on_their_sides(values, criteria)))
    return [each for each in found if each.differing]


def _stops(points: Points, column: int, criterion: Criterion) -> list[float]:
    """Some values, spread evenly by rank. Categories go in their canonical order."""
    values = _values(points, column).tolist()
    if criterion.places:
        values.sort(key=lambda value: criterion.places[int(value)])
    places = np.linspace(0, len(values) - 1, min(_STOPS, len(values)))
    return [values[round(place)] for place in places.tolist()]


def _values(points: Points, column: int) -> Floats:
    """The distinct known ones, ascending."""
    return np.unique(points.values[~points.is_unknown[:, column], column])


def _on_their_sides(values: Floats, criteria: tuple[Criterion, ...]) -> Points:
    """Each distance from a `near` target lies on the side where the range has more room."""
    nears = (each.near for each in criteria)
    is_below = [bool(near and -near.offset(near.low) > near.offset(near.high)) for near in nears]
    return replace(Points(values), is_below=np.tile(is_below, (len(values), 1)))


def _exact(value: float) -> Decimal:
    return Decimal(repr(float(value)))
