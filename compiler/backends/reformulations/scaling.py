"""Column equilibration: units for the variables and the objective in which a solver can work.

Solvers drop small coefficients and meet rows to absolute tolerances, so a criterion measured in
1e-9 or 1e9 is lost on them. With x = unit · x′, each column's largest entry comes near 1. Units are
powers of ten, and 1 where a column is of an ordinary size already. Rows stay as they are.

A least-norm objective ½ xᵀQx may then have terms of very different sizes, and only the optimum
tells which of them matter. So the objective's unit starts at the largest term and follows the
optimum down, and no variable gets a unit at which its term is larger than that.
Variables whose terms are then too small for the solver to see are solved for again, on their own.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.solution import Solution, SolverError
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.ir.arrays import Bools, Floats

_ORDINARY_DIGITS = 1
"""A size within this many powers of ten of 1 is left alone."""
_SPREAD = 1e6
"""In a column whose entries differ by more, the small ones are kept from vanishing."""
_LEAST_OPTIMUM = 1e-2
_LEAST_TERM = 1e-5
"""Both are shares of the objective's unit."""


@dataclass(frozen=True, eq=False)
class Units:
    """A value in the program is the scaled program's, times its unit."""

    variables: Floats
    objective: float = 1.0

    @property
    def are_all_one(self) -> bool:
        return self.objective == 1 and bool((self.variables == 1).all())

    def scaled(self, program: Program) -> Program:
        if self.are_all_one:
            return program
        units, matrix, square = self.variables, program.matrix, program.quadratic
        if square is not None:
            factors = units[square.rows] * units[square.columns] / self.objective
            square = replace(square, values=square.values * factors)
        return replace(
            program,
            lower=program.lower / units,
            upper=program.upper / units,
            matrix=replace(matrix, values=matrix.values * units[matrix.columns]),
            cost=program.cost * units / self.objective,
            quadratic=square,
            polynomials=tuple(
                replace(each, coefficients=each.coefficients * units[each.variables])
                for each in program.polynomials
            ),
        )

    def unscaled(self, solution: Solution) -> Solution:
        values, objective, bound = solution.values, solution.objective, solution.bound
        return replace(
            solution,
            values=None if values is None else values * self.variables,
            objective=objective and objective * self.objective,
            bound=bound and bound * self.objective,
            duals=None if solution.duals is None else solution.duals * self.objective,
        )


def first_units(program: Program) -> Units:
    """Final, unless the objective is a least norm."""
    columns = _column_units(program)
    if is_least_norm(program):
        return _units(program, columns, (_curvatures(program) * columns**2).max())
    if (columns[program.cost != 0] == 1).all():
        return _units(program, columns, 1.0)
    return _units(program, columns, np.abs(program.cost * columns).max())


def solve_scaled(program: Program, solve: Callable[[Program], Solution]) -> tuple[Solution, Units]:
    """The solution in the program's own units, and the units in which it was found."""
    units = first_units(program)
    solution = solve(units.scaled(program))
    if not is_least_norm(program):
        return units.unscaled(solution), units
    columns = _column_units(program)
    terms = _curvatures(program) * columns**2
    while (share := solution.objective) and share < _LEAST_OPTIMUM:
        smaller = _units(program, columns, max(share * units.objective, terms[terms > 0].min()))
        if smaller.objective >= units.objective:
            break
        units, solution = smaller, solve(smaller.scaled(program))
    return units.unscaled(_with_small_terms(units.scaled(program), solution, solve)), units


def _with_small_terms(
    program: Program, solution: Solution, solve: Callable[[Program], Solution]
) -> Solution:
    """The least norm of the variables with small terms, while the others stay where they are."""
    square, terms, point = program.quadratic, _curvatures(program), solution.values
    is_small = (terms > 0) & (terms < _LEAST_TERM)
    if (
        point is None
        or square is None
        or not is_small.any()
        or (square.rows != square.columns).any()
    ):
        return solution
    small, stays = np.flatnonzero(is_small), terms >= _LEAST_TERM
    rest = replace(
        program,
        lower=np.where(stays, point, program.lower),
        upper=np.where(stays, point, program.upper),
        quadratic=Sparse.from_entries(small, small, terms[small], (len(terms), len(terms))),
    )
    with suppress(SolverError):
        if stays.any() and (values := solve_scaled(rest, solve)[0].values) is not None:
            return replace(solution, values=values, objective=program.objective(values))
    return solution


def is_least_norm(program: Program) -> bool:
    return not program.cost.any() and bool(_curvatures(program).any())


def _units(program: Program, columns: Floats, objective: float) -> Units:
    objective = float(_power_of_ten(objective))
    with np.errstate(divide="ignore"):
        most = np.sqrt(objective / _curvatures(program))
    if not is_least_norm(program):
        most = np.maximum(most, 1.0)
    units = _power_of_ten(np.minimum(columns, most))
    return Units(np.where(_is_rigid(program), 1.0, units), objective)


def _column_units(program: Program) -> Floats:
    matrix = program.matrix
    largest, smallest = np.zeros(matrix.width), np.full(matrix.width, np.inf)
    np.maximum.at(largest, matrix.columns, np.abs(matrix.values))
    np.minimum.at(smallest, matrix.columns, np.abs(matrix.values))
    sizes = np.clip(smallest * _SPREAD, largest / _SPREAD, largest)
    # Bounds that a variable has, and polynomials that it is in, already say what its unit is.
    is_ordinary = (_power_of_ten(largest) == 1) | _is_rigid(program)
    is_ordinary |= np.isfinite(program.upper - program.lower) & (largest < 1)
    for polynomial in program.polynomials:
        is_ordinary[polynomial.variables] = True
    return 1 / np.where(is_ordinary, 1.0, _power_of_ten(sizes))


def _is_rigid(program: Program) -> Bools:
    """Integers have no other unit; a program with sets or cones comes in units of its choosing."""
    return np.asarray(program.integer | bool(program.sos1 or program.semidefinite))


def _curvatures(program: Program) -> Floats:
    if (square := program.quadratic) is None:
        return np.zeros(len(program.cost))
    return square.row_sums(square.values * (square.rows == square.columns))


def _power_of_ten(sizes: ArrayLike) -> Floats:
    """The nearest one, but 1 for sizes that are ordinary or 0."""
    digits = np.round(np.log10(np.where(sizes, sizes, 1.0)))
    return np.asarray(10.0 ** np.where(np.abs(digits) > _ORDINARY_DIGITS, digits, 0.0))
