import numpy as np
import pytest
from scipy.optimize import linprog
from solver_programs import monotone_fit_program, program_of

from prefdsl.compiler.backends.solution import Status
from prefdsl.compiler.backends.solvers.choice import solve
from prefdsl.compiler.backends.solvers.highs import HighsSession
from prefdsl.compiler.settings import Settings


def test_changes_give_the_answers_of_fresh_solves():
    random = np.random.default_rng(0)
    rows = random.normal(size=(6, 4))
    session = HighsSession(program_of(np.ones(4), rows, high=1, lower=-1, upper=1), Settings())
    for _ in range(15):
        session.set_cost(cost := random.normal(size=4))
        added = random.normal(size=(1, 4))
        assert session.add_rows(added, upper=1).tolist() == [len(rows)]
        rows = np.vstack([rows, added])
        expected = linprog(cost, rows, np.ones(len(rows)), bounds=(-1, 1))
        assert session.solve().objective == pytest.approx(expected.fun, abs=1e-8)
    session.add_rows(rows[:1], lower=2)
    assert session.solve().status is Status.INFEASIBLE


def test_polynomials_hold_after_a_change_of_cost():
    program = monotone_fit_program(5, seed=2)
    session = HighsSession(program, Settings())
    session.solve()
    program.cost[6:18] *= 5
    session.set_cost(program.cost)
    assert session.solve().objective == pytest.approx(
        solve(program, Settings("clarabel")).objective
    )
