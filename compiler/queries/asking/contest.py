"""The alternatives that can be asked about, and the pairs that are put to a person."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.statements.codes import distinct_rows, order_codes
from prefdsl.compiler.statements.lowering import projected
from prefdsl.ir.arrays import Ints
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.points import Points
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import Form, Relation

_MOST_TYPED = 150


@dataclass(frozen=True, eq=False)
class Pair:
    """Two alternatives by name, or two made-up ones that are equal where they do not differ."""

    sides: Points

    @staticmethod
    def of(points: Points, names: tuple[str, ...]) -> "Pair":
        return Pair(points.take([points.names.index(name) for name in names], names))

    @property
    def is_made_up(self) -> bool:
        return not self.sides.names

    @property
    def differing(self) -> list[int]:
        first, second = self.sides.values
        return np.flatnonzero(first != second).tolist()

    @property
    def key(self) -> frozenset[object]:
        """The same for the same question, whichever side comes first."""
        cells = self.sides.values[:, self.differing].tolist()
        return frozenset(self.sides.names or ((*self.differing, *side) for side in cells))

    def swapped(self) -> "Pair":
        return Pair(self.sides.take([1, 0], self.sides.names[::-1]))


@dataclass(frozen=True, eq=False)
class Contest:
    spec: Spec
    """One person's, as it was written."""
    points: Points
    """The distinct candidates in the order of their content. Of twins, the first by name."""
    places: dict[str, int]
    """Each candidate among `points`, in table order."""
    answered: frozenset[frozenset[int]]

    @staticmethod
    def of(model: Model) -> "Contest":
        """The same object comes back each time, so a model keeps what it has worked out for it."""
        if "contest" not in model.memo:
            model.memo["contest"] = Contest._anew(model)
        return cast(Contest, model.memo["contest"])

    @staticmethod
    def _anew(model: Model) -> "Contest":
        spec = model.spec.written or model.spec
        if model.spec.person is not None and spec.groups:
            spec = spec.of_group(spec.group_numbers[model.spec.person])
        names, every = spec.points.names, spec.points.within(model.spec.criteria)
        by_name = np.array(sorted(range(len(names)), key=names.__getitem__), dtype=np.int64)
        ids = _identities(every, model.spec.criteria, by_name)
        by_name = by_name[~np.isin(by_name, [each.alternative for each in spec.exclusions])]
        kept, first = np.unique(ids[by_name], return_index=True)
        place = np.where(np.isin(ids, kept), np.searchsorted(kept, ids), len(kept))

        # A statement that was dropped leaves its pair open, but it has been answered.
        said = spec.statements
        is_answer = (said.form == Form.COMPARISON) & (said.relation != Relation.WEAK)
        is_answer &= ~np.array([bool(each.on) for each in said.origins], bool)[said.origin]
        return Contest(
            spec,
            every.take(by_name[first], tuple(names[row] for row in by_name[first])),
            {names[row]: int(place[row]) for row in np.sort(by_name)},
            frozenset(map(frozenset, place[said.points[is_answer, :2]].tolist())),
        )

    def pair(self, left: int, right: int) -> Pair:
        """With each `?` as it was written."""
        return Pair.of(self.spec.points, (self.points.names[left], self.points.names[right]))

    @cached_property
    def typed(self) -> dict[int, Pair]:
        """The last comparisons typed in the spec that could be put again, by their numbers."""
        said = self.spec.statements
        chosen = np.flatnonzero((said.form == Form.COMPARISON) & (said.table_line == 0))
        pairs = ((each, self._pair_of(each)) for each in chosen[-_MOST_TYPED:].tolist())
        return {each: pair for each, pair in pairs if pair}

    def _pair_of(self, statement: int) -> Pair | None:
        spec = self.spec
        rows, names = spec.statements.points[statement, :2].tolist(), spec.points.names
        on = spec.statements.origins[spec.statements.origin[statement]].on
        if not on and all(row < len(names) and names[row] in self.places for row in rows):
            return Pair(spec.points.take(rows, tuple(names[row] for row in rows)))
        pair = Pair(projected(spec.points.take(rows), spec.criteria, on))
        return pair if pair.sides.upper is None and pair.differing else None

    def names(self, chosen: Iterable[int]) -> tuple[str, ...]:
        """Twins included."""
        wanted = set(chosen)
        return tuple(name for name, place in self.places.items() if place in wanted)

    def closed(self, keys: Iterable[Iterable[object]]) -> frozenset[frozenset[int]]:
        """The pairs that were answered, and those with the given keys."""
        named = (frozenset(self.places.get(str(name), -1) for name in key) for key in keys)
        return self.answered.union(named)


def _identities(points: Points, criteria: tuple[Criterion, ...], by_name: Ints) -> Ints:
    """In the order of content. Points are the same if their values are equal, and known."""
    keys = order_codes(points, criteria)
    if points.upper is not None:
        own = np.arange(len(points))
        own[by_name] = np.arange(len(by_name))
        tops = order_codes(points.upper, criteria)
        keys = np.column_stack([keys, tops, own * points.is_unknown.any(axis=1)])
    return distinct_rows(keys)[1]
