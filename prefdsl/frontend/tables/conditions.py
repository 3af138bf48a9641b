"""The conditions of `where`, `holdout` and `require`: which rows of a table meet them."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from prefdsl.frontend.names import fold, shown
from prefdsl.frontend.numerals import ValueKey, value_key
from prefdsl.frontend.tables.intervals import SAYS_NOTHING
from prefdsl.frontend.tables.notation import read_number
from prefdsl.frontend.tables.table import UNCALCULATED, Table
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span
from prefdsl.ir.wording import either

_TRUTH = {
    **dict.fromkeys(("1", "1.0", "true", "yes", "y"), True),
    **dict.fromkeys(("0", "0.0", "false", "no", "n"), False),
}


class Condition(NamedTuple):
    """`title sign value`, with the places where its two names stand."""

    title: str
    sign: str
    value: str
    is_quoted: bool
    title_at: Span
    value_at: Span

    @property
    def is_equality(self) -> bool:
        """True of `!=` too."""
        return self.sign in ("=", "!=")

    @property
    def text(self) -> str:
        return shown(f"{self.title} {self.sign} {self.value}")

    def column_in(self, table: Table) -> int:
        return table.require((self.title, self.title_at))[0]

    def error(self, code: str, message: str, hint: str) -> InputError:
        return InputError(Diagnostic(code, message, self.value_at, hint))


class Where:
    """Passes the cells that may meet one `=`, so that a reader need not keep the other rows."""

    def __init__(self, condition: Condition) -> None:
        self.condition, self.column_in = condition, condition.column_in
        self._key = value_key(condition.value)
        self.seen: dict[str, bool] = {}

    def passes(self, text: str) -> bool:
        if text not in self.seen:
            # The row of an uncalculated cell is kept, to be refused with its place.
            self.seen[text] = (
                text == UNCALCULATED
                or value_key(text).loose == self._key.loose
                or may_spell(text, self._key)
                or _are_alike_truths(text, self.condition.value)
            )
        return self.seen[text]


def truth(text: str) -> bool | None:
    """What a mark such as 1, TRUE or no says; None if it is none."""
    return _TRUTH.get(fold(text))


def distinct_texts(table: Table, column: int) -> tuple[list[str], Ints]:
    """The column's texts, each once, and each row's place among them."""
    cells = table.columns[column]
    if isinstance(cells, np.ndarray):
        _, first, place = np.unique(cells, return_index=True, return_inverse=True)
        return Table("", [""], [cells[first]], first).texts(0), place
    places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
    found = np.fromiter(map(places.__getitem__, cells), np.int64, len(cells))
    return [cell.strip() for cell in places], found


def spelling_the_value(texts: Sequence[str], condition: Condition, unread: Iterable[str]) -> Bools:
    """`11` matches `11.0` and words match in any case; `yes` matches TRUE, and among marks 1."""
    if truth(condition.value) is not None and all(map(_is_mark_or_gap, (*texts, *unread))):
        return np.array([_are_alike_truths(text, condition.value) for text in texts], dtype=bool)
    wanted = value_key(condition.value)
    keys = {text: key for text in texts if (key := value_key(text)).loose == wanted.loose}
    if len(set(keys.values())) > 1:
        if not condition.is_quoted:
            message = f"{shown(condition.value)} could mean {either(sorted(map(shown, keys)))}"
            hint = "put it in double quotes to match one spelling"
            raise condition.error("ambiguous-number", message, hint)
        keys = {text: key for text, key in keys.items() if key == wanted}
    # Among other words, TRUE is still yes; but 1 may be a number.
    alike = {
        t
        for t in texts
        if (t + condition.value).isalpha() and _are_alike_truths(t, condition.value)
    }
    return np.array([text in keys or text in alike for text in texts], dtype=bool)


def may_spell(text: str, key: ValueKey) -> bool:
    """Whether a formatted cell, such as `€1,200`, may be that number."""
    if key.is_text or text.isalnum() or not value_key(text).is_text:
        return False
    reading = read_number(text)
    return reading is not None and key.value in (
        Decimal(reading.plain),
        Decimal(reading.plain.replace(".", "") if reading.ambiguous else reading.plain),
    )


def _is_mark_or_gap(text: str) -> bool:
    return truth(text) is not None or text.lower() in SAYS_NOTHING


def _are_alike_truths(one: str, other: str) -> bool:
    return truth(one) is not None and truth(one) == truth(other)
