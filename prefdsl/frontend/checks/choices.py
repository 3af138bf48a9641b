"""`choices from "FILE"`: in each task, the chosen option beats each of the others."""

from typing import NamedTuple

import numpy as np
from lark import Token

from prefdsl.frontend.checks.pair_tables import people_in
from prefdsl.frontend.checks.profiles import PointPool
from prefdsl.frontend.checks.row_filters import Clauses, held_rows
from prefdsl.frontend.checks.scope import Scope
from prefdsl.frontend.checks.sources import clauses_of, column_named, source_table
from prefdsl.frontend.checks.statement_list import StatementList
from prefdsl.frontend.names import read_name, shown
from prefdsl.frontend.syntax import ChoicesNode, Line
from prefdsl.frontend.tables.choice_layout import (
    labels_in,
    marks_in,
    offered_rows,
    suffix_after,
    wide_options,
)
from prefdsl.frontend.tables.levels import indices, ordered_finder
from prefdsl.frontend.tables.numbers import is_amount
from prefdsl.frontend.tables.table import MOST_CELL_ERRORS, Table
from prefdsl.frontend.tables.values import points_in
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.diagnostics import Diagnostic, InputError, Label
from prefdsl.ir.points import Points, joined
from prefdsl.ir.statements import Origin, Relation
from prefdsl.ir.wording import counted


class Options(NamedTuple):
    """All that were offered: each with its row of the table and its task, numbered from 0."""

    points: Points
    row: Ints
    task: Ints
    is_chosen: Bools


def add_choices(
    scope: Scope, line: Line[ChoicesNode], pool: PointPool, statements: StatementList
) -> None:
    source = line.node.source
    clauses = clauses_of(line, source, "PER", "CHOSEN", "TASK")
    if "CHOSEN" not in clauses:
        message, hint = "no column is named as that of the choices", "add `chosen COLUMN`"
        raise line.error(source.path, "missing-column", message, hint)
    named = [read_name(clauses[key][0]) for key in ("CHOSEN", "TASK", "PER") if key in clauses]
    wanted = [*named, *(criterion.name for criterion in scope.criteria)]
    table = source_table(scope, line, source.path, clauses, wanted)
    if not scope.criteria:
        return
    person = people_in(line, table, clauses, statements)
    if "TASK" in clauses:
        points, row, task, is_chosen = _long(scope, line, table, clauses, person)
    else:
        points, row, task, is_chosen = _wide(scope, line, table, clauses["CHOSEN"][0])

    sizes = np.bincount(task)
    if len(alone := row[sizes[task] == 1]):
        message = f"{counted(len(alone), 'task')} with one option only, which says nothing"
        scope.log.warn("single-option", message, table.span(alone[0], 0), "add the other options")
    is_held = np.bincount(task, held_rows(scope, line, table, clauses)[row]) > 0
    winner = np.flatnonzero(is_chosen)[np.argsort(task[is_chosen])]
    loser = np.flatnonzero(~is_chosen)
    loser = loser[np.argsort(row[loser], kind="stable")]
    start = pool.add_block(points)
    statements.begin(Origin(line.span, table.file))
    statements.add(
        [start + winner[task[loser]], start + loser],
        Relation.STRICT,
        table_line=table.lines[row[loser]],
        group=person[row[loser]],
        task=statements.new_tasks(len(sizes)) + task[loser],
        is_held=is_held[task[loser]],
    )


def _long(
    scope: Scope, line: Line[ChoicesNode], table: Table, clauses: Clauses, person: Ints
) -> Options:
    """A row for each option."""
    names = [criterion.name for criterion in scope.criteria]
    if all(table.find(name) is None for name in names) and wide_options(table.header, names):
        message = "this table has a row for each task, and not for each option"
        raise line.error(
            clauses["TASK"][0], "wrong-layout", message, "remove `task` and its column"
        )
    columns = table.require(*((name, line.at(line.node.source.path)) for name in names))
    task_column, marks = (column_named(line, table, clauses[key][0]) for key in ("TASK", "CHOSEN"))
    labels = labels_in(table, task_column, "task")
    task = np.unique(person * len(labels.texts) + labels.of_row, return_inverse=True)[1]
    is_chosen = marks_in(table, marks)

    counts = np.bincount(task, is_chosen)
    faulty = list(dict.fromkeys(task[counts[task] != 1].tolist()))[:MOST_CELL_ERRORS]
    errors = []
    for rows in (np.flatnonzero(task == each) for each in faulty):
        name = f"task {shown(labels.texts[labels.of_row[rows[0]]])}"
        for per in clauses.get("PER", ()):
            name += f" of {shown(table.take([rows[0]]).texts(column_named(line, table, per))[0])}"
        errors.append(_not_one_chosen(table, marks, rows, rows[is_chosen[rows]], name, clauses))
    if errors:
        raise InputError(*errors)
    points = points_in(table, scope.criteria, columns)
    return Options(points, np.arange(len(table)), task, is_chosen)


