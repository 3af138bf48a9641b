"""Many parameters and many pairs: the same answers by other routes, in little memory."""

import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from uta_cases import Case, optimum, random_case, scores

import prefdsl
from prefdsl.compiler.backends.solvers.choice import solve
from prefdsl.compiler.statements.chains import implied
from prefdsl.compiler.statements.conditions import Conditions
from prefdsl.ir.diagnostics import InputError


def test_a_wide_fit_and_its_export_have_the_optimum():
    case = random_case(np.random.default_rng(2), 30, 3, "mixed", 0.3)
    model = case.model("objective = error, pieces = 90")
    best, compiled = optimum(case, "error", 90), model.compiled()
    assert best > 1e-3
    assert model.fit().error == pytest.approx(best, rel=1e-4)
    assert solve(compiled.program(None), compiled.settings).objective == pytest.approx(best)


@pytest.mark.parametrize("degree", [1, 3])
def test_a_wide_fit_is_nearest_to_equal_straight_lines(degree):
    # With weights w and 1 - w, the statement asks for w - (1 - w) ≥ 0.2.
    case = Case(np.array([[1.0, 0], [0, 1], [0.25, 0.5]]), [1, 1], [(">", (0, 1))])
    model = case.model(f"objective = error, pieces = 140, degree = {degree}, epsilon = 0.2")
    assert scores(model) == pytest.approx([0.6, 0.4, 0.35], abs=1e-6)


def test_errors_may_pile_up_along_a_long_ranking():
    case = random_case(np.random.default_rng(0), 3000, 3, "ranking", 0.05)
    model = case.model("objective = single_error, pieces = 4, epsilon = 0.001")
    compiled = model.compiled()
    best = solve(compiled.program(None), compiled.settings).objective
    assert model.fit().error == pytest.approx(best, rel=1e-4)


def test_the_most_pieces_need_no_square_matrix():
    model = random_case(np.random.default_rng(4), 12, 5, "ranking", 0).model(
        "objective = error, pieces = 1000"
    )
    tracemalloc.start()
    try:
        assert model.fit().violated == ()
        assert tracemalloc.get_traced_memory()[1] < 5000**2
    finally:
        tracemalloc.stop()


def test_too_many_levels_in_all_are_refused():
    levels = " < ".join(f"v{level}" for level in range(1000))
    lines = [f"criterion c{j} increasing levels {levels}" for j in range(7)]
    lines += [f"prefer ({', '.join(['v1'] * 7)}) > ({', '.join(['v0'] * 7)})", "model m = uta"]
    with pytest.raises(InputError, match="6,993 parameters"):
        prefdsl.loads("\n".join(lines)).model().fit()


@pytest.mark.parametrize(("objective", "kind"), [("error", "pairs"), ("single_error", "mixed")])
def test_many_separate_pairs_have_the_optimum(objective, kind):
    case = random_case(np.random.default_rng(5), 450, 3, kind, 0.1)
    model = case.model(f"objective = {objective}, pieces = 2, epsilon = 0.001")
    assert model.fit().error == pytest.approx(optimum(case, objective, 2), rel=1e-4)


def test_all_pairs_of_a_ranking_fit_as_the_ranking():
    ranking = random_case(np.random.default_rng(6), 40, 3, "ranking", 0.1)
    order = [points[0] for _, points in ranking.links] + [ranking.links[-1][1][1]]
    pairs = Case(ranking.values, ranking.directions, [(">", two) for two in combinations(order, 2)])
    model = pairs.model("objective = error, pieces = 2")
    assert model.fit().error == pytest.approx(optimum(pairs, "error", 2), rel=1e-4)
    assert model.compiled().program(None).constraints[0].size == 39


@pytest.mark.parametrize("seed", range(5))
def test_implied_links_are_those_with_a_longer_way_round(seed):
    rng = np.random.default_rng(seed)
    links = np.triu(rng.random((25, 25)) < 0.2, 1)
    longer = sum(np.linalg.matrix_power(links.astype(float), steps) for steps in range(2, 25))
    better, worse = np.nonzero(links)
    names = rng.permutation(25)
    found = implied(Conditions.of_pairs(names[better], names[worse]))
    assert found.tolist() == (longer[better, worse] > 0).tolist()
