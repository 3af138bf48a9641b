"""Statements that lead round in a circle through a strict link, which no function can follow."""

from collections import defaultdict, deque
from collections.abc import Iterator

import numpy as np

from prefdsl.compiler.models.conflicts.explanation import Explanation, conflict_error
from prefdsl.compiler.statements.codes import order_codes
from prefdsl.compiler.statements.content import Content
from prefdsl.compiler.statements.thresholds import lowered_rows
from prefdsl.ir.arrays import Ints
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE, Form

_STARTS = 100_000
"""About this many links are followed in the search for a shorter cycle."""

Graph = dict[int, list[tuple[int, int]]]
"""For each point, the points that it is above, each with the row that says so."""


def refuse_cycles(spec: Spec) -> None:
    """For fits with an error on each alternative, where only a cycle of comparisons cannot hold.

    Two alternatives are then distinct even if their values are equal.
    """
    spec = spec.keeping(spec.statements.form == Form.COMPARISON)
    names = np.full(len(spec.points), NONE)
    names[: len(spec.points.names)] = np.argsort(np.argsort(np.array(spec.points.names, object)))
    content = Content.of(spec, np.column_stack([order_codes(spec.points, spec.criteria), names]))
    if (cycle := shortest_cycle(content)) is not None:
        hint = "remove one of them, or use `objective = predict`, which allows for mistakes"
        raise conflict_error(Explanation.of_cycle(spec, content.originals(cycle)), hint)


def shortest_cycle(content: Content) -> Ints | None:
    """The distinct statements of a short cycle, if there is one."""
    rows = lowered_rows(content, 0)[1]
    rows = rows.take(rows.signs[:, 2] == 0)
    links = np.where(rows.signs[:, :1] > 0, rows.points[:, :2], rows.points[:, 1::-1]).tolist()
    down: Graph = defaultdict(list)
    up: Graph = defaultdict(list)
    for row, (upper, lower) in enumerate(links):
        down[upper].append((lower, row))
        up[lower].append((upper, row))
    component = _components(down, up)
    closing = [
        row
        for row in np.flatnonzero(rows.strict).tolist()
        if component[links[row][0]] == component[links[row][1]]
    ]
    cycles = [
        np.setdiff1d(rows.statement[[row, *_path(down, links[row][1], links[row][0])]], [NONE])
        for row in closing[: _STARTS // (len(links) + 1) + 1]
    ]
    return min(cycles, key=len, default=None)


def _components(down: Graph, up: Graph) -> dict[int, int]:
    """Kosaraju's strong components: a label for each point."""
    seen: set[int] = set()
    finished = [point for start in list(down) for point in _depth_first(down, start, seen)]
    seen.clear()
    return {point: root for root in reversed(finished) for point in _depth_first(up, root, seen)}


def _depth_first(graph: Graph, start: int, seen: set[int]) -> Iterator[int]:
    """The unseen points that `start` leads to, each after those that it leads to itself."""
    stack = [] if start in seen else [(start, iter(graph[start]))]
    seen.add(start)
    while stack:
        for point, _ in stack[-1][1]:
            if point not in seen:
                seen.add(point)
                stack.append((point, iter(graph[point])))
                break
        else:
            yield stack.pop()[0]


def _path(graph: Graph, start: int, goal: int) -> list[int]:
    """The rows of a shortest path, which must exist."""
    came_from, queue = {start: (start, NONE)}, deque([start])
    while goal not in came_from:
        point = queue.popleft()
        for following, row in graph[point]:
            if following not in came_from:
                came_from[following] = point, row
                queue.append(following)
    rows = []
    while goal != start:
        goal, row = came_from[goal]
        rows.append(row)
    return rows
