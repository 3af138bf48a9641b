"""The quick routes at sizes where they take over, held against independent programs."""

from itertools import combinations

import numpy as np
import pytest
import tuned
from ordinal_oracle import random_case
from scipy.optimize import Bounds, LinearConstraint, linprog, milp

import prefdsl
from prefdsl.compiler.models.feasibility.system import System
from prefdsl.compiler.numerics.hitting_sets import Held, HittingSet


def spec(table, model, *lines, direction="increasing"):
    names = [f"c{j}" for j in range(table.shape[1])]
    rows = [" ".join([f"a{i}", *map(str, row)]) for i, row in enumerate(table.tolist())]
    criteria = [f"criterion {name} {direction} in 0..1" for name in names]
    header = " ".join(["name", *names])
    text = [*lines, *criteria, "alternatives {", header, *rows, "}", f"model m = {model}"]
    return prefdsl.loads("\n".join(text))


def ranked(seed, count, width, shown):
    generator = np.random.default_rng(seed)
    table = generator.random((count, width)).round(3)
    order = np.argsort(-table[:shown] @ generator.dirichlet(np.ones(width)))
    return table, order, "prefer " + " > ".join(f"a{i}" for i in order)


def fewest_broken(conditions, rows):
    """By big-M over weights that sum to 1, where no condition is below -1."""
    count, width = conditions.shape
    is_flag = np.repeat([0, 1], [width, count])
    constraints = [
        LinearConstraint(np.hstack([conditions, np.eye(count)]), 0),
        LinearConstraint(np.pad(rows, ((0, 0), (0, count))), 1e-5),
        LinearConstraint(1 - is_flag, 1, 1),
    ]
    return round(
        milp(is_flag, integrality=is_flag, bounds=Bounds(0, 1), constraints=constraints).fun
    )


def test_rank_ranges_equal_a_mixed_integer_program():
    table, order, chain = ranked(1, 24, 4, 3)
    rows = table[order[:-1]] - table[order[1:]]
    for place in spec(table, "cone", chain).model("m").rank().ranking[::4]:
        row = int(place.name[1:])
        leads = table[row] - np.delete(table, row, axis=0)
        assert place.best_rank == 1 + fewest_broken(leads, rows)
        assert place.worst_rank == len(table) - fewest_broken(-leads, rows)


@pytest.mark.parametrize("seed", range(2))
def test_the_lightest_cover_equals_a_mixed_integer_program(seed):
    generator = np.random.default_rng(seed)
    cores = np.array([generator.permutation(22) < 4 for _ in range(500)])
    weights = generator.integers(1, 1 + 2 * (seed % 2), 22, endpoint=True)

    def check(kept):
        broken = ~np.isin(np.arange(22), kept)
        missed = cores[~(cores & broken).any(axis=1)]
        return np.flatnonzero(missed[0]) if len(missed) else Held(broken)

    fewest = HittingSet(weights, check, lambda: None)
    fewest.improve(int(weights.sum()))
    cover = LinearConstraint(cores, 1)
    expected = milp(weights, integrality=np.ones(22), bounds=Bounds(0, 1), constraints=cover).fun
    assert fewest.weight(fewest.best) == round(expected)


@pytest.mark.parametrize("direction", ["increasing", "free"])
def test_dominance_equals_two_programs_a_pair(direction):
    table, order, chain = ranked(2, 170, 5, 12)
    model = spec(table, "cone", chain, direction=direction).model("m")
    found = {(a, b): verdict for a, verdict, b in model.dominance().relations}
    rows = table[order[1:]] - table[order[:-1]]
    bounds = (0 if direction == "increasing" else None, None)

    def can_top(a, b):
        matrix = np.vstack([rows, table[b] - table[a]])
        return linprog(np.zeros(5), matrix, -np.ones(len(matrix)), bounds=bounds).status == 0

    symbols = {(True, True): "?", (True, False): ">", (False, True): "<", (False, False): "~"}
    for a, b in list(combinations(range(170), 2))[::97]:
        assert found.get((f"a{a}", f"a{b}"), "?")[0] == symbols[can_top(a, b), can_top(b, a)]


