"""Small programs with known optima, for the solvers and the exports."""

import os
from math import comb

import numpy as np
import pytest

from prefdsl.compiler.backends.program import NonNegativePolynomial, ProgramBuilder, dense, each
from prefdsl.compiler.backends.solvers import check_solver
from prefdsl.ir.diagnostics import InputError

THROUGH_PYOMO = ["pyomo:highs", "pyomo:scip", "pyomo:cbc", "pyomo:glpk"]


def numbered(count):
    return lambda: [str(index) for index in range(count)]


def program_of(cost, rows=(), low=-np.inf, high=np.inf, *, square=None, maximise=False, **bounds):
    builder = ProgramBuilder("test")
    x = builder.variables("x", len(cost), numbered(len(cost)), cost=cost, **bounds)
    if len(rows):
        terms = dense(np.array(rows, dtype=float), x)
        builder.constraints("row", len(rows), numbered(len(rows)), terms, lower=low, upper=high)
    quadratic = None if square is None else dense(np.array(square, dtype=float), x)
    return builder.build(maximise=maximise, quadratic=quadratic)


def bernstein(degree, places):
    t = np.asarray(places, dtype=float)
    return np.column_stack(
        [comb(degree, k) * t**k * (1 - t) ** (degree - k) for k in range(degree + 1)]
    )


def lowest_point_program(coefficients):
    """The greatest y with p(t) − y ≥ 0 on [0, 1], which is the minimum of p."""
    builder = ProgramBuilder("lowest point")
    y = builder.variables("y", 1, numbered(1), cost=1.0)
    one = builder.variables("one", 1, numbered(1), lower=1.0, upper=1.0)
    matrix = np.column_stack([-np.ones(len(coefficients)), coefficients])
    builder.polynomials.append(NonNegativePolynomial("p", np.concatenate([y, one]), matrix))
    return builder.build(maximise=True)


def monotone_fit_program(degree, seed, *, squared=False, count=25):
    """A rising polynomial through noisy points with a dip, by absolute or squared error."""
    random = np.random.default_rng(seed)
    places = np.linspace(0, 1, count)
    targets = places + 0.3 * np.sin(7 * places + seed) + random.normal(0, 0.03, count)
    builder = ProgramBuilder("monotone fit")
    c = builder.variables("c", degree + 1, numbered(degree + 1))
    over = builder.variables("over", count, numbered(count), lower=0.0, cost=float(not squared))
    under = builder.variables("under", count, numbered(count), lower=0.0, cost=float(not squared))
    terms = dense(bernstein(degree, places), c), each(over, -1.0), each(under)
    builder.constraints("fit", count, numbered(count), *terms, lower=targets, upper=targets)
    builder.polynomials.append(
        NonNegativePolynomial("slope", c, np.diff(np.eye(degree + 1), axis=0))
    )
    errors = np.concatenate([over, under])
    return builder.build(quadratic=(errors, errors, 1.0) if squared else None)


def require_solver(name):
    """Skip without the solver, unless PREFDSL_REQUIRE_SOLVERS says that it must be there."""
    try:
        check_solver(name)
    except InputError:
        if os.environ.get("PREFDSL_REQUIRE_SOLVERS"):
            raise
        pytest.skip(f"{name} is not installed")


def market_split_program(rows=6):
    """A small integer program that takes hours."""
    matrix = np.random.default_rng(0).integers(0, 100, (rows, 10 * (rows - 1)))
    half = matrix.sum(axis=1) // 2
    return program_of(np.ones(matrix.shape[1]), matrix, half, half, lower=0, upper=1, integer=True)
