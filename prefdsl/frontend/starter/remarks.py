"""What a table says about its columns, in their titles and in rows that are no entries."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np

from prefdsl.frontend.names import fold, shown
from prefdsl.frontend.numerals import within_limits
from prefdsl.frontend.starter import guesses
from prefdsl.frontend.tables import odd_rows as odd
from prefdsl.frontend.tables.intervals import GAPS, number_ends
from prefdsl.frontend.tables.notation import read_number
from prefdsl.frontend.tables.numbers import rough_numbers
from prefdsl.frontend.tables.table import Table

_UNITS, _THRESHOLDS = "holds units", "holds thresholds"
_LABELS = {
    odd.WEIGHTS: rf"(\w+ )?({guesses.WEIGHT}|weightage)( \w+)?|w[ij]?",
    odd.DIRECTIONS: r"(criteri\w+ )?(types?|benefi\w+|direction|goal|objective|impact"
    r"|sense|min max|max min)",
    odd.SCALES: r"scale|range",
    _UNITS: r"units?( of \w+)?",
    _THRESHOLDS: r"(.* )?thresholds?( \w)?|(indifference|preference|veto)( \w| function)?|[pqv]j?",
    odd.SUMMARY: r"median|std( dev)?|count|(anti |positive |negative )?ideal",
}
_BRACKETED = re.compile(r"[(\[]([^()\[\]]+)[)\]]|([↑↓])|\b(\w+ is better)$")
_WEIGHT = re.compile(
    r"(?:w(?:eight)?\b[ :=]*)?([0-9.,]+ ?%|0[.,][0-9]+)|w(?:eight)?[ :=]*([0-9.]+)"
)
_DURATION = r".*\b(time|life|duration|runtime|delay|wait|walk|commute|autonomy)\b.*"
_LONGEST_UNIT = 8


@dataclass
class Remarks:
    """About one column."""

    direction: guesses.Guess | None = None
    weight: Fraction | None = None
    weight_from: str = ""
    unit: str = ""
    scale: tuple[Fraction, Fraction] | None = None
    description: str = ""


def remarks_in_titles(titles: Sequence[str]) -> list[Remarks]:
    """As in `Price (EUR)`, `C1 (min)` or `Quality [30%]`."""
    bracketed = (";".join(map("".join, _BRACKETED.findall(title))) for title in titles)
    parts = [re.split(r" *; *|, +", text.strip()) for text in bracketed]
    has_max = any(guesses.stated_sign(part) > 0 for own in parts for part in own)
    found = [Remarks() for _ in titles]
    for title, own, remarks in zip(titles, parts, found, strict=True):
        for part in own:
            are_minutes = (
                fold(part) == "min" and not has_max and guesses.is_titled(title, _DURATION)
            )
            if (sign := guesses.stated_sign(part)) and not are_minutes and not read_number(part):
                remarks.direction = guesses.Guess(sign, "from the title")
            elif weight := _WEIGHT.fullmatch(fold(part)):
                remarks.weight, remarks.weight_from = _exact(weight[1] or weight[2]), "the titles"
            elif len(number_ends(part)) == 2:
                remarks.scale = _scale(part)
            elif 0 < len(part) <= _LONGEST_UNIT and not re.search(r"^[0-9]|[ =]", part):
                remarks.unit = part
    return found


def rows_of_remarks(
    table: Table, columns: Sequence[int], found: list[odd.OddRows]
) -> list[odd.OddRows]:
    """The reader's sure findings, and the rows at either end whose labels tell what they hold."""
    label = partial(odd.label_of, table, criteria=columns)
    rows = {each.first: each for each in found if each.is_sure or not label(each.first)}
    if any(each.what == odd.SECOND_TABLE for each in found):
        return found[-1:]
    doubted = {each.first for each in found}
    are_letters = all(len(label(row)) == 1 for row in range(len(table)))
    for inwards in range(len(table) - 2), range(len(table) - 1, 1, -1):
        for row in inwards:
            what = _meaning(table, row, columns)
            if what and (row in doubted or not _may_be_name(label(row), are_letters)):
                rows[row] = odd.OddRows(row, row, what)
            elif row not in rows:
                break
    return sorted(rows.values())


def _meaning(table: Table, row: int, columns: Sequence[int]) -> str:
    """By its label, if its cells agree: `Max` may be a person, and `Impact` a product."""
    label = odd.label_of(table, row, columns)
    texts = [table.text(row, column) for column in columns]
    meanings = (what for what, words in _LABELS.items() if guesses.is_titled(label, words))
    what = "" if re.search("[0-9]", label) else next(meanings, "")
    if what == odd.DIRECTIONS:
        return what * (2 * sum(map(bool, map(_cell_sign, texts))) > len(texts))
    if what in (odd.SCALES, _UNITS):
        return what * (not all(map(read_number, texts)))
    if guesses.is_titled(label, "min(imum)?|max(imum)?|best|worst"):
        values = np.array([rough_numbers(table, column) for column in columns]).T
        others = np.delete(values, row, axis=0)
        is_end = (values[row] == np.fmin.reduce(others)) | (values[row] == np.fmax.reduce(others))
        return odd.SUMMARY * bool(is_end.all())
    return what


def _may_be_name(label: str, are_letters: bool) -> bool:
    """As `P` or `Light weight` may."""
    if len(label) == 1:
        return are_letters or not label.islower()
    return guesses.is_titled(label, r"(?!criteri|normali|relative)\w+ weight")


def read_remarks(
    table: Table, row: odd.OddRows, remarks: Sequence[Remarks], columns: Sequence[int]
) -> str:
    """Adds what the row says to the remarks, and returns what it holds."""
    texts = {
        column: text
        for column in range(len(table.header))
        if (text := table.text(row.first, column))
    }
    label = odd.label_of(table, row.first, columns)
    origin = f"the row {shown(label)}" if label else "a row with no label"
    signs = {column: _cell_sign(texts.get(column, "")) for column in columns}
    if row.what == odd.DIRECTIONS or (row.what in (odd.WORDS, odd.EMPTY) and all(signs.values())):
        for column, text in texts.items():
            if sign := _cell_sign(text):
                remarks[column].direction = guesses.Guess(sign, f"from {origin}")
        return odd.DIRECTIONS
    has_weights = any(each.weight_from.startswith(("the row", "a row")) for each in remarks)
    for column, text in texts.items():
        own = remarks[column]
        if row.what == odd.WEIGHTS and not has_weights and (weight := _exact(text)) is not None:
            own.weight, own.weight_from = abs(weight), origin
            if weight < 0:
                own.direction = guesses.Guess(-1, "from the sign of its weight")
        elif row.what in (odd.SCALES, _UNITS) and _scale(text):
            own.scale = _scale(text)
        elif row.what == _UNITS and text.lower() not in GAPS:
            own.unit = text.strip("()[]")
        elif row.what == odd.WORDS:
            own.description += f" {text}"
    return row.what


def _cell_sign(text: str) -> int:
    """In a row of directions, B is a benefit, and C or 0 a cost."""
    return guesses.stated_sign(text) or {"b": 1, "c": -1, "0": -1}.get(fold(text), 0)


def _exact(text: str) -> Fraction | None:
    reading = read_number(text)
    return Fraction(reading.plain) if reading and within_limits(reading.plain) else None


def _scale(text: str) -> tuple[Fraction, Fraction] | None:
    low, *_, high = (_exact(end) for end in number_ends(text) * 2)
    return (low, high) if low is not None and high is not None and low < high else None
