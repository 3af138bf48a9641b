"""Linear conditions on a weight vector, some of them strict."""

from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.numerics.exact.numbers import Vector, integers, signs_of, unit_rows
from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.arrays import Bools, Floats, Ints, Objects


@dataclass(frozen=True, eq=False)
class Inequalities:
    """rows·w ≥ bounds, or > bounds where strict."""

    rows: Objects
    bounds: Objects
    strict: Bools

    @staticmethod
    def on_sign(row: Objects, *, strict: bool) -> "Inequalities":
        return Inequalities(row[None], integers([0]), np.array([strict]))

    @staticmethod
    def on_values(conditions: Rows, features: Objects) -> "Inequalities":
        """Conditions on the values of points that have these features."""
        bounds = integers([0] * len(conditions))
        return Inequalities(conditions.over(features), bounds, conditions.strict)

    def __len__(self) -> int:
        return len(self.strict)

    def signs(self, point: Vector) -> Ints:
        return signs_of(self.rows @ point.numerators - self.bounds * point.denominator)

    def hold(self, point: Vector) -> bool:
        return bool((self.signs(point) >= self.strict).all())

    def room(self, points: Floats) -> Floats:
        """For each rough point, the least slack of a condition, as a share of its terms."""
        table = unit_rows(np.column_stack([self.rows, self.bounds]))
        rows, bounds = table[:, :-1], table[:, -1]
        with np.errstate(all="ignore"):
            shares = (points @ rows.T - bounds) / (np.abs(points) @ np.abs(rows).T + 1e-300)
        return np.asarray(np.nan_to_num(shares, nan=-1).min(axis=1, initial=1))
