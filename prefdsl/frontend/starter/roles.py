"""The columns that are no criteria: names, row numbers, totals, and blocks beside the table."""

from itertools import groupby

import numpy as np

from prefdsl.frontend.names import shown
from prefdsl.frontend.starter import guesses
from prefdsl.frontend.tables.intervals import SAYS_NOTHING
from prefdsl.frontend.tables.numbers import is_amount, rough_numbers
from prefdsl.frontend.tables.row_names import can_name
from prefdsl.frontend.tables.table import Table

_SAMPLE = 100
_IDENTIFIES, _BESIDE = "it identifies the rows", "it stands beside the table"


def titled(table: Table, pattern: str) -> list[int]:
    return [
        at for at, title in enumerate(table.header) if title and guesses.is_titled(title, pattern)
    ]


def holds_amounts(table: Table, column: int) -> bool:
    texts = [table.text(row, column) for row in range(min(len(table), _SAMPLE))]
    texts = [text for text in texts if text.lower() not in SAYS_NOTHING]
    return 2 * sum(map(is_amount, texts)) >= len(texts) > 0


def unusable_columns(table: Table) -> dict[int, str]:
    """Each with the reason."""
    first = next((at for at in range(len(table.header)) if any(table.texts(at))), 0)
    ids = [at for at in titled(table, guesses.ID) if not _is_bare_figure(table.header[at])]
    found = dict.fromkeys(ids + [first] * _counts_rows(table, first), _IDENTIFIES)
    if len(totals := titled(table, guesses.TOTAL)) + len(found) + 1 < len(table.header):
        found |= dict.fromkeys(totals, "it sums up the others")
    return found | dict.fromkeys(_beside(table), _BESIDE)


def _is_bare_figure(title: str) -> bool:
    return not guesses.words_of(title) and title != "#"


def _counts_rows(table: Table, column: int) -> bool:
    """Whole numbers that go upwards from about 1 with few gaps, under a title that says nothing."""
    title = table.header[column]
    if guesses.sign_from_name(title) or guesses.is_titled(title, guesses.RANK):
        return False
    values = rough_numbers(table.take(list(range(min(len(table), _SAMPLE)))), column)
    if len(values := values[~np.isnan(values)]) < 3:
        return False
    steps = np.diff(values)
    return bool(
        (values % 1 == 0).all()
        and values[0] >= 0
        and steps.min() == 1
        and np.mean(steps == 1) > 0.5
    )


def _beside(table: Table) -> list[int]:
    """The columns past an empty one whose rows are not those of the table."""
    if "" not in table.header:
        return []
    is_filled = [np.array(table.texts(at)) != "" for at in range(len(table.header))]
    runs = groupby(range(len(is_filled)), lambda at: bool(table.header[at] or is_filled[at].any()))
    blocks = [list(run) for is_used, run in runs if is_used]
    rows = [np.any([is_filled[at] for at in block], axis=0) for block in blocks]
    main = next((own for own in rows if own.any()), rows[0])
    others = (
        block
        for block, own in zip(blocks, rows, strict=True)
        if own.any() and np.mean(own != main) > 0.25
    )
    return [at for block in others for at in block]


def names_column(table: Table, unusable: dict[int, str]) -> int | None:
    """Of those whose cells all differ: one called `name`, else the first of words, else an ID."""
    columns = (at for at in range(len(table.header)) if unusable.get(at) != _BESIDE)
    fit = [at for at in columns if can_name(table.texts(at))]
    named = [at for at in titled(table, "name") if at in fit]
    words = [at for at in fit if not holds_amounts(table, at)]
    ids = [at for at in fit if unusable.get(at) == _IDENTIFIES and table.header[at]]
    # Words that come after the numbers are more often remarks than names.
    numbers = (at for at, title in enumerate(table.header) if title and at not in unusable)
    first_numbers = next((at for at in numbers if holds_amounts(table, at)), len(table.header))
    early = [at for at in words if at < first_numbers]
    untitled = [at for at in fit if not table.header[at]]
    return next(iter([*named, *early, *ids, *words, *untitled]), None)


def left_out(title: str, reason: str) -> str:
    return f"# {shown(title)} is left out: {reason}."
