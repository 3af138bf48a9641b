"""Finds the rows that are no entries. Those of numbers are looked for at a table's two ends."""

import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from prefdsl.frontend.names import fold
from prefdsl.frontend.tables import odd_rows as odd
from prefdsl.frontend.tables import row_tests as tests
from prefdsl.frontend.tables.header import matches
from prefdsl.frontend.tables.intervals import GAPS
from prefdsl.frontend.tables.notation import read_number
from prefdsl.frontend.tables.numbers import rough_numbers
from prefdsl.frontend.tables.odd_rows import OddRows, label_column, label_of
from prefdsl.frontend.tables.table import Table
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.points import Points

_TOTALS = re.compile(r"(grand )?totals?|sum|average|avg|mean")
WEIGHTS = re.compile(r"\b(weight(s|ing)?|importance)\b")
WEIGHTS_ABROAD = re.compile(
    r"gewicht(ung)?|weging|poids|pond[eé]ra[ct]i[oó]n|pes(os?|i)|wag[ai]|v[aá]h[ay]|v[ie]kt|vægt"
    r"|bobot|вес|权重|重み|가중치"
)
"""Nothing but its label tells a row of weights from 1 to 5 among scores from 1 to 5."""
_ROWS_AT_EACH_END = 6
_BODY_ROWS = 500
_TELLING_ROWS = 3
"""Fewer do not show a scale."""


IsValue = Callable[[str], bool]


def among_texts(
    table: Table, columns: Sequence[int], is_value: Sequence[IsValue], are_alternatives: bool
) -> list[OddRows]:
    """In a table whose cells cannot all be read."""
    found = rows_without_values(table, columns, is_value)
    rows = found[-1].first if found and found[-1].what == odd.SECOND_TABLE else len(table)
    values = np.array([rough_numbers(table, column)[:rows] for column in columns]).T
    values = values[:, np.isfinite(values).any(axis=0)]
    first_table = table if rows == len(table) else table.take(list(range(rows)))
    found += among_numbers(first_table, columns, values, are_alternatives)
    found += _lone_percentages(table, columns, values)
    return sorted({each.first: each for each in found}.values())


def _lone_percentages(table: Table, columns: Sequence[int], values: Floats) -> list[OddRows]:
    """The one row of a file that has `%` in its cells, if they add up to 100."""
    rows = [row for row, text in enumerate(table.texts(columns[0])[: len(values)]) if "%" in text]
    is_lone = table.row_number and len(rows) == 1 and tests.are_shares(values[rows[0]])
    return [OddRows(rows[0], rows[0], odd.WEIGHTS)] if is_lone else []


def rows_without_values(
    table: Table, columns: Sequence[int], is_value: Sequence[IsValue]
) -> list[OddRows]:
    """In a file, the rows in which no criterion has a value, a `?` or an interval."""
    bare = list(range(len(table) if table.row_number else 0))
    for column, can_read in zip(columns, is_value, strict=True):
        texts = table.texts(column) if bare else []
        unread = {text for text in {texts[row] for row in bare} - {"?"} if not can_read(text)}
        bare = [row for row in bare if texts[row] in unread]
    entries = np.setdiff1d(np.arange(len(table)), bare)
    if not len(entries) or len(bare) > len(entries) + _ROWS_AT_EACH_END:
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
                *(each for each in found if each.first < first),
                OddRows(first, len(table) - 1, odd.SECOND_TABLE),
            ]
        found.append(OddRows(row, row, odd.WORDS if has_words else odd.EMPTY))
    return found


def _is_new_table(table: Table, row: int, columns: Sequence[int]) -> bool:
    """The rows below come again under the same names, as they do when they are normalised."""
    column = label_column(table, row + 1, columns)
    names = [] if column is None else table.texts(column)
    return not set(names[:row]).isdisjoint(filter(None, names[row + 1 : row + 3]))


