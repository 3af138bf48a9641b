"""The same programs on every route, against answers found another way."""

import itertools
import time
from dataclasses import replace

import numpy as np
import pytest
from report_specs import cars
from scipy.optimize import nnls
from solver_programs import (
    THROUGH_PYOMO,
    bernstein,
    complementarity_program,
    far_pair_program,
    least_over_supports,
    lowest_point_program,
    monotone_fit_program,
    program_of,
    require_solver,
)

import prefdsl
from prefdsl.compiler.backends.program import ProgramBuilder, each, numbers
from prefdsl.compiler.backends.solution import Status
from prefdsl.compiler.backends.solvers.catalog import SOLVERS
from prefdsl.compiler.backends.solvers.choice import can_solve, solve
from prefdsl.compiler.settings import Settings

GRID = np.linspace(0, 1, 200_001)


@pytest.fixture(params=["auto", *SOLVERS, *THROUGH_PYOMO])
def settings(request, capfd):
    require_solver(request.param)
    yield Settings(request.param)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("sign", [1, -1])
def test_linear_optimum_and_duals(settings, sign):
    program = program_of(
        [3 * sign, 2 * sign],
        [[1, 1], [1, 3]],
        high=[4, 7],
        lower=0,
        upper=[3, 9],
        maximise=sign > 0,
    )
    solution = solve(program, settings)
    assert solution.status is Status.OPTIMAL
    assert solution.values == pytest.approx([3, 1], abs=1e-7)
    assert solution.objective == pytest.approx(11 * sign)
    assert solution.duals == pytest.approx([2 * sign, 0], abs=1e-7)


def test_every_kind_of_row_and_bound(settings):
    rows = [[1, 1, 0, 0], [1, -1, 0, 0], [0, 0, 0, 0], [1, 1, 1, 0]]
    program = program_of(
        [1, 0, 1, 0],
        rows,
        [3, -1, -1, -np.inf],
        [3, 2, 1, np.inf],
        lower=[-np.inf, -np.inf, 5, 2],
        upper=[np.inf, np.inf, 5, 4],
    )
    solution = solve(program, settings)
    assert solution.values[:3] == pytest.approx([1, 2, 5], abs=1e-7)
    assert 2 <= solution.values[3] <= 4


def test_no_rows_and_no_variables(settings):
    assert solve(program_of([1, -1], lower=2, upper=3), settings).objective == pytest.approx(-1)
    assert solve(program_of([]), settings).objective == 0


def test_infeasible_and_unbounded(settings):
    clash = program_of([1, 1], [[1, 1], [1, 1]], [1, -9], [9, 0])
    assert solve(clash, settings).status is Status.INFEASIBLE
    assert solve(replace(clash, cost=np.array([1.0, 0])), settings).status is Status.INFEASIBLE
    assert solve(program_of([1, 0], [[1, 1]], 1), settings).status is Status.UNBOUNDED


def test_integers(settings):
    random = np.random.default_rng(3)
    worth, weights = random.integers(1, 30, 9), random.integers(1, 30, (2, 9))
    choices = np.array(list(itertools.product([0, 1], repeat=9)))
    best = (choices @ worth)[(choices @ weights.T <= 60).all(axis=1)].max()
    program = program_of(worth, weights, high=60, lower=0, upper=1, integer=True, maximise=True)
    assert solve(program, settings).objective == best
    odd = program_of([1, 1], [[2, 2]], 3, 3, lower=0, upper=5, integer=True)
    assert solve(odd, settings).status is Status.INFEASIBLE


def test_the_named_solver_is_the_one_that_solves(settings):
    linear, integer = (program_of([1], [[1]], 1, integer=each) for each in (False, True))
    clash = program_of([1], [[1], [-1]], 1)
    continuous = settings.solver in ("clarabel", "interior", "ipopt")
    for program in linear, clash, program_of([1], square=[[1]]), monotone_fit_program(3, 1):
        assert can_solve(settings.solver, program)
        assert settings.solver in ("auto", solve(program, settings).solver)
    for program in integer, far_pair_program():
        assert can_solve(settings.solver, program) != continuous
        expected = "highs" if continuous or settings.solver == "auto" else settings.solver
        assert solve(program, settings).solver == expected


def test_sos1_sets(settings):
    for program in map(complementarity_program, range(8)):
        solution, expected = solve(program, settings), least_over_supports(program)
        if expected is None:
            assert solution.status is Status.INFEASIBLE
        else:
            assert solution.objective == pytest.approx(expected, abs=1e-6)
            assert not solution.values[program.sos1[0].members].prod(axis=1).any()


def test_infeasible_within_big_m_is_told_from_infeasible(settings):
    solution = solve(program := far_pair_program(), settings)
    if settings.solver in ("pyomo:scip", "pyomo:cbc"):
        assert (solution.objective, solution.within_big_m) == (pytest.approx(5000), False)
    else:
        assert (solution.status, solution.within_big_m) == (Status.INFEASIBLE, True)
    solution = solve(replace(program, upper=np.full(2, 100.0)), settings)
    assert (solution.status, solution.within_big_m) == (Status.INFEASIBLE, False)


def test_sets_may_overlap_and_hold_variables_that_are_in_no_row(settings):
    builder = ProgramBuilder("path")
    x = builder.variables("x", 5, numbers(5), lower=0, upper=1, cost=[2, 3, 2, 1, 0])
    builder.sos1("neighbours", numbers(4), x[:-1], x[1:])
    solution = solve(builder.build(maximise=True), settings)
    assert solution.objective == pytest.approx(4)


