"""A whole checked spec."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.catalog import MODEL_KINDS, ModelKind
from prefdsl.ir.criteria import Criterion, Points, with_observed_ranges
from prefdsl.ir.requests import ModelDeclaration, Query
from prefdsl.ir.statements import NONE, Form, Relation, Statements


@dataclass(frozen=True, slots=True, order=True)
class Quote:
    """A statement or declaration as evidence: where it stands and what it says."""

    file: str
    line: int
    text: str


@dataclass(frozen=True, eq=False)
class Spec:
    file: str
    criteria: tuple[Criterion, ...]
    points: Points
    """The alternatives in table order, then the profiles of the statements (with repeats)."""
    statements: Statements
    classes: tuple[str, ...] = ()
    models: tuple[ModelDeclaration, ...] = ()
    queries: tuple[Query, ...] = ()
    """Queries and expectations, in source order."""
    groups: tuple[str, ...] = ()
    """The values of the `per` column, sorted."""

    @cached_property
    def alternatives(self) -> Points:
        return self.points.take(slice(len(self.points.names)), self.points.names)

    def kind_of(self, model: str) -> ModelKind:
        return next(MODEL_KINDS[each.kind] for each in self.models if each.name == model)

    def weight_spans(self, model: str) -> dict[str, float]:
        """The factors that make a linear model's weights comparable. A level's step needs none."""
        criteria = self.criteria if self.kind_of(model).linear else ()
        return {each.name: each.high - each.low for each in criteria if not each.levels}

    def keeping(self, statements: Ints | Bools) -> "Spec":
        return replace(self, statements=self.statements.take(statements))

    def of_group(self, group: int) -> "Spec":
        """The spec that one value of the `per` column answers from, with its own ranges."""
        shared, own = self._statements_by_group[0], self._statements_by_group[group + 1]
        statements = self.statements.take(np.sort(np.concatenate([shared, own])))
        used, names = statements.points, self.points.names
        kept = np.union1d(np.arange(len(names)), used[used != NONE])
        renumbered = np.where(used == NONE, NONE, np.searchsorted(kept, used))
        points = self.points.take(kept, names)
        return replace(
            self,
            criteria=with_observed_ranges(self.criteria, points),
            points=points,
            statements=replace(statements, points=renumbered),
            groups=(),
        )

    def seen_by(self, model: str, group: str | None) -> "Spec":
        """The spec that a model answers from for one group, by their names."""
        if group is None or self.kind_of(model).pooled:
            return self
        return self.of_group(self.group_numbers[group])

    @cached_property
    def group_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.groups)}

    @cached_property
    def _statements_by_group(self) -> list[Ints]:
        """Those that all share come first."""
        order = np.argsort(self.statements.group)
        starts = np.searchsorted(self.statements.group[order], np.arange(len(self.groups)))
        return np.split(order, starts)

    def class_range(self, lowest: int, highest: int) -> str:
        """As a spec writes it."""
        return "..".join(dict.fromkeys((self.classes[lowest], self.classes[highest])))

    def quote(self, statement: int) -> Quote:
        span = self.statements.span(statement)
        return Quote(span.file, span.line, self.statement_text(statement))

    def statement_text(self, statement: int) -> str:
        statements = self.statements
        names = [
            self.points.label(point, self.criteria)
            for point in statements.points[statement].tolist()
            if point != NONE
        ]
        if statements.form[statement] == Form.ASSIGNMENT:
            return f"{names[0]} in {self.class_range(*statements.classes[statement])}"
        half = len(names) // 2
        symbol = Relation(statements.relation[statement]).symbol
        return f"{' - '.join(names[:half])} {symbol} {' - '.join(names[half:])}"
