"""Exact answers about {x : rows·x ≥ bounds, signs ⊙ x ≥ 0}, for integer rows and bounds.

A run in floats proposes a basis, and integer arithmetic checks what that basis claims.
If the check fails, the same run is repeated in rationals.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from prefdsl.compiler.exact.numbers import (
    EPSILON,
    Vector,
    column_scales,
    integers,
    rationals,
    signs_of,
    solve,
    unit_rows,
)
from prefdsl.compiler.exact.simplex import FEASIBLE, Tableaus
from prefdsl.ir.arrays import Bools, Floats, Ints, Objects

_FIRST_ROWS = 200
_UNDERFLOW = 1e-100


@dataclass(frozen=True, eq=False)
class Feasible:
    point: Vector
    rows: Ints
    """Tight rows that fix the point, together with its zero coordinates."""


@dataclass(frozen=True, eq=False)
class Infeasible:
    """Positive multiples of some rows, whose sum no x of the right signs can meet."""

    rows: Ints
    multipliers: Objects


class Polyhedron:
    def __init__(self, rows: Objects, bounds: Objects, signs: Ints | None = None) -> None:
        """A sign is 1 or -1, or 0 for a free coordinate. Strict homogeneous rows take bound 1."""
        self.rows = integers(rows)
        self.bounds = integers(bounds)
        self.signs = np.zeros(rows.shape[1], np.int64) if signs is None else signs

    @cached_property
    def balanced(self) -> tuple[Floats, Floats, Floats]:
        """Rows of largest magnitude 1, their bounds, and the units: x = units ⊙ balanced x."""
        whole = unit_rows(np.column_stack([self.rows, self.bounds]))
        scales = column_scales(whole)
        whole *= scales
        largest = np.abs(whole[:, :-1]).max(axis=1, keepdims=True, initial=0)
        whole /= np.where(largest > 0, largest, 1)
        shrink = np.exp2(np.frexp(np.abs(whole[:, -1]).max(initial=0))[1])
        return whole[:, :-1], whole[:, -1] / shrink, scales[:-1] / scales[-1] * shrink

    def slacks(self, point: Vector) -> tuple[Ints, Floats]:
        """Exact signs and rough sizes. Only rows that floats leave in doubt are done in integers."""
        rows, bounds, units = self.balanced
        homogeneous = unit_rows(integers([*point.numerators, point.denominator]))
        place, scale = homogeneous[:-1] / units, homogeneous[-1]
        slacks = rows @ place - bounds * scale
        error = (
            4 * (len(place) + 4) * EPSILON * (np.abs(rows) @ np.abs(place) + np.abs(bounds) * scale)
        )
        signs = np.sign(slacks).astype(np.int64)
        doubtful = np.flatnonzero(np.abs(slacks) <= error + _UNDERFLOW)
        exact = self.rows[doubtful] @ point.numerators
        signs[doubtful] = signs_of(exact - self.bounds[doubtful] * point.denominator)
        return signs, slacks

    def find(self) -> Feasible | Infeasible:
        """Some point of small magnitude, or the proof that there is none."""
        return self._solve(None)

    def cheapest(self, cost: Objects) -> Feasible | Infeasible:
        """The point that minimises Σ cost_j·|x_j|, for integer costs of at least 0."""
        return self._solve(integers(cost))

    def _solve(self, cost: Objects | None) -> Feasible | Infeasible:
        working, exact = np.arange(min(len(self.rows), _FIRST_ROWS)), False
        while True:
            outcome = self._solve_rows(working, cost, exact=exact)
            if isinstance(outcome, Infeasible):
                return outcome
            if outcome is not None:
                signs, slacks = self.slacks(outcome.point)
                broken = np.flatnonzero(signs < 0)
                if not len(broken):
                    return outcome
                worst = broken[np.argsort(slacks[broken], kind="stable")[: len(working) // 2]]
                if len(new := np.setdiff1d(worst, working)):
                    working = np.union1d(working, new)
                    continue
            assert not exact, "the rational simplex method passes its own check"
            exact = True

    def _solve_rows(
        self, working: Ints, cost: Objects | None, *, exact: bool
    ) -> Feasible | Infeasible | None:
        # A free coordinate is the difference of two that are not negative.
        rising, falling = np.flatnonzero(self.signs >= 0), np.flatnonzero(self.signs <= 0)
        coordinate = np.concatenate([rising, falling])
        side = np.repeat([1, -1], [len(rising), len(falling)])
        if exact:
            prices = integers([1] * len(side)) if cost is None else cost[coordinate]
            rows = rationals(self.rows[working][:, coordinate] * integers(side))
            tableau = Tableaus.of(rows[None], rationals(self.bounds[working]), rationals(prices))
        else:
            floats, bounds, units = self.balanced
            weights = np.ones(len(units)) if cost is None else unit_rows(cost) * units / units.max()
            split = floats[working][:, coordinate] * side
            tableau = Tableaus.of(split[None], bounds[working], weights[coordinate])
        with np.errstate(all="ignore"):
            stuck = int(tableau.solve()[0])
        basic, nonbasic, width = tableau.basic[0], tableau.nonbasic[0], len(side)
        used = basic[basic < width]
        basis = _Basis(
            self, working[nonbasic[nonbasic >= width] - width], coordinate[used], side[used]
        )
        if stuck == FEASIBLE:
            return basis.point() if cost is None or basis.is_cheapest(cost) else None
        label = basic[stuck]
        if label >= width:
            return basis.refutation_of_row(working[label - width])
        return basis.refutation_of_sign(used == label)


@dataclass(frozen=True, eq=False)
class _Basis:
    """As many tight rows as coordinates in use. Each method checks one claim exactly."""

    polyhedron: Polyhedron
    tight: Ints
    coordinates: Ints
    sides: Ints

    @cached_property
    def _square(self) -> Objects:
        return self.polyhedron.rows[np.ix_(self.tight, self.coordinates)]

    def point(self) -> Feasible | None:
        solution = solve(self._square, self.polyhedron.bounds[self.tight])
        if solution is None or (solution.signs() * self.sides < 0).any():
            return None
        numerators = np.zeros(len(self.polyhedron.signs), dtype=object)
        numerators[self.coordinates] = solution.numerators
        return Feasible(Vector(numerators, solution.denominator), self.tight)

    def is_cheapest(self, cost: Objects) -> bool:
        duals = solve(self._square.T, cost[self.coordinates] * integers(self.sides))
        if duals is None or (duals.numerators < 0).any():
            return False
        return self._within(self.tight, duals.numerators, cost * duals.denominator)

    def refutation_of_row(self, row: int) -> Infeasible | None:
        duals = solve(self._square.T, -self.polyhedron.rows[row, self.coordinates])
        if duals is None:
            return None
        multipliers = integers([*duals.numerators, duals.denominator])
        return self._refutation(np.append(self.tight, row), multipliers)

    def refutation_of_sign(self, wrong: Bools) -> Infeasible | None:
        duals = solve(self._square.T, integers(-self.sides * wrong))
        return None if duals is None else self._refutation(self.tight, duals.numerators)

    def _refutation(self, rows: Ints, multipliers: Objects) -> Infeasible | None:
        if (multipliers < 0).any() or multipliers @ self.polyhedron.bounds[rows] <= 0:
            return None
        if not self._within(rows, multipliers, np.zeros(len(self.polyhedron.signs), dtype=object)):
            return None
        order = np.argsort(rows)
        order = order[multipliers[order] > 0]
        return Infeasible(rows[order], multipliers[order])

    def _within(self, rows: Ints, multipliers: Objects, cost: Objects) -> bool:
        """Does the sum of rows gain at most the cost from each move that the signs allow?"""
        total, signs = multipliers @ self.polyhedron.rows[rows], self.polyhedron.signs
        return bool((total <= cost)[signs >= 0].all() and (-total <= cost)[signs <= 0].all())