def test_a_binary_that_is_nearly_0_opens_no_big_m_row(settings):
    builder = ProgramBuilder("fixed charge")
    x = builder.variables("x", 2, numbers(2), lower=0, cost=[1, 2])
    used = builder.variables("used", 2, numbers(2), lower=0, upper=1, integer=True, cost=[9, 5])
    builder.constraints("big_m", 2, numbers(2), each(x), each(used, -1e9), upper=0)
    builder.constraints("demand", 1, numbers(1), (0, x, 1.0), lower=1)
    assert solve(builder.build(), settings).objective == pytest.approx(7)


def test_quadratic_programs_without_an_optimum(settings):
    flat = [[1, 1], [1, 1]]
    assert solve(program_of([1, -1], square=flat), settings).status is Status.UNBOUNDED
    clash = program_of([0, 0], [[1, 2], [-1, -2]], 1, square=flat)
    assert solve(clash, settings).status is Status.INFEASIBLE
    far = program_of([-1e4, 0], [[1, -1]], 0, 0, square=flat)
    assert solve(far, settings).values == pytest.approx([2500, 2500])


@pytest.mark.parametrize("units", [(1e-9, 1), (1e9, 1e-9), (1e9, 1e9), (1e-9, 1e-9), (1e9, 1)])
def test_any_units(settings, units):
    # The least point is (1, 1) in the columns' own units, whatever the objective.
    rows = np.array([[2, -1], [-1, 2]]) * units
    linear = solve(program_of(units, rows, 1, lower=0), settings)
    assert linear.values * units == pytest.approx([1, 1])
    norm = solve(program_of([0, 0], rows, 1, lower=0, square=np.eye(2)), settings)
    assert norm.objective == pytest.approx(sum(unit**-2 for unit in units) / 2, rel=1e-6, abs=0)
    # Here either column will do, and the larger one is the cheaper.
    either = solve(program_of([0, 0], [units], 1, lower=0, square=np.eye(2)), settings)
    assert either.objective == pytest.approx(0.5 / np.square(units).sum(), rel=1e-6, abs=0)


def test_a_weight_that_adds_next_to_nothing_to_the_norm_is_still_the_least(settings):
    rows = np.array([[1, 0, 0], [0, 1e8, 2e8]])
    solution = solve(program_of(np.zeros(3), rows, 1, lower=0, square=np.eye(3)), settings)
    assert solution.values * [1, 1e8, 1e8] == pytest.approx([1, 0.2, 0.4], rel=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_least_norm_point_with_uneven_columns(settings, seed):
    random = np.random.default_rng(seed)
    rows = random.normal(size=(30, 5))
    rows *= np.sign(rows @ random.normal(size=5))[:, None] * 10 ** random.uniform(-2, 2, 5)
    # Lawson and Hanson's reduction finds the active rows.
    active = nnls(np.vstack([rows.T, np.ones(30)]), np.eye(6)[5])[0] > 0
    expected = np.linalg.lstsq(rows[active], np.ones(active.sum()))[0]
    solution = solve(program_of(np.zeros(5), rows, 1, square=np.eye(5)), settings)
    assert rows @ solution.values == pytest.approx(rows @ expected, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("degree", range(9))
def test_lowest_point_of_a_polynomial(settings, degree):
    coefficients = np.random.default_rng(degree).normal(size=degree + 1)
    coefficients[[0, -1]] += 2
    expected = (bernstein(degree, GRID) @ coefficients).min()
    solution = solve(lowest_point_program(coefficients), settings)
    assert solution.objective == pytest.approx(expected, abs=1e-7)


def test_polynomial_with_a_narrow_dip_is_infeasible(settings):
    # (t − 0.3)² − 0.0001 is negative only between 0.29 and 0.31.
    program = lowest_point_program(np.array([0.09, -0.21, 0.49]) - 1e-4)
    program = replace(program, lower=np.array([0.0, 1.0]))
    assert solve(program, settings).status is Status.INFEASIBLE


@pytest.mark.parametrize("squared", [False, True])
@pytest.mark.parametrize("degree", [3, 6, 9])
def test_routes_agree_on_a_monotone_fit(settings, degree, squared):
    program = monotone_fit_program(degree, seed=degree, squared=squared)
    solution, reference = solve(program, settings), solve(program, Settings("clarabel"))
    assert solution.objective == pytest.approx(reference.objective, rel=1e-7)
    curve = bernstein(degree, GRID[::100]) @ solution.values[: degree + 1]
    assert np.diff(curve).min() > -1e-10
    if squared:
        assert solution.values[degree + 1 :] == pytest.approx(
            reference.values[degree + 1 :], abs=1e-5
        )


def test_a_spline_of_degree_5(settings):
    text = cars(12, ["uta(degree = 5, objective = error)"], ranked=12, noise=0.4, seed=1)
    model = prefdsl.loads(text).model()
    assert (expected := model.fit().error) > 0
    found = solve(model.compiled().program(None), settings)
    assert found.objective == pytest.approx(expected, rel=1e-4)


def test_past_the_deadline_there_is_no_answer(settings):
    settings.deadline = time.monotonic()
    for program in (program_of([1], [[1]], 1), monotone_fit_program(4, 0)):
        solution = solve(program, settings)
        assert (solution.status, solution.values) == (Status.TIME_LIMIT, None)


def test_cuts_settle_when_many_fits_are_optimal(settings):
    # Every monotone function that meets these few statements has error 0.
    text = cars(
        60, ["uta(degree = 7, pieces = 2, objective = single_error)"], ranked=20, noise=0.1, seed=15
    )
    program = prefdsl.loads(text).model().compiled().program(None)
    assert solve(program, settings).objective == pytest.approx(0, abs=1e-7)
