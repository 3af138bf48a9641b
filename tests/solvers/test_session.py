import numpy as np
import pytest
from scipy.optimize import linprog
from solver_programs import monotone_fit_program, program_of

from prefdsl.compiler.settings import Settings
from prefdsl.compiler.solvers import solve
from prefdsl.compiler.solvers.highs import HighsSession
from prefdsl.compiler.solvers.solution import Status


def test_changes_give_the_answers_of_fresh_solves():
    random = np.random.default_rng(0)
    rows, sides = random.normal(size=(6, 4)), np.ones(6)
    upper = np.ones(4)
    session = HighsSession(program_of(np.ones(4), rows, high=1, lower=-1, upper=1), Settings())
    for _ in range(15):
        session.set_cost(cost := random.normal(size=4))
        upper[[3, 1]] = random.uniform(0, 2, 2)
        session.set_bounds([3, 1], -1, upper[[3, 1]])
        added = random.normal(size=(1, 4))
        assert session.add_rows(added, upper=0.5).tolist() == [len(rows)]
        rows, sides = np.vstack([rows, added]), np.append(sides, 0.5)
        sides[row := random.integers(len(rows))] = 3
        session.set_row_bounds([row], -np.inf, 3)
        expected = linprog(cost, rows, sides, bounds=[(-1, end) for end in upper])
        assert session.solve().objective == pytest.approx(expected.fun, abs=1e-8)


def test_ray_shows_infeasibility_and_the_session_recovers():
    session = HighsSession(program_of([1, 1], [[1, 1]], 2, lower=0), Settings())
    row = session.add_rows(np.array([[1.0, 1.0]]), upper=1)
    assert session.solve().status is Status.INFEASIBLE
    assert np.sign(session.infeasibility_ray()).tolist() == [1, -1]
    session.set_row_bounds(row, -np.inf, np.inf)
    assert session.solve().objective == pytest.approx(2)


def test_polynomials_hold_after_a_change_of_cost():
    program = monotone_fit_program(5, seed=2)
    session = HighsSession(program, Settings())
    session.solve()
    program.cost[6:18] *= 5
    session.set_cost(program.cost)
    assert session.solve().objective == pytest.approx(
        solve(program, Settings("clarabel")).objective
    )
