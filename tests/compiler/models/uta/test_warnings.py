"""The signs that a fit is not to be trusted."""

from itertools import pairwise

import numpy as np
import pytest
from uta_cases import Case, random_case

import prefdsl

each_objective = pytest.mark.parametrize("objective", ["predict", "error", "single_error"])


def warned(case, objective="predict"):
    return [
        (each.code, each.span.line)
        for each in case.model(f"objective = {objective}").rank().warnings
    ]


def linear_case(seed, kind, weights, count=60):
    rng = np.random.default_rng(seed)
    values = rng.random((count, len(weights)))
    worth = values @ weights + 0.05 * rng.normal(size=count)
    case, order = Case(values, [1] * len(weights)), np.argsort(-worth).tolist()
    if kind == "ranking":
        case.links = [(">", pair) for pair in pairwise(order)]
    elif kind == "pairs":
        places = (np.sort(rng.choice(count, 2, replace=False)) for _ in range(count))
        case.links = [(">", (order[a], order[b])) for a, b in places]
    else:
        case.classes = 3
        case.assigned = [(a, *[2 - 3 * place // count] * 2) for place, a in enumerate(order)]
    return case


@each_objective
@pytest.mark.parametrize("kind", ["ranking", "pairs", "sorting"])
def test_the_one_criterion_declared_the_wrong_way_round_is_named(objective, kind):
    found = warned(linear_case(0, kind, [0.4, -0.4, 0.2]), objective)
    assert [line for code, line in found if code == "against-direction"] == [2]


@pytest.mark.parametrize("kind", ["ranking", "pairs", "sorting"])
def test_ordinary_specs_raise_no_alarm(kind):
    for seed in range(10):
        assert warned(linear_case(seed, kind, [0.6, 0.3, 0.1, 0.0])) == []
        assert warned(random_case(np.random.default_rng(seed), 15, 4, kind, 0)) == []


def test_to_prefer_the_dearer_one_is_a_trade_off_and_to_prefer_the_dominated_one_is_not():
    values = np.array([[0.2, 0.9], [0.8, 0.3], [0.9, 0.9]])
    assert warned(Case(values, [1, 1], [(">", (0, 1))])) == []
    assert warned(Case(values, [1, 1], [(">", (0, 2))])) == [("against-direction", 1)]


@each_objective
def test_classes_in_the_wrong_order_give_every_warning(objective):
    case = Case(np.linspace([0.1, 0.2], [0.9, 0.8], 7), [1, 1], classes=2)
    case.assigned = [(a, int(a < 2), int(a < 2)) for a in range(7)]
    codes = {code for code, _ in warned(case, objective)}
    assert {"against-direction", "no-better-than-commonest"} <= codes


def test_a_class_that_the_fit_squeezes_out_is_named():
    case = Case(np.linspace([0, 0], [1, 1], 40), [1, 1], classes=3)
    case.assigned = [(a, k, k) for a in range(40) for k in [1 if a in (2, 37) else 2 * (a >= 20)]]
    (found,) = case.model().sort().warnings
    assert found.code in ("unreachable-class", "unused-class") and "k1" in found.message


def test_examples_of_one_class_alone_are_no_failure():
    case = Case(np.eye(2), [1, 1], assigned=[(0, 1, 1), (1, 1, 1)], classes=2)
    assert warned(case) == []


def test_a_run_lists_a_warning_once():
    case = Case(np.array([[0.2, 0.9], [0.9, 0.9]]), [1, 1], [(">", (0, 1))])
    run = prefdsl.loads(case.text() + "query rank\nquery fit\n").run()
    assert [each.code for each in run.diagnostics].count("against-direction") == 1
