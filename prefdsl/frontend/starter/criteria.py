"""The `criterion` line, or the remark, that a column gets."""

from collections.abc import Sequence

from prefdsl.frontend.names import fold, shown, write_name
from prefdsl.frontend.starter.guesses import guess_direction, in_known_order
from prefdsl.frontend.starter.leanings import Leaning, leanings
from prefdsl.frontend.tables.notation import read_number
from prefdsl.frontend.tables.numbers import NumberColumns
from prefdsl.frontend.tables.table import Table
from prefdsl.ir.arrays import Floats
from prefdsl.ir.diagnostics import InputError

_MOST_LEVELS = 9


def criterion_lines(
    table: Table, titled: Sequence[tuple[str, list[int]]], merit: Floats | None
) -> list[str]:
    """A table of pairs has two columns for one criterion. A line left out is a comment."""
    numbers = NumberColumns(table, [column for _, columns in titled for column in columns])
    found = leanings(numbers, [columns for _, columns in titled], merit)
    return [
        _line(title, table, columns, numbers, leaning)
        for (title, columns), leaning in zip(titled, found, strict=True)
    ]


def _line(
    title: str, table: Table, columns: Sequence[int], numbers: NumberColumns, leaning: Leaning
) -> str:
    name = write_name(title)
    words = distinct([text for column in columns for text in table.texts(column)])
    if len(words) < 2 and len(table) > 1:
        return f"# {shown(title)} is left out: it is the same in every row."
    try:
        for column in columns:
            numbers.read(column)
    except InputError as error:
        fault = error.diagnostics[0]
        if 2 * sum(read_number(word) is not None for word in words) >= len(words):
            line = fault.span.line if fault.span else 0
            remark = f"line {line}: {fault.message}; {fault.hint}"
            direction = guess_direction(title).direction
            return f"# criterion {name} {direction}  # left out for {remark}"
        return _levels_line(title, words)
    direction, reason = guess_direction(title, leaning)
    unit = ' unit "%"' * any("%" in word for word in words)
    return f"criterion {name} {direction}{unit}  # GUESS, {reason}"


def distinct(texts: list[str]) -> list[str]:
    """One spelling of each word, whatever the order of the rows."""
    return sorted({fold(text): text for text in sorted(set(texts), reverse=True)}.values())


def order_text(words: list[str]) -> str:
    return " < ".join(write_name(" ".join(word.split())) for word in words)


def _levels_line(title: str, words: list[str]) -> str:
    name = write_name(title)
    if len(words) > 1 and (ordered := in_known_order(words)):
        direction = guess_direction(title).direction
        return f"criterion {name} {direction} levels {order_text(ordered)}  # GUESS, from the words"
    if 1 < len(words) <= _MOST_LEVELS and "" not in words:
        return f"# criterion {name} increasing levels {order_text(words)}  # order these to use it"
    return f"# {shown(title)} is left out: it holds text{' and empty cells' * ('' in words)}."
