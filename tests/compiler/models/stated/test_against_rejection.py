"""`query chances` against rejection sampling from the distribution that the docs state."""

import chances_oracle as oracle
import numpy as np
import pytest
from chances_oracle import falling, polygon, rising
from scipy.interpolate import BPoly
from scipy.optimize import nnls

import prefdsl

TABLE = [(80, 20, 35), (25, 85, 50), (55, 45, 60), (35, 30, 90), (65, 70, 10)]
THIRDS = polygon(100 / 3, 200 / 3)
BAND = 0.003
"""Half the width of the band that stands for a tie."""


def chances(lines, model, table=TABLE, criteria=("increasing",) * 3):
    def cell(given):
        return "{}..{}".format(*given) if isinstance(given, tuple) else str(given)

    declared = [
        f"criterion {name} {words}" + " in 0..100" * ("," not in words and "<" not in words)
        for name, words in zip("xyz", criteria, strict=True)
    ]
    rows = [f"a{index} " + " ".join(map(cell, row)) for index, row in enumerate(table)]
    text = [*declared, "alternatives {", "name x y z", *rows, "}", *lines, f"model m = {model}"]
    return prefdsl.loads("\n".join(text)).model().ask("chances")


def check(answer, cases):
    oracle.assert_agrees(answer, cases.parts.sum(axis=2), cases.thresholds)


def shapeless(table=TABLE):
    ends = [np.hstack(column) for column in zip(*table, strict=True)]
    return [polygon(*np.setdiff1d(column, [0, 100])) for column in ends]


@pytest.mark.parametrize(
    ("model", "marginals"),
    [
        ("cone", [rising] * 3),
        ("robust", shapeless()),
        ("robust(pieces = 3)", [THIRDS] * 3),
        ("robust(pieces = 2, degree = 2)", [oracle.spline(2, 2)] * 3),
        ("robust(degree = 4)", [oracle.spline(1, 4)] * 3),
    ],
)
def test_statements_and_a_rule(model, marginals):
    answer = chances(["prefer a0 > a1", "prefer a3 >= a4", "weight x > y"], model)
    u = oracle.drawn(TABLE, marginals, 80_000)
    u = u.where((u[0] > u[1]) & (u[3] >= u[4]) & (u.weights[:, 0] > u.weights[:, 1]))
    check(answer, u)
    central = u.weights[u.parts.sum(axis=2).argmax(axis=1) == 0].mean(axis=0)
    assert list(answer.alternatives[0].weights.values()) == pytest.approx(central, abs=0.015)


def test_many_knots_that_no_statement_mentions():
    table = np.random.default_rng(0).permuted(np.tile(np.arange(1, 61), (3, 1)), axis=1).T.tolist()
    u = oracle.drawn(table, shapeless(table), 12_000)
    pair = int(np.abs(u.parts.sum(axis=2).mean(axis=0)[1:] - u[0].mean()).argmin()) + 1
    check(chances([f"prefer a0 > a{pair}"], "robust", table), u.where(u[0] > u[pair]))


@pytest.mark.parametrize(("model", "marginal"), [("cone", rising), ("robust(pieces = 3)", THIRDS)])
def test_classes(model, marginal):
    lines = ["classes bad < fair < good", "assign a0 to fair", "assign a1 to fair..good"]
    u = oracle.drawn(TABLE, [marginal] * 3, 60_000, classes=3)
    low, high = u.thresholds.T
    check(chances(lines, model), u.where((low <= u[0]) & (u[0] < high) & (low <= u[1])))


@pytest.mark.parametrize(
    ("model", "marginals"),
    [("cone", [rising] * 3), ("robust(pieces = 3)", [THIRDS] * 3), ("robust", shapeless())],
)
def test_a_tie_and_an_implied_tie_are_a_narrow_band(model, marginals):
    u = oracle.drawn(TABLE, marginals, 600_000)
    u = u.where(np.abs(u[0] - u[1]) < BAND)
    scores = u.parts.sum(axis=2)
    scores[:, 1] = scores[:, 0]
    for lines in ["prefer a0 ~ a1"], ["prefer a0 >= a1", "prefer a1 >= a0"]:
        oracle.assert_agrees(chances(lines, model), scores)


