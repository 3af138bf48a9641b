"""The statements that compare something with unknown cells.

Their rows only say that one side at its best beats the other at its worst. The sides' true values
obey the statement itself, so it is kept here too, as a link between two nodes.
"""

from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from prefdsl.compiler.models.function_set import FunctionSet
from prefdsl.compiler.statements.lowering import lowered, projected
from prefdsl.ir.arrays import Ints
from prefdsl.ir.points import Points, joined
from prefdsl.ir.spec import Quote, Spec
from prefdsl.ir.statements import NONE, Form, Relation


class Link(NamedTuple):
    upper: int
    lower: int
    strict: bool
    quote: Quote | None = None
    """None for a link that the functions prove."""


@dataclass(frozen=True, eq=False)
class Stated:
    nodes: Points
    """The points that were asked about, and then the others that the statements speak of."""
    links: list[Link]
    classes: list[tuple[int, int, int]]
    """A node with its lowest and highest class."""


def stated_on(model: FunctionSet, points: Points) -> Stated:
    """A node is known by its label and its cells. Unknown profiles count only if asked about."""
    written, criteria = model.spec.written, model.spec.criteria
    if written is None or written.points.upper is None:
        return Stated(points, [], [])
    statements, cells = written.statements, written.points.within(criteria)
    blocks, asked, named = [points], set(points.names), len(cells.names)
    numbers = {_identity(points, row, name): row for row, name in enumerate(points.names)}
    links, classes = [], []
    is_unknown = np.append(cells.is_unknown.any(axis=1), False)
    if asked <= set(cells.names):
        is_unknown[named:] = False
    is_own = is_unknown[statements.points].any(axis=1) & (statements.form != Form.INTENSITY)
    if is_own.any():
        whole = lowered(written, kindest=True)
        is_own &= _parts_of(whole, len(statements)) == _parts_of(model.kept, len(statements))
    for index in sorted(np.flatnonzero(is_own).tolist(), key=written.statement_text):
        rows = [row for row in statements.points[index].tolist() if row != NONE]
        on = statements.origins[statements.origin[index]].on
        sides = projected(cells.take(rows), criteria, on)
        labels = [written.points.label(row, criteria, on) for row in rows]
        ends = zip(rows, labels, map(any, sides.is_unknown), strict=True)
        if not any(is_open and (at < named or label in asked) for at, label, is_open in ends):
            continue
        nodes = []
        for row, label in enumerate(labels):
            if (key := _identity(sides, row, label)) not in numbers:
                numbers[key] = len(points) + len(blocks) - 1
                blocks.append(sides.take([row]))
            nodes.append(numbers[key])
        relation, quote = statements.relation[index], written.quote(index)
        if len(nodes) == 1:
            lowest, highest = statements.classes[index].tolist()
            classes.append((nodes[0], lowest, highest))
            continue
        links.append(Link(nodes[0], nodes[1], relation == Relation.STRICT, quote))
        links += [Link(nodes[1], nodes[0], False, quote)] if relation == Relation.TIE else []
    return Stated(joined(blocks, len(criteria), points.names), links, classes)


def _parts_of(spec: Spec, count: int) -> Ints:
    """How many of its statements each written one became. A repair may have dropped some."""
    return np.bincount(cast(Ints, spec.statements.written), minlength=count)[:count]


def _identity(points: Points, row: int, label: str) -> tuple[str, bytes, bytes]:
    tops = points if points.upper is None else points.upper
    return label, points.values[row].tobytes(), tops.values[row].tobytes()
