"""A column of a table as numbers."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from prefdsl.frontend import numerals
from prefdsl.frontend.names import shown
from prefdsl.frontend.tables.notation import (
    OTHER_MARK,
    Reading,
    decimal_mark,
    read_number,
    seem_thousands,
)
from prefdsl.frontend.tables.percentages import in_criterion_units
from prefdsl.frontend.tables.table import MOST_CELL_ERRORS, Table
from prefdsl.ir.arrays import Floats
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.diagnostics import Diagnostic, InputError

_TRUTH = {"true": "1", "false": "0"}
_POINT_AND_THREE = re.compile(r"(?<![0-9])[1-9][0-9]{0,2}\.[0-9]{3}(?![0-9eE])")


class NumberColumns:
    """Some columns of one table, read together because one may show how another writes numbers."""

    def __init__(self, table: Table, columns: Sequence[int]) -> None:
        self._table, self._columns = table, columns
        self._marks: dict[str, str | None] = {}
        self._has_commas: bool | None = None

    def read(
        self, column: int, criterion: Criterion | None = None
    ) -> tuple[Floats, dict[int, str]]:
        """The values, and by row the exact text of those that a float cannot hold."""
        cells = self._table.columns[column]
        if isinstance(cells, np.ndarray):
            if numerals.all_within_limits(cells):
                return cells + 0.0, {}
        elif (values := numerals.plain_numbers(cells)) is not None and not self._in_doubt(cells):
            return values, numerals.spellings(cells, values)
        plain = self._plain_texts(column, criterion)
        values = np.array(list(map(float, plain)), dtype=np.float64) + 0.0
        return values, numerals.spellings(plain, values)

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

    def _plain_texts(self, column: int, criterion: Criterion | None) -> list[str]:
        texts = self._table.texts(column)
        readings = {text: read_number(_TRUTH.get(text.lower(), text)) for text in set(texts)}
        known = [reading for reading in readings.values() if reading]
        marks = {mark: self._mark(mark, known) for mark in {r.ambiguous for r in known} - {""}}
        unit = min({reading.unit for reading in known} - {""}, default="")
        plain: dict[str, str] = {}
        errors: list[Diagnostic] = []
        for row, text in enumerate(texts):
            if text not in plain:
                try:
                    plain[text] = self._plain(row, column, text, readings[text], marks, unit)
                except InputError as error:
                    errors += error.diagnostics
                    if len(errors) == MOST_CELL_ERRORS:
                        break
        if errors:
            raise InputError(*errors)
        numbers = [plain[text] for text in texts]
        if unit != "%":
            return numbers
        signed = {text for text, reading in readings.items() if reading and reading.unit}
        has_sign = [text in signed for text in texts]
        return in_criterion_units(numbers, has_sign, criterion, self._table, column)

    def _plain(
        self,
        row: int,
        column: int,
        text: str,
        reading: Reading | None,
        marks: dict[str, str | None],
        unit: str,
    ) -> str:
        def refuse(code: str, message: str, hint: str) -> InputError:
            return InputError(Diagnostic(code, message, self._table.span(row, column), hint))

        title = shown(self._table.header[column])
        declared = self._table.decimal_mark
        if not text:
            raise refuse(
                "empty-cell", f"{title} has no value here", "fill it in, or remove the row"
            )
        if reading is None:
            raise refuse(
                "not-a-number", f"{shown(text)} under {title} is not a number", _hint(text)
            )
        if reading.unit not in ("", unit):
            message = f"{title} mixes {unit} and {reading.unit}"
            raise refuse("not-a-number", message, "convert the column to one unit")
        if declared and (reading.decimal == OTHER_MARK[declared] or reading.grouping == declared):
            message = f"{shown(text)} does not have the decimal mark that the spec declares"
            raise refuse("not-a-number", message, f"write it with `{declared}`")
        plain = reading.plain
        if reading.ambiguous:
            mark = marks[reading.ambiguous]
            if mark is None:
                whole = plain.replace(".", "")
                message = f"{shown(text)} under {title} could be {plain} or {whole}"
                hint = f"write {whole} or {reading.ambiguous.join(plain.split('.'))}0"
                if self._table.separator or self._table.sheet:
                    hint += (
                        ", or put `decimal comma` or `decimal point` after the file's name"
                        " (--decimal for `init` and `score`)"
                    )
                raise refuse("ambiguous-number", message, hint)
            plain = reading.under(mark)
        if not numerals.within_limits(plain):
            raise InputError(numerals.beyond_limits(text, self._table.span(row, column)))
        return plain

    def _mark(self, mark: str, own: list[Reading]) -> str | None:
        """The spec's word comes first, then the column's own cells, then the other columns."""
        found = self._table.decimal_mark or decimal_mark(mark, own)
        if found == "":
            if mark not in self._marks:
                self._marks[mark] = decimal_mark(mark, self._all_readings())
            found = self._marks[mark]
        if found == "":
            separator = self._table.separator
            may_group = separator == ";" or (separator and seem_thousands([r.plain for r in own]))
            return "." if mark == "." and not may_group else None
        return found

    def _all_readings(self) -> Iterator[Reading]:
        for cells in self._text_columns():
            marked = {cell for cell in cells if "," in cell or "." in cell}
            yield from filter(None, map(read_number, marked))

    def _text_columns(self) -> list[Sequence[str]]:
        columns = (self._table.columns[column] for column in self._columns)
        return [cells for cells in columns if not isinstance(cells, np.ndarray)]


def _hint(text: str) -> str:
    if text.lower().lstrip("+-#") in ("", "?", "na", "n/a", "nan", "null", "inf", "infinity"):
        return "give it a finite value, or remove the row"
    if any(map(str.isdigit, text)):
        return "write the number alone, with no unit or remark"
    return "if the values are words, give the criterion `levels`, lowest first"