@pytest.mark.parametrize(("model", "marginal"), [("cone", rising), ("robust(pieces = 3)", THIRDS)])
def test_a_set_a_millionth_wide_is_like_a_wider_one(model, marginal):
    answer = chances(["prefer (25.0001, 85.0001, 50.0001) > a0 > a1"], model)
    u = oracle.drawn([*TABLE, (25.8, 85.8, 50.8)], [marginal] * 3, 500_000)
    scores = u.where((u[5] > u[0]) & (u[0] > u[1])).parts.sum(axis=2)[:, :5]
    scores[:, 0] = scores[:, 1] + 1e-6
    oracle.assert_agrees(answer, scores)
    assert answer.wins[0][1] == 1


def test_a_whole_ranking():
    table = np.random.default_rng(3).integers(0, 101, (9, 3)).tolist()
    u = oracle.drawn(table, [THIRDS] * 3, 500_000)
    orders, counts = np.unique(
        (-u.parts.sum(axis=2)[:20_000, :6]).argsort(axis=1), axis=0, return_counts=True
    )
    order = orders[np.abs(counts - 250).argmin()]
    answer = chances(["prefer " + " > ".join(f"a{at}" for at in order)], "robust(pieces=3)", table)
    check(answer, u.where((np.diff(u.parts.sum(axis=2)[:, order]) < 0).all(axis=1)))


def test_fixed_weights_with_a_tie():
    lines = ["weight x = 50%", "weight y = 30%", "prefer a0 ~ a2"]
    weights = np.tile([0.5, 0.3, 0.2], (400_000, 1))
    u = oracle.drawn(TABLE, [THIRDS] * 3, len(weights), weights=weights)
    scores = u.where(np.abs(u[0] - u[2]) < BAND).parts.sum(axis=2)
    scores[:, 2] = scores[:, 0]
    oracle.assert_agrees(chances(lines, "robust(pieces = 3)"), scores)


def test_a_weight_of_zero_and_a_fixed_share():
    u = oracle.drawn(TABLE, [THIRDS] * 3, 20_000, weights=np.tile([0.7, 0, 0.3], (20_000, 1)))
    lines = ["weight y = 0%", "weight x = 70%", "prefer a2 > a4"]
    check(chances(lines, "robust(pieces = 3)"), u.where(u[2] > u[4]))


def test_a_tie_within_one_criterion_fixes_its_shape_and_not_its_weight():
    lines = ["prefer (50, 0, 0) - (0, 0, 0) ~ (100, 0, 0) - (50, 0, 0)", "prefer a0 > a1"]
    u = oracle.drawn(TABLE, [rising, polygon(50), polygon(50)], 40_000)
    check(chances(lines, "robust(pieces = 2)"), u.where(u[0] > u[1]))


def test_curvatures():
    criteria = "increasing concave", "decreasing concave", "increasing convex"
    knots = [0, 100 / 3, 200 / 3, 100]
    marginals = [
        oracle.bent(knots, is_concave=True),
        oracle.bent(knots, is_concave=True, is_falling=True),
        oracle.bent(knots, is_concave=False),
    ]
    u = oracle.drawn(TABLE, marginals, 40_000)
    answer = chances(["prefer a2 > a0"], "robust(pieces = 3)", criteria=criteria)
    check(answer, u.where(u[2] > u[0]))


def test_free_lines_have_a_random_sign():
    u = oracle.drawn(TABLE, [oracle.signed, falling, oracle.signed], 40_000)
    answer = chances(["prefer a1 > a0"], "cone", criteria=("free", "decreasing", "free"))
    check(answer, u := u.where(u[1] > u[0]))
    central = u.weights[u.parts.sum(axis=2).argmax(axis=1) == 3].mean(axis=0)
    assert list(answer.alternatives[3].weights.values()) == pytest.approx(central, abs=0.02)


