"""Rates and the weights of groups, against linear programs and vertices found apart."""

import math
from itertools import combinations, pairwise, product

import numpy as np
import pytest
from rescale_oracle import DIRECTIONS, Instance, Oracle, degenerate_instance
from scipy.optimize import linprog, minimize
from tuned import loaded

import prefdsl
from prefdsl.compiler.models.function_set import FunctionSet
from prefdsl.compiler.models.rescale.model import RescaleModel

WIDTHS = 8, 20, 40, 10
SHOP = """
criterion price decreasing in 300..500 unit "EUR"
criterion quality increasing in 0..100
criterion look free in 0..10
criterion seats increasing
criterion host categories cloud, local
prefer (400, 80, 5, 2, cloud) > (340, 50, 5, 2, cloud)
"""


def spec_of(instance, model, *lines):
    text = instance.text(*lines, f"model m = {model}")
    for j, side in enumerate(instance.directions):
        line = f"c{j} {DIRECTIONS[side]}"
        text = text.replace(line, f"{line} in {-WIDTHS[j] // 2}..{WIDTHS[j] // 2}")
    return text


def least(rows, top, bottom):
    """Of top·x where bottom·x = 1 and rows·x ≥ 0."""
    rows = np.array([*rows, top], dtype=float)
    found = linprog(top, -rows, 0 * rows[:, 0], [bottom], [1], bounds=(None, None))
    return found.fun if found.status == 0 else math.inf


def span(low, inverse):
    if low == inverse == math.inf:
        return math.nan, math.nan
    return low, 1 / inverse if inverse > 1e-12 else math.inf


def cone_span(rows, width):
    axes = np.eye(width)
    return span(
        *(
            min(least(rows, s * axes[a], t * axes[b]) for s, t in product((1, -1), repeat=2))
            for a, b in ((0, 1), (1, 0))
        )
    )


def ends(text, **tuning):
    answer = loaded(text, **tuning).model().tradeoff("c0", "c1")
    return pytest.approx((answer.lowest, answer.highest), rel=1e-7, abs=1e-9, nan_ok=True)


@pytest.mark.parametrize("seed", range(30))
def test_cone_and_straight_marginals_have_the_ends_of_a_linear_program(seed):
    instance, _ = degenerate_instance(seed)
    expected = cone_span([row for row, _ in instance.rows], len(instance.directions))
    assert expected == ends(spec_of(instance, "cone"))
    assert expected == ends(spec_of(instance, "robust(pieces = 1)"))


@pytest.mark.parametrize("seed", range(24))
def test_rescale_has_its_ends_at_the_vertices(seed):
    instance, _ = degenerate_instance(seed, widths=(2, 3, 3))
    points = [point for face in Oracle(instance).faces.values() for point in face]
    expected = span(
        *(
            min((float(abs(p[a] / p[b])) for p in points if p[b]), default=math.inf)
            for a, b in ((0, 1), (1, 0))
        )
    )
    assert expected == ends(spec_of(instance, "rescale"))
    if seed % 3 == 0:
        assert expected == ends(spec_of(instance, "rescale"), frontier_vertices=1)


@pytest.mark.parametrize("seed", range(12))
def test_within_has_the_ends_that_bisection_finds(seed, monkeypatch):
    instance, _ = degenerate_instance(seed, widths=(2, 3, 4))
    text = spec_of(instance, f"rescale(within = {[1, 1.5, 3][seed % 3]})")
    exact, searched = ends(text), ends(text, frontier_vertices=0)
    monkeypatch.setattr(RescaleModel, "least_ratio", FunctionSet.least_ratio)
    bisected = ends(text).expected
    assert bisected == exact and bisected == searched


def test_within_has_the_ends_of_the_refits():
    text = spec_of(Instance([1, 1], [((2, 3), ">")]), "rescale(within = 2)")
    rows = np.array([[2, 3]])
    rates = []
    for scale in [1, 2], [2, 1]:
        limits = {"type": "ineq", "fun": lambda w: rows @ w - 1}
        w = minimize(
            lambda w, s=scale: ((w * s) ** 2).sum(), [1, 1], constraints=limits, tol=1e-14
        ).x
        rates.append(w[0] / w[1])
    answer = prefdsl.loads(text).model().tradeoff("c0", "c1")
    assert [answer.lowest, answer.highest] == pytest.approx(sorted(rates), rel=1e-5)


def additive_case(seed):
    """Three criteria from 0 to 4, as rows over their twelve steps."""
    random = np.random.default_rng(seed)
    steps = random.random(12)
    points = [*random.integers(0, 5, (5, 3)), (4, 0, 0), (0, 4, 0), (0, 1, 0), (1, 0, 0), (0, 0, 4)]
    features = np.array([(np.c_[[*point]] > np.arange(4)).ravel() for point in points], dtype=float)
    order = np.argsort(-features @ steps)
    lines = [f"criterion c{j} increasing in 0..4" for j in range(3)] + ["group g = c0, c2"]
    lines.append("prefer " + " >= ".join(str(tuple(map(int, points[at]))) for at in order))
    lines.append("weight c0 <= 3 * c1" if steps[:4].sum() <= 3 * steps[4:8].sum() else "")
    weights = np.kron(np.eye(3), np.ones(4))
    rows = [features[a] - features[b] for a, b in pairwise(order)] + [*np.eye(12)]
    return "\n".join(lines), rows + [3 * weights[1] - weights[0]] * bool(lines[-1]), weights


