"""`where` and `holdout`: the rows of a table that are read, and those that no model sees."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from lark import Token

from prefdsl.frontend import syntax
from prefdsl.frontend.checks.scope import Scope
from prefdsl.frontend.names import closest, quoted, read_name, shown, suggest
from prefdsl.frontend.numerals import value_key
from prefdsl.frontend.syntax import Line
from prefdsl.frontend.tables.comparisons import Judged, judged
from prefdsl.frontend.tables.conditions import Condition, Where, distinct_texts
from prefdsl.frontend.tables.table import Table, title_key
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.points import with_observed_ranges
from prefdsl.ir.spec import Spec

Clauses = dict[str, list[Token]]
"""The arguments of each clause, by its keyword."""


def conditions_in(line: Line[object], written: Sequence[syntax.Condition]) -> list[Condition]:
    return [
        Condition(
            read_name(column),
            str(sign),
            read_name(value),
            value.startswith('"'),
            line.at(column),
            line.at(value),
        )
        for column, sign, value in written
    ]


def prefilter(scope: Scope, line: Line[object], clauses: Clauses) -> Where | None:
    """From the first `=` of `where` that goes by spelling."""
    criteria = {title_key(criterion.name) for criterion in scope.criteria}
    for condition in _conditions(line, clauses, "WHERE"):
        is_spelled = title_key(condition.title) not in criteria and "%" not in condition.value
        if condition.sign == "=" and is_spelled:
            return Where(condition)
    return None


def rows_where(
    scope: Scope,
    line: Line[object],
    table: Table,
    clauses: Clauses,
    where: Where | None = None,
    *,
    may_be_empty: bool = False,
) -> Table:
    """`where` has already left out some rows."""
    conditions = _conditions(line, clauses, "WHERE")
    rows = _meeting(scope, table, conditions, where, may_be_empty=may_be_empty)
    return table if len(rows) == len(table) else table.take(rows.tolist())


def held_rows(scope: Scope, line: Line[object], table: Table, clauses: Clauses) -> Bools:
    is_held = np.zeros(len(table), dtype=bool)
    if conditions := _conditions(line, clauses, "HOLDOUT"):
        is_held[_meeting(scope, table, conditions)] = True
    return is_held


def with_holdout_apart(spec: Spec, is_held: Bools) -> Spec:
    """The held-out statements leave with their profiles, so that they set no range either."""
    if not is_held.any():
        return spec

    def part(chosen: Bools) -> Spec:
        own = spec.keeping(chosen).without_spare_points()
        return replace(own, criteria=with_observed_ranges(spec.criteria, own.points))

    return replace(part(~is_held), holdout=replace(part(is_held), rules=(), queries=()))


def warn_of_misspelling(scope: Scope, condition: Condition, texts: Sequence[str]) -> None:
    """A `!=` that every row meets may be meant, but hardly if a cell is spelled nearly alike."""
    if value_key(condition.value).is_text and (guess := closest(condition.value, texts)):
        message = _no_row_has(condition._replace(sign="="))
        scope.log.warn(
            "no-matching-row", message, condition.value_at, f"did you mean {shown(guess)}?"
        )


def _conditions(line: Line[object], clauses: Clauses, keyword: str) -> list[Condition]:
    return conditions_in(line, syntax.conditions_of(clauses.get(keyword, ())))


def _meeting(
    scope: Scope,
    table: Table,
    conditions: list[Condition],
    where: Where | None = None,
    *,
    may_be_empty: bool = False,
) -> Ints:
    """Equalities go first, so that a cell need be a number only in the rows that they keep."""
    rows = np.arange(len(table))
    first = where.condition if where else None
    doubts: list[tuple[Condition, Ints]] = []
    for done, condition in enumerate(
        sorted(conditions, key=lambda each: (each != first, not each.is_equality))
    ):
        left = table if len(rows) == len(table) else table.take(rows.tolist())
        unread = list(where.seen) if where and condition == first else []
        found = judged(left, condition, scope.criteria, scope.classes.names, unread)
        is_kept = found.passes if condition.sign == "=" else ~found.fails
        if not (is_kept.any() or may_be_empty):
            texts = unread or distinct_texts(left, condition.column_in(left))[0]
            message = _no_row_has(condition, " that meets the other conditions" * bool(done))
            hint = suggest(condition.value, list(filter(None, texts)), "values")
            raise condition.error("no-matching-row", message, hint)
        if condition.sign == "!=" and not done and is_kept.all():
            warn_of_misspelling(
                scope, condition, distinct_texts(left, condition.column_in(left))[0]
            )
        if not condition.is_equality:
            doubts.append((condition, rows[_undecided(found)]))
        rows = rows[is_kept]
    for condition, undecided in doubts:
        for row in np.intersect1d(undecided, rows)[:1].tolist():
            cells = table.cells(condition.column_in(table))
            message = f"it is not known whether this row has {condition.text}"
            test = f"{condition.title} != {quoted(cells.texts[row])}"
            hint = f"fill in the cell, or leave out such rows with `and {test}`"
            raise cells.refusal(row, "undecided-condition", message, hint)
    return rows


def _undecided(found: Judged) -> Bools:
    return ~(found.passes | found.fails)


def _no_row_has(condition: Condition, which: str = "") -> str:
    if condition.sign == "=":
        return f"no row{which} has {shown(condition.value)} under {shown(condition.title)}"
    return f"no row{which} has {condition.text}"
