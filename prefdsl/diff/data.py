"""Changed alternatives and values, and the older statements whose meaning changes with them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from prefdsl.diff.changes import Change, side_by_side
from prefdsl.diff.identity import statement_keys
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE

_MOST_QUOTED = 3


def data_changes(old: Spec, new: Spec) -> Iterator[Change]:
    was, now = _Cells(old), _Cells(new)
    shared = [
        (name, before, after)
        for name, before, after in side_by_side(was.columns, now.columns)
        if before is not None and after is not None
    ]
    # Most rows are as they were, and floats tell that sooner than text does.
    floats_tell = was.points.spelled is None and now.points.spelled is None
    floats_tell &= all(old.criteria[a].levels == new.criteria[b].levels for _, a, b in shared)
    old_values = was.ends([column for _, column, _ in shared])
    new_values = now.ends([column for _, _, column in shared])
    older_statements = cache(lambda: _older_statements(old, new))
    for name, old_row, new_row in side_by_side(was.rows, now.rows):
        if old_row is None or new_row is None:
            yield Change("alternative", name, was.profile(old_row), now.profile(new_row))
            continue
        if floats_tell and old_values[old_row] == new_values[new_row]:
            continue
        for criterion, old_column, new_column in shared:
            before, after = was.text(old_row, old_column), now.text(new_row, new_column)
            if before != after:
                change = Change("value", f"{name}, {criterion}", before, after)
                yield _with_statements(change, new, new_column, older_statements().get(new_row, []))


class _Cells:
    """The alternatives' cells, as they were typed."""

    def __init__(self, spec: Spec) -> None:
        self.points = spec.alternatives.as_typed(spec.criteria)
        self.rows = {name: row for row, name in enumerate(spec.points.names)}
        self.columns = {each.name: column for column, each in enumerate(spec.criteria)}
        self._criteria = [each.as_typed for each in spec.criteria]
        self._is_unknown = self.points.is_unknown

    def ends(self, columns: list[int]) -> list[list[float]]:
        lows, highs = self.points.values, (self.points.upper or self.points).values
        ends: list[list[float]] = np.hstack([lows[:, columns], highs[:, columns]]).tolist()
        return ends

    def text(self, row: int, column: int) -> str:
        criterion = self._criteria[column]
        if criterion.levels or self._is_unknown[row, column]:
            return self.points.cell(row, column, criterion)
        return self.points.decimal(row, column).removesuffix(".0")

    def profile(self, row: int | None) -> str | None:
        if row is None:
            return None
        return f"({', '.join(self.text(row, column) for column in self.columns.values())})"


def _older_statements(old: Spec, new: Spec) -> dict[int, list[int]]:
    """For each point of the new version, its statements that the old version has too."""
    kept, found = set(statement_keys(old)), dict[int, list[int]]()
    rows = new.statements.points.tolist()
    for index, key in enumerate(statement_keys(new)):
        for point in set(rows[index]) - {NONE} if key in kept else ():
            found.setdefault(point, []).append(index)
    return found


def _with_statements(change: Change, spec: Spec, column: int, statements: list[int]) -> Change:
    origins = spec.statements.origins
    sets = (origins[origin].on for origin in spec.statements.origin[statements].tolist())
    moved = [at for at, on in zip(statements, sets, strict=True) if not on or column in on.criteria]
    if not moved:
        return change
    quotes = tuple(map(spec.quote, moved[:_MOST_QUOTED]))
    return replace(change, statements=quotes, statement_count=len(moved))
