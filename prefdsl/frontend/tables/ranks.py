"""A column that orders the rows, as rankings are published: `=2`, `2nd`, `4-5`, `1001+`."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from prefdsl.frontend.names import shown
from prefdsl.frontend.tables.intervals import SAYS_NOTHING, number_ends
from prefdsl.frontend.tables.numbers import NumberColumns
from prefdsl.frontend.tables.table import Table
from prefdsl.ir.arrays import Floats

_MARKED = re.compile(r"(?:[=#]|T-?)? ?([0-9]+)(?:st|nd|rd|th)? ?(?:=|(\+))?", re.IGNORECASE)


def rows_ranked(table: Table, column: int) -> list[int]:
    return [row for row, text in enumerate(table.texts(column)) if text.lower() not in SAYS_NOTHING]


def ranks_in(table: Table, column: int, beside: Sequence[int] = ()) -> Floats:
    """The rows of one band tie. The columns `beside` may show how numbers are written."""
    numbers = NumberColumns(table, [column, *beside])
    if plain := numbers.read_plain(column):
        return plain[0]
    cells = table.cells(column)
    firsts = {text: row for row, text in reversed(list(enumerate(cells.texts)))}
    rows = sorted(firsts.values())
    ends = [_ends(cells.texts[row]) for row in rows]
    both = cells._replace(
        texts=[end for low, high, _ in ends for end in (low, high)],
        rows=np.repeat(rows, 2).tolist(),
    )
    pairs = numbers.read_cells(both, None)[0].reshape(-1, 2).tolist()
    bands = sorted(
        (min(pair), math.inf if is_open else max(pair), row)
        for pair, (_, _, is_open), row in zip(pairs, ends, rows, strict=True)
    )
    for (low, high, row), (next_low, next_high, next_row) in pairwise(bands):
        if next_low <= high and (low, high) != (next_low, next_high):
            message = f"{shown(cells.texts[next_row])} under {cells.title} overlaps "
            hint = "give the rows that tie the same rank, and the others one outside it"
            raise cells.refusal(
                next_row, "ambiguous-number", message + shown(cells.texts[row]), hint
            )
    rank_of = {cells.texts[row]: low for low, _, row in bands}
    return np.array([rank_of[text] for text in cells.texts])


def _ends(text: str) -> tuple[str, str, bool]:
    """The first and last rank, and whether all later ones are meant too."""
    if marked := _MARKED.fullmatch(text):
        return marked[1], marked[1], bool(marked[2])
    ends = number_ends(text)
    return ends[0], ends[-1], False
