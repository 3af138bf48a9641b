"""The statements by what they say, in an order that no line or row order changes."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import itemgetter

import numpy as np

from prefdsl.compiler.statements.codes import distinct_rows, order_codes
from prefdsl.compiler.statements.rows import Rows, statement_rows
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.diagnostics import Span
from prefdsl.ir.points import Points
from prefdsl.ir.spec import Quote, Spec
from prefdsl.ir.statements import NONE, Form, Relation


@dataclass(frozen=True, eq=False)
class Content:
    source: Spec
    distinct: Spec
    """Each statement once, over the distinct points that they mention; both are sorted."""
    place: Ints
    """For each statement of the source, its place among the distinct ones."""
    _originals: dict[int, tuple[Quote, Span, int]] = field(default_factory=dict, repr=False)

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
        if statements.factors is not None:
            key = np.column_stack([key, statements.factors])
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

    @property
    def droppable(self) -> int:
        """So many of the distinct statements come before the rules."""
        return int(np.count_nonzero(self.distinct.statements.form != Form.RULE))

    @cached_property
    def rows(self) -> Rows:
        return statement_rows(self.distinct)

    def copies(self, chosen: Ints) -> Bools:
        """The source's statements that say what the chosen distinct ones do."""
        return np.isin(self.place, chosen)

    def originals(self, chosen: Ints) -> Ints:
        """One statement of the source for each of the chosen."""
        return np.array([self._original(each)[2] for each in np.sort(chosen).tolist()], np.int64)

    def quotes(self, chosen: Ints) -> tuple[Quote, ...]:
        """Of the originals, in source order."""
        found = (self._original(each) for each in chosen.tolist())
        return tuple(dict.fromkeys(quote for quote, *_ in sorted(found, key=itemgetter(1, 2))))

    @cached_property
    def _copies(self) -> tuple[Ints, Ints]:
        """The source's statements by their places, and where each place starts."""
        order = np.argsort(self.place)
        return order, np.searchsorted(self.place[order], np.arange(len(self) + 1))

    def _original(self, statement: int) -> tuple[Quote, Span, int]:
        """Of the copies, the text picks one, as no order of lines changes that."""
        if statement not in self._originals:
            order, starts = self._copies
            copies = order[starts[statement] : starts[statement + 1]].tolist()
            quoted = ((self.source.quote(copy), copy) for copy in copies)
            quote, copy = min(quoted, key=lambda each: (each[0].text, each))
            self._originals[statement] = quote, self.source.statements.span(copy), copy
        return self._originals[statement]


def quotes(spec: Spec, statements: Ints) -> tuple[Quote, ...]:
    """A line that was lowered to several statements is quoted once."""
    return tuple(dict.fromkeys(map(spec.quote, in_source_order(spec, statements))))


def in_source_order(spec: Spec, statements: Ints) -> list[int]:
    return sorted(statements.tolist(), key=lambda index: (spec.statements.span(index), index))
