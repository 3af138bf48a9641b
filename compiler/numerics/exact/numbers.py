"""Integers, rationals and floats, and the ways between them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, cast

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat
from numpy.typing import NDArray

from prefdsl.ir.arrays import Floats, Ints, Objects

EPSILON = float(np.finfo(np.float64).eps)
ROOMY = 2**56
"""A few sums of this size fit a machine integer."""
UNDERFLOW = 1e-100
"""Below this, a product of balanced numbers is not trusted to keep its sign."""


@dataclass(frozen=True, eq=False)
class Vector:
    """Rational numbers, as Python integers over one positive denominator."""

    numerators: Objects
    denominator: int = 1

    @staticmethod
    def of(numbers: Sequence[Fraction | int]) -> "Vector":
        denominator = math.lcm(*(number.denominator for number in numbers))
        scaled = [number.numerator * (denominator // number.denominator) for number in numbers]
        return Vector(integers(scaled), denominator)

    @staticmethod
    def from_homogeneous(entries: Objects) -> "Vector":
        """The last entry is the denominator."""
        return Vector(entries[:-1], entries[-1]).reduced()

    def __matmul__(self, other: "Vector") -> Fraction:
        return Fraction(self.numerators @ other.numerators, self.denominator * other.denominator)

    def reduced(self) -> "Vector":
        common = math.gcd(self.denominator, *self.numerators)
        return Vector(self.numerators // common, self.denominator // common)

    def floats(self) -> Floats:
        return np.asarray(self.numerators / self.denominator, dtype=np.float64)

    def fractions(self) -> list[Fraction]:
        return [Fraction(numerator, self.denominator) for numerator in self.numerators]

    def signs(self) -> Ints:
        return signs_of(self.numerators)


def integers(values: object) -> Objects:
    """An array of Python integers, which never overflow."""
    return np.asarray(values, dtype=object)


def machine_integers(values: Objects) -> NDArray[Any]:
    """As 64-bit integers, if sums of a few cannot overflow those."""
    return values.astype(np.int64) if np.abs(values).max(initial=0) < ROOMY else values


def with_zero_column(rows: Objects) -> Objects:
    # np.pad would fill in NumPy's own integers, which can overflow.
    return np.hstack([rows, np.zeros((len(rows), 1), dtype=object)])


def rounding(terms: int) -> float:
    """Bounds the error of a float dot product of rounded numbers, relative to Σ|a_i·b_i|."""
    return 2 * (terms + 8) * EPSILON


def signs_of(values: Objects) -> Ints:
    return np.asarray((values > 0).astype(np.int64) - (values < 0))


def rationals(values: Objects) -> Objects:
    """Integers as numbers that `/` divides exactly."""
    return np.asarray(np.frompyfunc(fmpq, 1, 1)(values))


def matrix(values: Objects) -> fmpz_mat:
    height, width = values.shape
    return fmpz_mat(height, width, values.ravel().tolist())


def entries(values: fmpz_mat) -> Objects:
    return integers([int(entry) for entry in values.entries()]).reshape(
        values.nrows(), values.ncols()
    )


def solve(square: Objects, right: Objects) -> Vector | None:
    """The x with square·x = right, or None if the matrix is singular."""
    if not len(right):
        return Vector(integers([]))
    try:
        solution = cast(fmpq_mat, matrix(square).solve(matrix(right[:, None])))
    except ZeroDivisionError:
        return None
    numerators, denominator = solution.numer_denom()
    return Vector(entries(numerators)[:, 0], int(denominator))


def unit_rows(rows: Objects) -> Floats:
    """Each row over its largest magnitude, correctly rounded however long the integers are."""
    largest = np.abs(rows).max(axis=-1, keepdims=True, initial=1)
    return np.asarray(rows / largest, dtype=np.float64)


def column_scales(rows: Floats) -> Floats:
    """Powers of two that, as multipliers, make columns alike whatever the rows' own sizes."""
    present = rows != 0
    logs = np.frexp(rows)[1] * present
    per_row, per_column = np.maximum(present.sum(1), 1), np.maximum(present.sum(0), 1)
    shift = np.zeros(rows.shape[1])
    for _ in range(4):
        row_means = (logs.sum(1) + present @ shift) / per_row
        shift = (row_means @ present - logs.sum(0)) / per_column
    return np.asarray(np.exp2(np.clip(np.rint(shift), -500, 500)))


def inverses_with_errors(squares: Floats) -> tuple[Floats, Floats]:
    """Inverses of rounded matrices, and for each a bound on the error of any of its columns.

    The bound is relative to the column's largest entry, and infinite where it is not small.
    """
    try:
        inverses = np.linalg.inv(squares)
    except np.linalg.LinAlgError:
        inverses = np.linalg.pinv(squares)
    size = squares.shape[-1]
    residual = np.abs(inverses @ squares - np.eye(size))
    residual += rounding(size) * (np.abs(inverses) @ np.abs(squares))
    bound = 2 * residual.sum(axis=2).max(axis=1)
    return np.asarray(inverses, np.float64), np.where(bound < 1e-4, bound, np.inf)
