"""A table by columns, whatever it was read from, that can point at any of its cells."""

import copy
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from prefdsl.frontend.names import fold, shown, suggest
from prefdsl.frontend.numerals import number_text
from prefdsl.frontend.tables.clauses import Layout, Warn, clause_text, ignore
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span

Column: TypeAlias = Sequence[str] | Floats
"""Only a data frame or an array gives floats."""
Locate: TypeAlias = Callable[[int, int], Span]
"""From a line and a column's index to the cell's place."""

_SEPARATOR = re.compile(r"(?<=[^\W_])[ _-]++(?=[^\W\d])|(?<=[^\W\d_])[ _-]++(?=\d)")

MOST_CELL_ERRORS = 5
"""For one column: more would repeat the same cause."""
UNCALCULATED = "(formula with no result)"
"""What a workbook's cell reads as if no spreadsheet has calculated it."""


class Table:
    def __init__(
        self,
        file: str,
        header: Sequence[str],
        columns: Sequence[Column],
        lines: Ints,
        locate: Locate | None = None,
        header_line: int = 0,
    ) -> None:
        self.file, self.columns, self.lines, self.header_line = file, columns, lines, header_line
        self.header = [" ".join(title.split()) for title in header]
        self.locate = locate or cell_of(file)
        self.places = lines
        """What `locate` takes for each row: its line or, if it is transposed, its column."""
        self.row_number: Callable[[int], int] | None = None
        """In a file: from a place to the number that `skip rows` takes."""
        self.advice: Callable[[], str] = str
        """What to say of a missing column, if the layout may be the cause."""
        self.warn: Warn = ignore
        self.separator = ""
        self.sheet = ""
        """Given for a workbook, whose numbers come as they are stored and not as they are shown."""
        self.decimal_mark = ""
        """As the spec declares it; empty if the cells must show it."""
        self.gaps_are_unknown = False
        self.layout = Layout()
        self.takes_clauses = False
        """It is a file or a frame, and not typed into a spec."""
        self.is_in_spec = True
        """False if a command names it, whose options then stand for the clauses."""

    def __len__(self) -> int:
        return len(self.lines)

    def span(self, row: int, column: int) -> Span:
        return self.locate(int(self.places[row]), column)

    def clause(self, clause: str) -> str:
        """For a hint."""
        return clause_text(clause, self.is_in_spec)

    def skipping(self, runs: Iterable[tuple[int, int]]) -> Layout:
        """The layout that leaves out these runs of rows too, each given by its two places."""
        number = self.row_number or int
        return self.layout.skipping(range(number(top), number(end) + 1) for top, end in runs)

    def how_to_skip(self, runs: Iterable[tuple[int, int]]) -> str:
        if self.row_number is None:
            return "remove it"
        return f"leave it out with {self.clause(self.skipping(runs).skip_clause())}"

    def cells(self, column: int) -> "Cells":
        return Cells(self, column, self.texts(column), range(len(self)))

    def texts(self, column: int) -> list[str]:
        cells = self.columns[column]
        if isinstance(cells, np.ndarray):
            return list(map(number_text, cells.tolist()))
        return list(map(str.strip, cells))

    def text(self, row: int, column: int) -> str:
        cell = self.columns[column][row]
        return cell.strip() if isinstance(cell, str) else number_text(float(cell))

    def retitle(self, header: list[str]) -> None:
        self.header = header
        vars(self).pop("_by_title", None)

    def find(self, name: str) -> int | None:
        found = self._by_title.get(title_key(name), [])
        if len(found) > 1:
            found = [column for column in found if fold(self.header[column]) == fold(name)] or found
        if len(found) > 1:
            message = f"more than one column is called {shown(name)}"
            if "" in self.header[found[0] : found[1]]:
                message += ", as a second table stands beside the first"
            span = self.locate(self.header_line, found[1])
            raise InputError(Diagnostic("duplicate-column", message, span, "rename all but one"))
        if found:
            self.refuse_uncalculated(found[0])
        return found[0] if found else None

    def refuse_uncalculated(self, column: int) -> None:
        cells = self.columns[column] if self.sheet else ()
        if isinstance(cells, list) and UNCALCULATED in cells:
            message = f"the formula under {shown(self.header[column])} was never calculated"
            hint = "open the workbook in a spreadsheet program, and save it"
            span = self.span(cells.index(UNCALCULATED), column)
            raise InputError(Diagnostic("empty-cell", message, span, hint))

    def require(self, *wanted: tuple[str, Span]) -> list[int]:
        """The columns with these names; each comes with the place that asks for it."""
        found = [self.find(name) for name, _ in wanted]
        for index, ((name, _), column) in enumerate(zip(wanted, list(found), strict=True)):
            # A column serves the one name that spells it, not also another that is close.
            if column is not None and found.count(column) > 1:
                found[index] = column if fold(name) == fold(self.header[column]) else None
        spare = [title for column, title in enumerate(self.header) if title and column not in found]
        missing = [
            Diagnostic(
                "missing-column",
                f"the table has no column {shown(name)}",
                span,
                suggest(
                    name, spare, "other columns" if len(spare) < len(self.header) else "columns"
                ),
            )
            for (name, span), column in zip(wanted, found, strict=True)
            if column is None
        ]
        if missing and (advice := self.advice()):
            raise InputError(replace(missing[0], hint=advice))
        if missing:
            raise InputError(*missing[:MOST_CELL_ERRORS])
        return [column for column in found if column is not None]

    def take(self, rows: list[int]) -> "Table":
        taken = copy.copy(self)
        taken.lines, taken.places = self.lines[rows], self.places[rows]
        taken.columns = [
            cells[rows] if isinstance(cells, np.ndarray) else [cells[row] for row in rows]
            for cells in self.columns
        ]
        return taken

    @cached_property
    def _by_title(self) -> dict[str, list[int]]:
        columns: dict[str, list[int]] = {}
        for column, title in enumerate(self.header):
            columns.setdefault(title_key(title), []).append(column)
        return columns


class Cells(NamedTuple):
    """Texts from one column, and the row that each comes from."""

    table: Table
    column: int
    texts: list[str]
    rows: Sequence[int]

    @property
    def title(self) -> str:
        return shown(self.table.header[self.column])

    def span(self, at: int) -> Span:
        return self.table.span(self.rows[at], self.column)

    def refusal(self, at: int, code: str, message: str, hint: str) -> InputError:
        return InputError(Diagnostic(code, message, self.span(at), hint))


def cell_of(file: str) -> Locate:
    return lambda line, column: Span(file, line, column + 1)


@lru_cache(maxsize=4096)
def title_key(title: str) -> str:
    """`Fuel use`, `fuel_use` and `FUEL-USE` head the same column."""
    return _SEPARATOR.sub("", fold(title))