@pytest.mark.parametrize(
    ("seed", "model"), [(0, "pieces = 3"), (1, "pieces = 4"), (2, "pieces = 4")]
)
def test_games_of_value_zero_need_no_exact_program(seed, model, monkeypatch):
    """The ranking follows one criterion's top piece, and most alternatives lie below that."""
    generator, pieces = np.random.default_rng(seed), int(model[-1])
    table = generator.random((60, 3)).round(3)
    features = np.clip(table[:, :, None] * pieces - np.arange(pieces), 0, 1).reshape(60, -1)
    order = np.argsort(-(features[:14] @ generator.random(3 * pieces) + 1e3 * features[:14, -1]))
    exact = []
    solve = System.solve
    monkeypatch.setattr(System, "solve", lambda *asked: exact.append(1) or solve(*asked))
    chain = "prefer " + " > ".join(f"a{i}" for i in order)
    relations = spec(table, f"robust({model})", chain).model("m").dominance().relations
    found = {(a, b): verdict for a, verdict, b in relations}
    assert len(exact) < 20 + 2 * sum("=" in verdict for verdict in found.values())
    rows = features[order[1:]] - features[order[:-1]]

    def can(a, b, lead):
        limits = np.append(-np.ones(len(rows)), -lead)
        return (
            linprog(0 * rows[0], np.vstack([rows, features[b] - features[a]]), limits).status == 0
        )

    for a, b in list(combinations(range(60), 2))[::19]:
        verdict = found.get((f"a{a}", f"a{b}"), "?")
        assert can(a, b, 1) == (verdict in ("?", ">", ">="))
        assert can(b, a, 1) == (verdict in ("?", "<", "<="))
        assert (can(a, b, 0) and can(b, a, 0)) == (verdict not in ("<", ">"))


@pytest.mark.parametrize("count", [90, 400])
def test_many_pieces_and_a_long_ranking_equal_linprog(count):
    table = np.random.default_rng(count).random((count, 2)).round(5)
    order = np.argsort(-np.sqrt(table).sum(axis=1) - table.prod(axis=1) * (count > 100))
    features = np.clip(table[:, :, None] * 40 - np.arange(40), 0, 1).reshape(count, -1)
    rows = features[order[1:]] - features[order[:-1]]
    chain = "prefer " + " > ".join(f"a{i}" for i in order)
    model = spec(table, "robust(pieces = 40)", chain).model("m")
    if linprog(np.zeros(80), rows, -np.ones(count - 1)).status == 0:
        assert model.compare(f"a{order[3]}", f"a{order[5]}").verdict == ">"
    else:
        with pytest.raises(prefdsl.ConflictError):
            model.compare("a0", "a1")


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


def test_a_time_limit_marks_what_is_unknown_and_is_not_remembered():
    table, _, chain = ranked(4, 12, 3, 3)
    loaded = spec(table, "cone", chain, "query dominance", "query rank", "query best")
    stopped = loaded.run(time_limit=1e-9).to_dict()
    for result in stopped["results"]:
        assert "unknown" in str(result)
    assert stopped["results"] or stopped["diagnostics"][0]["code"] == "time-limit"
    assert "unknown" not in str(loaded.run().to_dict()["results"])


@pytest.mark.parametrize("kind", ["cone", "rescale", "robust(pieces = 2)", "uta"])
def test_questions_from_nothing_reach_a_best_alternative(kind):
    table = ranked(6, 12, 3, 2)[0]
    values, answers = table.sum(axis=1), []
    while (question := spec(table, kind, *answers).model("m").question()).goal == "best":
        better, worse = sorted((question.left, question.right), key=lambda n: -values[int(n[1:])])
        assert f"prefer {better} > {worse}" not in answers
        answers.append(f"prefer {better} > {worse}")
    assert answers
    winners = spec(table, kind, *answers).model("m").best().necessary
    assert winners
    assert kind == "rescale" or f"a{values.argmax()}" in winners


@pytest.mark.parametrize("seed", range(8))
def test_small_blocks_find_the_same_winners_and_classes(seed):
    text = random_case(5_000_000 + seed, points=30, statements=5).text("query best\nquery sort")
    assert tuned.results(text, points_at_once=4) == tuned.results(text)
