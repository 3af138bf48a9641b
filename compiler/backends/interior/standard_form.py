"""A Program, split into the blocks that the interior-point method treats apart.

    minimise    cost·x + ½ xᵀ H x + price·e + ½ Σ s²
    subject to  A x + B f + √softness · s ≥ rhs, or = rhs,
                x ≥ lower, e ≥ 0, and each polynomial of x ≥ 0 on [0, 1].

The parameters x are few, so A and H are dense. The other variables are those that the program marks
as elastic: slacks e at a linear price, and shortfalls s, each of one row, at a quadratic one.
Slacks whose columns are equal but for their sign, such as an error up and an error down, share one
column of B. Their signed sum is that column's shift f.
"""

from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.backends.interior.semidefinite import GramForm
from prefdsl.compiler.backends.program import Block, Program, numbers
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.colours import hashed


@dataclass(frozen=True, eq=False)
class ElasticSlacks:
    """Slack k moves `shift[k]` by `sign[k]`."""

    variables: Ints
    shift: Ints
    sign: Floats
    matrix: Sparse
    """B."""

    @staticmethod
    def of(variables: Ints, columns: Sparse) -> "ElasticSlacks":
        # Columns are compared by their products with one vector that has no pattern.
        keys = (hashed(np.arange(columns.height)) / 2.0**64) @ columns
        _, first, shift = np.unique(np.abs(keys), return_index=True, return_inverse=True)
        kept = np.sort(first)
        sign = np.sign(keys * keys[first[shift]])
        return ElasticSlacks(
            variables, np.searchsorted(kept, first[shift]), sign, columns.take_columns(kept)
        )

    def in_rows(self, slacks: Floats) -> Floats:
        """What the slacks add to each row."""
        return self.matrix @ np.asarray(np.bincount(self.shift, self.sign * slacks), np.float64)

    def of_rows(self, multipliers: Floats) -> Floats:
        """The transpose of `in_rows`."""
        return np.asarray(self.sign * (multipliers @ self.matrix)[self.shift])


class StandardForm:
    def __init__(self, program: Program) -> None:
        self._height = program.matrix.height
        self._sense = -1.0 if program.maximise else 1.0
        program = _with_upper_bounds_as_rows(program)
        matrix, (is_slack, is_shortfall) = program.matrix, elastic_variables(program)
        self.parameters = x = np.flatnonzero(~is_slack & ~is_shortfall)
        slacks, self._shortfalls = np.flatnonzero(is_slack), np.flatnonzero(is_shortfall)

        # Each finite side of a row is a row here. Both sides of an equation make one.
        is_equal = program.row_lower == program.row_upper
        below = np.flatnonzero(np.isfinite(program.row_lower))
        above = np.flatnonzero(np.isfinite(program.row_upper) & ~is_equal)
        self._source = source = np.append(below, above)
        self._side = side = np.repeat([1.0, -1.0], [len(below), len(above)])
        self.rhs = np.append(program.row_lower[below], -program.row_upper[above])
        self.equal = is_equal[source]
        self.matrix = matrix.take_columns(x).dense()[source]
        self.matrix[len(below) :] *= -1
        self.elastic = ElasticSlacks.of(slacks, matrix.take_columns(slacks).take(source, side))

        self.lower, self.cost = program.lower[x], self._sense * program.cost[x]
        self.price = self._sense * program.cost[slacks]
        self.hessian, self._stiffness = np.zeros((len(x), len(x))), np.empty(0)
        if (quadratic := program.quadratic) is not None:
            self.hessian = quadratic.take(x).take_columns(x).dense()
            self._stiffness = quadratic.row_sums(quadratic.values)[self._shortfalls]
        self._soft = soft = matrix.take_columns(self._shortfalls).take(source, side)
        self.softness = soft.row_sums(soft.values**2 / self._stiffness[soft.columns])
        self.gram = GramForm(program.polynomials, x)

    def values(self, x: Floats, slacks: Floats, multipliers: Floats) -> Floats:
        """Of the program's variables."""
        values = np.empty(len(x) + len(slacks) + len(self._shortfalls))
        values[self.parameters], values[self.elastic.variables] = x, slacks
        values[self._shortfalls] = multipliers @ self._soft / self._stiffness
        return values

    def duals(self, multipliers: Floats) -> Floats:
        """Of the program's rows."""
        duals = np.bincount(self._source, self._side * multipliers, self._height)
        return np.asarray(self._sense * duals[: self._height])


def elastic_variables(program: Program) -> tuple[Bools, Bools]:
    """The slacks and the shortfalls. An elastic variable that is neither counts as a parameter."""
    blocks, width = program.variables, len(program.cost)
    is_elastic = np.repeat([each.elastic for each in blocks], [each.size for each in blocks])
    rows = np.bincount(program.matrix.columns, minlength=width)
    squares = np.zeros(width) if program.quadratic is None else np.diff(program.quadratic.starts)
    is_slack = is_elastic & (rows > 0) & (squares == 0) & (program.lower == 0)
    return is_slack, is_elastic & (rows == 1) & (squares == 1) & (program.cost == 0)


def _with_upper_bounds_as_rows(program: Program) -> Program:
    if not (count := len(bounded := np.flatnonzero(np.isfinite(program.upper)))):
        return program
    rows = Sparse(np.arange(count + 1), bounded, np.ones(count), len(program.cost))
    block = Block("upper", count, numbers(count))
    return program.with_rows(block, rows, -np.inf, program.upper[bounded])
