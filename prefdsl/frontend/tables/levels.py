"""Cells that name one of a list: a level, a class, an option or an alternative."""

from collections.abc import Callable, Sequence

import numpy as np

from prefdsl.frontend.names import Names, shown, suggest
from prefdsl.frontend.numerals import value_key
from prefdsl.frontend.tables.intervals import GAPS, SAYS_NOTHING, gap_hint, is_open, splits
from prefdsl.frontend.tables.numbers import Numbers
from prefdsl.frontend.tables.table import MOST_CELL_ERRORS, Table
from prefdsl.ir.arrays import Ints
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.diagnostics import Diagnostic, InputError
from prefdsl.ir.statements import NONE


def ordered_finder(names: Sequence[str]) -> Callable[[str], int | None]:
    """Finds a level or a class. These are often numbers, which a spreadsheet may save as 2.0."""
    by_name = Names(names)
    by_value = {value_key(name).loose: index for index, name in enumerate(names)}

    def find(text: str) -> int | None:
        index = by_name.find(text)
        is_clear = len(by_value) == len(names)
        return by_value.get(value_key(text).loose) if index is None and is_clear else index

    return find


def level_indices(table: Table, column: int, criterion: Criterion) -> Ints:
    return _level_codes(table, column, criterion, ordered_finder(criterion.levels))


def _level_codes(
    table: Table, column: int, criterion: Criterion, find: Callable[[str], int | None]
) -> Ints:
    wording = "unknown-level", f"a level of {shown(criterion.name)}", "levels"
    hint = gap_hint(table, criterion)
    return indices(table, column, find, criterion.levels, wording, hint_for_gaps=hint)


def indices(
    table: Table,
    column: int,
    find: Callable[[str], int | None],
    names: Sequence[str],
    wording: tuple[str, str, str],
    *,
    optional: bool = False,
    hint_for_gaps: str = "",
) -> Ints:
    """Each cell's place among the names. The wording is a code, "a thing" and "things"."""
    code, singular, plural = wording
    texts = table.texts(column)
    found: dict[str, int] = {}
    errors: list[Diagnostic] = []
    for text in dict.fromkeys(texts):
        index = find(text)
        if index is not None or (optional and text.lower() in SAYS_NOTHING):
            found[text] = NONE if index is None else index
        elif len(errors) < MOST_CELL_ERRORS:
            span = table.span(texts.index(text), column)
            hint = hint_for_gaps if text.lower() in GAPS else ""
            if text:
                message, hint = (
                    f"{shown(text)} is not {singular}",
                    hint or suggest(text, names, plural),
                )
                errors.append(Diagnostic(code, message, span, hint))
            else:
                message = f"{shown(table.header[column])} has no value here"
                errors.append(
                    Diagnostic("empty-cell", message, span, hint or f"fill in {singular}")
                )
    if errors:
        raise InputError(*errors)
    return np.fromiter(map(found.__getitem__, texts), np.int64, len(texts))


def level_ends(table: Table, column: int, criterion: Criterion) -> list[Numbers]:
    find = ends_finder(criterion.levels)

    def find_or_open(text: str) -> int | None:
        found = find(text)
        return NONE if found is None and is_open(text, table) else found

    packed = _level_codes(table, column, criterion, find_or_open)
    ends = np.divmod(packed, len(criterion.levels))
    low, high = np.where(packed == NONE, [[-np.inf], [np.inf]], ends)
    return [(low, {}), (high, {})]


def ends_finder(levels: Sequence[str]) -> Callable[[str], int | None]:
    """Finds both ends, packed into one number. A level's own name comes first."""
    find, count = ordered_finder(levels), len(levels)

    def find_ends(text: str) -> int | None:
        if (level := find(text)) is not None:
            return level * count + level
        pairs = [(find(low), find(high)) for low, high in splits(text)]
        packed = [low * count + high for low, high in pairs if low is not None and high is not None]
        return packed[0] if len(packed) == 1 else None

    return find_ends
