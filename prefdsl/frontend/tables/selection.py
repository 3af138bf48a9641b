"""Which part of a file is asked for. A reader keeps no more than that, and stops when it has it."""

from collections.abc import Sequence
from typing import NamedTuple

from prefdsl.frontend.numerals import ValueKey, value_key
from prefdsl.frontend.tables.table import UNCALCULATED, Table
from prefdsl.ir.diagnostics import Span


class Where:
    """Passes the cells that may mean one value, and remembers what it was shown."""

    def __init__(self, title: str, asked_at: Span, value: str) -> None:
        self._title, self._asked_at = title, asked_at
        self.key = value_key(value)
        self.seen: dict[str, ValueKey] = {}

    def column_in(self, table: Table) -> int:
        return table.require((self._title, self._asked_at))[0]

    def passes(self, text: str) -> bool:
        if text == UNCALCULATED:
            return True  # Its row is kept, to be refused with its place.
        if text not in self.seen:
            self.seen[text] = value_key(text)
        return self.seen[text].loose == self.key.loose


class Selection(NamedTuple):
    columns: Sequence[str] = ()
    """Their names help to find the header, the separator and the sheet."""
    sheet: str | None = None
    where: Where | None = None
    most_rows: int | None = None
    decimal: str | None = None
    """The decimal mark, "comma" or "point", if it is declared."""
    gaps_are_unknown: bool = False
