"""Curvature, categories and cells that are not known, with rules, against plain programs."""

from itertools import permutations

import numpy as np
import pytest
from uta_cases import BENDS, optimum, random_case, scores

import prefdsl

SHAPES = [(3, 1, 0), (2, 2, 1), (2, 2, 0), (2, 3, 1), (1, 4, 3), (2, 5, 0)]
KINDS = ["ranking", "pairs", "sorting"]


def rich_case(seed, kind, noise, count=14):
    rng = np.random.default_rng(seed)
    case = random_case(rng, count, 4, kind, noise)
    case.curvatures = dict(enumerate(rng.permutation(list(BENDS)).tolist()))
    for row, column in rng.integers([2, 0], [count, 4], (4, 2)).tolist():
        case.widths[row, column] = float(rng.random() * (1 - case.values[row, column]))
    case.values[2, 3], case.widths[2, 3] = 0, 1
    a, b, c, _ = rng.permutation(4)
    one = np.eye(4)
    case.rules = [
        (f"weight c{a} in 15%..30%", [one[a] - 0.15, 0.3 - one[a]]),
        (f"weight c{b} >= 1.5 * c{c}", [one[b] - 1.5 * one[c]]),
    ]
    if seed % 2:
        case.rules.append((f"weight c{c} = 12.5%", [one[c] - 0.125, 0.125 - one[c]]))
    return case


def options(shape, objective):
    return "pieces = {}, degree = {}, continuity = {}, objective = {}".format(*shape, objective)


def assert_keeps_rules_and_curvatures(case, model):
    weights = np.array(list(model.fit().weights.values()))
    assert min(row @ weights for _, rows in case.rules for row in rows) > -1e-8
    for column, curvature in case.curvatures.items():
        line = np.zeros((101, 4))
        line[:, column] = np.linspace(0, 1, 101)
        heights = model.score(line)
        assert (case.directions[column] * np.diff(heights)).min() > -1e-9
        assert min((sign * np.diff(heights, 2)).min() for sign in BENDS[curvature]) > -1e-9


@pytest.mark.parametrize("objective", ["error", "single_error"])
@pytest.mark.parametrize(("seed", "shape"), list(enumerate(SHAPES)))
def test_the_least_error_is_that_of_a_plain_linear_program(seed, shape, objective):
    case = rich_case(seed, KINDS[seed % 3], 0.15)
    model = case.model(options(shape, objective) + ", epsilon = 0.001")
    assert model.fit().error == pytest.approx(optimum(case, objective, *shape), rel=1e-3, abs=1e-7)
    assert_keeps_rules_and_curvatures(case, model)


@pytest.mark.parametrize(("seed", "shape"), list(enumerate(SHAPES)))
def test_statements_are_reproduced_exactly_if_a_plain_linear_program_can(seed, shape):
    for count in 4, 6, 9:
        case = rich_case(seed + count, "ranking", 0, count)
        gap, model = optimum(case, "gap", *shape), case.model(options(shape, "predict"))
        assert (model.fit().violated == ()) == (gap > 0)
        assert_keeps_rules_and_curvatures(case, model)
        if gap > 0:
            assert case.model(options(shape, "gap")).fit().gap == pytest.approx(gap, rel=1e-3)


@pytest.mark.parametrize(("seed", "shape"), list(enumerate([None, None, *SHAPES])))
def test_newtons_method_finds_the_optimum_of_the_program_in_any_order(seed, shape):
    case, chosen = (
        rich_case(seed, KINDS[seed % 3], 0.05),
        options(shape, "predict") if shape else "",
    )
    model = case.model(chosen, solver="clarabel")
    assert_keeps_rules_and_curvatures(case, model)
    shuffled = case.model(chosen, np.random.default_rng(seed))
    assert scores(shuffled) == pytest.approx(scores(model), abs=1e-8)


def test_a_wide_shape_takes_intervals_too():
    case, shape = rich_case(0, "ranking", 0.3), (90, 1, 0)
    found = case.model(options(shape, "error") + ", epsilon = 0.001").fit().error
    assert found == pytest.approx(optimum(case, "error", *shape), rel=1e-3)


@pytest.mark.parametrize("direction", ["increasing", "decreasing"])
@pytest.mark.parametrize("curvature", ["concave", "convex"])
def test_a_curvature_shows_before_any_statement(direction, curvature):
    text = f"criterion x {direction} {curvature} in 0..1\nweight x = 100%\nmodel m = uta"
    middle = prefdsl.loads(text).model().score([[0.5]])[0]
    assert middle == pytest.approx(0.5 - BENDS[curvature][0] / 16, abs=1e-9)


