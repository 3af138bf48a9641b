"""Blocks laid out as lines of text. Each piece of a line has a role, which may colour it."""

import re
from collections.abc import Iterable, Iterator

from prefdsl.render.blocks import Block, Heading, Sentence, Table, cell_text

Line = tuple[tuple[str, str], ...]

# Control characters, line breaks and the marks that reorder text could all forge output.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_BAR_WIDTH = 20
_WIDEST_COLUMN = 48


def printable(text: str) -> str:
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def width_of(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len  # slow to import

    return cell_len(text)


def plain_text(blocks: Iterable[Block]) -> str:
    return "\n".join("".join(text for text, _ in line) for line in text_lines(blocks))


def text_lines(blocks: Iterable[Block], *, ascii_only: bool = False) -> Iterator[Line]:
    indent = ""
    for index, block in enumerate(blocks):
        if isinstance(block, Heading):
            if index:
                yield ()
            aside = f"  ({block.aside})" if block.aside else ""
            yield (printable(block.text), "heading"), (printable(aside), "aside")
            indent = "  "
        elif isinstance(block, Sentence):
            yield ((indent + printable(block.text), block.tone),)
        elif block.rows:
            yield from _table_lines(block, indent + "  ", ascii_only)


def _table_lines(table: Table, indent: str, ascii_only: bool) -> Iterator[Line]:
    rows = [table.headers, *table.rows] if table.headers else table.rows
    columns = [
        _padded([printable(cell_text(cell)) for cell in column], numeric)
        for column, numeric in zip(zip(*rows, strict=True), table.numeric_columns(), strict=True)
    ]
    texts = [indent + "  ".join(cells) for cells in zip(*columns, strict=True)]
    if table.headers:
        yield ((texts.pop(0).rstrip(), "aside"),)
    bars = _bars(table.bar_lengths(), ascii_only) or [""] * len(texts)
    for text, bar in zip(texts, bars, strict=True):
        yield ((f"{text}  ", "plain"), (bar, "bar")) if bar else ((text.rstrip(), "plain"),)


def _padded(texts: list[str], to_the_right: bool) -> list[str]:
    widths = [width_of(text) for text in texts]
    # One very long cell overflows, and does not widen all the others.
    widest = max((width for width in widths if width <= _WIDEST_COLUMN), default=0)
    gaps = (" " * (widest - width) for width in widths)
    return [
        gap + text if to_the_right else text + gap for gap, text in zip(gaps, texts, strict=True)
    ]


def _bars(lengths: list[float], ascii_only: bool) -> list[str]:
    """Negative values grow to the left of a common axis."""
    below, above = -min([0.0, *lengths]), max([0.0, *lengths])
    scale = _BAR_WIDTH / (below + above or 1)
    axis = round(below * scale)
    full, sliver = "#|" if ascii_only else "█▏"
    bars = []
    for length in lengths:
        cells = round(abs(length) * scale)
        start = axis - cells if length < 0 else axis
        bars.append(" " * start + (full * cells or sliver) if length else "")
    return bars
