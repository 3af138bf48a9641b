"""Open comparisons, the most useful first.

Samples of the admitted functions stand for what the person may think. While the best alternative
is in doubt, the question is between two possible winners on which the samples disagree most
firmly. After that, a question is worth the number of pairs that it settles. Either way the less
helpful answer counts. Samples only order the candidates: that a pair is open is proved.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Literal

import numpy as np

from prefdsl.compiler.models.function_set import NO, Found, FunctionSet
from prefdsl.compiler.queries.pairs import among, verdicts
from prefdsl.compiler.queries.unknown_cells import unknown_cells
from prefdsl.compiler.statements.codes import order_codes, pareto
from prefdsl.compiler.statements.rows import above
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.points import Points
from prefdsl.ir.requests import Verdict

Goal = Literal["best", "order"]

_CONTENDERS = 32
_CANDIDATES = 400
_COUNTED_PAIRS = 5_000
_NEIGHBOURS = 30


def sampled(model: FunctionSet, points: Points) -> Floats:
    """The model's own samples. An unknown cell counts as the mean of its ends."""
    cells, everyone = unknown_cells(model, points), np.arange(len(points))
    scores = model.sample(cells.ends if cells else points)
    # Rounded, or noise would order the points that must tie.
    return np.round(
        (scores[:, everyone] + scores[:, cells.worst[everyone] if cells else everyone]) / 2, 10
    )


def open_pairs(
    model: FunctionSet, points: Points, scores: Floats
) -> Iterator[tuple[int, int, Goal]]:
    """`scores` has a row for each sample. A pair may come more than once."""
    cells, everyone = unknown_cells(model, points), np.arange(len(points))
    ends, worst = (cells.ends, cells.worst[everyone]) if cells else (points, everyone)
    criteria = model.spec.criteria
    codes = order_codes(ends, criteria)

    def dominated_by(point: int) -> Bools:
        return np.asarray(pareto(codes, criteria, worst[[point]], everyone) | (everyone == point))

    @cache
    def can_top(upper: int, lower: int) -> bool:
        if cells:
            return bool(cells.find_many([upper], [lower], strict=True)[0] != NO)
        return isinstance(model.find(points, above(upper, lower, strict=True)), Found)

    stages: list[tuple[Iterator[list[int]], Goal]] = [
        (between_contenders(scores, np.ones(len(scores))), "best"),
        (_against_the_leader(scores, dominated_by, can_top), "best"),
        (_settling_most(scores), "order"),
    ]
    for pairs, goal in stages:
        for left, right in pairs:
            if can_top(right, left) and can_top(left, right):
                yield left, right, goal
    relation = verdicts(model, points)
    upper, lower = np.nonzero(np.triu(among(relation, Verdict.OPEN, Verdict.UNKNOWN)))
    means = scores.mean(axis=0)
    for pair in _descending(-np.abs(means[upper] - means[lower])):
        if can_top(lower[pair], upper[pair]) and can_top(upper[pair], lower[pair]):
            yield int(upper[pair]), int(lower[pair]), "order"


def between_contenders(scores: Floats, weights: Floats) -> Iterator[list[int]]:
    """An answer rules out the functions that say otherwise; the more firmly, the more it counts.

    Counting them alike would favour near twins, whose order says little about the others.
    """
    wins = np.bincount(scores.argmax(axis=1), weights)
    contenders = _descending(wins)[: min(np.count_nonzero(wins), _CONTENDERS)]
    pairs = contenders[np.transpose(np.triu_indices(len(contenders), 1))]
    spreads = np.maximum(np.ptp(scores, axis=1, keepdims=True), 1e-300)
    leads = (scores[:, pairs[:, 0]] - scores[:, pairs[:, 1]]) / spreads
    firmness = [np.sqrt(weights @ np.maximum(side * leads, 0) ** 2) for side in (1, -1)]
    yield from pairs[_descending(np.minimum(*firmness))].tolist()


def _against_the_leader(
    scores: Floats, dominated_by: Callable[[int], Bools], can_top: Callable[[int, int], bool]
) -> Iterator[list[int]]:
    """Rivals that no sample puts on top, by how near they come in standard deviations."""
    leader = int(np.bincount(scores.argmax(axis=1)).argmax())
    leads = scores[:, [leader]] - scores
    distances = leads.mean(axis=0) / (leads.std(axis=0) + 1e-9 * np.ptp(scores) + 1e-100)
    is_beaten = dominated_by(leader)
    for rival in _descending(-distances).tolist():
        if is_beaten[rival]:
            continue
        if can_top(rival, leader):
            yield [leader, rival]
        else:
            is_beaten |= dominated_by(rival)


def neighbours(scores: Floats, most: int) -> Ints:
    """Pairs that are close in the order of the mean scores, thinned evenly."""
    order = _descending(scores.mean(axis=0))
    first, gap = np.indices((len(order), _NEIGHBOURS)).reshape(2, -1)
    pairs = np.column_stack([first, first + gap + 1])
    pairs = order[pairs[pairs[:, 1] < len(order)]]
    return np.asarray(pairs[:: len(pairs) // most + 1])


def _settling_most(scores: Floats) -> Iterator[list[int]]:
    pairs = neighbours(scores, _COUNTED_PAIRS)
    answers = scores[:, pairs[:, 0]] > scores[:, pairs[:, 1]]
    is_split = answers.any(axis=0) & ~answers.all(axis=0)
    pairs, answers = pairs[is_split], answers[:, is_split]
    evenest = _descending(-np.abs(answers.mean(axis=0) - 0.5))[:_CANDIDATES]
    asked = answers[:, evenest]
    worth = np.minimum(_unanimous(asked, answers), _unanimous(~asked, answers))
    yield from pairs[evenest[_descending(worth)]].tolist()


def _unanimous(groups: Bools, answers: Bools) -> Ints:
    """For each group of samples, the number of pairs on which its members agree."""
    votes = groups.T.astype(np.float32) @ answers.astype(np.float32)
    return np.asarray(((votes == 0) | (votes == groups.sum(axis=0)[:, None])).sum(axis=1))


def _descending(values: Floats | Ints) -> Ints:
    """Rounded, so that only the points' own order breaks ties."""
    return np.argsort(-np.round(values, 9), kind="stable")
