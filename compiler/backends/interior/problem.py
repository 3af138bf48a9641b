"""The one form of every UTA fit: parameters x, many rows, and an error term or two each.

minimise    cost·x + ½ xᵀ hessian x + Σ errors + ½ Σ (shortfall of a soft row)²
subject to  matrix x + (errors of the row) ≥ rhs, or = rhs, in each row that is not soft,
            x ≥ lower, errors ≥ 0, and each polynomial ≥ 0 on [0, 1].
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from prefdsl.compiler.backends.interior.matrices import Matrix, stacked, widened
from prefdsl.compiler.backends.interior.penalty import Penalty
from prefdsl.compiler.backends.program import (
    Block,
    Labels,
    NonNegativePolynomial,
    Program,
    ProgramBuilder,
    Term,
    dense,
    numbers,
)
from prefdsl.ir.arrays import Bools, Floats, Ints


def _no_indices() -> Ints:
    return np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class Errors:
    """Error k moves `shift[k]` by `sign[k]`; the shifts enter the rows by a sparse matrix."""

    shift: Ints = field(default_factory=_no_indices)
    sign: Ints = field(default_factory=_no_indices)
    rows: Ints = field(default_factory=_no_indices)
    columns: Ints = field(default_factory=_no_indices)
    values: Floats = field(default_factory=lambda: np.empty(0))
    labels: Labels = list

    def __len__(self) -> int:
        return len(self.shift)

    def in_rows(self, errors: Floats, height: int) -> Floats:
        """What the errors add to each row."""
        shifts = np.bincount(self.shift, self.sign * errors)
        return np.asarray(np.bincount(self.rows, self.values * shifts[self.columns], height))

    def of_rows(self, multipliers: Floats) -> Floats:
        """The transpose of `in_rows`."""
        shifts = np.bincount(self.columns, self.values * multipliers[self.rows])
        return np.asarray(self.sign * shifts[self.shift])


@dataclass(frozen=True, eq=False)
class Problem:
    variables: tuple[Block, ...]
    lower: Floats
    cost: Floats
    hessian: Penalty
    polynomials: tuple[NonNegativePolynomial, ...]
    constraints: tuple[Block, ...]
    matrix: Matrix
    rhs: Floats
    equal: Bools
    soft: Bools
    errors: Errors = field(default_factory=Errors)

    @staticmethod
    def over(
        variables: Sequence[Block], lower: Floats, polynomials: Sequence[NonNegativePolynomial]
    ) -> "Problem":
        """With no rows and no objective yet."""
        size, none = len(lower), np.empty(0, bool)
        return Problem(
            variables=tuple(variables),
            lower=lower,
            cost=np.zeros(size),
            hessian=Penalty.of_terms(size),
            polynomials=tuple(polynomials),
            constraints=(),
            matrix=np.empty((0, size)),
            rhs=np.empty(0),
            equal=none,
            soft=none,
        )

    def with_variables(self, block: Block, *, cost: float = 0.0) -> "Problem":
        """Further unbounded variables, which no row holds yet."""
        after = (0, block.size)
        return replace(
            self,
            variables=(*self.variables, block),
            lower=np.pad(self.lower, after, constant_values=-np.inf),
            cost=np.pad(self.cost, after, constant_values=cost),
            hessian=self.hessian + Penalty.of_terms(len(self.lower) + block.size),
            matrix=widened(self.matrix, block.size),
        )

    def with_rows(
        self,
        name: str,
        labels: Labels,
        matrix: Matrix,
        rhs: ArrayLike,
        *,
        equal: ArrayLike = False,
        soft: bool = False,
    ) -> "Problem":
        height = len(matrix)
        return replace(
            self,
            constraints=(*self.constraints, Block(name, height, labels)),
            matrix=stacked(self.matrix, matrix),
            rhs=np.append(self.rhs, np.broadcast_to(rhs, height)),
            equal=np.append(self.equal, np.broadcast_to(equal, height)),
            soft=np.append(self.soft, np.full(height, soft)),
        )

    def only(self, rows: Ints) -> "Problem":
        """Some rows of a problem that has no error terms."""
        block = Block("row", len(rows), numbers(len(rows)))
        facts = self.matrix[rows], self.rhs[rows], self.equal[rows], self.soft[rows]
        parameters = self.variables, self.lower, self.cost, self.hessian, self.polynomials
        return Problem(*parameters, (block,), *facts)

    def slack(self, x: Floats) -> Floats:
        """Negative in each row that x, with no errors, does not meet."""
        slack = self.matrix @ x - self.rhs
        return np.where(self.equal, -np.abs(slack), slack)

    def program(self, title: str, *comments: str, maximise: bool = False) -> Program:
        """Its first variables are x and the errors. `maximise` negates the cost."""
        builder = ProgramBuilder(title, *comments)
        builder.polynomials += self.polynomials
        cost = -self.cost if maximise else self.cost
        for block, part in _spans(self.variables):
            builder.variables(
                block.name, block.size, block.labels, lower=self.lower[part], cost=cost[part]
            )
        x = np.arange(len(self.lower))
        entries = zip(self._error_entries(builder), self._entries(builder, x), strict=True)
        rows, columns, values = map(np.concatenate, entries)
        shortfalls = [np.empty(0, np.int64)]
        for block, part in _spans(self.constraints):
            inside = (rows >= part.start) & (rows < part.stop)
            terms: list[Term] = [(rows[inside] - part.start, columns[inside], values[inside])]
            if self.soft[part].any():
                shortfalls.append(
                    builder.variables(
                        "shortfall", int(self.soft[part].sum()), block.labels, elastic=True
                    )
                )
                terms.append((np.flatnonzero(self.soft[part]), shortfalls[-1], 1.0))
            upper = np.where(self.equal[part], self.rhs[part], np.inf)
            builder.constraints(
                block.name, block.size, block.labels, *terms, lower=self.rhs[part], upper=upper
            )
        band, sums = self.hessian.band, self.hessian.rows
        if len(sums):
            shortfalls.append(builder.defined("penalised", len(sums), dense(sums, x)))
        squared = np.concatenate(shortfalls)
        weights = np.append(band.values, np.ones(len(squared)))
        quadratic = np.append(band.rows, squared), np.append(band.columns, squared), weights
        return builder.build(maximise=maximise, quadratic=quadratic if len(weights) else None)

    def _entries(self, builder: ProgramBuilder, x: Ints) -> tuple[Ints, Ints, Floats]:
        if not isinstance(self.matrix, np.ndarray):
            return self.matrix.entries(builder, x)
        rows, columns = np.nonzero(self.matrix)
        return rows, columns, self.matrix[rows, columns]

    def _error_entries(self, builder: ProgramBuilder) -> tuple[Ints, Ints, Floats]:
        errors = self.errors
        if not len(errors):
            return errors.rows, errors.columns, errors.values
        variables = builder.variables(
            "error", len(errors), errors.labels, lower=0.0, cost=1.0, elastic=True
        )
        of_shift = np.full((2, len(errors)), -1)
        of_shift[(errors.sign < 0).astype(int), errors.shift] = variables
        columns = of_shift[:, errors.columns]
        down, entry = np.nonzero(columns >= 0)
        return errors.rows[entry], columns[down, entry], errors.values[entry] * (1 - 2 * down)


def _spans(blocks: tuple[Block, ...]) -> list[tuple[Block, slice]]:
    ends = np.cumsum([block.size for block in blocks]).tolist()
    pairs = zip(blocks, ends, strict=True)
    return [(block, slice(end - block.size, end)) for block, end in pairs if block.size]
