"""Each way of eliminating elastic variables, against SciPy on the program as it is written."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, lsq_linear, milp
from solver_programs import program_of

from prefdsl.compiler.backends.program import ProgramBuilder, dense, each, numbers
from prefdsl.compiler.backends.solution import SolverError
from prefdsl.compiler.backends.solvers import interior
from prefdsl.compiler.settings import Settings


def pairs_of(pattern, count, rng):
    """Each row has a point with the sign 1 and, unless the rows are apart, one with −1."""
    if pattern == "apart":
        return np.arange(count)[:, None]
    if pattern == "chain":
        return np.column_stack([np.arange(count - 1), np.arange(1, count)])
    pairs = np.sort(rng.integers(count, size=(3 * count, 2)))
    return pairs[pairs[:, 0] < pairs[:, 1]]


def elastic_program(pattern, count, *, elastic=True):
    rng = np.random.default_rng(count)
    pairs, features = pairs_of(pattern, count, rng), rng.normal(size=(count, 4))
    signs, height = np.array([1, -1])[: pairs.shape[1]], len(pairs)
    builder = ProgramBuilder("test")
    x = builder.variables("x", 4, numbers(4), lower=0.0, upper=[0.4, 1, 1, np.inf])
    terms = [dense(signs @ features[pairs], x)]
    for name, side in ("up", 1), ("down", -1):
        cost = rng.uniform(0.5, 2, count)
        slack = builder.variables(name, count, numbers(count), lower=0, cost=cost, elastic=elastic)
        terms.append((np.arange(height)[:, None], slack[pairs], side * signs))
    upper = rng.choice([np.inf, 0.5], height) if pattern == "apart" else np.inf
    builder.constraints("row", height, numbers(height), *terms, lower=0.001, upper=upper)
    builder.constraints("sum", 1, numbers(1), (0, x, 1.0), lower=1.0, upper=1.0)
    return builder.build()


def scipy_optimum(program):
    matrix = program.matrix
    rows = sparse.csr_array((matrix.values, matrix.columns, matrix.starts))
    rows.resize(matrix.height, matrix.width)
    constraints = LinearConstraint(rows, program.row_lower, program.row_upper)
    bounds = Bounds(program.lower, program.upper)
    return milp(program.cost, bounds=bounds, constraints=constraints).fun


@pytest.mark.parametrize("count", [20, 200, 600])
@pytest.mark.parametrize("pattern", ["apart", "chain", "graph"])
def test_elastic_slacks_in_every_pattern(pattern, count):
    program = elastic_program(pattern, count)
    found = interior.solve(program, Settings()).objective
    assert found == pytest.approx(scipy_optimum(program), rel=1e-7)


def test_marking_variables_as_elastic_changes_no_answer():
    marked, plain = (elastic_program("chain", 20, elastic=elastic) for elastic in (True, False))
    expected = interior.solve(plain, Settings())
    assert interior.solve(marked, Settings()).values == pytest.approx(expected.values, abs=1e-7)


def test_shortfalls_give_weighted_least_squares():
    rng = np.random.default_rng(0)
    rows, targets, weights = rng.normal(size=(900, 6)), rng.normal(size=900), rng.random(900) + 0.1
    builder = ProgramBuilder("test")
    x = builder.variables("x", 6, numbers(6), lower=0.0)
    short = builder.variables("short", 900, numbers(900), elastic=True)
    terms = dense(rows, x), each(short, -2.0)
    builder.constraints("row", 900, numbers(900), *terms, lower=targets, upper=targets)
    found = interior.solve(builder.build(quadratic=(short, short, weights)), Settings()).values
    root = np.sqrt(weights)
    expected = lsq_linear(rows * root[:, None], targets * root, (0, np.inf), "bvls").x
    assert found[x] == pytest.approx(expected, abs=1e-9)


def test_a_faint_term_picks_one_of_many_optima_from_a_warm_or_a_cold_start():
    flat = program_of([1, 1, 2], [[1, 1, 1]], 1, lower=0)
    faint = program_of([0, 0, 0], square=1e-8 * np.diag([1, 3, 1])).quadratic
    for after in None, interior.solve(flat, Settings(), precision=1e-6):
        found = interior.solve(replace(flat, quadratic=faint), Settings(), scale=1e-5, after=after)
        assert found.values == pytest.approx([0.75, 0.25, 0], abs=1e-7)


def test_variables_that_only_their_sum_determines():
    program = program_of([1, 1, 0], [[1, 1, 0]], 2)
    assert interior.solve(program, Settings()).objective == pytest.approx(2)


@pytest.mark.parametrize(
    "program",
    [
        program_of([1], [[1]], high=-1, lower=0),
        program_of([1, 0], [[1, 1]], 1),
        elastic_program("apart", 600, elastic=False),
    ],
    ids=["infeasible", "unbounded", "too wide"],
)
def test_without_an_optimum_there_is_no_point(program):
    with pytest.raises(SolverError):
        interior.solve(program, Settings())
