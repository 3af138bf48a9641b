"""The statements by what they say, in an order that no line or row order changes."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from prefdsl.compiler.rows import Rows, statement_rows
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.criteria import Criterion, Points
from prefdsl.ir.spec import Quote, Spec
from prefdsl.ir.statements import NONE, Form, Relation


@dataclass(frozen=True, eq=False)
class Content:
    source: Spec
    distinct: Spec
    """Each statement once, over the distinct points that they mention; both are sorted."""
    place: Ints
    """For each statement of the source, its place among the distinct ones."""

    @staticmethod
    def of(spec: Spec, point_keys: Ints | None = None) -> "Content":
        """Points are the same if their keys are, and by default if their values are."""
        statements = spec.statements
        used = np.unique(statements.points[statements.points != NONE])
        if point_keys is None:
            first, ids = distinct_rows(order_codes(spec.points.take(used), spec.criteria))
        else:
            first, ids = distinct_rows(point_keys[used])
        renamed = np.full(len(spec.points) + 1, NONE)
        renamed[used] = ids
        points = renamed[statements.points]
        is_tie = (statements.form == Form.COMPARISON) & (statements.relation == Relation.TIE)
        points[is_tie, :2] = np.sort(points[is_tie, :2], axis=1)
        key = np.column_stack([statements.form, points, statements.relation, statements.classes])
        chosen, place = distinct_rows(key)
        distinct = replace(statements, points=points).take(chosen)
        return Content(
            spec, replace(spec, points=spec.points.take(used[first]), statements=distinct), place
        )

    def __len__(self) -> int:
        return len(self.distinct.statements)

    @property
    def points(self) -> Points:
        return self.distinct.points

    @cached_property
    def rows(self) -> Rows:
        return statement_rows(self.distinct)

    def copies(self, chosen: Ints) -> Bools:
        """The source's statements that say what the chosen distinct ones do."""
        return np.isin(self.place, chosen)

    def originals(self, chosen: Ints) -> Ints:
        """One statement of the source for each of the chosen."""
        copies = np.flatnonzero(self.copies(chosen)).tolist()
        copies.sort(key=lambda copy: (self.source.statement_text(copy), self.source.quote(copy)))
        return np.array(copies, dtype=np.int64)[np.unique(self.place[copies], return_index=True)[1]]


def quotes(spec: Spec, statements: Ints) -> tuple[Quote, ...]:
    return tuple(spec.quote(index) for index in in_source_order(spec, statements))


def in_source_order(spec: Spec, statements: Ints) -> list[int]:
    return sorted(statements.tolist(), key=lambda index: (spec.statements.span(index), index))


def by_name(criteria: tuple[Criterion, ...]) -> list[int]:
    return sorted(range(len(criteria)), key=lambda index: criteria[index].name)


def order_codes(points: Points, criteria: tuple[Criterion, ...]) -> Ints:
    """Each cell's exact place among its column's values, with the criteria ordered by name."""
    return np.column_stack([column_codes(points, column) for column in by_name(criteria)])


def column_codes(points: Points, column: int) -> Ints:
    values = points.values[:, column]
    if points.spelled is not None and (points.spelled[:, column] != b"").any():
        values = np.array([Fraction(points.decimal(row, column)) for row in range(len(points))])
    return np.unique(values, return_inverse=True)[1].astype(np.int64)


def distinct_rows(keys: Ints) -> tuple[Ints, Ints]:
    """One row for each distinct key, in the keys' order; and each row's place among them."""
    order = np.lexsort(keys.T[::-1])
    is_first = np.ones(len(keys), dtype=bool)
    is_first[1:] = (keys[order[1:]] != keys[order[:-1]]).any(axis=1)
    place = np.empty(len(keys), dtype=np.int64)
    place[order] = np.cumsum(is_first) - 1
    return order[is_first], place


def pareto(codes: Ints, criteria: tuple[Criterion, ...], upper: Ints, lower: Ints) -> Bools:
    """Is `upper` no worse than `lower` on any criterion? On a free one that takes equal values."""
    holds = np.ones(np.broadcast(upper, lower).shape, dtype=bool)
    for column, index in zip(codes.T, by_name(criteria), strict=True):
        direction, gain = int(criteria[index].direction), column[upper] - column[lower]
        holds &= gain * direction >= 0 if direction else gain == 0
    return holds
