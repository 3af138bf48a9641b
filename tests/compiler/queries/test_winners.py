"""Winners and classes of tables that are taken a part at a time."""

import numpy as np
import pytest
import tuned
from ordinal_oracle import random_case
from ranked_tables import ranked, spec, spec_text
from scipy.optimize import linprog


def test_best_in_blocks_equals_a_program_for_each_alternative():
    table, order, chain = ranked(3, 600, 3, 3)
    rows = table[order[1:]] - table[order[:-1]]
    best = spec(table, "cone", chain).model("m").best()
    front = [a for a in range(600) if not (table > table[a]).all(axis=1).any()]
    limits = np.append(-np.ones(2), np.zeros(600))
    assert list(best.possible) == [
        f"a{a}"
        for a in front
        if linprog(np.zeros(3), np.vstack([rows, table - table[a]]), limits).status == 0
    ]


@pytest.mark.parametrize("seed", range(8))
def test_small_blocks_find_the_same_winners_and_classes(seed):
    text = random_case(5_000_000 + seed, points=30, statements=5).text("query best\nquery sort")
    assert tuned.results(text, points_at_once=4) == tuned.results(text)


@pytest.mark.parametrize("kind", ["cone", "robust(pieces = 2)", "robust", "rescale"])
@pytest.mark.parametrize("seed", range(3))
def test_every_route_gives_what_find_alone_does(kind, seed):
    generator = np.random.default_rng(seed)
    table = generator.integers(0, 5, (18, 3)) / 4
    order = np.argsort(-table @ [3, 2, 1], kind="stable")
    lines = ["classes low < middle < high", f"prefer a{order[3]} > a{order[12]}"]
    lines += [
        f"assign a{order[at]} to {name}" for at, name in [(1, "high"), (9, "middle"), (16, "low")]
    ]
    text = spec_text(table, kind, *lines, "query best", "query sort", "query dominance")
    by_find = tuned.results(text, quick_routes=False)
    assert len(by_find) == 3
    assert tuned.results(text) == by_find
    assert tuned.results(text, points_at_once=5, pairs_at_once=60, few_points=0) == by_find