@pytest.mark.parametrize("model", ["cone", "robust(pieces = 1)"])
def test_categories_and_levels(model):
    table = [(80, 0, 50), (25, 50, 100), (55, 100, 0), (35, 0, 100), (65, 100, 50)]
    kinds, grades = {0: "p", 50: "q", 100: "r"}, {0: "low", 50: "mid", 100: "high"}
    criteria = "increasing", "categories p, q, r", "increasing levels low < mid < high"
    named = [(x, kinds[y], grades[z]) for x, y, z in table]
    marginals = [rising, oracle.scattered(0, 50, 100), polygon(50)]
    u = oracle.drawn(table, marginals, 80_000, concentrations=[1, 2, 1])
    answer = chances(["prefer a2 > a0", "prefer a1 > a3"], model, named, criteria)
    check(answer, u.where((u[2] > u[0]) & (u[1] > u[3])))


UNKNOWN = [((40, 90), 20, 35), (25, (0, 100), 50), (55, 45, 60), (35, 30, (50, 95)), (65, 70, 10)]


@pytest.mark.parametrize(
    ("model", "marginals"),
    [("cone", [rising] * 3), ("robust(pieces = 3)", [THIRDS] * 3), ("robust", shapeless(UNKNOWN))],
)
def test_unknown_cells_are_uniform_and_learn_from_the_statements(model, marginals):
    u = oracle.drawn(UNKNOWN, marginals, 200_000)
    lines = ["prefer a0 > a1 > a4", "prefer a1 > a2 on y"]
    answer = chances(lines, model, UNKNOWN)
    check(answer, u.where((u[0] > u[1]) & (u[1] > u[4]) & (u.parts[:, 1, 1] > u.parts[:, 2, 1])))
    assert answer.wins[0][1] == 1


def test_a_tie_on_an_unknown_cell():
    u = oracle.drawn(UNKNOWN, [THIRDS] * 3, 500_000)
    scores = u.where(np.abs(u[0] - u[2]) < BAND).parts.sum(axis=2)
    scores[:, 2] = scores[:, 0]
    oracle.assert_agrees(chances(["prefer a0 ~ a2"], "robust(pieces = 3)", UNKNOWN), scores)


def test_an_unknown_level_is_one_of_the_levels():
    table = [(80, 20, [0, 50, 100]), (25, 85, 50), (55, 45, [0, 50, 100]), (80, 20, 50)]
    named = [(x, y, "mid" if z == 50 else "?") for x, y, z in table]
    criteria = "increasing", "increasing", "increasing levels low < mid < high"
    u = oracle.drawn(table, [rising, rising, polygon(50)], 40_000)
    answer = chances(["prefer a0 >= a3", "prefer a1 > a0"], "cone", named, criteria)
    check(answer, u.where((u[0] >= u[3]) & (u[1] > u[0])))


@pytest.mark.parametrize(("shape", "marginal"), [("cone(", rising), ("robust(pieces=3, ", THIRDS)])
def test_repairs_weigh_by_their_volumes(shape, marginal):
    u = oracle.drawn(TABLE, [marginal] * 3, 40_000)
    answer = chances(["prefer a0 > a1 > a2", "prefer a2 > a0"], f"{shape}conflicts = drop)")
    check(answer, u.where(1 * (u[0] > u[1]) + (u[1] > u[2]) + (u[2] > u[0]) == 2))
    assert len(answer.dropped) == 3


