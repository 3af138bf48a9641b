"""Each answer as plain facts, beside what the solver finds of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from prefdsl.compiler.queries.by_solver.fits import FitRoute
from prefdsl.compiler.queries.by_solver.routes import Route
from prefdsl.ir.criteria import Points
from prefdsl.ir.requests import Query
from prefdsl.ir.spec import Spec
from prefdsl.results.comparison import Comparison, Expectation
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

_SIGNS = {">": {">"}, ">=": {">", ">=", "~"}, "<=": {"<", "<=", "~"}}


def number(value: float) -> str:
    return f"{value + 0:.6g}"


def yes_or_no(value: bool) -> str:
    return "yes" if value else "no"


def _symbol(code: int) -> str:
    return f"`{VERDICTS[code]}`"


@dataclass(frozen=True, eq=False)
class Facts:
    subject: str
    """With a `{}` for each axis."""
    axes: Sequence[Sequence[str]]
    exact: ArrayLike
    bounds: ArrayLike
    """The solver's lower bounds, and then its upper ones."""
    show: Callable[[Any], str] = number

    def differences(self) -> Iterator[tuple[str, str, str]]:
        """The subject, the exact route's answer and the solver's, wherever they disagree."""
        exact, (low, high) = np.asarray(self.exact), np.asarray(self.bounds)
        for place in map(tuple, np.argwhere(~((low <= exact) & (exact <= high))).tolist()):
            names = (axis[index] for axis, index in zip(self.axes, place, strict=True))
            found = " to ".join(dict.fromkeys([self.show(low[place]), self.show(high[place])]))
            yield self.subject.format(*names), self.show(exact[place]), found


def of_comparison(route: Route, spec: Spec, query: Query, answer: Comparison) -> Iterator[Facts]:
    assert query.operands is not None
    pair, codes = [[answer.left], [answer.right]], route.verdict(query.operands)
    yield Facts("{} against {}", pair, [[CODE[answer.verdict]]], codes[:, None, None], _symbol)
    if isinstance(route, FitRoute):
        bounds = route.difference(query.operands)[:, None, None]
        yield Facts("{} less {}", pair, [[answer.difference or 0.0]], bounds)


def of_expectation(route: Route, spec: Spec, query: Query, answer: Expectation) -> Iterator[Facts]:
    assert query.operands is not None
    if query.expected_classes is None:
        assert answer.comparison is not None
        yield from of_comparison(route, spec, query, answer.comparison)
    else:
        yield _classes(route, spec, query.operands, [answer.classes or ()])


def of_dominance(route: Route, spec: Spec, query: Query, answer: Dominance) -> Iterator[Facts]:
    points, matrix = spec.alternatives, answer.relations.matrix
    bounds = np.triu(route.verdicts(points), 1)
    yield Facts("{} against {}", [points.names] * 2, np.triu(matrix, 1), bounds, _symbol)


def of_best(route: Route, spec: Spec, query: Query, answer: Best) -> Iterator[Facts]:
    points = spec.alternatives
    lists = map(set, (answer.possible, answer.necessary, answer.undominated))
    exact = [[name in listed for name in points.names] for listed in lists]
    words = "possibly the best", "certainly the best", "unbeaten"
    yield Facts(
        "whether {1} is {0}", [words, points.names], exact, route.winners(points), yes_or_no
    )


def of_ranking(route: Route, spec: Spec, query: Query, answer: Ranking) -> Iterator[Facts]:
    points, by_name = spec.alternatives, {place.name: place for place in answer.ranking}
    places = [by_name[name] for name in points.names]
    ranks = [
        (p.rank, p.rank) if isinstance(p, Place) else (p.best_rank, p.worst_rank) for p in places
    ]
    axes = ("best", "worst"), points.names
    yield Facts("the {} rank of {}", axes, np.transpose(ranks), route.ranks(points))
    if isinstance(route, FitRoute):
        scores = np.array([place.score for place in places if isinstance(place, Place)])
        yield Facts("the score of {}", [points.names], scores, route.scores(points))


def of_sorting(route: Route, spec: Spec, query: Query, answer: Sorting) -> Iterator[Facts]:
    rows = answer.assignments
    classes = [(row.class_,) if isinstance(row, Assignment) else row.classes for row in rows]
    yield _classes(route, spec, spec.alternatives, classes)


def _classes(route: Route, spec: Spec, points: Points, classes: list[tuple[str, ...]]) -> Facts:
    exact = [[name in possible for name in spec.classes] for possible in classes]
    axes = points.names, spec.classes
    return Facts("whether {} can be in {}", axes, exact, route.classes(points), yes_or_no)
