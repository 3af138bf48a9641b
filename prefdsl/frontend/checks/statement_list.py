"""Gathers statements, one at a time or a table at once, into the IR's columns."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from prefdsl.frontend.numerals import value_key
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.criteria import CriterionSet
from prefdsl.ir.statements import NONE, Form, Origin, Relation, Statements

Cell = int | Ints
"""A value for all the statements, or one for each."""
_FORMS = {1: int(Form.ASSIGNMENT), 2: int(Form.COMPARISON), 4: int(Form.INTENSITY)}
_UNUSED = (NONE,) * 4
_ORIGIN, _TABLE_LINE, _GROUP, _TASK, _IS_HELD, _WIDTH = range(8, 14)


class Remarks(NamedTuple):
    on: CriterionSet | None = None
    by: str | None = None
    because: str | None = None


class StatementList:
    def __init__(self) -> None:
        self.remarks = Remarks()
        """Those of the line whose statements are being added."""
        self.per: str | None = None
        """The column that names the people."""
        self.is_held: Bools = np.zeros(0, dtype=bool)
        """Which of the finished statements `holdout` keeps from the models."""
        self._origins: list[Origin] = []
        self._typed: list[tuple[Cell | Bools, ...]] = []
        self._blocks: list[Ints] = []
        self._groups: dict[str, int] = {}
        self._tasks = 0

    def begin(self, origin: Origin) -> None:
        on, _, because = self.remarks
        if on or because:
            origin = replace(origin, on=origin.on or on, because=because)
        self._origins.append(origin)

    def add(
        self,
        points: Sequence[Cell],
        relation: Cell = Relation.WEAK,
        classes: tuple[Cell, Cell] = (NONE, NONE),
        table_line: Cell = 0,
        group: Cell = NONE,
        task: Cell = NONE,
        is_held: bool | Bools = False,
    ) -> None:
        if self.remarks.by is not None:
            group = int(self.group_numbers([self.remarks.by])[0])
        form = _FORMS[len(points)]
        padding = _UNUSED[len(points) :]
        origin = len(self._origins) - 1
        row = form, relation, *points, *padding, *classes, origin, table_line, group, task, is_held
        if isinstance(points[0], int):
            self._typed.append(row)
        else:
            self._blocks.append(np.stack(np.broadcast_arrays(*row)))

    def group_numbers(self, texts: list[str]) -> Ints:
        numbers = [self._groups.setdefault(text, len(self._groups)) for text in texts]
        return np.array(numbers, dtype=np.int64)

    def new_tasks(self, count: int) -> int:
        """The first of so many numbers that no other task has."""
        self._tasks += count
        return self._tasks - count

    def finish(self) -> tuple[Statements, tuple[str, ...]]:
        """The statements in source order, and the sorted names of their groups."""
        typed = np.array(self._typed, dtype=np.int64).reshape(-1, _WIDTH)
        columns = np.hstack([typed.T, *self._blocks])
        columns = columns.take(np.argsort(columns[_ORIGIN], kind="stable"), axis=1)
        groups, renumbered = self._sorted_groups()
        statements = Statements(
            form=columns[0],
            relation=columns[1],
            points=columns[2:6].T.copy(),
            classes=columns[6:8].T.copy(),
            origin=columns[_ORIGIN],
            table_line=columns[_TABLE_LINE],
            group=renumbered[columns[_GROUP]],
            origins=tuple(self._origins),
            task=columns[_TASK] if self._tasks else None,
        )
        self.is_held = columns[_IS_HELD] == 1
        return statements, groups

    def _sorted_groups(self) -> tuple[tuple[str, ...], Ints]:
        """Spellings of one value are one group, under the shortest. NONE indexes the last entry."""
        keys = {text: value_key(text) for text in self._groups}
        names = {keys[text]: text for text in sorted(keys, key=lambda t: (len(t), t), reverse=True)}
        place = {key: index for index, key in enumerate(sorted(names))}
        renumbered = np.array([*(place[key] for key in keys.values()), NONE], dtype=np.int64)
        return tuple(names[key] for key in place), renumbered