def test_an_interval_scores_as_the_mean_over_it_also_from_a_saved_model(tmp_path):
    text = """criterion size increasing
    criterion grade increasing levels c < b < a < top
    alternatives {
      name size grade
      P    0    top
      Q    2..9 c..a
      R    10   b
      S    ?    ?
      T    3    a
    }
    prefer T > R > P
    model m = uta(pieces = 3, degree = 3)"""
    model = prefdsl.loads(text).model()
    model.save(tmp_path / "m.json")
    saved, grades = prefdsl.load_model(tmp_path / "m.json"), ["c", "b", "a", "top"]

    def spread(low, high, levels):
        sizes = low + (high - low) * (np.arange(2000) + 0.5) / 2000
        return saved.score(
            {"size": np.tile(sizes, levels), "grade": np.repeat(grades[:levels], 2000)}
        )

    places = {place.name: place for place in model.rank().ranking}
    for name, found in ("Q", spread(2, 9, 3)), ("S", spread(0, 10, 4)):
        assert places[name].score == pytest.approx(found.mean(), abs=1e-6)
        ends = places[name].lowest, places[name].highest
        assert ends == pytest.approx((found.min(), found.max()), abs=1e-3)
    assert places["T"].lowest == places["T"].score == places["T"].highest
    found = saved.score({"size": ["?", "-4..13"], "grade": ["?", "c"]})
    assert found == pytest.approx([places["S"].score, spread(-4, 13, 1).mean()], abs=1e-6)


def hosting(seed, objective, order, declared="categories {}", joint=", "):
    rng = np.random.default_rng(seed)
    speeds, kinds = rng.random(12).round(3), rng.integers(3, size=12)
    worth = speeds + rng.normal(size=3)[kinds] / 3 + (objective != "gap") * rng.normal(size=12) / 8
    names = [f"k{place}" for place in order]
    lines = [
        "criterion speed increasing in 0..1",
        "criterion host " + declared.format(joint.join(sorted(names))),
        "alternatives {\nname speed host",
        *(f"a{row} {speeds[row]} {names[kinds[row]]}" for row in range(12)),
        f"a12 0.5 {names[-1]}\n}}",
        f"model m = uta(pieces = 2, objective = {objective})",
    ]
    best = [f"a{row}" for row in np.argsort(-worth)]
    if seed % 2:
        lines += [
            "classes no < yes",
            *(f"assign {a} to {'yes' if a in best[:5] else 'no'}" for a in best),
        ]
    else:
        lines.append("prefer " + " > ".join(best))
    return prefdsl.loads("\n".join(lines)).model()


@pytest.mark.parametrize("objective", ["predict", "error", "gap"])
@pytest.mark.parametrize("seed", range(4))
def test_the_order_and_names_of_categories_change_nothing(seed, objective):
    first, *others = (hosting(seed, objective, each) for each in list(permutations(range(4)))[::7])
    for other in others:
        assert scores(other) == pytest.approx(scores(first), abs=1e-7)
        assert other.fit().thresholds == pytest.approx(first.fit().thresholds, abs=1e-7)
    *judged, unjudged = first.score({"speed": [0] * 4, "host": ["k0", "k1", "k2", "k3"]})
    assert unjudged == pytest.approx(np.mean(judged))
    if objective == "error":
        ordered = hosting(seed, objective, range(3), "free levels {}", " < ").fit()
        assert first.fit().error == pytest.approx(ordered.error, rel=1e-3, abs=1e-7)


def test_a_score_that_lies_on_a_threshold_reaches_it():
    text = """criterion x increasing in 0..4
    criterion y decreasing in 0..4
    alternatives {
      name x y
      A 0 0
      B 4 0
      C 4 4
      D 1 1
      E 3 3
    }
    prefer B > A > D > C
    prefer E >= C
    classes low < middle < high
    assign A to middle
    assign B to high
    assign C to low
    assign E to low
    model m = uta(pieces = 2, objective = gap)"""
    answer = prefdsl.loads(text).model().sort()
    assert answer.thresholds["middle"] == pytest.approx(0.5, abs=1e-11)
    assert answer.assignments[3].class_ == "middle"


def test_statements_against_a_target_are_warned_of_in_its_terms():
    text = "criterion team near 9 in 3..16\nprefer (15) > (10)\nprefer (3) > (8)\nmodel m = uta"
    (warning,) = prefdsl.loads(text).model().fit().warnings
    assert "far from its target" in warning.message and "near 9" in warning.message