def _not_one_chosen(
    table: Table, marks: int, rows: Ints, chosen: Ints, task: str, clauses: Clauses
) -> Diagnostic:
    hint = "mark one row of each task with 1, TRUE or yes"
    if not len(chosen):
        hint += ", and see that `where` keeps it" * ("WHERE" in clauses)
        message = f"no option of {task} is chosen"
        return Diagnostic("wrong-choice", message, table.span(rows[0], marks), hint)
    hint += "; if task numbers repeat between people, add `per COLUMN`" * ("PER" not in clauses)
    message = f"{len(chosen):,} options of {task} are chosen"
    first = Label(table.span(chosen[0], marks), "this one is chosen too")
    return Diagnostic("wrong-choice", message, table.span(chosen[1], marks), hint, (first,))


def _wide(scope: Scope, line: Line[ChoicesNode], table: Table, token: Token) -> Options:
    """A row for each task, and for each option a column of every criterion."""
    column = column_named(line, table, token)
    options = _option_columns(scope, line, table, set(table.texts(column)))
    suffixes = list(options)
    by_suffix = ordered_finder(suffixes)

    def find(text: str) -> int | None:
        """The cell may repeat its column's name, as in `choice2`."""
        found = by_suffix(text)
        return by_suffix(suffix_after(table.header[column], text) or "") if found is None else found

    chosen = indices(table, column, find, suffixes, ("wrong-choice", "an option", "options"))
    rows, blocks = [], []
    for option, (suffix, columns) in enumerate(options.items()):
        is_offered = offered_rows(table, suffix, columns)
        for row in np.flatnonzero((chosen == option) & ~is_offered)[:1].tolist():
            message = f"the chosen option {shown(suffix)} is not on offer in this task"
            hint = "fill in its cells, or correct the choice"
            raise table.cells(column).refusal(row, "wrong-choice", message, hint)
        rows.append(np.flatnonzero(is_offered))
        offered = table if is_offered.all() else table.take(rows[-1].tolist())
        blocks.append(points_in(offered, scope.criteria, columns))
    row = np.concatenate(rows)
    is_chosen = chosen[row] == np.repeat(np.arange(len(rows)), list(map(len, rows)))
    return Options(joined(blocks, len(scope.criteria)), row, row, is_chosen)


def _option_columns(
    scope: Scope, line: Line[ChoicesNode], table: Table, chosen: set[str]
) -> dict[str, list[int]]:
    names, path = [criterion.name for criterion in scope.criteria], line.node.source.path
    found = wide_options(table.header, names)
    options = {}
    for suffix, columns in found.items():
        present = [column for column in columns if column is not None]
        title = shown(table.header[present[0]])
        if len(present) == len(names):
            options[suffix] = table.require(*((table.header[at], line.at(path)) for at in present))
            continue
        message = (
            f"the table has {title}, but no such column of {shown(names[columns.index(None)])}"
        )
        if len(present) > 1 or any(ordered_finder([suffix])(text) == 0 for text in chosen):
            hint = "every option needs a column for each criterion; add one, of zeros if need be"
            raise line.error(path, "missing-column", message, hint)
        if any(map(is_amount, table.texts(present[0]))):
            hint = f"add it if {shown(suffix)} is an option, or else rename {title}"
            scope.log.warn("missing-column", message, line.at(path), hint)
    if len(options) < 2:
        message = f"the table has no columns such as {shown(names[0] + '1')} for two options"
        hint = "if it has a row for each option, add `task COLUMN`"
        raise line.error(path, "wrong-layout", message, hint)
    return options
