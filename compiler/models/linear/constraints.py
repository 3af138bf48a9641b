"""The polyhedron of weights that the statements allow: a strict one asks for a gap of 1.

Class thresholds are not weights, so they are eliminated: each example above a threshold
must beat each example below it. Those pairs, like the rows of a long table, are mostly slack.
Only a small spec starts with them all; otherwise rows join as solutions run into them.
"""

import math
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product

import numpy as np

from prefdsl.compiler.families.linear import LinearFamily
from prefdsl.compiler.numerics.exact.numbers import integers, rounding
from prefdsl.compiler.numerics.exact.polyhedron import Polyhedron
from prefdsl.compiler.numerics.exact.simplex import batches
from prefdsl.compiler.statements.rows import Rows, statement_rows
from prefdsl.ir.arrays import Bools, Floats, Ints, Objects
from prefdsl.ir.criteria import Points
from prefdsl.ir.spec import Quote, Spec
from prefdsl.ir.statements import NONE

_ALL_AT_ONCE = 400
_ROWS_A_ROUND = 40

Member = tuple[int, int]
"""The one or two statement rows that add up to a constraint; the second may be NONE."""


@dataclass(frozen=True, eq=False)
class System:
    """Some of the constraints, in an order that depends on their content alone."""

    polyhedron: Polyhedron
    members: tuple[list[Member], ...]
    """For each row, the constraints that say the same."""
    is_whole: bool


