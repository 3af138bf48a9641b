"""A set of functions as the feasible points of a program, and the questions that are put to it.

Every row is homogeneous, so a feasible point stays feasible when it is scaled up, and a strict
inequality can be written as "at least 1" with no tolerance.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from prefdsl.compiler.backends.program import Labels, Program, ProgramBuilder, dense, each, numbers
from prefdsl.compiler.families.features import Features
from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.arrays import Bools, Floats, Ints

BIG_M = 1e4
"""Where SOS1 sets are written with binaries, the bound assumed on their members.

The members are in balanced units: a strict gap is 1, and no coefficient is above 1.
"""


@dataclass(frozen=True, eq=False)
class HomogeneousRows:
    """matrix @ x ≥ 0, or > 0 where strict, over the first variables of a program."""

    matrix: Floats
    strict: Bools

    @property
    def sizes(self) -> Floats:
        """Each row's largest magnitude; 1 for a row of zeros."""
        largest = np.abs(self.matrix).max(axis=1, initial=0)
        return np.where(largest > 0, largest, 1.0)

    def take(self, chosen: Bools) -> "HomogeneousRows":
        return HomogeneousRows(self.matrix[chosen], self.strict[chosen])

    def balanced(self) -> "HomogeneousRows":
        return replace(self, matrix=self.matrix / self.sizes[:, None])

    def add_to(self, builder: ProgramBuilder, name: str, labels: Labels) -> None:
        term = dense(self.matrix, np.arange(self.matrix.shape[1]))
        builder.constraints(name, len(self.strict), labels, term, lower=self.strict)


@dataclass(frozen=True, eq=False)
class Formulation:
    program: Program
    """Its first variables are the weights of the features."""
    features: Features
    """Its first points are those that the formulation was made for."""
    own_units: bool = False
    """The weights are in the criteria's own units, and not balanced."""

    def conditions(self, rows: Rows) -> HomogeneousRows:
        return HomogeneousRows(coefficients(self.features, rows, self.own_units), rows.strict)

    def with_units_stated(self, names: Sequence[str], weight: str = "weight") -> "Formulation":
        """For a linear function in balanced units."""
        scales = zip(names, self.features.scales, strict=True)
        comments = (
            *self.program.comments,
            f"A weight in its criterion's own units is {weight}, divided by:",
            *(f"  {name}: {float(scale)!r}" for name, scale in scales),
        )
        return replace(self, program=replace(self.program, comments=comments))

    def meeting(self, rows: Rows) -> Program:
        """Feasible exactly when some admitted function meets the conditions."""
        builder = ProgramBuilder.extending(self.program)
        self.conditions(rows).balanced().add_to(builder, "condition", numbers(len(rows)))
        return builder.build()

    def breaking_fewest(self, rows: Rows, most: int) -> Program:
        """Its optimum is the fewest conditions that an admitted function breaks, up to `most`."""
        builder, count = ProgramBuilder.extending(self.program), len(rows)
        conditions = self.conditions(rows)
        broken = add_elastic(builder, conditions, np.arange(count), np.ones(count), numbers(count))
        builder.constraints("cutoff", 1, numbers(1), (0, broken, 1), upper=most)
        return builder.build()


def coefficients(features: Features, rows: Rows, own_units: bool = False) -> Floats:
    """The rows over the weights. Each entry is rounded once, so an exact 0 stays 0."""
    cells, denominator = features.exact_rows(rows)
    if cells.dtype != object or own_units:
        divisors = 1 if own_units else np.array(features.scales, dtype=np.float64)
        return np.asarray(cells / denominator / divisors, dtype=np.float64)
    scales = [Fraction(scale) * denominator for scale in features.scales]
    over, under = np.array([scale.as_integer_ratio() for scale in scales], object).reshape(-1, 2).T
    return np.asarray(cells * under / over, dtype=np.float64)


def add_elastic(
    builder: ProgramBuilder, rows: HomogeneousRows, groups: Ints, costs: ArrayLike, labels: Labels
) -> Ints:
    """Rows that may be given up, a group at a time and at its cost. Returns the binaries."""
    count = np.size(costs)
    broken = builder.variables("broken", count, labels, lower=0, upper=1, cost=costs, integer=True)
    held = builder.variables("held", count, labels, lower=0, upper=1)
    slack = builder.variables("elastic_slack", count, labels, lower=0)
    builder.constraints("broken_or_held", count, labels, each(broken), each(held), lower=1, upper=1)
    builder.sos1("no_slack_if_held", labels, slack, held, big_m=BIG_M)

    def of_rows() -> list[str]:
        names = labels()
        return [names[group] for group in groups.tolist()]

    terms = dense(rows.balanced().matrix, np.arange(rows.matrix.shape[1])), each(slack[groups])
    builder.constraints("elastic", len(groups), of_rows, *terms, lower=rows.strict)
    return broken
