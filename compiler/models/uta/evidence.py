"""A spec's statements in an order that follows from their content alone.

Every fit starts from this form, so reordering rows, statements or criteria changes nothing.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from prefdsl.compiler.statements.chains import Chain, Chains, decompose
from prefdsl.compiler.statements.conditions import Conditions
from prefdsl.compiler.statements.order import canonical_order
from prefdsl.compiler.statements.rows import statement_rows
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.criteria import Criterion, Points
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE, Form, Relation


@dataclass(frozen=True, eq=False)
class Evidence:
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

    @property
    def criteria(self) -> tuple[Criterion, ...]:
        return tuple(self.spec.criteria[column] for column in self.columns)

    @cached_property
    def points(self) -> Points:
        return Points(self.spec.points.values[self.source][:, self.columns])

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

    def keeping(self, points: Bools) -> "Evidence":
        """What is known of some points; rankings close up over the others."""
        chains, others = self.chains.keeping(points), self.others
        others = others.take(~others.touching(~points))
        number = np.append(np.cumsum(points) - 1, NONE)
        return replace(
            self,
            source=self.source[points],
            chains=replace(chains, point=number[chains.point]),
            others=replace(others, points=number[others.points]),
        )

    def folds(self, count: int) -> Ints:
        """A fold for each point, with each class spread evenly over the folds."""
        assigned = self.others.take(self.others.assigns)
        stratum = np.bincount(assigned.points[:, 0], assigned.threshold + 1, len(self.source))
        order = np.lexsort((scrambled(len(self.source)), stratum))
        return np.argsort(order) % count

    def name(self, point: int) -> str:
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


def evidence_of(spec: Spec) -> Evidence:
    columns = np.array(canonical_order(spec.criteria))
    source, number = _distinct_points(spec, spec.points.values[:, columns])
    statements = spec.statements
    rows = statement_rows(spec)
    tie = (statements.relation == Relation.TIE) & (statements.form != Form.ASSIGNMENT)
    stated = Conditions(**{**vars(rows), "points": number[rows.points]}, tie=tie[rows.statement])
    stated = stated.take(~stated.tie | (stated.signs[:, 0] > 0))
    is_link = (statements.form[stated.statement] == Form.COMPARISON) & (stated.strict | stated.tie)

    chains: list[Chain] = []
    loose: list[tuple[int, int]] = []
    taken = np.zeros(len(stated), dtype=bool)

    def take_chains(links: Ints) -> int | None:
        pairs, is_tie = stated.points[links, :2], stated.tie[links]
        if not (found := decompose(pairs[~is_tie].tolist(), pairs[is_tie].tolist())):
            return None
        chains.extend(found.chains)
        loose.extend(found.others)
        taken[links] = True
        return found.depth

    links = np.flatnonzero(is_link)
    if (depth := take_chains(links)) is None:
        # Taken together they go round in a circle, but each ranking may still be sound.
        origin = statements.origin[stated.statement[links]]
        for index in np.flatnonzero(np.bincount(origin) > 1):
            if statements.origins[index].is_ranking:
                take_chains(links[origin == index])
    others = stated.take(~taken) + Conditions.of_pairs(*np.array(loose, np.int64).reshape(-1, 2).T)
    order = np.lexsort((others.tie, others.strict, others.threshold, *others.points.T[::-1]))
    return Evidence(spec, columns, source, Chains.of(sorted(chains)), others.take(order), depth)


def scrambled(count: int) -> Ints:
    """A fixed order with no pattern, by the mixing function of SplitMix64."""
    keys = np.arange(1, count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        keys = (keys ^ (keys >> np.uint64(shift))) * np.uint64(factor)
    return np.argsort(keys)


def _distinct_points(spec: Spec, values: Floats) -> tuple[Ints, Ints]:
    """The rows that statements speak of, sorted, and each row's number among them.

    Alternatives stay apart even if their values are equal, since each has its own error. A profile
    is the same point as any equal profile, or as the first equal alternative.
    """
    names, is_used = spec.points.names, np.zeros(len(values) + 1, dtype=bool)
    is_used[spec.statements.points] = True
    rows = np.arange(len(values))
    rows[: len(names)] = sorted(range(len(names)), key=names.__getitem__)
    rows = rows[is_used[rows]]
    rows = rows[np.lexsort(values[rows].T[::-1])]
    is_new = np.ones(len(rows), dtype=bool)
    is_new[1:] = (values[rows[1:]] != values[rows[:-1]]).any(axis=1)
    is_kept = is_new | (rows < len(names))
    own = np.cumsum(is_kept) - 1
    number = np.full(len(values) + 1, NONE)
    number[rows] = np.where(is_kept, own, np.maximum.accumulate(np.where(is_new, own, 0)))
    return rows[is_kept], number
