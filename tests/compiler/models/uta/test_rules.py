"""Rules on weights and trade-offs: always kept, and met in the middle where nothing pushes."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.optimize import minimize
from uta_cases import Case, scores

import prefdsl

OBJECTIVES = [f"objective = {name}" for name in ("predict", "error", "single_error", "gap")]
HEAD = """criterion cost     decreasing linear in 0..200
criterion delivery decreasing linear in 0..10
criterion score    increasing in 0..10
criterion care     increasing in 0..10
group quality = score, care
alternatives {
  name cost delivery score care
  A    40   8        5     5
  B    140  2        5     5
  C    100  5        9     1
  D    80   4        2     8
}
"""
CLASH = "prefer (cost = 200, delivery = 0) > (cost = 0, delivery = 10)"


def model_of(lines, options="objective = predict", head=HEAD, **keywords):
    return prefdsl.loads(f"{head}{lines}\nmodel m = uta({options})").model(**keywords)


def weights_of(*arguments, **keywords):
    return list(model_of(*arguments, **keywords).fit().weights.values())


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize(
    ("rules", "weights"),
    [
        ("weight cost > delivery > score > care", np.array([25, 13, 7, 3]) / 48),
        ("weight cost >= delivery >= score >= care\nweight cost >= care", [25, 13, 7, 3]),
        ("weight cost > delivery", [3, 1, 2, 2]),
        ("weight cost in 0%..90%", [1, 1, 1, 1]),
        ("weight cost = 40%", [2, 1, 1, 1]),
        ("weight quality in 30%..40%", [13, 13, 7, 7]),
        ("weight cost in 40%..50%\nweight quality in 60%..70%", [4, 0, 3, 3]),
        ("weight cost >= delivery\nweight delivery >= cost", [1, 1, 1, 1]),
        ("tradeoff 1 delivery = 5 cost", [8, 2, 5, 5]),
    ],
)
def test_rules_alone_give_the_middle_of_what_they_allow(rules, weights, objective):
    fit = model_of(rules, objective).fit()
    assert list(fit.weights.values()) == pytest.approx(weights / np.sum(weights), abs=1e-8)
    assert (fit.error, fit.violated, fit.gap, fit.kendall_tau) == (0, (), None, None)


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("seed", range(3))
def test_all_weights_on_linear_criteria_give_the_weighted_sum(seed, objective):
    rng = np.random.default_rng(seed)
    values, shares = rng.lognormal(size=(30, 6)) / 50, rng.multinomial(1000, [1 / 6] * 6)
    values[:, 0] = 0.25
    rules = [(f"weight c{j} = {share / 10}%", ()) for j, share in enumerate(shares)]
    case = Case(values, [1, -1] * 3, curvatures=dict.fromkeys(range(6), "linear"), rules=rules)
    gains = np.where(np.array(case.directions) > 0, values, 1 - values)
    found = scores(case.model(f"pieces = 3, degree = 2, {objective}"))
    assert found == pytest.approx(gains @ shares / 1000, abs=1e-11)


@pytest.mark.parametrize("objective", OBJECTIVES[:3])
def test_a_statement_gives_way_to_a_strict_rule_which_keeps_its_margin(objective):
    fit = model_of(f"weight cost > delivery\n{CLASH}\nprefer C > D", objective).fit()
    assert fit.weights["cost"] - fit.weights["delivery"] > 0.04
    assert [quote.line for quote in fit.violated] == [14]
    assert fit.kendall_tau == 0 and fit.warnings == ()


@pytest.mark.parametrize("seed", range(8))
def test_a_statement_that_clashes_with_a_rule_costs_no_other_its_place(seed):
    rng = np.random.default_rng(seed)
    values = np.vstack([np.eye(4)[:2], rng.random((7, 4))])
    order = 2 + np.argsort(-values[2:] @ [0.6, 0.05, 0.3, 0.05])
    links = [(">", (1, 0)), *((">", pair) for pair in pairwise(order))]
    straight, rules = dict.fromkeys(range(4), "linear"), [("weight c0 > c1", ())]
    fit = Case(values, [1] * 4, links, curvatures=straight, rules=rules).model().fit()
    assert [quote.text for quote in fit.violated] == ["a1 > a0"]


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_an_interval_is_not_the_same_point_as_its_low_end(objective):
    head = HEAD.replace("100  5 ", "100  2..6 ")
    fit = model_of("prefer B > C on delivery\nprefer C >= D", objective, head).fit()
    assert fit.violated == ()


def test_under_gap_the_clash_is_a_conflict_that_quotes_the_rule():
    with pytest.raises(prefdsl.ConflictError, match="weight cost > delivery"):
        model_of(f"weight cost > delivery\n{CLASH}", "objective = gap").fit()


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_rules_that_contradict_each_other_are_quoted(objective):
    with pytest.raises(prefdsl.ConflictError, match=r"weight cost = 30%.*weight care > 3"):
        model_of("weight cost = 30%\nweight care > 3 * cost\nprefer A > B", objective).fit()


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_the_margin_narrows_before_a_statement_that_can_hold_gives_way(objective):
    fit = model_of(f"weight cost > delivery\n{CLASH.replace('200', '196')}", objective).fit()
    assert fit.violated == ()
    assert 1 < fit.weights["cost"] / fit.weights["delivery"] < 200 / 196


def test_one_statement_does_not_drive_a_share_to_its_bound_but_many_do():
    rule = "weight quality in 30%..40%\n"
    said = "prefer (cost = 100, score = 10, care = 10) > (cost = 0, score = 0, care = 0)\n"
    assert 0.35 < sum(weights_of(rule + said)[2:]) < 0.38
    said = "prefer (200, 10, 10, 10) > (0, 0, 0, 0)\n"
    assert sum(weights_of(rule + said * 400)[2:]) == pytest.approx(0.4, abs=0.01)


@pytest.mark.parametrize("seed", range(6))
def test_predict_is_the_optimum_of_a_plain_quadratic_program(seed):
    values = np.random.default_rng(seed).random((4, 4))
    truth = np.array([0.4, 0.1, 0.35, 0.15])
    order = np.argsort(-values @ truth)
    links = [(">", tuple(order[:2])), (">", tuple(order[2:]))]
    straight, rules = dict.fromkeys(range(4), "linear"), [("weight c0 = 40%", ())]
    found = Case(values, [1] * 4, links, curvatures=straight, rules=rules).model().fit().weights
    rows, mean = values[order[::2]] - values[order[1::2]], np.array([1.6, 0.8, 0.8, 0.8])

    def cost(x):
        return np.sum(np.maximum(1 - rows @ x, 0) ** 2) + 0.8 * np.sum((x / mean - 1) ** 2)

    held = [
        {"type": "eq", "fun": lambda x: x[0] - 0.4 * x.sum()},
        {"type": "ineq", "fun": lambda x: np.append(rows @ x - 0.02, x - mean / 10)},
    ]
    x = minimize(cost, mean, method="SLSQP", constraints=held, tol=1e-13).x
    assert list(found.values()) == pytest.approx(x / x.sum(), abs=1e-5)


@pytest.mark.parametrize("options", ["", "pieces = 3, knots = quantile, objective = error"])
def test_made_up_points_place_no_knot_and_sway_no_prior(options):
    values = 0.3 + np.random.default_rng(0).random((24, 3)) ** 3 / 2
    best, *others = np.argsort(-values[:, 0])[::4]
    case = Case(values, [1, 1, -1], [(">", (best, other)) for other in others])

    def knots(text):
        marginals = prefdsl.loads(text).model().fit().marginals
        return [[piece.to for piece in marginal] for marginal in marginals.values()]

    plain = case.text(options)
    assert knots(plain + "weight c0 > c1\nweight c2 in 10%..20%") == knots(plain)
    assert knots(plain + f"prefer a{best} > a{others[0]} on c0") == knots(plain)


def test_a_rule_that_binds_nothing_changes_no_accuracy_count():
    values = np.random.default_rng(1).random((30, 3))
    order = np.argsort(-values.sum(axis=1)).tolist()
    case = Case(values, [1, 1, 1], [(">", pair) for pair in pairwise(order)])
    plain = case.model().accuracy()
    case.rules = [("weight c0 in 0%..99%", ())]
    ruled = case.model().accuracy()
    assert ruled.folds == plain.folds
    assert ruled.kendall_tau == pytest.approx(plain.kendall_tau, abs=0.03)


@pytest.mark.parametrize("objective", OBJECTIVES[1:])
@pytest.mark.parametrize(
    ("rules", "weights"),
    [
        ("weight c0 = 40%", [0.4, 0.6, 0]),
        ("weight c2 = 20%", [0.4, 0.4, 0.2]),
        ("weight c0 = 40%\nweight c1 = 50%", [0.4, 0.5, 0.1]),
    ],
)
def test_a_constant_column_gets_a_weight_only_if_the_rules_ask(rules, weights, objective):
    case = Case(np.array([[0, 1, 0.5], [1, 0, 0.5]]), [1, 1, 1], rules=[(rules, ())])
    assert list(case.model(objective).fit().weights.values()) == pytest.approx(weights, abs=1e-8)


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_strict_rule_holds_beside_a_free_criterion_that_explains_all(objective):
    values = np.array([[0.5, 0.5, 0.5], [0.9, 0.9, 0], [0.9, 0.8, 1]])
    case = Case(values, [1, 1, 0], [(">", (0, 1)), (">", (0, 2))], rules=[("weight c0 > c1", ())])
    fit = case.model(f"pieces = 2, {objective}").fit()
    assert fit.violated == () and fit.weights["c0"] > fit.weights["c1"] + 1e-4


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_statements_on_some_criteria_move_those_alone(objective):
    fit = model_of("prefer D > C on quality\nprefer A > B on cost", objective).fit()
    assert fit.violated == () and fit.weights["care"] > fit.weights["score"]
    fit = model_of("prefer (cost = 150, score = 6) > (cost = 0, score = 4)", objective).fit()
    assert fit.violated == () and fit.weights["score"] > 2 * fit.weights["cost"]
    assert fit.weights["delivery"] == pytest.approx(fit.weights["care"], abs=1e-9)


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("solver", ["clarabel", "pyomo:highs"])
def test_a_named_solver_finds_the_same_fit(solver, objective):
    lines = "weight quality in 30%..40%\nweight cost > delivery\nprefer B > A\nprefer C > D"
    head = HEAD.replace("score    increasing", "score increasing concave").replace("100  5", "? 5")
    model = model_of(lines, f"pieces = 2, {objective}", head, solver=solver)
    assert model.fit(ranges=True).violated == () and model.conflicts().consistent
    assert len(model.rank().ranking) == 4


def test_a_named_solver_takes_intervals_at_their_kindest_for_conflicts():
    head = HEAD.replace("100  5 ", "100  0..9 ")
    found = model_of("prefer B > C on delivery", head=head, solver="highs").conflicts()
    assert found.consistent and "kindest" in found.notes[0]


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_rules_need_no_alternatives(objective):
    head = HEAD.split("alternatives")[0]
    expected = pytest.approx(np.array([3, 1, 2, 2]) / 8)
    assert weights_of("weight cost > delivery", objective, head) == expected


def test_each_person_keeps_the_shared_rules_and_their_own():
    lines = "weight quality = 30%\nweight cost > delivery by ann\nweight delivery > cost by bob"
    run = prefdsl.loads(f"{HEAD}{lines}\nmodel m = uta\nquery fit").run()
    found = np.array([list(result.answer.weights.values()) for result in run.results])
    assert found == pytest.approx(np.array([[21, 7, 6, 6], [7, 21, 6, 6]]) / 40)