def test_a_long_list_of_statements():
    rng = np.random.default_rng(0)
    pairs = rng.integers(0, 101, (3000, 2, 3))
    gains = pairs[:, 0] - pairs[:, 1]
    pairs = pairs[gains @ [5, 2, 3] > 40]
    lines = [f"prefer {tuple(a)} > {tuple(b)}" for a, b in pairs.tolist()]
    weights = rng.dirichlet([1, 1, 1], 2_000_000)
    weights = weights[np.abs(weights - [0.5, 0.2, 0.3]).max(axis=1) < 0.15]
    for a, b in pairs[np.argsort((pairs[:, 0] - pairs[:, 1]) @ [5, 2, 3])]:
        weights = weights[weights @ (a - b) > 0]
    oracle.assert_agrees(chances(lines, "cone"), weights @ np.transpose(TABLE))


def test_rescale_refits_under_random_factors():
    rows = np.vstack([np.subtract(TABLE[0], TABLE[1]), np.subtract(TABLE[3], TABLE[4]), np.eye(3)])
    bounds, scores = np.array([1, 1, 0, 0, 0]), []
    for factors in 4 ** np.random.default_rng(0).random((6000, 3)):
        # Lawson and Hanson's least-distance program.
        matrix = np.vstack([(rows * factors).T / 100, bounds])
        residual = matrix @ nnls(matrix, [0, 0, 0, 1])[0] - [0, 0, 0, 1]
        scores.append((TABLE * factors) @ residual[:3] / -residual[3])
    answer = chances(["prefer a0 > a1", "prefer a3 > a4"], "rescale(within = 4)")
    oracle.assert_agrees(answer, np.array(scores))


def test_a_cubic_that_needs_a_negative_increment_is_uniform_on_all_monotone_cubics():
    table = [(35, 50, 0), (65, 45, 0), (10, 80, 0), (90, 10, 0), (25, 60, 0)]
    ends = np.random.default_rng(0).uniform(0, 1.4, (600_000, 2))
    ends = ends[1 - ends.sum(axis=1) >= -np.sqrt(ends.prod(axis=1))]
    controls = np.column_stack([0 * ends[:, 0], ends[:, 0], 1 - ends[:, 1], 1 + 0 * ends[:, 0]])
    cubic = BPoly(controls.T[:, None], [0, 100])
    # No cubic with increments of at least 0 is this flat in the middle.
    is_flat = (cubic(65) - cubic(35) < cubic(7)) & (cubic(65) - cubic(35) < 1 - cubic(97))
    values = cubic([row[0] for row in table]).T[is_flat]
    u = oracle.drawn(table, [lambda *_: values, rising, rising], len(values))
    lines = [
        "prefer (7, 0, 0) - (0, 0, 0) > (65, 0, 0) - (35, 0, 0)",
        "prefer (100, 0, 0) - (97, 0, 0) > (65, 0, 0) - (35, 0, 0)",
    ]
    criteria = "increasing", "increasing linear", "increasing linear"
    answer = chances(lines, "robust(degree = 3)", table, criteria)
    check(answer, u)
    assert "negative increments" in answer.cases


def test_a_cell_that_cannot_move_gives_no_figures(monkeypatch):
    monkeypatch.setattr("prefdsl.compiler.models.stated.chains._MOST_WORK", 50_000)
    with pytest.raises(prefdsl.UncertainError, match="do not mix"):
        chances(["prefer (55.0001, 45.0001, 60.0001) > a0 > a2"], "cone", UNKNOWN)


def test_a_tie_can_fix_a_cell_and_a_weight_of_zero_leaves_one_free():
    table = [((40, 90), 20, 35), (55, 20, 35), (50, (0, 100), 30), (30, 50, 60)]
    lines = ["prefer a0 ~ a1", "weight y = 0%", "prefer a2 ~ (50, 10, 30)", "prefer a2 > a3"]
    weights = np.random.default_rng(0).dirichlet([1, 1], 20_000) @ [[1, 0, 0], [0, 0, 1]]
    u = oracle.drawn([table[1], *table[1:]], [THIRDS] * 3, len(weights), weights=weights)
    check(chances(lines, "robust(pieces = 3)", table), u.where(u[2] > u[3]))
