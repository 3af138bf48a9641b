"""Small programs with known optima, for the solvers and the exports."""

import itertools
import os
from math import comb

import numpy as np
import pytest

from prefdsl.compiler.backends.program import NonNegativePolynomial, ProgramBuilder, dense, each
from prefdsl.compiler.backends.solvers.catalog import check_solver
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


def complementarity_program(seed, *, pairs=4, big_m=1e4):
    """Equations over non-negative pairs, in each of which one is 0. About half are infeasible."""
    random = np.random.default_rng(seed)
    builder = ProgramBuilder("complementarity")
    x = builder.variables("x", pairs, numbered(pairs), lower=0, cost=random.integers(0, 3, pairs))
    y = builder.variables("y", pairs, numbered(pairs), lower=0, cost=random.integers(1, 3, pairs))
    rows, sides = random.integers(-3, 4, (pairs, 2 * pairs)), random.integers(-9, 10, pairs)
    terms = dense(rows, np.concatenate([x, y]))
    builder.constraints("row", pairs, numbered(pairs), terms, lower=sides, upper=sides)
    builder.sos1("pair", numbered(pairs), x, y, big_m=big_m)
    return builder.build()


def least_over_supports(program):
    """The optimum of such a program by one linear program for each support; None if infeasible."""
    from scipy.optimize import linprog

    rows = program.matrix.dense()
    costs = []
    for zeros in itertools.product(*program.sos1[0].members.tolist()):
        bounds = [(0, 0 if column in zeros else None) for column in range(len(program.cost))]
        found = linprog(program.cost, A_eq=rows, b_eq=program.row_lower, bounds=bounds)
        costs += [found.fun] * found.success
    return min(costs, default=None)


def far_pair_program():
    """Its only solution is x = 5000, y = 0, and its big-M is 100."""
    builder = ProgramBuilder("far")
    x, y = (builder.variables(name, 1, numbered(1), lower=0, cost=1) for name in "xy")
    builder.constraints("row", 1, numbered(1), each(x), each(y, -1), lower=5000, upper=5000)
    builder.sos1("pair", numbered(1), x, y, big_m=100)
    return builder.build()
