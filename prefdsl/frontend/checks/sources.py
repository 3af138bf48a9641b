"""`from "FILE"` and the clauses after it."""

from collections.abc import Sequence

from lark import Token

from prefdsl.frontend.checks.scope import Scope
from prefdsl.frontend.files import beside
from prefdsl.frontend.names import read_name, shown, suggest
from prefdsl.frontend.numerals import value_key
from prefdsl.frontend.syntax import Line, Source
from prefdsl.frontend.tables.layout import no_rows
from prefdsl.frontend.tables.reading import open_table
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
    source = scope.frames.get(written, beside(line.file, written))
    scope.unused_frames.pop(written, None)
    sheet = read_name(clauses["SHEET"][0]) if "SHEET" in clauses else None
    most_rows = None if "WHERE" in clauses else most_rows
    table = open_table(source, scope.files, line.at(path), wanted, sheet, written, most_rows)
    if "DECIMAL" in clauses:
        table.decimal_mark = "," if clauses["DECIMAL"][0].lower() == "comma" else "."
    if not len(table):
        raise InputError(no_rows(line.at(path)))
    return _where(line, table, *clauses["WHERE"]) if "WHERE" in clauses else table


def column_named(line: Line[object], table: Table, name: Token) -> int:
    return table.require((read_name(name), line.at(name)))[0]


def _where(line: Line[object], table: Table, column: Token, value: Token) -> Table:
    texts = table.texts(column_named(line, table, column))
    wanted = read_name(value)
    keys, key = {text: value_key(text) for text in dict.fromkeys(texts)}, value_key(wanted)
    matching = {text for text in keys if keys[text].loose == key.loose}
    if len({keys[text] for text in matching}) > 1:
        if not value.startswith('"'):
            message = f"{shown(wanted)} could mean {either(sorted(map(shown, matching)))}"
            hint = "put it in double quotes to match one spelling"
            raise line.error(value, "ambiguous-number", message, hint)
        matching = {text for text in matching if keys[text] == key}
    if not matching:
        message = f"no row has {shown(wanted)} under {shown(read_name(column))}"
        hint = suggest(wanted, list(filter(None, keys)), "values")
        raise line.error(value, "no-matching-row", message, hint)
    return table.take([row for row, text in enumerate(texts) if text in matching])
