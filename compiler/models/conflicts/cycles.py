"""Statements that lead round in a circle through a strict link, which no function can follow."""

import numpy as np

from prefdsl.compiler.models.conflicts.explanation import Explanation, conflict_error
from prefdsl.compiler.statements.codes import order_codes
from prefdsl.compiler.statements.content import Content
from prefdsl.compiler.statements.order import point_colours
from prefdsl.compiler.statements.thresholds import lowered_rows
from prefdsl.ir.arrays import Ints
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE, Form

_LINKS_FOLLOWED = 100_000
"""About this many, in the search for a shorter cycle."""


def refuse_cycles(spec: Spec) -> None:
    """For fits with an error on each alternative, where only a cycle of comparisons cannot hold.

    Two alternatives are then distinct even if their values are equal.
    """
    spec = spec.keeping(spec.statements.form == Form.COMPARISON)
    named = len(spec.points.names)
    own = np.full(len(spec.points), NONE)
    own[:named] = np.argsort(np.argsort(point_colours(spec)[:named], kind="stable"))
    ends = (each for each in (spec.points, spec.points.upper) if each is not None)
    codes = [order_codes(each, spec.criteria) for each in ends]
    content = Content.of(spec, np.column_stack([*codes, own]))
    if (cycle := shortest_cycle(content)) is not None:
        hint = "remove one of them, or use `objective = predict`, which allows for mistakes"
        raise conflict_error(Explanation.of_cycle(spec, content.originals(cycle)), hint)


def shortest_cycle(content: Content) -> Ints | None:
    """The distinct statements of a short cycle, by breadth-first search in a strong component."""
    from scipy.sparse import csgraph, csr_array  # slow to import

    rows = lowered_rows(content, 0)[1]
    rows = rows.take(rows.signs[:, 2] == 0)
    upper, lower = np.where(rows.signs[:, :1] > 0, rows.points[:, :2], rows.points[:, 1::-1]).T
    size = int(rows.points.max(initial=0)) + 1
    graph = csr_array((np.ones(len(rows)), (upper, lower)), shape=(size, size))
    component = csgraph.connected_components(graph, connection="strong")[1]
    closing = np.flatnonzero(rows.strict & (component[upper] == component[lower]))
    row_of = {
        link: row for row, link in enumerate(zip(upper.tolist(), lower.tolist(), strict=True))
    }

    def closed_by(row: int) -> Ints:
        came_from = csgraph.breadth_first_order(graph, lower[row])[1].tolist()
        cycle, point = [row], int(upper[row])
        while point != lower[row]:
            cycle.append(row_of[came_from[point], point])
            point = came_from[point]
        return np.setdiff1d(rows.statement[cycle], [NONE])

    tried = closing[: _LINKS_FOLLOWED // (len(rows) + 1) + 1].tolist()
    return min(map(closed_by, tried), key=len, default=None)
