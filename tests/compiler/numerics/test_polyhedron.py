from contextvars import copy_context

import numpy as np
import pytest
from scipy.optimize import linprog

from prefdsl.compiler.numerics.exact.numbers import integers
from prefdsl.compiler.numerics.exact.polyhedron import Feasible, Infeasible, Polyhedron
from prefdsl.compiler.settings import ANSWERING, Settings
from prefdsl.ir.diagnostics import TimeLimitError


def assert_certificate(rows, bounds, signs, outcome):
    if isinstance(outcome, Feasible):
        point = outcome.point
        assert (rows @ point.numerators >= bounds * point.denominator).all()
        assert (point.signs() * signs >= 0).all()
    else:
        total = outcome.multipliers @ rows[outcome.rows]
        assert (outcome.multipliers > 0).all()
        assert outcome.multipliers @ bounds[outcome.rows] > 0
        assert (total[signs >= 0] <= 0).all()
        assert (total[signs <= 0] >= 0).all()


@pytest.mark.parametrize("seed", range(4))
def test_small_integer_programs_agree_with_linprog(seed):
    random = np.random.default_rng(seed)
    for _ in range(60):
        height, width = random.integers(1, 9), random.integers(1, 6)
        rows, bounds = random.integers(-2, 3, (height, width)), random.integers(-1, 2, height)
        signs, cost = random.integers(-1, 2, width), random.integers(0, 4, width)
        reference = linprog(
            np.tile(cost, 2),
            -np.hstack([rows, -rows]),
            -bounds,
            bounds=[(0, None if sign >= 0 else 0) for sign in [*signs, *-signs]],
        )
        polyhedron = Polyhedron(rows, bounds, signs)
        for outcome in polyhedron.find(), polyhedron.cheapest(cost):
            assert isinstance(outcome, Feasible) == (reference.status == 0)
            assert_certificate(integers(rows), integers(bounds), signs, outcome)
        if reference.status == 0:
            assert np.abs(outcome.point.floats()) @ cost == pytest.approx(reference.fun, abs=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_differences_too_small_for_floats_are_seen(seed):
    random = np.random.default_rng(seed)
    kinds = set()
    for _ in range(60):
        coarse = random.integers(-1, 2, (4, 3))
        rows = integers(np.vstack([coarse, -coarse[:2]])) * 10**40 + integers(
            random.integers(-1, 2, (6, 3))
        )
        bounds, signs = integers(random.integers(0, 2, 6)), random.integers(-1, 2, 3)
        outcome = Polyhedron(rows, bounds, signs).find()
        assert_certificate(rows, bounds, signs, outcome)
        kinds.add(type(outcome))
    assert kinds == {Feasible, Infeasible}


def test_a_row_beyond_the_first_working_set_counts():
    rows = np.random.default_rng(0).integers(-99, 100, (3000, 4))
    rows *= np.sign(rows @ [7.1, -3.03, 2.007, 5.0001]).astype(int)[:, None]
    signs = np.zeros(4, int)
    for table, kind in (rows, Feasible), (np.vstack([rows, -rows[:2].sum(0)]), Infeasible):
        bounds = integers(np.ones(len(table), int))
        outcome = Polyhedron(table, bounds).find()
        assert isinstance(outcome, kind)
        assert_certificate(integers(table), bounds, signs, outcome)


def test_no_rows_leave_the_origin():
    outcome = Polyhedron(np.zeros((0, 2), int), np.zeros(0, int)).find()
    assert outcome.point.fractions() == [0, 0]


def test_the_rational_simplex_method_stops_at_the_time_limit():
    def solve_late():
        ANSWERING.set(Settings(deadline=0))
        Polyhedron(np.eye(2, dtype=int), np.ones(2, int)).tableau(exact=True).solve()

    with pytest.raises(TimeLimitError):
        copy_context().run(solve_late)
