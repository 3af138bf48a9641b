"""Cells that are not known: `?`, an interval, or a gap under `missing unknown`."""

import re
from collections.abc import Iterator

import numpy as np

from prefdsl.frontend.names import shown
from prefdsl.frontend.tables.notation import read_number
from prefdsl.frontend.tables.table import Cells, Table
from prefdsl.ir.arrays import Bools
from prefdsl.ir.criteria import Criterion

NOT_GIVEN = "\0?"
"""Stands for a criterion that a profile leaves out. Unlike `?`, any criterion takes it."""
GAPS = frozenset(("", "-", "–", "—", "na", "n/a", "n.a.", "#n/a", "nan", "null"))
"""How people and programs leave out a value, in lower case."""
SAYS_NOTHING = GAPS | {"?"}
"""How they leave out a rank or a class."""

_BETWEEN_ENDS = re.compile(r"(?<!\.)\.\.(?!\.)|(?<=[^-–—−\s])\s{0,3}[-–—−]")
_LONGEST_INTERVAL = 250
_DAY_AND_MONTH = re.compile(r"0[0-9]-[0-9]{2}")


def is_open(text: str, table: Table) -> bool:
    """Whether the cell stands for the whole range."""
    return text in ("?", NOT_GIVEN) or (table.gaps_are_unknown and text.lower() in GAPS)


def splits(text: str) -> Iterator[tuple[str, str]]:
    """Each way to cut the text at `..` or at a dash."""
    for mark in _BETWEEN_ENDS.finditer(text if len(text) <= _LONGEST_INTERVAL else ""):
        yield text[: mark.start()].strip(), text[mark.end() :].strip()


def number_ends(text: str, unit: str = "") -> tuple[str, ...]:
    """The two ends of an interval of numbers. Any other text is its own one end."""
    for ends in () if _DAY_AND_MONTH.fullmatch(text) else splits(text):
        low, high = (read_number(end, unit) for end in ends)
        if low and high:
            # The sign in `10-20%` or `$5-8` is meant for both.
            return ends[0] + high.sign * (not low.sign), ends[1] + low.sign * (not high.sign)
    return (text,)


def with_ends_apart(cells: Cells, unit: str) -> Cells:
    """One cell for a number, two in a row for an interval, and none for `?`."""
    ends = {
        text: () if is_open(text, cells.table) else number_ends(text, unit)
        for text in set(cells.texts)
    }
    rows = [row for row, text in zip(cells.rows, cells.texts, strict=True) for _ in ends[text]]
    return cells._replace(texts=[end for text in cells.texts for end in ends[text]], rows=rows)


def refuse_unfit(cells: Cells, criterion: Criterion, unknown: Bools, backwards: Bools) -> None:
    """An interval must go upwards, and only a direction tells which of its ends is the better."""
    for row in np.flatnonzero(backwards).tolist():
        message = f"{shown(cells.texts[row])} under {cells.title} does not go upwards"
        raise cells.refusal(row, "reversed-range", message, "put the lower end first")
    for row in () if criterion.direction else np.flatnonzero(unknown).tolist():
        if cells.texts[row] != NOT_GIVEN:
            message = f"this value of {shown(criterion.name)} is not known, and it has no direction"
            hint = "give one value: only an `increasing` or `decreasing` criterion can do without"
            raise cells.refusal(row, "unknown-cell", message, hint)


def gap_hint(table: Table, criterion: Criterion | None) -> str:
    if criterion is None or not criterion.direction:
        return "fill it in, or remove the row"
    hint = "fill it in, or write `?` if it is not known"
    if table.takes_clauses:
        hint += f"; {table.clause('missing unknown')} does that for every gap"
    return hint
