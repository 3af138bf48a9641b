"""`from "FILE"` and the clauses after it."""

from collections.abc import Sequence
from os.path import normpath
from pathlib import Path

import numpy as np
from lark import Token

from prefdsl.frontend.checks.layout_clauses import layout_of
from prefdsl.frontend.checks.row_filters import Clauses, held_rows, prefilter, rows_where
from prefdsl.frontend.checks.scope import Scope
from prefdsl.frontend.files import beside
from prefdsl.frontend.names import read_name
from prefdsl.frontend.numerals import is_number
from prefdsl.frontend.syntax import AlternativesNode, Line, Source
from prefdsl.frontend.tables.inline import inline_table
from prefdsl.frontend.tables.layout import no_rows
from prefdsl.frontend.tables.reading import open_table
from prefdsl.frontend.tables.selection import Selection
from prefdsl.frontend.tables.table import Table
from prefdsl.ir.diagnostics import InputError

_BELONGS_TO = {
    "NAMED": "`named by` belongs to `alternatives`, and `per` to `prefer`",
    "PER": "`per` belongs to `prefer` and `choices`",
    "CHOSEN": "`chosen` belongs to `choices`",
    "TASK": "`task` belongs to `choices`",
}
_AFTER_BRACES = ("NAMED", "WHERE", "HOLDOUT", "MISSING")


def clauses_of(line: Line[object], source: Source, *own: str) -> Clauses:
    """The arguments by keyword. `own` are those of `_BELONGS_TO` that this statement takes."""
    clauses: Clauses = {}
    for keyword, *arguments in source.clauses:
        if keyword.type in clauses:
            joins = keyword.type in ("WHERE", "HOLDOUT")
            hint = "join the conditions with `and`" if joins else "remove one"
            raise line.error(keyword, "misplaced-clause", f"`{keyword}` is given twice", hint)
        if keyword.type in _BELONGS_TO and keyword.type not in own:
            message = f"`{keyword}` has no meaning here"
            raise line.error(keyword, "misplaced-clause", message, _BELONGS_TO[keyword.type])
        clauses[keyword.type] = arguments
    return clauses


def source_table(
    scope: Scope,
    line: Line[object],
    path: Token,
    clauses: Clauses,
    wanted: Sequence[str],
    most_rows: int | None = None,
) -> Table:
    """With the rows that meet its `where`. Reading may stop once it has `most_rows` of them."""
    written = read_name(path)
    source = _source(scope, written, beside(line.file, written))
    where = prefilter(scope, line, clauses)
    if where and where.condition.is_quoted and is_number(where.condition.value):
        most_rows = None  # Rows with other spellings of the number may yet be left out.
    layout = layout_of(line, clauses)
    selection = Selection(
        wanted, where=where, most_rows=most_rows, layout=layout, warn=scope.log.add
    )
    table = open_table(source, scope.files, line.at(path), selection, written)
    if not len(table) and not (where and where.seen):
        raise InputError(no_rows(line.at(path)))
    is_cut = len(table) == most_rows
    kept = rows_where(scope, line, table, clauses, where, may_be_empty=is_cut)
    if is_cut and len(kept) < len(table):
        return source_table(scope, line, path, clauses, wanted)
    return kept


def alternatives_table(
    scope: Scope, line: Line[AlternativesNode], start: int, most_rows: int | None
) -> tuple[Table, Clauses]:
    """Typed or read from a file. Its first row is alternative number `start`."""
    source = line.node.table
    if isinstance(source, Source):
        clauses = clauses_of(line, source, "NAMED")
        wanted = [criterion.name for criterion in scope.criteria]
        table = source_table(scope, line, source.path, clauses, wanted, most_rows)
    else:
        clauses = clauses_of(line, Source(source, list(line.node.clauses)), "NAMED")
        for keyword, *_ in line.node.clauses:
            if keyword.type not in _AFTER_BRACES:
                message = f"`{keyword}` has no meaning here"
                raise line.error(keyword, "misplaced-clause", message, "it belongs to a file")
        table = inline_table(source, line.file)
        table.gaps_are_unknown = "MISSING" in clauses
        table = rows_where(scope, line, table, clauses)
    held = start + np.flatnonzero(held_rows(scope, line, table, clauses))
    scope.held_alternatives += held.tolist()
    return table, clauses


def _source(scope: Scope, written: str, file: str) -> object:
    """The file, or the table that stands in for it under its name or under its path."""
    names = {Path(name): name for name in scope.frames}
    paths = Path(file), Path(file).absolute()
    for path in (Path(written), *paths, *(Path(normpath(path)) for path in paths)):
        if path in names:
            scope.unused_frames.pop(names[path], None)
            return scope.frames[names[path]]
    return file


def column_named(line: Line[object], table: Table, name: Token) -> int:
    return table.require((read_name(name), line.at(name)))[0]
