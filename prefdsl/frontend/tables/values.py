"""From columns of a table to points, and to indices into lists of names."""

from collections.abc import Callable, Sequence

import numpy as np

from prefdsl.frontend.names import Names, shown, suggest
from prefdsl.frontend.numerals import value_key
from prefdsl.frontend.tables.numbers import NumberColumns
from prefdsl.frontend.tables.percentages import refuse_stored_fractions
from prefdsl.frontend.tables.summary_rows import refuse_summary_row
from prefdsl.frontend.tables.table import MOST_CELL_ERRORS, Table
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.criteria import Criterion, Points
from prefdsl.ir.diagnostics import Diagnostic, InputError, Label
from prefdsl.ir.statements import NONE

SAYS_NOTHING = ("", "-", "na", "n/a", "#n/a", "nan")
"""How people and programs leave out a rank or a class."""


def points_in(table: Table, criteria: Sequence[Criterion], columns: Sequence[int]) -> Points:
    numeric = [column for column, c in zip(columns, criteria, strict=True) if not c.levels]
    numbers = NumberColumns(table, numeric)
    values = np.zeros((len(table), len(criteria)))
    spelled: dict[int, dict[int, str]] = {}
    errors: list[Diagnostic] = []
    for index, (criterion, column) in enumerate(zip(criteria, columns, strict=True)):
        try:
            if criterion.levels:
                values[:, index] = level_indices(table, column, criterion)
                continue
            values[:, index], spelled[index] = numbers.read(column, criterion)
            if table.sheet and isinstance(table.columns[column], np.ndarray):
                refuse_stored_fractions(values[:, index], criterion, table, column)
            if criterion.declared_range:
                errors += _outside_range(table, column, criterion, values[:, index])
        except InputError as error:
            errors += error.diagnostics
    if errors:
        raise InputError(*errors)
    refuse_summary_row(table, values, columns)
    longest = max((len(text) for texts in spelled.values() for text in texts.values()), default=0)
    if not longest:
        return Points(values)
    exact = np.zeros(values.shape, dtype=f"S{longest}")
    for index, texts in spelled.items():
        exact[list(texts), index] = list(texts.values())
    return Points(values, spelled=exact)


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
    what = f"a level of {shown(criterion.name)}"
    find = ordered_finder(criterion.levels)
    return indices(table, column, find, criterion.levels, ("unknown-level", what, "levels"))


def indices(
    table: Table,
    column: int,
    find: Callable[[str], int | None],
    names: Sequence[str],
    wording: tuple[str, str, str],
    *,
    optional: bool = False,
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
            unknown = Diagnostic(
                code, f"{shown(text)} is not {singular}", span, suggest(text, names, plural)
            )
            message = f"{shown(table.header[column])} has no value here"
            errors.append(
                unknown if text else Diagnostic("empty-cell", message, span, f"fill in {singular}")
            )
    if errors:
        raise InputError(*errors)
    return np.fromiter(map(found.__getitem__, texts), np.int64, len(texts))


def _outside_range(
    table: Table, column: int, criterion: Criterion, values: Floats
) -> list[Diagnostic]:
    outside = np.flatnonzero((values < criterion.low) | (values > criterion.high))
    declared = f"the range {criterion.show_range()} of {shown(criterion.name)}"
    hint = "correct the value, or widen the range"
    if not criterion.span.line:  # It comes from a saved model.
        hint += " in the spec or leave it undeclared, and save the model again"
    return [
        Diagnostic(
            "out-of-range",
            f"{criterion.show(values[row])} is outside {declared}",
            table.span(row, column),
            hint,
            (Label(criterion.span, "the range is declared here"),),
        )
        for row in outside[:MOST_CELL_ERRORS].tolist()
    ]
