"""Which part of a file is asked for. A reader keeps no more than that, and stops when it has it."""

from collections.abc import Sequence
from typing import NamedTuple

from prefdsl.frontend.tables.clauses import UNSTATED, Layout, Warn, ignore
from prefdsl.frontend.tables.conditions import Where
from prefdsl.frontend.tables.table import Table
from prefdsl.ir.diagnostics import Span


class Selection(NamedTuple):
    columns: Sequence[str] = ()
    """Their names help to find the header, the separator and the sheet."""
    layout: Layout = UNSTATED
    where: Where | None = None
    most_rows: int | None = None
    warn: Warn = ignore
    named_at: Span = Span("")
    """It has a line if a spec names the table, and none if a command does."""

    def apply_to(self, table: Table) -> None:
        table.layout, table.warn = self.layout, self.warn
        table.takes_clauses, table.is_in_spec = True, self.named_at.line > 0
        table.gaps_are_unknown = self.layout.gaps_are_unknown
        if self.layout.decimal:
            table.decimal_mark = "," if self.layout.decimal == "comma" else "."
