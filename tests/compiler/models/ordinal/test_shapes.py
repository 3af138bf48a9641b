"""`linear`, `concave`, `convex`, `near` and `categories` in the set models, against plain LPs."""

import os

import pytest
from shape_oracle import random_case
from tuned import results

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
    tunings = {}, BY_HIGHS, {"quick_routes": False}, {"few_points": 0, "step_rows_at_once": 1}
    check_verdicts(random_case(seed, model), *tunings)


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 3])
@pytest.mark.parametrize("shape", SHAPES[1:], ids=str)
def test_a_curvature_holds_at_every_degree(shape, seed):
    check_verdicts(random_case(seed + sum(shape), shape=shape), {}, {"few_points": 0})
