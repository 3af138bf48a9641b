"""`expect best A` and `expect A in top K`."""

from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import linprog

import prefdsl


def made_up(seed, kind, *, unknown=False, more=""):
    random = np.random.default_rng(seed)
    table = random.integers(0, 6, (6, 3))
    order = np.argsort(-table @ (random.random(3) + 0.1))
    pairs = [(a, b) for a, b in (order[[0, 3]], order[[2, 5]]) if (table[a] != table[b]).any()]
    cells = table.astype(str).astype(object)
    for row in random.choice(6, 2 * unknown, replace=False):
        cells[row, 0] = f"{max(table[row, 0] - 1, 0)}..{table[row, 0] + 1}"
    lines = [f"criterion c{j} increasing in 0..6" for j in range(3)] + ["group g = c0, c1"]
    lines += [
        "alternatives {",
        "name c0 c1 c2",
        *(f"a{i} {' '.join(r)}" for i, r in enumerate(cells)),
        "}",
    ]
    lines += [*(f"prefer a{a} > a{b}" for a, b in pairs), more, f"model m = {kind}"]
    return prefdsl.loads("\n".join(lines)), table, pairs


@pytest.mark.parametrize("seed", range(4))
def test_it_fails_exactly_when_some_weights_put_so_many_ahead(seed):
    spec, table, pairs = made_up(seed, "cone", more="require c2 > 0")
    stated, kept = [table[a] - table[b] for a, b in pairs], np.flatnonzero(table[:, 2])
    for row in range(6):
        for top, on in (1, None), (2, None), (3, None), (2, "g"):
            leads = (table[kept] - table[row]) * [1, 1, not on]
            can_fall = any(
                linprog([0] * 3, -np.array([*stated, *some]), [-1] * (len(stated) + top)).success
                for some in combinations(leads[(leads > 0).any(axis=1)], top)
            )
            passed = spec.model().expect_top(f"a{row}", top, on=on).passed
            assert passed == (row in kept and not can_fall)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("robust", {}),
        ("robust", {"unknown": True}),
        ("cone", {"unknown": True}),
        ("rescale", {}),
        ("cone(conflicts = drop)", {"more": "prefer (3, 0, 0) > (0, 3, 0) > (3, 0, 0)"}),
        ("uta", {"unknown": True}),
    ],
)
def test_it_agrees_with_the_worst_rank(kind, options, seed):
    spec = made_up(seed, kind, **options)[0]
    for place in made_up(seed, kind, **options)[0].model().rank().ranking:
        worst = getattr(place, "worst_rank", None) or place.rank
        model = spec.model(solver="highs" if place.name == "a0" else "auto")
        assert model.expect_top(place.name, worst).passed
        if worst > 1:
            failed = model.expect_top(place.name, worst - 1)
            assert failed.passed is False
            assert len(failed.ahead) >= worst - 1


def test_the_time_limit_leaves_it_unknown():
    spec = made_up(0, "robust", more="expect a1 in top 2 on g\nexpect best a2")[0]
    run = spec.run(time_limit=0)
    found = [(result.answer.text, result.answer.passed) for result in run.results]
    assert found == [("a1 in top 2 on g", None), ("best a2", None)]
    assert run.exit_status == 3
