"""A column of a table as numbers."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from prefdsl.frontend import numerals
from prefdsl.frontend.names import quoted, shown
from prefdsl.frontend.tables.cells import Stored
from prefdsl.frontend.tables.intervals import GAPS, gap_hint, number_ends
from prefdsl.frontend.tables.notation import (
    OTHER_MARK,
    Reading,
    decimal_mark,
    read_number,
    seem_thousands,
    unit_of,
)
from prefdsl.frontend.tables.percentages import in_criterion_units
from prefdsl.frontend.tables.table import MOST_CELL_ERRORS, Cells, Table
from prefdsl.ir.arrays import Floats
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.diagnostics import Diagnostic, InputError

_TRUTH = {"true": "1", "false": "0"}
_POINT_AND_THREE = re.compile(r"(?<![0-9])[1-9][0-9]{0,2}\.[0-9]{3}(?![0-9eE])")
_DATE = re.compile(r"\d+([-/.])\d+\1\d+|0\d-\d\d|\d\d?[-.] ?[^\W\d]{3}|[^\W\d]{3}[- ]\d\d")

Numbers = tuple[Floats, dict[int, str]]
"""The values, and by position the exact text of those that a float cannot hold."""


class NumberColumns:
    """Some columns of one table, read together because one may show how another writes numbers."""

    def __init__(self, table: Table, columns: Sequence[int]) -> None:
        self._table, self._columns = table, columns
        self._marks: dict[str, str | None] = {}
        self._has_commas: bool | None = None

    def read(self, column: int, criterion: Criterion | None = None) -> Numbers:
        return self.read_plain(column) or self.read_cells(self._table.cells(column), criterion)

    def read_plain(self, column: int) -> Numbers | None:
        """The quick, usual case; None unless every cell is surely a plain number."""
        cells = self._table.columns[column]
        if isinstance(cells, np.ndarray):
            return (cells + 0.0, {}) if numerals.all_within_limits(cells) else None
        values = numerals.plain_numbers(cells)
        if values is None or self._in_doubt(cells):
            return None
        return values, numerals.spellings(cells, values)

    def read_cells(self, cells: Cells, criterion: Criterion | None) -> Numbers:
        unit = criterion.unit if criterion else ""
        readings = {text: _reading(text, unit) for text in set(cells.texts)}
        readings |= {text: Reading(text) for text in self._stored(cells) if readings.get(text)}
        known = [reading for reading in readings.values() if reading]
        marks = {mark: self._mark(mark, known) for mark in {r.ambiguous for r in known} - {""}}
        sign = min({reading.sign for reading in known} - {""}, default="")
        plain: dict[str, str] = {}
        errors: list[Diagnostic] = []
        for at, text in enumerate(cells.texts):
            if text not in plain:
                try:
                    if (reading := readings[text]) is None:
                        raise _no_number(cells, at, criterion)
                    plain[text] = _plain(cells, at, reading, marks, sign)
                except InputError as error:
                    errors += error.diagnostics
                    if len(errors) == MOST_CELL_ERRORS:
                        break
        if errors:
            raise InputError(*errors)
        numbers = [plain[text] for text in cells.texts]
        if sign == "%":
            signed = {text for text, reading in readings.items() if reading and reading.sign}
            has_sign = [text in signed for text in cells.texts]
            numbers = in_criterion_units(numbers, has_sign, criterion, cells)
        values = np.array(list(map(float, numbers)), dtype=np.float64) + 0.0
        return values, numerals.spellings(numbers, values)

    def _stored(self, cells: Cells) -> set[str]:
        column = self._table.columns[cells.column]
        if isinstance(column, np.ndarray):
            return set(cells.texts)
        return {str(cell) for cell in column if isinstance(cell, Stored)}

    def _in_doubt(self, cells: Sequence[str]) -> bool:
        if self._table.separator and seem_thousands(cells):
            return True
        return self._points_may_group() and bool(
            self._table.decimal_mark or _POINT_AND_THREE.search(" ".join(cells))
        )

    def _points_may_group(self) -> bool:
        if self._table.decimal_mark:
            return self._table.decimal_mark == ","
        if self._has_commas is None:
            self._has_commas = any("," in "".join(cells) for cells in self._text_columns())
        return self._has_commas or self._table.separator == ";"

    def _mark(self, mark: str, own: list[Reading]) -> str | None:
        """The spec's word comes first, then the column's own cells, then the other columns."""
        found = self._table.decimal_mark or decimal_mark(mark, own)
        if found == "":
            if mark not in self._marks:
                self._marks[mark] = decimal_mark(mark, self._all_readings())
            found = self._marks[mark]
            # Hands mix their marks, but hardly in sums of money, which have no third decimal.
            if found is None and all(r.sign not in ("", "%") for r in own if r.ambiguous == mark):
                return OTHER_MARK[mark]
        if found == "":
            separator = self._table.separator
            may_group = separator == ";" or (separator and seem_thousands([r.plain for r in own]))
            return "." if mark == "." and not may_group else None
        return found

    def _all_readings(self) -> Iterator[Reading]:
        for cells in self._text_columns():
            marked = {cell for cell in cells if "," in cell or "." in cell}
            ends = (end for cell in marked for end in number_ends(cell))
            yield from filter(None, map(read_number, ends))

    def _text_columns(self) -> list[Sequence[str]]:
        columns = (self._table.columns[column] for column in self._columns)
        return [cells for cells in columns if not isinstance(cells, np.ndarray)]


def _reading(text: str, unit: str) -> Reading | None:
    return read_number(_TRUTH.get(text.lower(), text), unit)


def is_amount(text: str) -> bool:
    """Whether it is a number or an interval, in whatever unit."""
    if text.isascii() and text.replace(".", "", 1).isdigit():
        return True
    unit = unit_of(text)
    return bool(_reading(text, unit) or number_ends(text, unit)[1:])


def rough_numbers(table: Table, column: int) -> Floats:
    """Without regard to marks and units, to tell rows apart. NaN where a cell is no number."""
    cells = table.columns[column]
    if isinstance(cells, np.ndarray):
        return cells
    if (values := numerals.plain_numbers(cells)) is not None:
        return values
    texts = table.texts(column)
    readings = {text: _reading(text, unit_of(text)) for text in {*texts}}
    found = {
        text: float(reading.under(reading.ambiguous and (table.decimal_mark or ".")))
        for text, reading in readings.items()
        if reading and numerals.within_limits(reading.plain)
    }
    return np.array([found.get(text, np.nan) for text in texts])


def _plain(cells: Cells, at: int, reading: Reading, marks: dict[str, str | None], sign: str) -> str:
    """The number with a decimal point and nothing else. `sign` is the column's currency or `%`."""
    table, text, plain = cells.table, cells.texts[at], reading.plain
    declared = table.decimal_mark
    if reading.sign not in ("", sign):
        message = f"{cells.title} mixes {sign} and {reading.sign}"
        raise cells.refusal(at, "not-a-number", message, "convert the column to one unit")
    if declared and (reading.decimal == OTHER_MARK[declared] or reading.grouping == declared):
        message = f"{shown(text)} does not have the decimal mark that the spec declares"
        raise cells.refusal(at, "not-a-number", message, f"write it with `{declared}`")
    if reading.ambiguous:
        mark = marks[reading.ambiguous]
        if mark is None:
            whole = plain.replace(".", "")
            message = f"{shown(text)} under {cells.title} could be {plain} or {whole}"
            hint = f"write {whole} or {reading.ambiguous.join(plain.split('.'))}0"
            if table.takes_clauses:
                clause = "decimal comma" if reading.ambiguous == "." else "decimal point"
                hint += f"; {table.clause(clause)} reads it as {whole}"
            raise cells.refusal(at, "ambiguous-number", message, hint)
        plain = reading.under(mark)
    if not numerals.within_limits(plain):
        raise InputError(numerals.beyond_limits(text, cells.span(at)))
    return plain


def _no_number(cells: Cells, at: int, criterion: Criterion | None) -> InputError:
    text, unit = cells.texts[at], unit_of(cells.texts[at])
    if not text:
        message = f"{cells.title} has no value here"
        return cells.refusal(at, "empty-cell", message, gap_hint(cells.table, criterion))
    if text.lower() in GAPS:
        hint = gap_hint(cells.table, criterion)
    elif text.lower().lstrip("+-") in ("?", "inf", "infinity"):
        hint = "give it a finite value, or remove the row"
    elif _DATE.fullmatch(text):
        hint = "a spreadsheet turns `1-3` into a date; write an interval as `1..3`"
    elif criterion and criterion.unit and unit:
        hint = f"convert it to {shown(criterion.unit)}, the criterion's unit"
    elif criterion and unit:
        hint = f"give the criterion `unit {quoted(unit)}`, or write the number alone"
    elif any(map(str.isdigit, text)):
        hint = "write the number alone, with no remark, or an interval such as `100..130`"
    else:
        hint = "if the values are words, give the criterion `levels`, lowest first"
    message = f"{shown(text)} under {cells.title} is not a number"
    return cells.refusal(at, "not-a-number", message, hint)
