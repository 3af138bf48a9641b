"""What a fit learns from: the judged points, and the statements as rankings and other rows.

Both are in the order of their content, so no name and no order of rows or lines changes a fit.
Rules are no part of them: see rules.py.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prefdsl.compiler.models.uta.samples import judged_cells, samples
from prefdsl.compiler.statements.chains import Chains, decompose
from prefdsl.compiler.statements.codes import distinct_rows, order_codes
from prefdsl.compiler.statements.conditions import Conditions
from prefdsl.compiler.statements.content import Content
from prefdsl.compiler.statements.order import canonical_order, in_canonical_places, point_colours
from prefdsl.compiler.statements.rows import statement_rows
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.points import Points
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE, Form, Relation, Statements

_MANY_STATEMENTS, _LONG_RANKING = 60, 15


@dataclass(frozen=True, eq=False)
class TrainingSet:
    spec: Spec
    columns: Ints
    """The spec's criteria in canonical order."""
    source: Ints
    """For each point here, its row in the spec's points."""
    chains: Chains
    others: Conditions
    """The statements that no chain holds."""
    depth: int | None
    """The most strict links in a row; None if they form a cycle."""
    is_judged: Bools
    """The cells of the spec's points that the statements speak of."""

    @cached_property
    def criteria(self) -> tuple[Criterion, ...]:
        return tuple(self.spec.criteria[column] for column in self.columns.tolist())

    @cached_property
    def points(self) -> Points:
        return self.in_order(self.spec.points.take(self.source))

    def in_order(self, points: Points) -> Points:
        """With the criteria in canonical order."""
        upper = None if points.upper is None else self.in_order(points.upper)
        return Points(points.values[:, self.columns], upper=upper)

    @cached_property
    def judged(self) -> list[Floats]:
        """For each of the spec's columns, the values that statements speak of, ascending."""
        return samples(self.spec, self.is_judged)

    @cached_property
    def is_given(self) -> Bools:
        """The judged cells, and those of all the alternatives."""
        cells = self.is_judged.copy()
        cells[: len(self.spec.points.names)] = True
        return cells

    @cached_property
    def population(self) -> list[Floats]:
        """For each of the spec's columns, the given values, ascending."""
        return samples(self.spec, self.is_given)

    def judges_levels(self, column: int) -> Bools:
        """Which of a criterion's levels or categories some statement speaks of."""
        judged = self.spec.points.values[self.is_judged[:, column], column].astype(np.int64)
        return np.bincount(judged, minlength=len(self.spec.criteria[column].levels)) > 0

    @cached_property
    def has_rules(self) -> bool:
        return bool((self.spec.statements.form == Form.RULE).any())

    @cached_property
    def is_large(self) -> bool:
        """Whether it holds enough to learn the marginals' curves, and not just their weights."""
        longest = np.bincount(self.chains.chain).max(initial=0)
        return bool(len(self.stated) >= _MANY_STATEMENTS or longest >= _LONG_RANKING)

    @property
    def mostly_assigns(self) -> bool:
        return bool(2 * self.stated.assigns.sum() > len(self.stated))

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """None without an example, since any thresholds would then be made up."""
        return self.spec.classes if (self.spec.statements.form == Form.ASSIGNMENT).any() else ()

    @property
    def thresholds(self) -> int:
        return max(len(self.classes) - 1, 0)

    @cached_property
    def stated(self) -> Conditions:
        """Conditions that hold exactly when all the statements do."""
        return self.chains.links() + self.others

    def keeping(self, points: Bools) -> "TrainingSet":
        """What is known of some points; rankings close up over the others."""
        chains, others = self.chains.keeping(points), self.others
        others = others.take(~others.touching(~points))
        number = np.append(np.cumsum(points) - 1, NONE)
        is_judged = self.is_judged.copy()
        is_judged[self.source[~points]] = False
        return replace(
            self,
            is_judged=is_judged,
            source=self.source[points],
            chains=replace(chains, point=number[chains.point]),
            others=replace(others, points=number[others.points]),
        )

    def holding(self, rows: Bools) -> "TrainingSet":
        """With only some of the `stated` rows."""
        return replace(self, chains=Chains.joined([]), others=self.stated.take(rows))

    def name(self, point: int) -> str:
        """The means of tied levels are numbered after the points."""
        if point >= len(self.source):
            return f"tied level {point - len(self.source)}"
        return self.spec.points.label(int(self.source[point]), self.spec.criteria)

    def labels(self, conditions: Conditions) -> list[str]:
        return [self._label(conditions, row) for row in range(len(conditions))]

    def _label(self, conditions: Conditions, row: int) -> str:
        names = [self.name(point) for point in conditions.points[row] if point != NONE]
        strict = conditions.strict[row]
        if (threshold := conditions.threshold[row]) != NONE:
            return (
                f"{names[0]} {'below' if strict else 'reaches'} {self.spec.classes[threshold + 1]}"
            )
        symbol, half = ">" if strict else "~" if conditions.tie[row] else ">=", len(names) // 2
        return f"{' - '.join(names[:half])} {symbol} {' - '.join(names[half:])}"


