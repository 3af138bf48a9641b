"""`linear`, `concave`, `convex`, `near` and `categories` in the set models, against plain LPs."""

import os
import random
from dataclasses import replace
from itertools import count, product

import pytest
from shape_oracle import Case, Marginal, random_case
from tuned import results

import prefdsl

SEEDS = range(int(os.environ.get("SHAPE_SEEDS", 3)))
SHAPES = [
    (),
    (2, 1, 0),
    (2, 2, 0),
    (2, 2, 1),
    (2, 3, 0),
    (3, 3, 2),
    (1, 4, 3),
    (2, 4, 0),
    (2, 5, 2),
]
BY_HIGHS = {"dense_columns": 0, "dense_rows": 0}


def check_verdicts(case, *tunings):
    asked = [(0, len(case.points)), (len(case.points), len(case.points) + 1), (1, 2)]
    lines = [f"query compare {case.name(a)}, {case.name(b)}" for a, b in asked]
    text = case.text("query dominance", "query best", *lines)
    expected = case.verdicts(), case.possible(), [case.verdict(*pair) for pair in asked]
    for tuning in tunings:
        dominance, best, *compared = results(text, **tuning)
        found = dominance["relations"], best["possible"], [each["verdict"] for each in compared]
        assert found == expected, (text, tuning)


@pytest.mark.parametrize("seed", [*SEEDS, *(1000 + seed for seed in SEEDS)])
@pytest.mark.parametrize("model", ["robust", "cone"])
def test_every_route_agrees_with_plain_programs(model, seed):
    tunings = {}, BY_HIGHS, {"quick_routes": False}, {"few_points": 0}, {"step_rows_at_once": 1}
    check_verdicts(random_case(seed, model), *tunings)


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 3])
@pytest.mark.parametrize("shape", SHAPES[1:], ids=str)
def test_a_curvature_holds_at_every_degree(shape, seed):
    check_verdicts(random_case(seed + sum(shape), shape=shape), {}, {"few_points": 0})


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("shape", SHAPES[::3], ids=str)
def test_weight_ranges_and_witnesses_keep_the_shapes(shape, seed):
    cases = (random_case(100 * seed + more, shape=shape) for more in count())
    case = next(each for each in cases if all(marginal.sign for marginal in each.marginals))
    past = len(case.points)
    fit, compared = results(case.text("query fit", f"query compare a0, {case.name(past)}"))
    for j, ends in enumerate(fit["ranges"].values()):
        assert ends == pytest.approx(case.share_range(j), abs=1e-3 if shape else 1e-7)
    for witness in compared.get("witnesses", ()):
        shares, lead = witness["weights"].values(), case.value(0) - case.value(past)
        rows = [(row, 0) for each in case.statements for row, _ in case.rows_of(each)]
        wanted = [
            *zip(map(case.weight, range(len(shares))), shares, strict=True),
            (lead, witness["difference"]),
        ]
        rows += [(side * row, side * size - 1e-6) for row, size in wanted for side in (1, -1)]
        assert case.solve(rows).success


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("model", ["robust", "robust(degree = 4)", "cone", "margin"])
def test_a_named_solver_finds_the_same_from_the_programs(model, seed):
    case = random_case(seed, model.partition("(")[0], (1, 4, 3) * ("4" in model))
    case.statements.append(next(s for s in product(">", range(5), range(5)) if case.holds(s)))
    text = case.text("query fit", "query dominance", f"query compare a0, {case.name(5)}")
    run = prefdsl.loads(text).run(solver="clarabel" if "4" in model else "highs").to_dict()
    assert len(run["results"]) == 3, run
    assert run["results"][1]["relations"] == results(text)[1]["relations"]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_quick_routes_agree_with_the_exact_test_on_a_longer_table(seed):
    """Long decimals make the hinges too large for machine integers."""
    rng, case = random.Random(seed), random_case(seed, points=14, statements=8)
    for point, (j, each) in product(case.points, enumerate(case.marginals)):
        point[j] += 0 if each.has_levels or seed % 2 else rng.random() / 1000
    text = case.text("query dominance", "query best", "query rank").replace(
        "robust", "robust(conflicts = drop)"
    )
    exact = results(text, quick_routes=False, dense_columns=10**6)
    assert results(text) == results(text, step_rows_at_once=1, **BY_HIGHS) == exact


@pytest.mark.parametrize("seed", SEEDS)
def test_hinges_beside_a_spline_of_another_criterion(seed):
    """On four evenly spaced values, three pieces are as good as steps."""
    case = random_case(seed + 20)
    case.marginals.append(Marginal("increasing"))
    for row, point in enumerate(case.points + case.profiles):
        point.append(row % 4)
    case = replace(case, statements=[each for each in case.statements if each[0] in ">~"])
    text = case.text("query dominance").replace("robust", "robust(c3.pieces = 3)")
    assert results(text)[0]["relations"] == case.verdicts()


@pytest.mark.parametrize("tuning", [{}, BY_HIGHS, {"quick_routes": False}])
@pytest.mark.parametrize("curvature", ["", "concave"])
@pytest.mark.parametrize(("share", "verdict"), [(49.999999, "<"), (50, "~"), (50.000001, ">")])
def test_a_rule_decides_to_its_last_digit(share, verdict, curvature, tuning):
    marginals = [Marginal("increasing", curvature), Marginal("increasing")]
    case = Case(marginals, [[8, 0], [0, 8], [4, 5], [3, 7]], statements=[("=", 0, share)])
    assert ["a0", verdict, "a1"] in results(case.text("query dominance"), **tuning)[0]["relations"]