def among_numbers(
    table: Table, columns: Sequence[int], values: Floats, are_alternatives: bool
) -> list[OddRows]:
    """`values` has the criteria that take numbers, and NaN where a cell is no number."""
    rows = range(len(table) if len(table) > 2 else 0)
    ends = sorted({*rows[:_ROWS_AT_EACH_END], *rows[-_ROWS_AT_EACH_END:]})
    labels = {row: fold(label_of(table, row, columns)).rstrip(" :(%)") for row in ends}
    # Only in a file, or in a frame with labels, is a row judged by its numbers alone.
    is_judged = are_alternatives and table.takes_clauses
    is_judged &= table.row_number is not None or any(labels.values())
    is_plain = np.asarray(~np.isnan(values).any(axis=1))
    shares = [row for row in ends if is_judged and _has_shares(table, row, values[row])]
    is_body = is_plain.copy()
    is_body[ends] &= ~tests.are_signs(values[ends])
    is_body[shares] = False
    found = []
    for row, label in labels.items():
        verdict = None
        if WEIGHTS.fullmatch(label):
            if is_judged or 0 < values[row].sum() <= 1.005 or tests.are_shares(values[row]):
                verdict = odd.WEIGHTS, True
        elif _TOTALS.fullmatch(label):
            verdict = (odd.SUMMARY, True) if tests.sums_up(row, values) else None
        elif is_judged and values.shape[1] and (is_plain[row] or row in shares):
            verdict = _verdict(row, label, values, is_body)
        if is_judged and not verdict and WEIGHTS_ABROAD.fullmatch(label):
            verdict = odd.CALLED_WEIGHTS, False
        if verdict and _is_named_once(table, row, columns):
            found.append(OddRows(row, row, *verdict))
    if is_judged:
        is_plain[[each.first for each in found]] = False
        small = _small_rows(values, np.flatnonzero(is_plain), bool(found or table.layout.skipped))
        found += [each for each in small if _is_named_once(table, each.first, columns)]
    return sorted(found)


def _has_shares(table: Table, row: int, own: Floats) -> bool:
    """The spec may leave out some of the table's columns, and their weights with them."""
    own = own[~np.isnan(own)]
    if tests.are_shares(own):
        return True
    if not 0 < own.sum() < 1:
        return False
    readings = (read_number(table.text(row, column)) for column in range(len(table.header)))
    whole = np.array([float(reading.plain) for reading in readings if reading])
    return bool(tests.are_shares(whole))


def _verdict(row: int, label: str, values: Floats, is_body: Bools) -> tuple[str, bool] | None:
    """What the row holds, and whether that is sure. One outside the body has signs or shares."""
    if is_body[row]:
        if len(values) > _BODY_ROWS:
            return None
        inner = slice(row) if 2 * row >= len(values) else slice(row + 1, None)
        others = values[inner][is_body[inner]]
        if tests.is_statistic(values[row], others):
            return odd.SUMMARY, True
        if tests.are_flags(values[row], others):
            return odd.FLAGS, False
        is_outermost = row in (0, len(values) - 1)
        return (
            (odd.POINTS, False) if is_outermost and tests.are_points(values[row], others) else None
        )
    is_known = ~np.isnan(values[row])
    own, body = values[row, is_known], values[np.flatnonzero(is_body)[:_BODY_ROWS]][:, is_known]
    if len(body) < 2 or tests.are_shares(body).any():
        return None
    is_sure = len(body) >= _TELLING_ROWS
    if tests.are_signs(own):
        return (odd.DIRECTIONS, is_sure) if tests.holds_directions(own, body) else None
    if WEIGHTS.search(label):
        return odd.WEIGHTS, True
    if tests.is_off_scale(own, body):
        return odd.WEIGHTS, is_sure
    return (odd.WEIGHTS, False) if tests.has_odd_sum(own, body) else None


def _small_rows(values: Floats, rows: Ints, is_suspect: bool) -> Iterator[OddRows]:
    for order in rows[:_BODY_ROWS], rows[: -_BODY_ROWS - 1 : -1]:
        for count in range(min(_ROWS_AT_EACH_END, len(order) - 3), 0, -1):
            block, body = values[order[:count]], values[order[count:]]
            if tests.are_small(block, body, is_suspect=is_suspect):
                yield from (OddRows(row, row, odd.SMALL, False) for row in order[:count].tolist())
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
    return [OddRows(row, row, odd.SCALES, False)] if inside.all() else []
