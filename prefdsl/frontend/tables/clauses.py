"""How a file is laid out, as the clauses after its name or the options of a command state it."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from prefdsl.frontend.names import quoted
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span

NO_HEADER = 0
_RUN = re.compile(r"\s*([0-9]{1,9})\s*(?:(?:\.\.|-)\s*([0-9]{1,9})\s*)?")


class Layout(NamedTuple):
    """Rows count from 1, as a spreadsheet shows them, after any transposing."""

    sheet: str | None = None
    encoding: str | None = None
    transposed: bool = False
    header_row: int | None = None
    """None if the criteria's names must show it."""
    skipped: tuple[range, ...] = ()
    decimal: str | None = None
    """The decimal mark, "comma" or "point"."""
    gaps_are_unknown: bool = False

    def skipping(self, rows: Iterable[range]) -> "Layout":
        runs: list[range] = []
        for run in sorted([*self.skipped, *rows], key=lambda run: run.start):
            if runs and run.start <= runs[-1].stop:
                runs[-1] = range(runs[-1].start, max(runs[-1].stop, run.stop))
            else:
                runs.append(run)
        return self._replace(skipped=tuple(runs))

    def skip_clause(self) -> str:
        runs = (f"{run[0]}..{run[-1]}" if len(run) > 1 else str(run[0]) for run in self.skipped)
        return f"skip rows {', '.join(runs)}"

    def clauses(self) -> list[str]:
        stated = {
            f"sheet {quoted(self.sheet or '')}": self.sheet,
            f"encoding {quoted(self.encoding or '')}": self.encoding,
            "transposed": self.transposed,
            "no header": self.header_row == NO_HEADER,
            f"header row {self.header_row}": self.header_row,
            self.skip_clause(): self.skipped,
            f"decimal {self.decimal}": self.decimal,
            "missing unknown": self.gaps_are_unknown,
        }
        return [clause for clause, is_stated in stated.items() if is_stated]


UNSTATED = Layout()
Warn = Callable[[Diagnostic], None]


def ignore(warning: Diagnostic) -> None:
    """For a caller that has no place to show warnings."""


def row_run(text: str, span: Span | None) -> range:
    """`5` or `5..7`."""
    match = _RUN.fullmatch(text)
    run = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
    if not run or not run.start:
        message = f"{quoted(text)} is not a row's number, or a run of them"
        hint = "rows count from 1, and a run goes upwards, as in 5..7"
        raise InputError(Diagnostic("no-such-row", message, span, hint))
    return run


def layout_of_options(
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    no_header: bool = False,
    skip_rows: str | None = None,
    transposed: bool = False,
    missing: str | None = None,
) -> Layout:
    if header_row is not None:
        if no_header:
            message = "a table with no header has no header row"
            raise InputError(Diagnostic("usage", message, hint="give one of the two"))
        row_run(str(header_row), None)
    header_row = NO_HEADER if no_header else header_row
    layout = Layout(sheet, encoding, transposed, header_row, (), decimal, bool(missing))
    return layout.skipping(row_run(run, None) for run in (skip_rows or "").split(",") if run)


def clause_text(clause: str, is_in_spec: bool) -> str:
    """For a hint: the clause as a spec takes it, or else as the option of a command."""
    if is_in_spec:
        return f"`{clause}` after the file's name"
    option = re.sub(r"^(named|header|no|skip) ", r"\1-", clause).replace(", ", ",")
    return f"the option `--{option}`"
