"""The polyhedron of weights that the statements allow: a strict one asks for a gap of 1.

Class thresholds are not weights, so they are eliminated: each example above a threshold must beat
each example below it. Those pairs, like the rows of a long table, are mostly slack. So only a small
spec starts with them all, and otherwise rows are generated as solutions run into them.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from prefdsl.compiler.families.linear import LinearFamily
from prefdsl.compiler.numerics.exact.numbers import integers, rounding
from prefdsl.compiler.numerics.exact.polyhedron import Polyhedron
from prefdsl.compiler.numerics.exact.simplex import batches
from prefdsl.compiler.numerics.row_generation import add_most_violated
from prefdsl.compiler.statements.content import Content
from prefdsl.compiler.statements.thresholds import separations
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.statements import NONE

_ROWS_A_ROUND = 40

Pair = tuple[int, int]
"""The rows of two examples on either side of a threshold, which add up to one constraint."""


@dataclass(frozen=True, eq=False)
class WorkingSet:
    polyhedron: Polyhedron
    rows: Bools
    pairs: frozenset[Pair]
    is_whole: bool


class Constraints:
    def __init__(self, content: Content, family: LinearFamily) -> None:
        self._points, self._rows, self._family = content.points, content.rows, family
        self._is_plain = self._rows.threshold == NONE
        # An example below an earlier threshold is paired there already.
        own = (
            (over, under[self._rows.threshold[under] == threshold])
            for threshold, (over, under) in enumerate(
                separations(self._rows, len(content.source.classes))
            )
        )
        self._sides = [(over, under) for over, under in own if len(over) and len(under)]
        self.count = int(self._is_plain.sum()) + sum(len(a) * len(b) for a, b in self._sides)

    def first(self, all_at_once: int) -> WorkingSet:
        if self.count <= all_at_once:
            return self.whole()
        empty = self._working_set(np.zeros(len(self._rows), dtype=bool), frozenset())
        return self.widened(empty, np.zeros((1, len(self._family.names)))) or empty

    def whole(self) -> WorkingSet:
        pairs = (
            pair for over, under in self._sides for pair in product(over.tolist(), under.tolist())
        )
        return self._working_set(self._is_plain, frozenset(pairs))

    def widened(
        self, working: WorkingSet, points: Floats, errors: Floats | float = 0.0
    ) -> WorkingSet | None:
        """With the constraints that some points may break or touch; None if there are none."""
        if working.is_whole or not len(points):
            return None
        errors = errors + rounding(points.shape[1]) * np.abs(points)
        (cells, sizes), known = self._floats, int(working.rows.sum()) + len(working.pairs)
        least, rows, pairs = np.full(len(cells), np.inf), working.rows.copy(), set(working.pairs)
        for batch in batches(len(points), len(cells)):
            slacks = points[batch] @ cells.T - errors[batch] @ sizes.T - self._rows.strict
            np.minimum(least, slacks.min(axis=0), out=least)
            for (over, under), slack in product(self._sides, slacks):
                if len(pairs) - len(working.pairs) < _ROWS_A_ROUND + known:
                    pairs |= _nearest_pairs(over, under, slack, working.pairs)
        is_close = self._is_plain & (least <= rounding(0))
        has_new = add_most_violated(rows, least, is_close, _ROWS_A_ROUND + known // 2)
        if has_new or len(pairs) > len(working.pairs):
            return self._working_set(rows, frozenset(pairs))
        return None

    def _working_set(self, rows: Bools, pairs: frozenset[Pair]) -> WorkingSet:
        plain, (over, under) = (
            np.flatnonzero(rows),
            np.array(sorted(pairs), np.int64).reshape(-1, 2).T,
        )
        parts = self._rows.take(np.concatenate([plain, over, under]))
        named, places = np.unique(np.maximum(parts.points, 0), return_inverse=True)
        values, denominator = self._family.exact(self._points.take(named))
        cells = replace(parts, points=places.reshape(-1, 4)).over(values)
        table = np.column_stack([cells, integers(parts.strict.astype(np.int64)) * denominator])
        count = len(plain) + len(pairs)
        table[len(plain) : count] += table[count:]
        # A row that came twice would make each vertex on it degenerate.
        distinct = sorted(set(map(_in_lowest_terms, table[:count].tolist())))
        table = integers(distinct).reshape(len(distinct), table.shape[1])
        polyhedron = Polyhedron(table[:, :-1], table[:, -1], self._family.signs)
        return WorkingSet(polyhedron, rows, pairs, count == self.count)

    @cached_property
    def _floats(self) -> tuple[Floats, Floats]:
        """Each statement row, and the sizes that bound its rounding."""
        values, rows = self._family.floats(self._points), self._rows
        return rows.over(values), replace(rows, signs=np.abs(rows.signs)).over(np.abs(values))


def _in_lowest_terms(row: list[int]) -> tuple[int, ...]:
    common = math.gcd(*row) or 1
    return tuple(cell // common for cell in row)


def _nearest_pairs(over: Ints, under: Ints, slack: Floats, known: frozenset[Pair]) -> set[Pair]:
    """The worst pair across a threshold or, once that is known, all the pairs close to it."""
    upper, lower = int(over[slack[over].argmin()]), int(under[slack[under].argmin()])
    if slack[upper] + slack[lower] > rounding(0):
        return set()
    if (upper, lower) not in known:
        return {(upper, lower)}
    uppers = over[slack[over] + slack[lower] <= rounding(0)].tolist()
    lowers = under[slack[under] + slack[upper] <= rounding(0)].tolist()
    return set(product(uppers, lowers))