@pytest.mark.parametrize("seed", range(10))
def test_robust_has_the_rates_and_group_weights_of_a_linear_program(seed):
    text, rows, (first, second, third) = additive_case(seed)
    text += "\nmodel m = robust"
    assert span(least(rows, first, second), least(rows, second, first)) == ends(text)
    (group,), total = prefdsl.loads(text).model().fit().groups, first + second + third
    expected = least(rows, first + third, total), 1 - least(rows, second, total)
    assert (group.lowest, group.highest) == pytest.approx(expected, abs=1e-7)
    assert group.lowest - 1e-6 <= group.weight <= group.highest + 1e-6


def test_a_cubic_is_bounded_by_what_a_monotone_cubic_can_do():
    # Half way, a monotone cubic from 0 to 1 is at most 1/2 + sqrt(3)/4.
    text = """criterion c0 increasing in 0..1\ncriterion c1 increasing in 0..1
        prefer (0.5, 0) > (0, 1)\nmodel m = robust(pieces = 1, degree = 3)"""
    answer = prefdsl.loads(text).model().tradeoff("c0", "c1")
    assert answer.lowest == pytest.approx(1 / (0.5 + 3**0.5 / 4), rel=1e-6)
    assert answer.to_dict()["highest"] is None


@pytest.mark.parametrize("seed", range(12))
def test_groups_under_cone_span_every_way_that_free_weights_can_point(seed):
    instance, _ = degenerate_instance(seed, widths=(3,))
    rows, shares = [row for row, _ in instance.rows], []
    for signs in product((1, -1), repeat=3):
        gains = np.diag(np.multiply(signs, WIDTHS[:3]))
        within, total = [*rows, *gains], gains.sum(axis=0)
        shares.append([least(within, top, total) for top in (gains[0] + gains[1], gains[2])])
    fit = prefdsl.loads(spec_of(instance, "cone", "group g = c0, c1")).model().fit()
    low, rest = np.min(shares, axis=0)
    assert (fit.groups[0].lowest, fit.groups[0].highest) == pytest.approx((low, 1 - rest), abs=1e-7)
    sizes = np.abs([*fit.weights.values()]) * WIDTHS[:3]
    assert [*fit.shares.values()] == pytest.approx(sizes / sizes.sum())


def test_repairs_give_the_ends_of_their_union():
    rows = [(1, -2), (-1, 1), (-1, 4), (3, -1)]
    text = spec_of(Instance([1, 1], [(row, ">") for row in rows]), "cone(conflicts = drop)")
    kept = [[*some, (1, 0), (0, 1)] for some in combinations(rows, 3)]
    spans = [cone_span(some, 2) for some in kept if least(some, [0, 0], [1, 1]) == 0]
    assert len(spans) == 2
    assert (np.min(spans), np.max(spans)) == ends(text)


@pytest.mark.parametrize("kind", ["cone", "robust", "rescale", "margin", "uta"])
def test_rules_fix_the_rate_and_a_named_solver_agrees(kind):
    text = f"""
        criterion price decreasing linear in 300..500
        criterion quality increasing linear in 0..100
        criterion care increasing levels low < fair < high
        group soft = quality, care
        tradeoff 1 quality = 3 price
        weight care = 20%
        prefer (400, 80, low) > (340, 50, low)
        model m = {kind}"""
    model = prefdsl.loads(text).model(solver="highs")
    for other, rate in ("quality", 3), ("care", 62.5):
        answer = model.tradeoff(other, "price").to_dict()
        figures = [answer[name] for name in ("rate", "lowest", "highest") if name in answer]
        assert figures == pytest.approx([rate] * (1 if kind in ("margin", "uta") else 2), rel=1e-6)
    (group,) = model.fit().groups
    shares = {round(one, 6) for one in (group.weight, group.lowest, group.highest) if one}
    assert shares == {0.68}


@pytest.mark.parametrize(
    ("kind", "wrong"), [("cone", 0.8), ("cone", 1.25), ("robust(pieces = 1)", 0.8), ("rescale", 2)]
)
def test_a_named_solver_catches_a_wrong_end(kind, wrong, monkeypatch):
    text = spec_of(Instance([1, 1], [((1, -2), ">"), ((-1, 4), ">")]), kind)
    model = prefdsl.loads(text).model(solver="highs")
    right = type(model.compiled()).least_ratio
    monkeypatch.setattr(type(model.compiled()), "least_ratio", lambda *a: wrong * right(*a))
    with pytest.raises(prefdsl.UncertainError, match="disagree"):
        model.tradeoff("c0", "c1")


def test_a_weight_of_zero_is_said_in_words():
    model = prefdsl.loads(f"{SHOP}model m = margin").model()
    assert model.tradeoff("look", "quality").rate == 0
    endless = model.tradeoff("quality", "look")
    assert endless.to_dict()["rate"] is None
    assert "look has no weight" in str(endless)
    assert "Neither" in str(model.tradeoff("price", "look"))


@pytest.mark.parametrize(
    ("name", "cause"), [("look", "rise and fall"), ("seats", "one value"), ("host", "categories")]
)
def test_criteria_without_a_unit_to_trade_are_refused(name, cause):
    with pytest.raises(prefdsl.InputError, match=cause):
        prefdsl.loads(f"{SHOP}model m = robust").model().tradeoff(name, "price")
