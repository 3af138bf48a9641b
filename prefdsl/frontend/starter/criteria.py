"""The criterion that a column can be, or the remark that it gets."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from prefdsl.frontend.names import fold, quoted, write_name
from prefdsl.frontend.starter.guesses import (
    NO_GUESS,
    Guess,
    guess_direction,
    in_known_order,
    is_spent,
    is_verdict,
)
from prefdsl.frontend.starter.leanings import Leaning
from prefdsl.frontend.starter.remarks import Remarks
from prefdsl.frontend.starter.roles import holds_amounts, left_out
from prefdsl.frontend.tables.intervals import GAPS, number_ends
from prefdsl.frontend.tables.notation import read_number, unit_of
from prefdsl.frontend.tables.numbers import NumberColumns
from prefdsl.frontend.tables.table import Table
from prefdsl.frontend.tables.values import column_ends
from prefdsl.ir.arrays import Floats
from prefdsl.ir.criteria import Criterion, Direction
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span

_MOST_LEVELS = 9
_UNITS_SAMPLED = 500
_SIGN = {1: "increasing", -1: "decreasing"}


@dataclass
class Proposal:
    """A table of pairs or of choices may have several columns for one criterion."""

    title: str
    columns: list[int]
    remarks: Remarks
    direction: Guess
    unit: str = ""
    levels: list[str] = field(default_factory=list)
    is_ordered: bool = True
    values: Floats = field(default_factory=lambda: np.zeros(0))
    """The known numbers, and the ends of the intervals."""
    has_gaps: bool = False
    is_linear: bool = False
    range: str = ""
    remark: str = ""
    """If it is left out, the comment that stands in its place."""
    fault: Diagnostic | None = None

    def line(self) -> str:
        name = write_name(self.title)
        if self.remark:
            return self.remark
        if not self.is_ordered:
            words = ", ".join(map(one_line_name, self.levels))
            return (
                f"criterion {name} categories {words}  # GUESS: if they have an order, use `levels`"
            )
        parts = [f"criterion {name} {_SIGN[self.direction.sign]}", "linear" * self.is_linear]
        parts += [f"levels {order_text(self.levels)}" if self.levels else self.range]
        parts += [f"unit {quoted(self.unit)}" * bool(self.unit)]
        text = " ".join(filter(None, parts))
        if fault := self.fault:
            line = fault.span.line if fault.span else 0
            return f"# {text}  # left out for line {line}: {fault.message}; {fault.hint}"
        return f"{text}  # GUESS, {self.direction.reason}"

    @property
    def is_used(self) -> bool:
        return not (self.remark or self.fault)


def proposal(
    title: str,
    columns: list[int],
    remarks: Remarks,
    leaning: Leaning,
    table: Table,
    numbers: NumberColumns,
) -> Proposal:
    direction = remarks.direction or guess_direction(title + remarks.description, leaning)
    found = Proposal(title, columns, remarks, direction)
    plain = [numbers.read_plain(column) for column in columns]
    if all(plain) and not (table.sheet and "%" in remarks.unit):
        found.values = np.concatenate([each[0] for each in plain if each])
        if np.ptp(found.values):
            return _with_unit(found, remarks.unit)
    texts = [text for column in columns for text in table.texts(column)]
    counts = Counter(texts)
    gaps = sum(count for text, count in counts.items() if text.lower() in GAPS)
    words = distinct([text for text in counts if text.lower() not in GAPS and text != "?"])
    found.has_gaps = gaps > 0
    if 2 * gaps > len(texts) or not words:
        found.remark = left_out(title, "most of its cells are empty")
    elif len(words) < 2 and len(texts) > 1 and remarks.weight is None:
        found.remark = left_out(title, "it is the same in every row")
    elif all(holds_amounts(table, column) for column in columns):
        return _with_unit(found, _read_numbers(found, words, table, numbers))
    elif len(words) > 1 and (ordered := in_known_order(words)):
        found.levels = ordered
        if is_verdict(words):
            found.direction = Guess(1, "from the words")
    elif not 1 < len(words) <= _MOST_LEVELS:
        found.remark = left_out(title, "it holds text")
    elif len(words) < 0.7 * len(texts) and not gaps and "?" not in counts:
        found.levels, found.is_ordered = words, False
    else:
        found.remark = unordered(title, words)
    return found


def _with_unit(found: Proposal, unit: str) -> Proposal:
    found.unit = unit
    if found.direction == NO_GUESS and is_spent(unit):
        found.direction = Guess(-1, "from the unit")
    return found


def unordered(title: str, words: list[str]) -> str:
    line = f"criterion {write_name(title)} increasing levels {order_text(words)}"
    return f"# {line}  # order these to use it"


def _read_numbers(found: Proposal, words: list[str], table: Table, numbers: NumberColumns) -> str:
    """Returns the unit: the cells' commonest, else the one that is stated if they allow it."""
    units = Counter(map(_unit_or_sign, words[:: len(words) // _UNITS_SAMPLED + 1]))
    in_cells = sorted(filter(None, units), key=lambda unit: (-units[unit], -len(unit)))[:1]
    for unit in in_cells or dict.fromkeys([found.remarks.unit, ""]):
        criterion = Criterion(found.title, Direction.INCREASING, 0, 0, Span(""), unit=unit)
        try:
            ends = [
                end for at in found.columns for end in column_ends(table, at, criterion, numbers)
            ]
        except InputError as error:
            found.fault = error.diagnostics[0]
        else:
            values = np.concatenate([values for values, _ in ends])
            found.values, found.fault = values[np.isfinite(values)], None
            break
    return unit


def _unit_or_sign(text: str) -> str:
    reading = read_number(number_ends(text)[-1])
    return reading.sign if reading else unit_of(text)


def distinct(texts: list[str]) -> list[str]:
    """One spelling of each word, whatever the order of the rows."""
    return sorted({fold(text): text for text in sorted(set(texts), reverse=True)}.values())


def one_line_name(word: str) -> str:
    return write_name(" ".join(word.split()))


def order_text(words: list[str]) -> str:
    return " < ".join(map(one_line_name, words))
