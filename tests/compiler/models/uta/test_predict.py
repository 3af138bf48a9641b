"""The default objective, and the measures of agreement."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.optimize import lsq_linear
from scipy.stats import kendalltau
from uta_cases import Case, random_case, scores

import prefdsl
from prefdsl.compiler.backends.solvers.choice import solve
from prefdsl.compiler.models.uta.predict.pivoting import bounded_minimum

KINDS = ["ranking", "pairs", "sorting", "mixed"]
HEAD = """
criterion x increasing in 0..1
criterion y increasing in 0..1
alternatives from "table"
model m = uta
"""


def from_table(statements, values, swap=False, **columns):
    head = HEAD.strip().splitlines()
    head[:2] = head[1::-1] if swap else head[:2]
    table = {"x": values[:, 0], "y": values[:, 1], **columns}
    return prefdsl.loads("\n".join([*head, statements]), tables={"table": table}).model()


@pytest.mark.parametrize("shape", ["pieces = 1, degree = 2", "pieces = 2, degree = 3"])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("grid", [None, 3])
def test_every_statement_is_reproduced_when_the_shape_can(kind, shape, grid):
    case = random_case(np.random.default_rng(0), 40, 3, kind, 0, grid)
    assert case.model(shape).fit().violated == ()


def test_ties_and_weak_statements_are_reproduced_exactly():
    values = np.array([[1, 0.1], [0.2, 0.7], [0.6, 0.2], [0.1, 0.5], [0, 0]])
    case = Case(values, [1, 1], [("~", (0, 1)), (">=", (3, 2)), (">", (2, 4))])
    model = case.model()
    assert model.fit().violated == ()
    assert model.compare("a0", "a1").verdict == "~"


def test_a_few_statements_get_a_shape_fine_enough_for_them():
    values = np.array([[0.5, 0], [0.4, 0.9], [1, 0], [0.5, 0.1], [0, 1]])
    case = Case(values, [1, 1], [(">", (0, 1)), (">", (3, 2))])
    assert case.model("pieces = 1, degree = 2").fit().violated
    assert case.model().fit().violated == ()


@pytest.mark.parametrize("kind", KINDS)
def test_the_fit_ignores_order(kind):
    rng = np.random.default_rng(1)
    case = random_case(rng, 60, 3, kind, 0.1, grid=5)
    assert scores(case.model(shuffle=rng)) == pytest.approx(scores(case.model()), abs=1e-9)


def test_a_ranked_column_with_ties_ignores_the_order_of_criteria():
    values = np.random.default_rng(2).random((40, 2))
    worth = np.round(4 * values.sum(axis=1))
    first, second = (from_table("prefer highest w", values, swap, w=worth) for swap in (0, 1))
    table = {"x": values[:, 0], "y": values[:, 1]}
    assert first.score(table) == pytest.approx(second.score(table), abs=1e-9)


def test_a_chain_a_column_and_separate_links_fit_alike():
    rng = np.random.default_rng(3)
    values, worth = rng.random((20, 2)), rng.random(20)
    names = [str(row + 1) for row in np.argsort(-worth)]
    links = "\n".join(f"prefer {names[k]} > {names[k + 1]}" for k in rng.permutation(19))
    forms = ["prefer highest w", "prefer " + " > ".join(names), links]
    found = [from_table(form, values, w=worth).score(values) for form in forms]
    assert found[0] == pytest.approx(found[1]) and found[0] == pytest.approx(found[2])


@pytest.mark.parametrize("shape", ["", "degree = 3"])
def test_a_bare_cycle_still_gives_a_function_and_names_what_it_breaks(shape):
    case = Case(np.array([[1, 0.7], [0.6, 0.8], [0.7, 0.5]]), [1, 1])
    case.links = [(">", (0, 1)), (">", (1, 2)), (">", (2, 0))]
    fit = case.model(shape).fit()
    assert sum(fit.weights.values()) == pytest.approx(1)
    assert 1 <= len(fit.violated) <= 2


def test_one_wild_statement_does_not_spoil_a_ranking():
    rng = np.random.default_rng(4)
    values = rng.random((100, 2))
    truth = 0.7 * values[:, 0] ** 2 + 0.3 * np.sqrt(values[:, 1])
    worth = truth + 0.05 * rng.normal(size=100)
    wild = f"prefer {worth.argmin() + 1} > {worth.argmax() + 1}"
    model = from_table(f"prefer highest w\n{wild}", values, w=worth)
    assert kendalltau(model.score(values), truth).statistic > 0.9


def test_a_short_noisy_ranking_is_not_reproduced_at_any_price():
    taus = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        values = rng.random((320, 5))
        worth = values.mean(axis=1)
        order = np.argsort(-worth[:20] - 0.04 * rng.normal(size=20)).tolist()
        model = Case(values[:20], [1] * 5, [(">", pair) for pair in pairwise(order)]).model()
        taus.append(kendalltau(model.score(values[20:]), worth[20:]).statistic)
    assert np.mean(taus) > 0.79


def test_the_data_can_overrule_the_smooth_prior():
    values = np.random.default_rng(5).random((450, 2))
    worth = np.tanh(30 * (values[:, 0] - 0.5)) + values[:, 1]
    model = from_table("prefer highest w", values[:150], w=worth[:150])
    assert kendalltau(model.score(values[150:]), worth[150:]).statistic > 0.9


@pytest.mark.parametrize("shape", ["", "pieces = 2", "pieces = 2, degree = 3", "pieces = 90"])
@pytest.mark.parametrize(("kind", "noise"), [("mixed", 0.1), ("pairs", 0), ("ranking", 0.05)])
def test_the_exported_program_has_the_fit_as_its_solution(shape, kind, noise):
    model = random_case(np.random.default_rng(6), 25, 3, kind, noise, grid=7).model(shape)
    compiled = model.compiled()
    solved = compiled.function_at(solve(compiled.program(None), compiled.settings).values)
    assert solved.weights() == pytest.approx(model.fit().weights, abs=1e-4)
    assert solved.cuts == pytest.approx(compiled.function.cuts, abs=1e-4)


@pytest.mark.parametrize("seed", range(20))
def test_the_bounded_quadratic_is_scipys(seed):
    rng = np.random.default_rng(seed)
    matrix, target = rng.normal(size=(15, 12)) + rng.normal(size=(15, 1)) * 3, rng.normal(size=15)
    lower = rng.choice([-np.inf, -0.1, 0.0], 12)
    expected = lsq_linear(matrix, target, (lower, np.inf), "bvls", tol=1e-14).x
    assert bounded_minimum(matrix.T @ matrix, -target @ matrix, lower) == pytest.approx(expected)


def test_tau_is_scipys_with_ties_on_both_sides():
    rng = np.random.default_rng(7)
    values = rng.integers(0, 4, (70, 2)) / 3
    worth = np.round(3 * values.sum(axis=1) + rng.normal(size=70))
    model = from_table("prefer highest w", values, w=worth)
    expected = kendalltau(worth, model.score(values).round(9)).statistic
    assert model.fit().kendall_tau == pytest.approx(expected)


def test_accuracy_and_violations_count_the_misplaced_examples():
    rng = np.random.default_rng(8)
    values = rng.random((60, 2))
    stated = np.array(list("abc"))[
        np.searchsorted([0.8, 1.2], values.sum(1) + rng.normal(0, 0.2, 60))
    ]
    model = from_table("classes a < b < c\nassign by k", values, k=stated)
    wrong = np.array(model.classify(values)) != stated
    fit = model.fit()
    assert wrong.any() and len(fit.violated) == wrong.sum()
    assert fit.accuracy == pytest.approx(1 - wrong.mean())


def test_ranges_are_not_made_up():
    fit = Case(np.eye(2), [1, 1], [(">", (0, 1))]).model().fit(ranges=True)
    assert fit.ranges is None and "robust" in " ".join(fit.notes)
