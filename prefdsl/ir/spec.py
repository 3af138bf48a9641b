"""A whole checked spec."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.catalog import MODEL_KINDS, QUERY_KINDS, ModelKind
from prefdsl.ir.criteria import Criterion, CriterionSet, Curvature
from prefdsl.ir.points import Points, with_observed_ranges
from prefdsl.ir.requests import ModelDeclaration, Query
from prefdsl.ir.rules import Bound, Exclusion, Rule
from prefdsl.ir.statements import NONE, Relation, Statements

_SYMBOLS = tuple(relation.symbol for relation in Relation)


@dataclass(frozen=True, slots=True, order=True)
class Quote:
    """A statement or declaration as evidence: where it stands and what it says."""

    file: str
    line: int
    text: str
    by: str | None = field(default=None, compare=False)
    because: str | None = field(default=None, compare=False)

    @property
    def in_full(self) -> str:
        """With whose it is and why, as a spec writes them."""
        text = f"{self.text} by {self.by}" if self.by else self.text
        return f'{text} because "{self.because}"' if self.because else text


def declaration_of(criterion: Criterion) -> Quote:
    span = criterion.span
    return Quote(span.file, span.line, f"criterion {criterion.name} {criterion.nature}")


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
    """The people: the values of the `per` column and the names after `by`, sorted."""
    title: str = ""
    criterion_groups: tuple[CriterionSet, ...] = ()
    rules: tuple[Rule, ...] = ()
    exclusions: tuple[Exclusion, ...] = ()
    """At most one for each alternative, in table order."""
    requirements: tuple[Quote, ...] = ()
    """The `require` lines, whether they knock anything out or not."""
    bounds: tuple[Bound, ...] = ()
    """Those of their conditions that are on a criterion."""
    person: str | None = None
    """The one of `groups` that this spec was narrowed to."""
    written: "Spec | None" = None
    """The spec that the compiler lowered to this one, and from which it quotes."""
    holdout: "Spec | None" = None
    """The statements that `holdout` keeps from every model, with points of their own."""

    @cached_property
    def alternatives(self) -> Points:
        return self.points.take(slice(len(self.points.names)), self.points.names)

    @cached_property
    def candidates(self) -> Points:
        """The alternatives that pass every `require`. Answers speak of these alone."""
        if not self.exclusions:
            return self.alternatives
        names = self.points.names
        kept = np.delete(np.arange(len(names)), [each.alternative for each in self.exclusions])
        return self.points.take(kept, tuple(names[row] for row in kept.tolist()))

    def kind_of(self, model: str) -> ModelKind:
        return next(MODEL_KINDS[each.kind] for each in self.models if each.name == model)

    def weight_spans(self, model: str) -> dict[str, float]:
        """The factors that make a linear model's weights comparable. A level's step needs none."""
        criteria = self.criteria if self.kind_of(model).linear else ()
        return {each.name: each.high - each.low for each in criteria if not each.has_steps}

    def keeping(self, statements: Ints | Bools) -> "Spec":
        return replace(self, statements=self.statements.take(statements))

    def without_spare_points(self) -> "Spec":
        """With the alternatives, and only those profiles that a statement speaks of."""
        points, renumbered = self.points.used_by(self.statements.points)
        return replace(self, points=points, statements=replace(self.statements, points=renumbered))

    def of_group(self, group: int) -> "Spec":
        """The spec that one value of the `per` column answers from, with its own ranges."""
        shared, own = self._statements_by_group[0], self._statements_by_group[group + 1]
        statements = self.statements.take(np.sort(np.concatenate([shared, own])))
        points, renumbered = self.points.used_by(statements.points)
        criteria, rules = self.policy_of({group})
        return replace(
            self,
            criteria=with_observed_ranges(criteria, points),
            points=points,
            statements=replace(statements, points=renumbered),
            groups=(),
            rules=rules,
            person=self.groups[group],
            holdout=self.holdout and self.holdout.of_group(group),
        )

    def policy_of(self, groups: set[int]) -> tuple[tuple[Criterion, ...], tuple[Rule, ...]]:
        """The criteria and rules of some people. Another's trade-off makes nothing linear."""
        rules = tuple(rule for rule in self.rules if rule.group == NONE or rule.group in groups)
        anyones, own = ({at for r in some for at in r.straightens} for some in (self.rules, rules))
        criteria = list(self.criteria)
        for at in anyones - own:
            criteria[at] = replace(criteria[at], curvature=Curvature.ANY)
        return tuple(criteria), rules

    def is_across(self, query: Query) -> bool:
        """Whether it gets one answer for all the people, and not one for each."""
        kind = QUERY_KINDS.get(query.kind)
        if not (self.groups and kind and kind.combine):
            return False
        return kind.always_across or self.holdout is not None or self.kind_of(query.model).pooled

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
        """Rules are numbered after the statements, and criteria after the rules."""
        statements = self.statements
        if self.written is not None and statements.written is not None:
            return self.written.quote(int(statements.written[statement]))
        if (index := statement - len(statements) - len(self.rules)) >= 0:
            return declaration_of(self.criteria[index])
        if statement < len(statements):
            return self.quotes(np.array([statement]))[0]
        rule = self.rules[statement - len(statements)]
        return Quote(rule.span.file, rule.span.line, rule.text, self._by(rule.group), rule.because)

    def quotes(self, chosen: Ints) -> list[Quote]:
        """Of statements that are no rules. A noisy fit lists thousands."""
        own = self.statements
        if self.written is not None and own.written is not None:
            return self.written.quotes(own.written[chosen])
        columns = own.origin, own.table_line, own.group, own.relation, own.points, own.classes
        rows, found = zip(*(column[chosen].tolist() for column in columns), strict=True), []
        for index, line, group, relation, points, classes in rows:
            origin = own.origins[index]
            file, on = origin.table if line else origin.span.file, origin.on
            names = [self.points.label(each, self.criteria, on) for each in points if each != NONE]
            if half := len(names) // 2:
                text = f"{' - '.join(names[:half])} {_SYMBOLS[relation]} {' - '.join(names[half:])}"
                text += f" on {on.name}" if on and on.name else ""
            else:
                text = f"{names[0]} in {self.class_range(*classes)}"
            found.append(
                Quote(file, line or origin.span.line, text, self._by(group), origin.because)
            )
        return found

    def statement_text(self, statement: int) -> str:
        return self.quote(statement).text

    def _by(self, group: int) -> str | None:
        return None if group == NONE else self.person or self.groups[group]
