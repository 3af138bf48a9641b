"""Columns as CSV text in which a spreadsheet finds no formula."""

import csv
import io
import re

from prefdsl.render.blocks import Cell, Columns

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")


def csv_text(columns: Columns) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_inert, columns))
    writer.writerows(zip(*map(_inert_column, columns.values()), strict=True))
    return text.getvalue()


def _inert_column(column: list[Cell]) -> list[Cell]:
    texts = {cell for cell in column if isinstance(cell, str)}
    changed: dict[Cell, Cell] = {text: safe for text in texts if (safe := _inert(text)) is not text}
    return [changed.get(cell, cell) for cell in column] if changed else column


def _inert(cell: Cell) -> Cell:
    """A leading apostrophe makes a spreadsheet take the cell as text."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell
