"""Rows that are no entries: totals, weights, directions, thresholds, units, a second header.

Those of numbers are looked for at the two ends of a table. A finding that is sure is an error and
one that is not is a warning; both give the `skip rows` that leaves the rows out.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from prefdsl.frontend.names import fold, shown
from prefdsl.frontend.tables import row_tests as tests
from prefdsl.frontend.tables.header import matches
from prefdsl.frontend.tables.intervals import GAPS
from prefdsl.frontend.tables.table import MOST_CELL_ERRORS, Table
from prefdsl.ir.arrays import Bools, Floats
from prefdsl.ir.criteria import Points
from prefdsl.ir.diagnostics import Diagnostic, InputError

_TOTALS = re.compile(r"(grand )?totals?|sum|average|avg|mean")
_WEIGHTS = re.compile(r"\b(weight(s|ing)?|importance)\b")
_ROWS_AT_EACH_END = 6
_BODY_ROWS = 500
_TELLING_CELLS = 6
"""Fewer do not show a scale."""

WEIGHTS = "holds weights"
DIRECTIONS = "holds directions"
SUMMARY = "sums up the others"
SMALL = "is far below the others in every column, as thresholds or weights are"
SCALES = "spans every column, as a row of scales does"
WORDS = "has words where the others have values"
EMPTY = "has no values"
SECOND_TABLE = "starts a second table"


class OddRows(NamedTuple):
    first: int
    last: int
    what: str
    is_sure: bool = True


def label_column(table: Table, row: int, criteria: Collection[int]) -> int | None:
    """The row's first cell that holds something and is no criterion's."""
    others = (column for column in range(len(table.header)) if column not in criteria)
    return next((column for column in others if table.text(row, column)), None)


def label_of(table: Table, row: int, criteria: Collection[int]) -> str:
    column = label_column(table, row, criteria)
    return "" if column is None else table.text(row, column)


def rows_without_values(table: Table, columns: Sequence[int], is_bare: Bools) -> list[OddRows]:
    """`is_bare` marks the rows in which no criterion has a value, a `?` or an interval."""
    bare, entries = np.flatnonzero(is_bare).tolist(), np.flatnonzero(~is_bare)
    if table.row_number is None or not len(entries) or len(bare) > len(entries) + _ROWS_AT_EACH_END:
        return []
    found: list[OddRows] = []
    titles = [table.header[column] for column in columns]
    for row in bare:
        texts = [table.text(row, column) for column in columns]
        if len(columns) < 2 and not matches(texts, titles):
            continue
        has_words = any(text.lower() not in GAPS for text in texts)
        if has_words and entries[0] < row < entries[-1] and _is_new_table(table, row, columns):
            first = int(entries[entries < row][-1]) + 1  # with any caption
            return [
                *(odd for odd in found if odd.first < first),
                OddRows(first, len(table) - 1, SECOND_TABLE),
            ]
        found.append(OddRows(row, row, WORDS if has_words else EMPTY))
    return found


def _is_new_table(table: Table, row: int, columns: Sequence[int]) -> bool:
    """The rows below come again under the same names, as they do when they are normalised."""
    column = label_column(table, row + 1, columns)
    names = [] if column is None else table.texts(column)
    return bool(names) and names[row + 1] in names[:row]


def rows_of_odd_numbers(
    table: Table, columns: Sequence[int], values: Floats, are_alternatives: bool
) -> list[OddRows]:
    """`values` has the criteria that take numbers, and is not finite where a cell is no number."""
    rows = range(len(table) if len(table) > 2 else 0)
    ends = sorted({*rows[:_ROWS_AT_EACH_END], *rows[-_ROWS_AT_EACH_END:]})
    labels = {row: fold(label_of(table, row, columns)).rstrip(" :(%)") for row in ends}
    is_plain = np.isfinite(values).all(axis=1)
    # Only in a file, or in a frame with labels, is a row judged by its numbers alone.
    is_judged = (
        are_alternatives
        and table.takes_clauses
        and (table.row_number is not None or any(labels.values()))
    )
    is_body = is_plain.copy()
    is_body[ends] &= ~(tests.are_signs(values[ends]) | tests.are_shares(values[ends]))
    body = values[np.flatnonzero(is_body)[:_BODY_ROWS]]
    found = []
    for row, label in labels.items():
        if _WEIGHTS.fullmatch(label):
            is_share = 0 < values[row].sum() <= 1.005 or tests.are_shares(values[row])
            verdict = (WEIGHTS, True) if is_share or is_judged else None
        elif not is_plain[row] or not values.shape[1]:
            continue
        elif _TOTALS.fullmatch(label):
            verdict = (SUMMARY, True) if _sums_up(row, values, is_plain) else None
        else:
            verdict = _verdict(row, label, values, is_body, body) if is_judged else None
        if verdict and _is_named_once(table, row, columns):
            found.append(OddRows(row, row, *verdict))
    if is_judged:
        is_plain[[odd.first for odd in found]] = False
        is_suspect = bool(found or table.layout.skipped)
        small = _small_rows(values, np.flatnonzero(is_plain).tolist(), is_suspect)
        found += [odd for odd in small if _is_named_once(table, odd.first, columns)]
    return sorted(found)


def _sums_up(row: int, values: Floats, is_plain: Bools) -> bool:
    # One column is evidence enough in the last row, where totals belong.
    enough = np.all if row + 1 < len(values) else np.any
    sides = values[:row][is_plain[:row]], values[row + 1 :][is_plain[row + 1 :]]
    fits = (tests.is_sum_or_mean(values[row], side) for side in sides if len(side))
    return any(len(fit) and enough(fit) for fit in fits)


def _verdict(
    row: int, label: str, values: Floats, is_body: Bools, body: Floats
) -> tuple[str, bool] | None:
    own = values[row]
    if is_body[row]:
        if len(values) > _BODY_ROWS:
            return None
        inner = slice(row) if 2 * row >= len(values) else slice(row + 1, None)
        others = values[inner][is_body[inner]]
        return (SUMMARY, True) if len(others) and tests.is_statistic(own, others) else None
    if len(body) < 2 or tests.are_shares(body).any():
        return None
    if tests.are_signs(own):
        return (DIRECTIONS, True) if tests.holds_directions(own, body) else None
    if _WEIGHTS.search(label):
        return WEIGHTS, True
    if tests.is_off_scale(own, body):
        return WEIGHTS, body.size >= _TELLING_CELLS
    return (WEIGHTS, False) if tests.has_odd_sum(own, body) else None


def _small_rows(values: Floats, rows: list[int], is_suspect: bool) -> Iterator[OddRows]:
    for order in rows[:_BODY_ROWS], rows[: -_BODY_ROWS - 1 : -1]:
        for count in range(min(_ROWS_AT_EACH_END, len(order) - 3), 0, -1):
            block, body = values[order[:count]], values[order[count:]]
            if tests.are_small(block, body, is_suspect=is_suspect):
                yield from (OddRows(row, row, SMALL, False) for row in order[:count])
                break


def _is_named_once(table: Table, row: int, columns: Sequence[int]) -> bool:
    column = label_column(table, row, columns)
    return column is None or table.texts(column).count(table.text(row, column)) == 1


def rows_of_scales(table: Table, points: Points) -> list[OddRows]:
    """A first or last row such as `1-5, 0-100`, in a file that has no other interval."""
    if points.upper is None or table.row_number is None or points.values.shape[1] < 2:
        return []
    lows, highs = points.values, points.upper.values
    vague = np.flatnonzero((points.is_unknown & np.isfinite(lows)).any(axis=1)).tolist()
    if vague not in ([0], [len(table) - 1]) or len(table) < 3:
        return []
    (row,) = vague
    inside = (lows[row] <= lows) & (highs <= highs[row]) | np.isinf(lows)
    return [OddRows(row, row, SCALES, False)] if inside.all() else []


def diagnostics_of(table: Table, columns: Sequence[int], found: list[OddRows]) -> list[Diagnostic]:
    """A stated header row vouches for the numbers below it, so that a real entry can be kept."""
    places = table.places.tolist()
    skip = table.how_to_skip((places[odd.first], places[odd.last]) for odd in found)
    diagnostics = []
    for odd in sorted(found, key=lambda odd: not odd.is_sure)[:MOST_CELL_ERRORS]:
        column = label_column(table, odd.first, columns)
        row = "this row" if column is None else f"the row {shown(table.text(odd.first, column))}"
        hint, is_error = skip, odd.is_sure
        if odd.what in (WEIGHTS, DIRECTIONS, SUMMARY):
            is_error &= not table.layout.header_row
            if is_error and table.row_number:
                header = f"header row {table.row_number(table.header_line)}"
                hint += f"; if it is a row like the others, add {table.clause(header)}"
            elif is_error:
                hint += "; if it is a row like the others, rename it"
        if odd.what == SECOND_TABLE and table.row_number:
            hint += "; to read that one, name its `header row`"
        if odd.what == EMPTY:
            hint += "; if it is a row like the others, fill it in or write `?`"
        code = {SECOND_TABLE: "second-table", EMPTY: "empty-cell"}.get(odd.what, "summary-row")
        span = table.span(odd.first, columns[0] if column is None else column)
        severity = "error" if is_error else "warning"
        diagnostics.append(Diagnostic(code, f"{row} {odd.what}", span, hint, severity=severity))
    return diagnostics


def report(table: Table, columns: Sequence[int], found: list[OddRows]) -> None:
    diagnostics = diagnostics_of(table, columns, found) if found else []
    if any(each.severity == "error" for each in diagnostics):
        raise InputError(*diagnostics)
    for warning in diagnostics:
        table.warn(warning)
