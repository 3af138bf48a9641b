"""`alternatives` statements."""

from collections.abc import Sequence
from functools import partial

from prefdsl.frontend.checks.scope import Listing, Scope
from prefdsl.frontend.checks.sources import alternatives_table, column_named
from prefdsl.frontend.names import Names, fold, shown
from prefdsl.frontend.syntax import AlternativesNode, Line, Source
from prefdsl.frontend.tables.header import title_in_order
from prefdsl.frontend.tables.row_names import name_column, row_names
from prefdsl.frontend.tables.table import MOST_CELL_ERRORS, Table
from prefdsl.frontend.tables.values import points_in
from prefdsl.ir.diagnostics import Diagnostic, Label
from prefdsl.ir.points import Points, joined


def declare_alternatives(
    scope: Scope, lines: Sequence[Line[AlternativesNode]], limit: int | None
) -> Points:
    """A query will refuse more than `limit` of them, so a file is read only just past that."""
    most_rows = None if limit is None else limit + 1
    names: list[str] = []
    blocks: list[Points] = []

    def add(line: Line[AlternativesNode]) -> None:
        listing, columns = _listing(scope, line, len(names), most_rows)
        names.extend(row_names(listing.table, listing.name_column))
        scope.listings.append(listing)
        if len(listing.table) == most_rows:
            scope.log.mark_cut_short()
        # A bad cell leaves the names known, so that the statements can still be checked.
        read = partial(points_in, criteria=scope.criteria, columns=columns, are_alternatives=True)
        blocks.extend(scope.log.each(read, [listing.table]))

    scope.log.each(add, lines, "alternatives")
    scope.alternatives = Names(names)
    if len(set(names)) < len(names):
        _report_repeats(scope)
    return joined(blocks, len(scope.criteria), scope.alternatives.names)


def _listing(
    scope: Scope, line: Line[AlternativesNode], start: int, most_rows: int | None
) -> tuple[Listing, list[int]]:
    table, clauses = alternatives_table(scope, line, start, most_rows)
    source, wanted = line.node.table, [criterion.name for criterion in scope.criteria]
    title_in_order(table, wanted)
    named_by = column_named(line, table, clauses["NAMED"][0]) if "NAMED" in clauses else None
    if isinstance(source, Source):
        asked_at = line.at(source.path)
    else:
        asked_at = table.locate(table.header_line, 0)
    columns = table.require(*((name, asked_at) for name in wanted))
    if named_by is None:
        named_by = name_column(table, columns)
        _warn_of_unused_names(scope, table, named_by, columns)
    return Listing(table, named_by, start), columns


def _warn_of_unused_names(
    scope: Scope, table: Table, used: int | None, criteria: list[int]
) -> None:
    titles = [fold(title) for title in table.header]
    if "name" not in titles or titles.index("name") in criteria:
        return
    if used is None or titles[used] not in ("name", "id"):
        message = "this column does not name the rows, because it is not the first"
        hint = "move it to the front, or put `named by name` after the file's name"
        span = table.locate(table.header_line, titles.index("name"))
        scope.log.warn("unused-names", message, span, hint)


def _report_repeats(scope: Scope) -> None:
    firsts: dict[str, int] = {}
    names = scope.alternatives.names
    repeats = [index for index, name in enumerate(names) if firsts.setdefault(name, index) != index]
    for index in repeats[:MOST_CELL_ERRORS]:
        first = firsts[names[index]]
        scope.log.add(
            Diagnostic(
                "duplicate-name",
                f"there is already an alternative called {shown(names[index])}",
                scope.listing_of(index).span(index),
                "rename one; if another column holds the names, put it first or use `named by`"
                + "; for the options of tasks, write `choices from`" * (len(repeats) > 2),
                (Label(scope.listing_of(first).span(first), "first listed here"),),
            )
        )
