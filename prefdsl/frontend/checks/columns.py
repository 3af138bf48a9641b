"""Statements from a column of the alternatives: `prefer lowest`, `prefer highest`, `assign by`."""

import numpy as np
from lark import Token

from prefdsl.frontend.checks.classes import require_classes
from prefdsl.frontend.checks.scope import Listing, Scope
from prefdsl.frontend.checks.statement_list import StatementList
from prefdsl.frontend.names import read_name, shown, suggest
from prefdsl.frontend.syntax import AssignByNode, Line, PreferByNode
from prefdsl.frontend.tables.levels import indices, level_indices, ordered_finder
from prefdsl.frontend.tables.ranks import ranks_in, rows_ranked
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.colours import grid_places, hashed, refined
from prefdsl.ir.points import Points, with_observed_ranges
from prefdsl.ir.statements import NONE, Origin, Relation


def rank_by_column(
    scope: Scope, line: Line[PreferByNode], alternatives: Points, statements: StatementList
) -> None:
    found = columns_called(scope, line, line.node.column)
    parts = [_ranks(scope, listing, column) for listing, column in found]
    if scope.log.failed:
        return
    rows, ranks, lines = (np.concatenate(part) for part in zip(*parts, strict=True))
    if len(rows) < 2:
        _warn_of_silence(scope, line, line.node.column)
        return
    ranks = ranks if line.node.extreme.lower() == "lowest" else -ranks
    files = {listing.table.file for listing, _ in found}
    table = files.pop() if len(files) == 1 else ""
    is_held = np.isin(rows, scope.held_alternatives)
    # The rows that are held out make a ranking of their own, and the others close up over them.
    for side in np.unique(is_held).tolist():
        own = np.flatnonzero(is_held == side)
        own = own[_best_first(scope, alternatives, rows[own], ranks[own])]
        above, below = own[:-1], own[1:]
        statements.begin(Origin(line.span, table, is_ranking=True))
        statements.add(
            [rows[above], rows[below]],
            np.where(ranks[above] == ranks[below], Relation.TIE, Relation.STRICT),
            table_line=lines[below] if table else 0,
            is_held=side,
        )


def _best_first(scope: Scope, alternatives: Points, rows: Ints, ranks: Floats) -> Ints:
    """Content decides which alternatives of a tie are neighbours, and names only among twins."""
    distinct, levels = np.unique(ranks, return_inverse=True)
    if len(distinct) == len(ranks):
        return np.argsort(ranks)
    known = alternatives.within(with_observed_ranges(scope.criteria, alternatives))
    places = grid_places(known.values[rows] / 2 + (known.upper or known).values[rows] / 2)
    directions = np.array([criterion.direction for criterion in scope.criteria])
    colours = refined(places, hashed(levels), hashed(directions))[0]
    names = np.array(alternatives.names, dtype=object)[rows]
    # By plain totals first, so that a new row leaves the others' links as they were.
    totals = places.sum(axis=1), -places @ directions
    return np.lexsort((np.argsort(np.argsort(names)), *places.T, colours, *totals, levels))


def assign_by_column(scope: Scope, line: Line[AssignByNode], statements: StatementList) -> None:
    require_classes(scope, line)
    names = scope.classes.names
    find = ordered_finder(names)

    def find_range(text: str) -> int | None:
        """A range's two ends, packed into one number."""
        first, _, last = text.partition("..")
        whole = find(text)
        low, high = (find(first), find(last)) if whole is None else (whole, whole)
        return None if low is None or high is None or low > high else low * len(names) + high

    assigned = 0
    for listing, column in columns_called(scope, line, line.node.column):
        table, wording = listing.table, ("unknown-class", "a class", "classes")
        packed = indices(table, column, find_range, names, wording, optional=True)
        rows = np.flatnonzero(packed != NONE)
        statements.begin(Origin(line.span, table.file))
        classes = np.divmod(packed[rows], len(names))
        points = listing.start + rows
        is_held = np.isin(points, scope.held_alternatives)
        statements.add([points], classes=classes, table_line=table.lines[rows], is_held=is_held)
        assigned += len(rows)
    if not assigned:
        _warn_of_silence(scope, line, line.node.column)


def columns_called(scope: Scope, line: Line[object], token: Token) -> list[tuple[Listing, int]]:
    name = read_name(token)
    columns = [(listing, listing.table.find(name)) for listing in scope.listings]
    found = [(listing, column) for listing, column in columns if column is not None]
    if not found:
        titles = [title for listing in scope.listings for title in listing.table.header if title]
        message = f"no table of alternatives has a column {shown(name)}"
        raise line.error(token, "no-such-column", message, suggest(name, titles, "columns"))
    return found


def _ranks(scope: Scope, listing: Listing, column: int) -> tuple[Ints, Floats, Ints]:
    """The alternatives that the column speaks of, with their values and lines."""
    table = listing.table
    for criterion in scope.criteria:
        if criterion.levels and table.find(criterion.name) == column:
            levels = level_indices(table, column, criterion).astype(np.float64)
            return listing.start + np.arange(len(table)), levels, table.lines
    rows = rows_ranked(table, column)
    ranked = table if len(rows) == len(table) else table.take(rows)
    criteria = [found for c in scope.criteria if (found := table.find(c.name)) is not None]
    return (
        listing.start + np.array(rows, dtype=np.int64),
        ranks_in(ranked, column, criteria),
        ranked.lines,
    )


def _warn_of_silence(scope: Scope, line: Line[object], column: Token) -> None:
    message = f"too few cells under {shown(read_name(column))} are filled to say anything"
    scope.log.warn("silent-column", message, line.at(column), "fill in more of them")
