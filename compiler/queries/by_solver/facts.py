"""Each answer as plain facts, beside what the solver finds of them.

A finding is a pair of bounds, stacked on the first axis. They differ where the solver's digits
cannot tell, as at a tie, and prefdsl's own answer must lie between them.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from prefdsl.compiler.queries.by_solver.fits import FitRoute
from prefdsl.compiler.queries.by_solver.sets import SetRoute
from prefdsl.compiler.queries.candidates import candidates
from prefdsl.compiler.queries.compare import comparison
from prefdsl.compiler.queries.pairs import set_verdicts
from prefdsl.compiler.queries.unknown_cells import UnknownCells
from prefdsl.compiler.statements.operands import at_kindest
from prefdsl.ir.arrays import Bools
from prefdsl.ir.points import Points
from prefdsl.ir.requests import Query
from prefdsl.results.comparison import Comparison, Expectation
from prefdsl.results.conflicts import Conflicts
from prefdsl.results.fit import Fit
from prefdsl.results.order import (
    CODE,
    VERDICTS,
    Assignment,
    Best,
    Dominance,
    Place,
    Ranking,
    Sorting,
)

Route = SetRoute | FitRoute


@dataclass(frozen=True, eq=False)
class Facts:
    subject: str
    """With a `{}` for each axis."""
    axes: Sequence[Sequence[str]]
    own: ArrayLike
    bounds: ArrayLike
    show: Callable[[Any], str] = "{:z.6g}".format

    def differences(self) -> Iterator[tuple[str, str, str]]:
        """The subject, prefdsl's own answer and the solver's, wherever they disagree."""
        shape = tuple(map(len, self.axes))
        own, (low, high) = np.reshape(self.own, shape), np.reshape(self.bounds, (2, *shape))
        for place in map(tuple, np.argwhere(~((low <= own) & (own <= high))).tolist()):
            names = (axis[index] for axis, index in zip(self.axes, place, strict=True))
            found = " to ".join(dict.fromkeys([self.show(low[place]), self.show(high[place])]))
            yield self.subject.format(*names), self.show(own[place]), found


def of_comparison(route: Route, query: Query, answer: Comparison) -> Iterator[Facts]:
    assert query.operands is not None
    pair, codes = [[answer.left], [answer.right]], route.verdict(query.operands)
    yield Facts("{} against {}", pair, CODE[answer.verdict], codes, _symbol)
    if isinstance(route, FitRoute):
        bounds = route.difference(query.operands)
        yield Facts("the lead of {} over {}", pair, answer.difference or 0.0, bounds)


def of_expectation(route: Route, query: Query, answer: Expectation) -> Iterator[Facts]:
    assert query.operands is not None
    if answer.is_excluded:
        return
    if answer.comparison:
        found, *others = of_comparison(route, query, answer.comparison)
        low, high = np.asarray(found.bounds).tolist()
        assert query.expected_verdict is not None
        passes = [verdict.meets(query.expected_verdict) for verdict in VERDICTS[low : high + 1]]
        bounds = all(passes), any(passes)
    else:
        assert query.expected_classes is not None
        (lowest, highest), table = query.expected_classes, route.classes(query.operands)
        found, others = _classes(route, query.operands, [answer.classes or ()], table), []
        strays = np.delete(table[:, 0], range(lowest, highest + 1), axis=1)
        bounds = not strays[1].any(), not strays[0].any()
    yield from (found, *others)
    yield Facts("whether {} holds", [[answer.text]], bool(answer.passed), bounds, yes_or_no)


def of_dominance(route: Route, query: Query, answer: Dominance) -> Iterator[Facts]:
    points, matrix = candidates(route.model, query), answer.relations.matrix
    bounds = np.triu(route.verdicts(points), 1)
    yield Facts("{} against {}", [points.names] * 2, np.triu(matrix, 1), bounds, _symbol)


def of_interval_ends(route: SetRoute, query: Query, cells: UnknownCells) -> Iterator[Facts]:
    """The verdicts between the points at their best and worst, on which any answer rests."""
    names = [*cells.stated.nodes.names, *["another"] * len(cells.ends)][: len(cells.ends)]
    for node, worst in enumerate(cells.worst.tolist()):
        if node != worst:
            names[node], names[worst] = f"{names[node]} at its best", f"{names[node]} at its worst"
    own, bounds = set_verdicts(cells.model, cells.ends, None), route.verdicts(cells.ends)
    yield Facts("{} against {}", [names] * 2, np.triu(own, 1), np.triu(bounds, 1), _symbol)
    for side in (1, -1) if query.operands and len(query.operands) == 4 else ():
        assert query.operands is not None
        kindest = at_kindest(query.operands, route.spec.criteria, side)
        yield from of_comparison(
            route, replace(query, operands=kindest), comparison(cells.model, kindest)
        )


def of_best(route: Route, query: Query, answer: Best) -> Iterator[Facts]:
    points = candidates(route.model, query)
    lists = map(set, (answer.possible, answer.necessary, answer.undominated))
    own = [[name in listed for name in points.names] for listed in lists]
    axes = ("can be the best", "must be the best", "is unbeaten"), points.names
    yield Facts("whether {1} {0}", axes, own, route.winners(points), yes_or_no)


def of_ranking(route: Route, query: Query, answer: Ranking) -> Iterator[Facts]:
    points, by_name = (
        candidates(route.model, query),
        {place.name: place for place in answer.ranking},
    )
    places = [by_name[name] for name in points.names]
    if isinstance(route, FitRoute):
        ranks, scores = np.transpose([(p.rank, p.score) for p in places if isinstance(p, Place)])
        yield Facts("the rank of {}", [points.names], ranks, route.ranks(points))
        yield Facts("the score of {}", [points.names], scores, route.scores(points, query.on))
    else:
        ends = [(p.best_rank, p.worst_rank) for p in places if not isinstance(p, Place)]
        axes = points.names, ("best", "worst")
        yield Facts("the {1} rank of {0}", axes, ends, route.rank_ranges(points))


def of_sorting(route: Route, query: Query, answer: Sorting) -> Iterator[Facts]:
    points, rows = candidates(route.model, query), answer.assignments
    classes = [(row.class_,) if isinstance(row, Assignment) else row.classes for row in rows]
    yield _classes(route, points, classes, route.classes(points))


def of_fit(route: Route, query: Query, answer: Fit) -> Iterator[Facts]:
    """The weights of a set's fit are one choice of many, so only its ranges are compared."""
    if isinstance(route, FitRoute):
        weights, thresholds = answer.weights or {}, answer.thresholds or {}
        names = list(weights)
        yield Facts("the weight of {}", [names], list(weights.values()), route.weights(names))
        if names := list(thresholds):
            yield Facts("the threshold of {}", [names], [*thresholds.values()], route.thresholds())
        for name, bounds in route.optima().items():
            yield Facts("the {}", [[name]], getattr(answer, name), bounds)
    if answer.ranges and (ranges := route.ranges()):
        own = np.array([answer.ranges[name] for name in ranges.names], dtype=np.float64)
        own = np.where(np.isnan(own), [-np.inf, np.inf], own)
        axes = ranges.names, ("least", "greatest")
        yield Facts("the {1} weight of {0}", axes, own, ranges.bounds())


def of_conflicts(fewest: int, answer: Conflicts) -> Iterator[Facts]:
    yield of_consistency(not fewest, answer.consistent)
    yield Facts("the fewest statements to drop", [], len(answer.drop), [fewest] * 2)


def of_consistency(found: bool, own: bool) -> Facts:
    return Facts("whether the statements can all hold", [], own, [found] * 2, yes_or_no)


def _classes(route: Route, points: Points, classes: list[tuple[str, ...]], table: Bools) -> Facts:
    names = route.spec.classes
    own = [[name in possible for name in names] for possible in classes]
    return Facts("whether {} can be in {}", [points.names, names], own, table, yes_or_no)


def yes_or_no(value: bool) -> str:
    return "yes" if value else "no"


def _symbol(code: int) -> str:
    return f"`{VERDICTS[code]}`"
