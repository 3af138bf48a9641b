"""Guesses at a file's layout: which way it runs, where its header is, and which rows are notes."""

import re
from collections.abc import Sequence
from itertools import groupby, islice, pairwise, zip_longest
from statistics import median

import numpy as np

from prefdsl.frontend.starter import guesses
from prefdsl.frontend.tables.cells import cell_text
from prefdsl.frontend.tables.clauses import NO_HEADER, Layout
from prefdsl.frontend.tables.header import filled
from prefdsl.frontend.tables.intervals import GAPS
from prefdsl.frontend.tables.layout import ROWS_SEARCHED, Grid
from prefdsl.frontend.tables.notation import read_number
from prefdsl.frontend.tables.numbers import is_amount

Texts = list[str]

_YEAR = re.compile(r"(19|20)[0-9]{2}")
_CODE = re.compile(r"([cg]|crit\w*)[ _]?[0-9]+\b.*", re.IGNORECASE)


def guessed_layout(grid: Grid, stated: Layout) -> Layout:
    """With a header row, or none. What is stated stays."""
    layout = stated
    if stated.header_row is None and not stated.transposed:
        lines, rows = _top(grid, stated)
        start = _header_index(lines, rows) if rows else None
        if start is not None and _seems_transposed(rows[start], rows[start + 1 :]):
            layout = stated._replace(transposed=True)
    if layout.transposed:
        grid = grid.transposed()
    lines, rows = _top(grid, layout)
    if not rows:
        return layout
    start = _header_index(lines, rows) if layout.header_row is None else 0
    if layout.header_row is None:
        number = NO_HEADER if start is None else grid.row_number(lines[start])
        layout = layout._replace(header_row=number)
    width = len(rows[start]) if start is not None else max(map(len, rows))
    notes = (
        range(number, number + 1)
        for number, (_, cells) in enumerate(grid.rows() if grid.separator else (), start=1)
        if len(cells) < width and number > (layout.header_row or 0) and _is_note(cells, width)
    )
    return layout.skipping(notes)


def _top(grid: Grid, layout: Layout) -> tuple[list[int], list[Texts]]:
    top = list(islice(grid.kept(layout), ROWS_SEARCHED))
    return [line for line, _ in top], [[cell_text(c).strip() for c in cells] for _, cells in top]


def _is_note(cells: Texts, width: int) -> bool:
    """A short row with numbers is more likely an entry that lacks a cell."""
    return bool(filled(cells)) and (2 * len(cells) <= width or not any(map(is_amount, cells)))


def _header_index(lines: Sequence[int], rows: Sequence[Texts]) -> int | None:
    """The row of most titles above the first large block of numbers, and below any other table."""
    counts = [0 if _is_series(cells) else sum(map(is_amount, cells)) for cells in rows]
    if not any(counts):
        return max(range(len(rows)), key=lambda row: filled(rows[row]))
    usual = median(filter(None, counts))
    is_data = [count > 0 and 3 * count > usual for count in counts]
    blocks = [list(run) for key, run in groupby(range(len(rows)), is_data.__getitem__) if key]
    sizes = [sum(counts[row] for row in block) for block in blocks]
    block = next(b for b, size in zip(blocks, sizes, strict=True) if size >= 0.4 * max(sizes))
    least = max(2, min(filled(rows[row]) for row in block) / 2)
    candidates: list[int] = []
    for row in reversed(range(block[0])):
        if is_data[row] and candidates and lines[row] + 1 < lines[row + 1]:
            break
        if not is_data[row] and filled(rows[row]) >= least:
            candidates.insert(0, row)
    # Titles with figures in them, such as `5G` or `2025`, can pass for data.
    if not candidates and len(block) > 1 and _heads(rows[block[0]], [rows[at] for at in block[1:]]):
        return block[0]
    return max(candidates, key=lambda row: len(set(rows[row][1:]) - {""}), default=None)


def _heads(first: Texts, rows: Sequence[Texts]) -> bool:
    """Whether it has a word above some column of nothing but numbers."""
    return any(
        title.lower() not in GAPS and not is_amount(title) and all(map(is_amount, cells))
        for title, *cells in zip(first, *rows, strict=False)
    )


def _is_series(cells: Texts) -> bool:
    """Years, as titles."""
    years = [int(cell) for cell in cells if len(cell) == 4 and _YEAR.fullmatch(cell)]
    is_run = len(years) > 1 and {abs(b - a) for a, b in pairwise(years)} == {1}
    return is_run and len(years) == sum(map(is_amount, cells))


def _seems_transposed(header: Texts, body: Sequence[Texts]) -> bool:
    """By the corner, by which side sounds like criteria, and by which way the sizes agree."""
    columns = [list(cells) for cells in zip_longest(header, *body, fillvalue="") if any(cells)]
    if len(columns) < 3 or len(body) < 2 or len(body) + 1 >= ROWS_SEARCHED:
        return False
    words = (cells for cells in columns if not any(map(is_amount, cells[1:])))
    names = max(words, key=lambda cells: len(set(cells)), default=None)
    if names is None:
        return False
    titles = [cells[0] for cells in columns if cells is not names]
    is_weight = [guesses.is_titled(title, guesses.WEIGHT) for title in titles]
    others = [title for title, weight in zip(titles, is_weight, strict=True) if not weight]
    across, down = _sound_like_criteria(others), _sound_like_criteria(names[1:])
    evidence = guesses.is_titled(names[0], guesses.CRITERION) * (1 + any(is_weight))
    evidence += (down - across >= 0.3) + (down - across >= 0.6) - 2 * (across >= 0.3)
    sizes = np.array([list(map(_magnitude, cells[1:])) for cells in columns if cells is not names])
    sizes = sizes[[not weight for weight in is_weight]]
    by_row, by_column = _spread(sizes.T), _spread(sizes)
    evidence += (by_column > 1 > 3 * by_row) + (by_column > 2 > 5 * by_row)
    return evidence - 2 * (by_row > 1 > 2 * by_column) >= 2


def _sound_like_criteria(texts: Texts) -> float:
    known = [bool(guesses.sign_from_name(text) or _CODE.fullmatch(text)) for text in texts if text]
    return sum(known) / max(len(known), 1)


def _magnitude(text: str) -> float:
    reading = read_number(text)
    size = abs(float(reading.plain)) if reading else 0
    return float(np.log10(size)) if 0 < size < np.inf else np.nan


def _spread(sizes: np.ndarray) -> float:
    """The powers of ten that a typical row of them spans."""
    known = (row[~np.isnan(row)] for row in sizes)
    return median([float(np.ptp(row)) for row in known if len(row) > 1] or [0.0])
