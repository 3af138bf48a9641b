"""Checks, in integers, of what a simplex basis claims about rows·x ≥ bounds, signs ⊙ x ≥ 0.

One linear solve gives its point, its duals or its Farkas multipliers.
"""

from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.numerics.exact.numbers import Vector, integers, solve
from prefdsl.ir.arrays import Bools, Ints, Objects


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


@dataclass(eq=False)
class SimplexBasis:
    """As many tight rows as coordinates in use, each coordinate on one side of 0."""

    rows: Objects
    bounds: Objects
    signs: Ints
    tight: Ints
    coordinates: Ints
    sides: Ints

    def __post_init__(self) -> None:
        self._square = self.rows[self.tight[:, None], self.coordinates]

    def point(self) -> Feasible | None:
        """Its point, if that lies on the stated sides. Other rows are the caller's to check."""
        solution = solve(self._square, self.bounds[self.tight])
        if solution is None or (solution.numerators * self.sides < 0).any():
            return None
        numerators = np.zeros(len(self.signs), dtype=object)
        numerators[self.coordinates] = solution.numerators
        return Feasible(Vector(numerators, solution.denominator), self.tight)

    def is_cheapest(self, cost: Objects) -> bool:
        duals = solve(self._square.T, cost[self.coordinates] * self.sides)
        if duals is None or (duals.numerators < 0).any():
            return False
        return self._gains_at_most(self.tight, duals.numerators, cost * duals.denominator)

    def refutation_of_row(self, row: int) -> Infeasible | None:
        duals = solve(self._square.T, -self.rows[row, self.coordinates])
        if duals is None:
            return None
        multipliers = integers([*duals.numerators, duals.denominator])
        return self._refutation(np.append(self.tight, row), multipliers)

    def refutation_of_side(self, wrong: Bools) -> Infeasible | None:
        duals = solve(self._square.T, integers(-self.sides * wrong))
        return None if duals is None else self._refutation(self.tight, duals.numerators)

    def _refutation(self, rows: Ints, multipliers: Objects) -> Infeasible | None:
        if (multipliers < 0).any() or multipliers @ self.bounds[rows] <= 0:
            return None
        if not self._gains_at_most(rows, multipliers, 0):
            return None
        order = np.argsort(rows)
        order = order[multipliers[order] > 0]
        return Infeasible(rows[order], multipliers[order])

    def _gains_at_most(self, rows: Ints, multipliers: Objects, cost: Objects | int) -> bool:
        """Does the sum of rows gain at most the cost from each move that the signs allow?"""
        total = multipliers @ self.rows[rows]
        too_much = (total > cost) & (self.signs >= 0) | (total < -cost) & (self.signs <= 0)
        return not too_much.any()
