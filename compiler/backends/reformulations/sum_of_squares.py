"""Non-negativity on [0, 1] as a semidefinite condition (Markov and Lukács).

A polynomial p of degree n is non-negative on [0, 1] exactly when

    p = q + t(1 − t)·r      if n is even,
    p = t·q + (1 − t)·r     if n is odd,

where q and r are sums of squares: zᵀGz with G positive semidefinite. Here z is the Bernstein basis
of degree m, which keeps all numbers of one size. With the factor t^a (1 − t)^b, the entry G_ij adds

    C(m, i) · C(m, j) / C(n, k) · G_ij

to p's Bernstein coefficient k = i + j + a. Equating coefficients gives n + 1 linear rows.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from prefdsl.compiler.backends.program import (
    NonNegativePolynomial,
    Program,
    ProgramBuilder,
    Term,
    dense,
)
from prefdsl.compiler.numerics.bernstein import binomials
from prefdsl.ir.arrays import Ints


def as_semidefinite(program: Program) -> Program:
    """The same optimum with no polynomials. New variables and rows follow the program's own."""
    if not program.polynomials:
        return program
    builder = ProgramBuilder.extending(program)
    matrices = [matrix for each in program.polynomials for matrix in _equate(builder, each)]
    return replace(
        builder.build_like(program),
        polynomials=(),
        semidefinite=(*program.semidefinite, *(matrix for matrix in matrices if len(matrix) > 1)),
    )


def _equate(builder: ProgramBuilder, polynomial: NonNegativePolynomial) -> list[Ints]:
    degree = len(polynomial.coefficients) - 1
    half, is_odd = divmod(degree, 2)
    squares = [("q", half, 1), ("r", half, 0)] if is_odd else [("q", half, 0), ("r", half - 1, 1)]
    terms: list[Term] = [dense(polynomial.coefficients, polynomial.variables)]
    matrices = []
    for name, order, shift in squares[: degree + 1]:
        matrix = _symmetric(builder, f"{polynomial.label} {name}", order + 1)
        powers = np.add.outer(np.arange(order + 1), np.arange(order + 1)) + shift
        shares = np.outer(binomials(order), binomials(order)) / binomials(degree)[powers]
        terms.append((powers, matrix, -shares))
        matrices.append(matrix)
    labels = partial(_numbered, polynomial.label, np.arange(degree + 1))
    builder.constraints("sum_of_squares", degree + 1, labels, *terms, lower=0.0, upper=0.0)
    return matrices


def _symmetric(builder: ProgramBuilder, label: str, size: int) -> Ints:
    rows, columns = np.triu_indices(size)
    labels = partial(_numbered, label, rows, columns)
    entries = builder.variables("gram", len(rows), labels, lower=0.0 if size == 1 else -np.inf)
    matrix = np.empty((size, size), dtype=np.int64)
    matrix[rows, columns] = matrix[columns, rows] = entries
    return matrix


def _numbered(label: str, *indices: Ints) -> list[str]:
    return [" ".join([label, *map(str, place)]) for place in zip(*indices, strict=True)]