class Constraints:
    def __init__(self, spec: Spec, features: LinearFamily) -> None:
        self.spec, self.features = spec, features
        self.rows = rows = statement_rows(spec)
        self._plain = np.flatnonzero(rows.threshold == NONE)
        floors, ceilings = (self._distinct_examples(strict) for strict in (False, True))
        self._cuts = [
            (above, below)
            for threshold in range(len(spec.classes) - 1)
            if len(above := np.flatnonzero(floors & (rows.threshold >= threshold)))
            and len(below := np.flatnonzero(ceilings & (rows.threshold == threshold)))
        ]
        self.count = len(self._plain) + sum(len(above) * len(below) for above, below in self._cuts)
        self._quote = cache(spec.quote)
        self.has_strict = bool(self._cuts or rows.strict[self._plain].any())

    def _distinct_examples(self, strict: bool) -> Bools:
        """The rows that bound examples from one side, less repeats, which multiply pairs."""
        rows, points = self.rows, self.spec.points
        chosen = np.flatnonzero((rows.threshold != NONE) & (rows.strict == strict))
        examples = points.take(rows.points[chosen, 0])
        names = [points.names[point : point + 1] for point in rows.points[chosen, 0].tolist()]
        cells = examples.values.tolist()
        if examples.spelled is not None:
            cells = list(map(list.__add__, cells, examples.spelled.tolist()))
        listed = sorted(
            zip(names, rows.threshold[chosen].tolist(), cells, chosen.tolist(), strict=True)
        )
        distinct = {(threshold, *values): row for _, threshold, values, row in reversed(listed)}
        return np.isin(np.arange(len(rows)), list(distinct.values()))

    def first(self) -> System:
        return self.whole() if self.count <= _ALL_AT_ONCE else self._system(set())

    def whole(self) -> System:
        members = {(row, NONE) for row in self._plain.tolist()}
        for above, below in self._cuts:
            members.update((upper, lower) for upper in above.tolist() for lower in below.tolist())
        return self._system(members)

    def widened(
        self, system: System, points: Floats, errors: Floats | None = None
    ) -> System | None:
        """With the constraints that some points may break or touch; None if there are none."""
        if system.is_whole or not len(points):
            return None
        known = {member for alike in system.members for member in alike}
        if errors is None:
            errors = np.zeros_like(points)
        new = self._nearest(points, errors + rounding(points.shape[1]) * np.abs(points), known)
        return self._system(known | new) if new else None

    def quotes(self, system: System, rows: Ints | list[int]) -> tuple[Quote, ...]:
        """The statements behind some rows. Of those that say the same, the text picks one."""
        quotes: set[Quote] = set()
        for row in rows:
            said = [self._quoted(member) for member in system.members[row]]
            quotes.update(min(said, key=lambda parts: [(part.text, part) for part in parts]))
        return tuple(sorted(quotes))

    def _quoted(self, member: Member) -> list[Quote]:
        return [self._quote(int(self.rows.statement[row])) for row in member if row != NONE]

    def _system(self, members: set[Member]) -> System:
        listed = sorted(members)
        first, second = np.array(listed, dtype=np.int64).reshape(-1, 2).T
        paired = np.flatnonzero(second != NONE)
        parts = self.rows.take(np.concatenate([first, second[paired]]))
        exact, denominator = exact_rows(parts, self.spec.points, self.features)
        table = np.column_stack([exact, integers(parts.strict.astype(np.int64)) * denominator])
        table[paired] += table[len(first) :]
        alike: dict[tuple[int, ...], list[Member]] = {}
        for member, row in zip(listed, table[: len(first)].tolist(), strict=True):
            common = math.gcd(*row) or 1
            alike.setdefault(tuple(cell // common for cell in row), []).append(member)
        order = sorted(alike)
        table = integers(order).reshape(len(order), table.shape[1])
        polyhedron = Polyhedron(table[:, :-1], table[:, -1], self.features.signs)
        return System(polyhedron, tuple(alike[row] for row in order), len(listed) == self.count)

    @cached_property
    def _floats(self) -> tuple[Floats, Floats, Floats]:
        """Each statement row, the sizes that bound its rounding, and a key made of its content."""
        values = self.features.floats(self.spec.points)
        rows = self.rows.over(values)
        sizes = replace(self.rows, signs=np.abs(self.rows.signs)).over(np.abs(values))
        return rows, sizes, (rows * np.sqrt(np.arange(2, rows.shape[1] + 2))).sum(axis=1)

    def _nearest(self, points: Floats, errors: Floats, known: set[Member]) -> set[Member]:
        rows, sizes, content = self._floats
        least = np.full(len(rows), np.inf)
        pairs: set[Member] = set()
        for batch in batches(len(points), len(rows)):
            slacks = points[batch] @ rows.T - errors[batch] @ sizes.T - self.rows.strict
            np.minimum(least, slacks.min(axis=0), out=least)
            for above, below in self._cuts:
                for slack in slacks:
                    if len(pairs) < _ROWS_A_ROUND + len(known):
                        pairs |= _nearest_pairs(above, below, slack, known)
        close = self._plain[least[self._plain] <= rounding(0)]
        close = np.setdiff1d(close, [first for first, _ in known])
        worst = close[np.lexsort((content[close], least[close]))][: _ROWS_A_ROUND + len(known) // 2]
        return pairs | {(row, NONE) for row in worst.tolist()}


def _nearest_pairs(above: Ints, below: Ints, slack: Floats, known: set[Member]) -> set[Member]:
    """The worst pair across a threshold or, once that is known, all the pairs close to it."""
    upper, lower = int(above[slack[above].argmin()]), int(below[slack[below].argmin()])
    if slack[upper] + slack[lower] > rounding(0):
        return set()
    if (upper, lower) not in known:
        return {(upper, lower)}
    uppers = above[slack[above] + slack[lower] <= rounding(0)].tolist()
    lowers = below[slack[below] + slack[upper] <= rounding(0)].tolist()
    return set(product(uppers, lowers)) - known


def exact_rows(rows: Rows, points: Points, features: LinearFamily) -> tuple[Objects, int]:
    """Rows as integers over one denominator. Only the points that they name are converted."""
    named, places = np.unique(np.maximum(rows.points, 0), return_inverse=True)
    values, denominator = features.exact(points.take(named))
    return replace(rows, points=places.reshape(-1, 4)).over(values), denominator
