"""Which rows or columns of a table of choices are the options of each task."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from prefdsl.frontend.names import Names, fold, shown
from prefdsl.frontend.numerals import value_key
from prefdsl.frontend.tables.conditions import distinct_texts, truth
from prefdsl.frontend.tables.intervals import GAPS
from prefdsl.frontend.tables.table import Table
from prefdsl.ir.arrays import Bools, Ints

_BETWEEN = r"[ _.\-]*"
_AVAILABILITY = ("available", "avail", "av")


class Labels(NamedTuple):
    """A column of tasks or people, in which spellings of one value, as 7 and 7.0, are one label."""

    texts: list[str]
    of_row: Ints


def labels_in(table: Table, column: int, belongs_to: str) -> Labels:
    texts, place = distinct_texts(table, column)
    if "" in texts:
        cells, hint = table.cells(column), f"every row must say which {belongs_to} it belongs to"
        message = f"{cells.title} has no value here"
        raise cells.refusal(cells.texts.index(""), "empty-cell", message, hint)
    firsts: dict[object, int] = {}
    same = [firsts.setdefault(value_key(text), at) for at, text in enumerate(texts)]
    return Labels(texts, np.array(same, dtype=np.int64)[place])


def marks_in(table: Table, column: int) -> Bools:
    """The rows marked 1, TRUE or yes."""
    texts, place = distinct_texts(table, column)
    for text in texts:
        if text and truth(text) is None:
            cells = table.cells(column)
            message = f"{shown(text)} under {cells.title} says neither yes nor no"
            hint = "write 1, TRUE or yes for yes, and 0, FALSE, no or nothing for no"
            raise cells.refusal(cells.texts.index(text), "wrong-choice", message, hint)
    return np.array([bool(truth(text)) for text in texts], dtype=bool)[place]


def suffix_after(stem: str, title: str) -> str | None:
    """The `1` of `time1`, the `A` of `time_A` or the `bus` of `time.bus`, for the stem `time`."""
    words = map(re.escape, re.split(r"[ _-]+", stem.strip()))
    found = re.fullmatch(rf"{_BETWEEN.join(words)}{_BETWEEN}+(.+)", title, re.IGNORECASE)
    return found[1] if found else None


def wide_options(header: Sequence[str], stems: Sequence[str]) -> dict[str, list[int | None]]:
    """By each option's suffix, the column of each stem. Of two stems that fit, the longer wins."""
    longest_first = sorted(range(len(stems)), key=lambda index: -len(stems[index]))
    spellings: dict[str, str] = {}
    options: dict[str, list[int | None]] = {}
    bare = Names(stems)
    for column, title in enumerate(header):
        fits = ((index, suffix_after(stems[index], title)) for index in longest_first)
        index, suffix = next((fit for fit in fits if fit[1]), (0, None))
        if suffix and bare.find(title) is None:
            suffix = spellings.setdefault(fold(suffix), suffix)
            options.setdefault(suffix, [None] * len(stems))[index] = column
    return options


def offered_rows(table: Table, suffix: str, columns: Sequence[int]) -> Bools:
    """An option is absent where all its cells are gaps, or a column such as `av_bus` says no."""
    is_offered = np.zeros(len(table), dtype=bool)
    for column in columns:
        texts, place = distinct_texts(table, column)
        is_offered |= np.array([text.lower() not in GAPS for text in texts], dtype=bool)[place]
        if is_offered.all():
            break
    orders = (pair for word in _AVAILABILITY for pair in ((word, suffix), (suffix, word)))
    is_mark = re.compile("|".join(_BETWEEN.join(map(re.escape, map(fold, o))) for o in orders))
    for mark, title in enumerate(table.header):
        if mark not in columns and is_mark.fullmatch(fold(title)):
            is_offered &= marks_in(table, mark)
    return is_offered
