"""`from "FILE"` and the clauses after it."""

from collections.abc import Sequence
from pathlib import Path

from lark import Token

from prefdsl.frontend.checks.scope import Scope
from prefdsl.frontend.files import beside
from prefdsl.frontend.names import read_name, shown, suggest
from prefdsl.frontend.syntax import Line, Source
from prefdsl.frontend.tables.layout import no_rows
from prefdsl.frontend.tables.reading import open_table
from prefdsl.frontend.tables.selection import Selection, Where
from prefdsl.frontend.tables.table import Table
from prefdsl.ir.diagnostics import InputError
from prefdsl.ir.wording import either


def clauses_of(line: Line[object], source: Source, own: str) -> dict[str, list[Token]]:
    """The arguments by keyword. `own` is the one of NAMED and PER that this statement takes."""
    clauses: dict[str, list[Token]] = {}
    for keyword, *arguments in source.clauses:
        if keyword.type in clauses:
            raise line.error(
                keyword, "misplaced-clause", f"`{keyword}` is given twice", "remove one"
            )
        if keyword.type in ("NAMED", "PER") and keyword.type != own:
            hint = "`named by` belongs to `alternatives`, and `per` to `prefer`"
            raise line.error(keyword, "misplaced-clause", f"`{keyword}` has no meaning here", hint)
        clauses[keyword.type] = arguments
    return clauses


def source_table(
    scope: Scope,
    line: Line[object],
    path: Token,
    clauses: dict[str, list[Token]],
    wanted: Sequence[str],
    most_rows: int | None = None,
) -> Table:
    written = read_name(path)
    source = _source(scope, written, beside(line.file, written))
    sheet = read_name(clauses["SHEET"][0]) if "SHEET" in clauses else None
    where = None
    if "WHERE" in clauses:
        column, value = clauses["WHERE"]
        where = Where(read_name(column), line.at(column), read_name(value))
        if _is_quoted(value) and not where.key.is_text:
            most_rows = None  # Rows with other spellings of the number may yet be left out.
    decimal = clauses["DECIMAL"][0].lower() if "DECIMAL" in clauses else None
    selection = Selection(wanted, sheet, where, most_rows, decimal)
    table = open_table(source, scope.files, line.at(path), selection, written)
    if not len(table) and not (where and where.seen):
        raise InputError(no_rows(line.at(path)))
    return _matching_rows(line, table, where, *clauses["WHERE"]) if where else table


def _source(scope: Scope, written: str, file: str) -> object:
    """The file, or the table that stands in for it under its name or under its path."""
    names = {Path(name): name for name in scope.frames}
    for path in (Path(written), Path(file), Path(file).absolute()):
        if path in names:
            scope.unused_frames.pop(names[path], None)
            return scope.frames[names[path]]
    return file


def column_named(line: Line[object], table: Table, name: Token) -> int:
    return table.require((read_name(name), line.at(name)))[0]


def _matching_rows(
    line: Line[object], table: Table, where: Where, column: Token, value: Token
) -> Table:
    texts, wanted = table.texts(where.column_in(table)), read_name(value)
    matching = set(filter(where.passes, dict.fromkeys(texts)))
    if len({where.seen[text] for text in matching}) > 1:
        if not _is_quoted(value):
            message = f"{shown(wanted)} could mean {either(sorted(map(shown, matching)))}"
            hint = "put it in double quotes to match one spelling"
            raise line.error(value, "ambiguous-number", message, hint)
        matching = {text for text in matching if where.seen[text] == where.key}
    if not matching:
        message = f"no row has {shown(wanted)} under {shown(read_name(column))}"
        hint = suggest(wanted, list(filter(None, where.seen)), "values")
        raise line.error(value, "no-matching-row", message, hint)
    return table.take([row for row, text in enumerate(texts) if text in matching])


def _is_quoted(value: Token) -> bool:
    return value.startswith('"')
