"""Preference statements, stored by column so that a table of 100,000 costs little."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

import numpy as np

from prefdsl.ir.arrays import Bools, Ints, frozen
from prefdsl.ir.criteria import CriterionSet
from prefdsl.ir.diagnostics import Span

NONE = -1
"""Fills the places in an index column that a statement does not use."""


class Form(IntEnum):
    COMPARISON = 0  # a R b
    INTENSITY = 1  # a - b R c - d
    ASSIGNMENT = 2  # a lies in a range of classes
    RULE = 3  # a sum of `factors` times values R 0; only the compiler makes these


class Relation(IntEnum):
    STRICT = 0
    WEAK = 1
    TIE = 2

    @property
    def symbol(self) -> str:
        return (">", ">=", "~")[self]


@dataclass(frozen=True, slots=True)
class Origin:
    """The line of a spec that made some statements."""

    span: Span
    table: str = ""
    """The file that holds their rows, if they come from a table."""
    is_ranking: bool = False
    """They are the links between neighbours of one chain or ranked column, stored best first.

    Within a column's tie, neighbours are ordered by content, never by row.
    """
    on: CriterionSet | None = None
    """Only these criteria count. Profiles that name some criteria have a set without a name."""
    because: str | None = None


@dataclass(frozen=True, eq=False)
class Statements:
    """One entry for each link of a chain, row of a table, or alternative assigned."""

    form: Ints
    relation: Ints
    points: Ints
    """Shape (count, 4): a, b, c and d as rows of `Spec.points`."""
    classes: Ints
    """Shape (count, 2): an assignment's lowest and highest class."""
    origin: Ints
    """Index into `origins`."""
    table_line: Ints
    """The line in the origin's table; 0 for a statement typed in the spec."""
    group: Ints
    """Index into `Spec.groups`; NONE for a statement that every group shares."""
    origins: tuple[Origin, ...]
    task: Ints | None = None
    """The comparisons of one choice share a number, which no other task has; else NONE."""
    factors: Ints | None = None
    """Shape (count, 4): each point's coefficient in a rule. They sum to 0."""
    written: Ints | None = None
    """Once lowered: its index among the statements of `Spec.written`, and then its rules."""

    def __post_init__(self) -> None:
        for name in self._columns():
            object.__setattr__(self, name, frozen(getattr(self, name)))

    def __len__(self) -> int:
        return len(self.form)

    def take(self, chosen: Ints | Bools) -> "Statements":
        return replace(self, **{name: getattr(self, name)[chosen] for name in self._columns()})

    def followed_by(self, other: "Statements") -> "Statements":
        """The other has the same columns, and its origins start with these."""
        pairs = ((name, [getattr(self, name), getattr(other, name)]) for name in self._columns())
        columns: dict[str, Any] = {name: np.concatenate(both) for name, both in pairs}
        return replace(other, **columns)

    def span(self, index: int) -> Span:
        origin = self.origins[self.origin[index]]
        line = int(self.table_line[index])
        return Span(origin.table, line) if line else origin.span

    def _columns(self) -> list[str]:
        return [name for name, value in vars(self).items() if isinstance(value, np.ndarray)]
