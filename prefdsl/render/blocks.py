"""What a presentation is made of. Blocks hold plain text, which each medium escapes for itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

Cell = str | int | float | bool | None
Columns = dict[str, list[Any]]
"""Cells by the name of their column."""
Tone = Literal["plain", "good", "bad", "doubt", "aside"]


@dataclass(frozen=True, slots=True)
class Heading:
    text: str
    aside: str = ""


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True, slots=True)
class Table:
    headers: Sequence[str]
    """Empty for a list that needs none."""
    rows: Sequence[Sequence[Cell]]
    bar: int | None = None
    """The column whose numbers are also drawn as bars."""

    @classmethod
    def of(cls, columns: Columns, bar: str | None = None) -> "Table":
        headers = [name.replace("_", " ") for name in columns]
        rows = list(zip(*columns.values(), strict=True))
        return cls(headers, rows, list(columns).index(bar) if bar in columns else None)

    def numeric_columns(self) -> list[bool]:
        return [
            all(
                cell is None or (isinstance(cell, int | float) and not isinstance(cell, bool))
                for cell in column
            )
            for column in zip(*self.rows, strict=True)
        ]

    def bar_lengths(self) -> list[float]:
        """Each row's bar as a signed share of the longest."""
        cells = [] if self.bar is None else [row[self.bar] for row in self.rows]
        values = [cell if isinstance(cell, int | float) else 0.0 for cell in cells]
        longest = max(map(abs, values), default=0.0) or 1.0
        return [value / longest for value in values]


Block = Heading | Sentence | Table


def cell_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, float):
        return number(cell)
    return "" if cell is None else str(cell)


def number(value: float, digits: int = 4) -> str:
    """A few significant digits, with no exponent at everyday sizes."""
    if 10**digits <= abs(value) + 0.5 < 1e12:
        return f"{value:.0f}"
    return f"{value + 0.0:.{digits}g}"


def percent(share: float | None) -> str:
    """Padded, so that a column of them lines up."""
    return "" if share is None else f"{share:z6.1%}"


def some(names: Sequence[str], most: int = 8) -> str:
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more:,} more" if more > 0 else "")


def as_sentence(text: str) -> str:
    """The first word may be a user's name, so its case is left alone."""
    return text if text.endswith((".", "?", "!")) else f"{text}."
