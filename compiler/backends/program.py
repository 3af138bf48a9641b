"""The solver-neutral form in which each formulation is written once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.ir.arrays import Bools, Floats, Ints

Labels = Callable[[], Sequence[str]]
"""The user's names for a block's members, made only when a model is written out."""

Term = tuple[ArrayLike, ArrayLike, ArrayLike]
"""Rows within a block, variables and coefficients, broadcast together."""


@dataclass(frozen=True)
class Block:
    """Consecutive variables or constraints under one identifier."""

    name: str
    size: int
    labels: Labels
    elastic: bool = False
    """Variables that only relax a few rows each. A hint: a solver may eliminate them first."""


@dataclass(frozen=True, eq=False)
class NonNegativePolynomial:
    """Asks that a polynomial be at least 0 for all t in [0, 1].

    Its Bernstein coefficients are `coefficients @ x[variables]`; they may well be negative.
    """

    label: str
    variables: Ints
    coefficients: Floats


@dataclass(frozen=True, eq=False)
class Sos1Sets:
    """Special ordered sets of type 1: at most one variable in each row of `members` is not 0.

    Members are non-negative. A set of two states complementarity.
    """

    block: Block
    members: Ints
    big_m: Floats
    """For each member, an upper bound to assume where the sets must be written with binaries."""


@dataclass(frozen=True, eq=False)
class Program:
    """Optimise cost·x + ½ xᵀ quadratic x, with row_lower ≤ matrix x ≤ row_upper."""

    title: str
    comments: tuple[str, ...]
    variables: tuple[Block, ...]
    lower: Floats
    upper: Floats
    integer: Bools
    constraints: tuple[Block, ...]
    matrix: Sparse
    row_lower: Floats
    row_upper: Floats
    cost: Floats
    maximise: bool = False
    quadratic: Sparse | None = None
    """Symmetric and positive semidefinite, both triangles stored; only when minimising."""
    polynomials: tuple[NonNegativePolynomial, ...] = ()
    semidefinite: tuple[Ints, ...] = ()
    """Symmetric matrices of variable indices, each of which must be positive semidefinite."""
    sos1: tuple[Sos1Sets, ...] = ()

    @property
    def is_discrete(self) -> bool:
        return bool(self.sos1 or self.integer.any())

    def objective(self, values: Floats) -> float:
        curved = 0.0 if self.quadratic is None else values @ (self.quadratic @ values) / 2
        return float(self.cost @ values + curved)

    def with_rows(
        self, block: Block, rows: Sparse, lower: ArrayLike, upper: ArrayLike
    ) -> "Program":
        row_lower, row_upper = _spread(block.size, lower, upper)
        return replace(
            self,
            constraints=(*self.constraints, block),
            matrix=self.matrix.above(rows),
            row_lower=np.concatenate([self.row_lower, row_lower]),
            row_upper=np.concatenate([self.row_upper, row_upper]),
        )


class ProgramBuilder:
    def __init__(self, title: str, *comments: str) -> None:
        self.title = title
        self.comments = list(comments)
        self.polynomials: list[NonNegativePolynomial] = []
        self._sos1: list[Sos1Sets] = []
        self._variables: list[Block] = []
        self._constraints: list[Block] = []
        self._variable_facts = [np.empty((4, 0))]
        self._row_bounds = [np.empty((2, 0))]
        self._entries = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))]

    @staticmethod
    def extending(program: Program) -> "ProgramBuilder":
        """A builder that starts with the program's variables, costs, rows, polynomials and sets."""
        builder = ProgramBuilder(program.title, *program.comments)
        builder.polynomials.extend(program.polynomials)
        builder._sos1.extend(program.sos1)
        builder._variables.extend(program.variables)
        builder._constraints.extend(program.constraints)
        facts = (program.lower, program.upper, program.cost, program.integer)
        builder._variable_facts.append(_spread(len(program.cost), *facts))
        builder._row_bounds.append(np.array([program.row_lower, program.row_upper]))
        builder._entries.append(
            (program.matrix.rows, program.matrix.columns, program.matrix.values)
        )
        return builder

    def variables(
        self,
        name: str,
        size: int,
        labels: Labels,
        *,
        lower: ArrayLike = -np.inf,
        upper: ArrayLike = np.inf,
        cost: ArrayLike = 0.0,
        integer: bool = False,
        elastic: bool = False,
    ) -> Ints:
        """Add a block of variables and return their indices."""
        first = _total(self._variables)
        self._variables.append(Block(name, size, labels, elastic))
        self._variable_facts.append(_spread(size, lower, upper, cost, integer))
        return np.arange(first, first + size)

    def constraints(
        self,
        name: str,
        size: int,
        labels: Labels,
        *terms: Term,
        lower: ArrayLike = -np.inf,
        upper: ArrayLike = np.inf,
    ) -> Ints:
        """Add a block of rows, each the sum of its terms, and return their indices."""
        first = _total(self._constraints)
        self._constraints.append(Block(name, size, labels))
        self._row_bounds.append(_spread(size, lower, upper))
        for term in terms:
            rows, columns, values = (part.ravel() for part in np.broadcast_arrays(*term))
            used = values != 0
            self._entries.append((rows[used] + first, columns[used], values[used]))
        return np.arange(first, first + size)

    def sos1(self, name: str, labels: Labels, *members: Ints, big_m: ArrayLike = np.inf) -> None:
        """Add a block of SOS1 sets. Set i holds entry i of each array of non-negative variables.

        `big_m` is broadcast to (sets, members). A member with no upper bound of its own needs it.
        """
        if len(sets := np.column_stack(members)):
            bounds = np.broadcast_to(np.asarray(big_m, dtype=np.float64), sets.shape)
            self._sos1.append(Sos1Sets(Block(name, len(sets), labels), sets, bounds))

    def defined(self, name: str, size: int, term: Term) -> Ints:
        """Add a block of variables, each equal to its row of the term."""
        labels = numbers(size)
        variables = self.variables(name, size, labels)
        terms = term, each(variables, -1.0)
        self.constraints(f"{name}_is", size, labels, *terms, lower=0.0, upper=0.0)
        return variables

    def build(self, *, maximise: bool = False, quadratic: Term | None = None) -> Program:
        width = _total(self._variables)
        lower, upper, cost, integer = np.hstack(self._variable_facts)
        row_lower, row_upper = np.hstack(self._row_bounds)
        rows, columns, values = (np.concatenate(part) for part in zip(*self._entries, strict=True))
        return Program(
            title=self.title,
            comments=tuple(self.comments),
            variables=tuple(self._variables),
            lower=lower,
            upper=upper,
            integer=integer != 0,
            constraints=tuple(self._constraints),
            matrix=Sparse.from_entries(rows, columns, values, (len(row_lower), width)),
            row_lower=row_lower,
            row_upper=row_upper,
            cost=cost,
            maximise=maximise,
            quadratic=Sparse.from_entries(*quadratic, (width, width)) if quadratic else None,
            polynomials=tuple(self.polynomials),
            sos1=tuple(self._sos1),
        )

    def build_like(self, program: Program) -> Program:
        """With the sense, the quadratic term and the cones of the program that it extends."""
        width, square = _total(self._variables), program.quadratic
        return replace(
            self.build(maximise=program.maximise),
            quadratic=square and square.padded(width, width),
            semidefinite=program.semidefinite,
        )


def dense(coefficients: Floats, variables: Ints) -> Term:
    """The term `coefficients @ x[variables]`."""
    return np.arange(len(coefficients))[:, None], variables, coefficients


def each(variables: Ints, coefficients: ArrayLike = 1.0) -> Term:
    """The term that puts one variable in each row."""
    return np.arange(len(variables)), variables, coefficients


def sparse(matrix: Sparse, variables: Ints) -> Term:
    """The term `matrix @ x[variables]`."""
    return matrix.rows, variables[matrix.columns], matrix.values


def numbers(size: int) -> Labels:
    """For members that have no names of their own."""
    return lambda: [str(number) for number in range(size)]


def _total(blocks: list[Block]) -> int:
    return sum(block.size for block in blocks)


def _spread(size: int, *facts: ArrayLike) -> Floats:
    return np.array([np.broadcast_to(fact, size) for fact in facts], dtype=np.float64)
