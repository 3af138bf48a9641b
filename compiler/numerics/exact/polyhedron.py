"""Exact linear programming over {x : rows·x ≥ bounds, signs ⊙ x ≥ 0}, with integer rows and bounds.

The dual simplex method in floats proposes a basis, and integer arithmetic checks what that basis
claims. If the check fails, the run is repeated, at last in rationals.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from prefdsl.compiler.numerics.exact.basis import Feasible, Infeasible, SimplexBasis
from prefdsl.compiler.numerics.exact.numbers import (
    UNDERFLOW,
    Vector,
    column_scales,
    integers,
    rounding,
    signs_of,
    unit_rows,
)
from prefdsl.compiler.numerics.exact.simplex import FEASIBLE, NOISE, Tableaus
from prefdsl.compiler.numerics.row_generation import Violations, generate_rows
from prefdsl.ir.arrays import Bools, Floats, Ints, Objects

__all__ = ["Feasible", "Infeasible", "Polyhedron"]

_FIRST_ROWS = 200
_LEAST_COST = 1e-6
_RUNS = ((NOISE, _LEAST_COST), (1e-9, _LEAST_COST), (1e-7, _LEAST_COST), (NOISE, 1e-11), (0, 0))
"""The noise and the least cost of each try. The last is in rationals, and far dearer."""
_LEAST_ENTRY = 1e-305


class Polyhedron:
    def __init__(
        self,
        rows: Objects,
        bounds: Objects,
        signs: Ints | None = None,
        units: Floats | None = None,
    ) -> None:
        """A sign is 1 or -1, or 0 for a free coordinate. Strict homogeneous rows take bound 1.

        `units` are powers of two near the coordinates' sizes; by default they are worked out.
        """
        self.rows = integers(rows)
        self.bounds = integers(bounds)
        self.signs = np.zeros(rows.shape[1], np.int64) if signs is None else signs
        self._units = units

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    @np.errstate(all="ignore")
    def balanced(self) -> tuple[Floats, Floats, Floats]:
        """Rows of largest magnitude 1, their bounds, and the units: x = units ⊙ balanced x."""
        exact = np.column_stack([self.rows, self.bounds])
        whole = unit_rows(exact)
        # An entry too small for floats leaves its row to integers, as NaN passes no check.
        tiny = np.abs(whole) < _LEAST_ENTRY
        whole[tiny] = np.where(exact[tiny] == 0, 0, np.nan)
        if self._units is not None:
            return *_in_units(whole, self._units), self._units
        scales = column_scales(whole)
        units = scales[:-1] / scales[-1]
        rows, bounds = _in_units(whole, units)
        shrink = np.exp2(np.frexp(np.abs(bounds).max(initial=0))[1])
        return rows, bounds / shrink, units * shrink

    @property
    def homogeneous(self) -> Objects:
        """Rows that are at least 0 on (t·x, t)."""
        return np.column_stack([self.rows, -self.bounds])

    def alike(self, rows: Objects, bounds: Objects | int = 0) -> "Polyhedron":
        """Other rows over the same coordinates."""
        spread = np.broadcast_to(integers(bounds), len(rows))
        return Polyhedron(rows, spread, self.signs, self.balanced[2])

    def take(self, chosen: Ints | Bools | slice | list[int]) -> "Polyhedron":
        rows, bounds, units = self.balanced
        part = Polyhedron(self.rows[chosen], self.bounds[chosen], self.signs)
        part.balanced = rows[chosen], bounds[chosen], units
        return part

    def __add__(self, alike: "Polyhedron") -> "Polyhedron":
        """The intersection."""
        join, mine, theirs = np.concatenate, self.balanced, alike.balanced
        both = Polyhedron(
            join([self.rows, alike.rows]), join([self.bounds, alike.bounds]), self.signs
        )
        both.balanced = join([mine[0], theirs[0]]), join([mine[1], theirs[1]]), mine[2]
        return both

    @np.errstate(all="ignore")
    def slacks(self, point: Vector) -> tuple[Ints, Floats]:
        """Exact signs and rough sizes. Only rows that floats leave in doubt use integers."""
        rows, bounds, units = self.balanced
        homogeneous = unit_rows(integers([*point.numerators, point.denominator]))
        place, scale = homogeneous[:-1] / units, homogeneous[-1]
        slacks = rows @ place - bounds * scale
        error = rounding(len(place)) * (np.abs(rows) @ np.abs(place) + np.abs(bounds) * scale)
        signs = np.sign(slacks).astype(np.int64)
        doubtful = np.flatnonzero(~(np.abs(slacks) > error + UNDERFLOW))
        exact = self.rows[doubtful] @ point.numerators
        signs[doubtful] = signs_of(exact - self.bounds[doubtful] * point.denominator)
        return signs, slacks

    def contains(self, point: Vector) -> bool:
        return bool((point.signs() * self.signs >= 0).all() and (self.slacks(point)[0] >= 0).all())

    def find(self, objective: Objects | None = None) -> Feasible | Infeasible:
        """Some point of small magnitude, or the proof that there is none.

        With `objective`, the point is that of `cheapest` or near it.
        """
        return self._solve(objective, prove=False)

    def cheapest(self, cost: Objects) -> Feasible | Infeasible:
        """The point that minimises Σ cost_j·|x_j|, for integer costs of at least 0."""
        return self._solve(integers(cost), prove=True)

    @cached_property
    def halves(self) -> tuple[Ints, Ints]:
        """A coordinate and a side for each variable of the tableau, as those are never negative."""
        rising, falling = np.flatnonzero(self.signs >= 0), np.flatnonzero(self.signs <= 0)
        return np.concatenate([rising, falling]), np.repeat([1, -1], [len(rising), len(falling)])

    @np.errstate(all="ignore")
    def tableau(
        self, cost: Objects | None = None, *, exact: bool = False, least_cost: float = _LEAST_COST
    ) -> Tableaus:
        coordinate, side = self.halves
        if exact:
            prices = 1 if cost is None else cost[coordinate]
            return Tableaus.of((self.rows[:, coordinate] * side)[None], self.bounds, prices)
        floats, bounds, units = self.balanced
        weights = np.ones(len(units)) if cost is None else unit_rows(cost) * units
        # With costs of 0, the ratio test would pick pivots that are mere rounding noise.
        weights = (
            np.maximum(weights, least_cost * weights.max(initial=0))
            if weights.any()
            else weights + 1
        )
        return Tableaus.of((floats[:, coordinate] * side)[None], bounds, weights[coordinate])

    def claim(
        self, tableau: Tableaus, stuck: int, cost: Objects | None = None
    ) -> Feasible | Infeasible | None:
        """What one solved tableau says, if that is true."""
        coordinate, side = self.halves
        width = len(side)
        used = tableau.basic[tableau.basic < width]
        tight = tableau.nonbasic[tableau.nonbasic >= width] - width
        basis = SimplexBasis(
            self.rows, self.bounds, self.signs, tight, coordinate[used], side[used]
        )
        if stuck == FEASIBLE:
            found = basis.point() if cost is None or basis.is_cheapest(cost) else None
            return found if found and self.contains(found.point) else None
        label = tableau.basic[stuck]
        if label >= width:
            return basis.refutation_of_row(label - width)
        return basis.refutation_of_side(used == label)

    def _solve(self, cost: Objects | None, *, prove: bool) -> Feasible | Infeasible:
        if len(self) <= _FIRST_ROWS:
            return self._solve_whole(cost, prove)

        def solve(rows: Ints) -> Feasible | Infeasible:
            outcome = self.take(rows)._solve_whole(cost, prove)
            return replace(outcome, rows=rows[outcome.rows])

        def violations(outcome: Feasible | Infeasible) -> Violations | None:
            if isinstance(outcome, Infeasible):
                return None
            signs, slacks = self.slacks(outcome.point)
            return slacks, signs < 0

        return generate_rows(np.arange(len(self)) < _FIRST_ROWS, solve, violations, _FIRST_ROWS)

    def _solve_whole(self, cost: Objects | None, prove: bool) -> Feasible | Infeasible:
        # One pivot on noise can wreck the floats, and raised costs can move the optimum.
        for noise, least_cost in _RUNS:
            tableau = self.tableau(cost, exact=not noise, least_cost=least_cost)
            stuck = tableau.solve(noise)[0]
            if outcome := self.claim(tableau.take(0), stuck, cost if prove else None):
                return outcome
        raise AssertionError("the rational simplex method passes its own check")


def _in_units(rows_and_bounds: Floats, units: Floats) -> tuple[Floats, Floats]:
    rows = rows_and_bounds[:, :-1] * units
    largest = np.abs(rows).max(axis=1, initial=0)
    largest[largest == 0] = 1
    return rows / largest[:, None], rows_and_bounds[:, -1] / largest