def training_set(whole: Spec) -> TrainingSet:
    spec = without_rules(whole)
    source, number = judged_points(spec)
    content = Content.of(spec, number[:, None])
    # A statement that is made twice counts twice, so the copies are put back.
    statements = replace(spec.statements, points=content.distinct.statements.points[content.place])
    statements = statements.take(np.argsort(content.place))
    rows = statement_rows(replace(spec, statements=statements))
    tie = (statements.relation == Relation.TIE) & (statements.form != Form.ASSIGNMENT)
    stated = Conditions(**vars(rows), tie=tie[rows.statement])
    stated = stated.take(~stated.tie | (stated.signs[:, 0] > 0))
    columns = np.array(canonical_order(spec.criteria))
    is_judged = judged_cells(spec, np.append(source, NONE)[number])
    return TrainingSet(whole, columns, source, *chained(stated, statements), is_judged)


def without_rules(spec: Spec) -> Spec:
    is_rule = spec.statements.form == Form.RULE
    return spec.keeping(~is_rule) if is_rule.any() else spec


def chained(stated: Conditions, statements: Statements) -> tuple[Chains, Conditions, int | None]:
    """The rankings, the other rows, and the depth."""
    chains: list[Chains] = []
    loose = [np.empty((0, 2), np.int64)]
    taken = np.zeros(len(stated), dtype=bool)

    def take_chains(links: Ints) -> int | None:
        pairs, is_tie = stated.points[links, :2], stated.tie[links]
        if not (found := decompose(pairs[~is_tie], pairs[is_tie])):
            return None
        chains.append(found.chains)
        loose.append(found.others)
        taken[links] = True
        return found.depth

    is_link = (statements.form[stated.statement] == Form.COMPARISON) & (stated.strict | stated.tie)
    links = np.flatnonzero(is_link)
    if (depth := take_chains(links)) is None:
        # Taken together they go round in a circle, but each ranking may still be sound.
        origin = statements.origin[stated.statement[links]]
        for index in np.flatnonzero(np.bincount(origin) > 1):
            if statements.origins[index].is_ranking:
                take_chains(links[origin == index])
    pairs = np.vstack(loose)
    others = stated.take(~taken) + Conditions.of_pairs(*pairs[np.lexsort(pairs.T[::-1])].T)
    return Chains.joined(chains), others, depth


def judged_points(spec: Spec) -> tuple[Ints, Ints]:
    """The rows that statements speak of, sorted by content, and each row's number among them.

    Alternatives of equal values stay apart, since each has its own error, and go by what is said
    of them. Equal profiles are one point, which is also their equal alternative if they have one.
    """
    rows = np.flatnonzero(np.bincount(spec.statements.points[spec.statements.points != NONE]))
    points = spec.points.take(rows)
    ends = [_keys(each, spec.criteria) for each in (points, points.upper) if each is not None]
    first, place = distinct_rows(np.hstack(ends))
    is_named = rows < len(spec.points.names)
    is_twin = is_named & (np.bincount(place, is_named)[place] > 1)
    if is_twin.any():
        colours = point_colours(spec)[rows].astype(np.int64)
        first, place = distinct_rows(np.column_stack([place, colours * is_twin, ~rows * is_twin]))
    number = np.full(len(spec.points), NONE)
    number[rows] = place
    return rows[first], number


def _keys(points: Points, criteria: tuple[Criterion, ...]) -> NDArray[Any]:
    """What the points are sorted by. Floats will do where they tell all the values apart."""
    if points.spelled is not None:
        return order_codes(points, criteria)
    return in_canonical_places(points, criteria).values[:, canonical_order(criteria)]
