"""Gathers statements, one at a time or a table at once, into the IR's columns."""

from collections.abc import Sequence

import numpy as np

from prefdsl.frontend.numerals import value_key
from prefdsl.ir.arrays import Ints
from prefdsl.ir.statements import NONE, Form, Origin, Relation, Statements

Cell = int | Ints
"""A value for all the statements, or one for each."""
_FORMS = {1: int(Form.ASSIGNMENT), 2: int(Form.COMPARISON), 4: int(Form.INTENSITY)}
_UNUSED = (NONE,) * 4
_ORIGIN, _GROUP, _WIDTH = 8, 10, 11


class StatementList:
    def __init__(self) -> None:
        self._origins: list[Origin] = []
        self._typed: list[tuple[Cell, ...]] = []
        self._blocks: list[Ints] = []
        self._groups: dict[str, int] = {}

    def begin(self, origin: Origin) -> None:
        self._origins.append(origin)

    def add(
        self,
        points: Sequence[Cell],
        relation: Cell = Relation.WEAK,
        classes: tuple[Cell, Cell] = (NONE, NONE),
        table_line: Cell = 0,
        group: Cell = NONE,
    ) -> None:
        form = _FORMS[len(points)]
        padding = _UNUSED[len(points) :]
        origin = len(self._origins) - 1
        row = (form, relation, *points, *padding, *classes, origin, table_line, group)
        if isinstance(points[0], int):
            self._typed.append(row)
        else:
            self._blocks.append(np.column_stack(np.broadcast_arrays(*row)))

    def group_numbers(self, texts: list[str]) -> Ints:
        numbers = [self._groups.setdefault(text, len(self._groups)) for text in texts]
        return np.array(numbers, dtype=np.int64)

    def finish(self) -> tuple[Statements, tuple[str, ...]]:
        """The statements in source order, and the sorted names of their groups."""
        typed = np.array(self._typed, dtype=np.int64).reshape(-1, _WIDTH)
        rows = np.concatenate([typed, *self._blocks])
        rows = rows[np.argsort(rows[:, _ORIGIN], kind="stable")]
        groups, renumbered = self._sorted_groups()
        statements = Statements(
            form=rows[:, 0].copy(),
            relation=rows[:, 1].copy(),
            points=rows[:, 2:6].copy(),
            classes=rows[:, 6:8].copy(),
            origin=rows[:, _ORIGIN].copy(),
            table_line=rows[:, 9].copy(),
            group=renumbered[rows[:, _GROUP]],
            origins=tuple(self._origins),
        )
        return statements, groups

    def _sorted_groups(self) -> tuple[tuple[str, ...], Ints]:
        """Spellings of one value are one group, under the shortest. NONE indexes the last entry."""
        keys = {text: value_key(text) for text in self._groups}
        names = {keys[text]: text for text in sorted(keys, key=lambda t: (len(t), t), reverse=True)}
        place = {key: index for index, key in enumerate(sorted(names))}
        renumbered = np.array([*(place[key] for key in keys.values()), NONE], dtype=np.int64)
        return tuple(names[key] for key in place), renumbered
