"""The search alone, with no frontier: on levels, ties and rules, and where floats fail."""

import os
from itertools import combinations

import numpy as np
import pytest
import tuned
from rescale_oracle import Instance, Oracle, degenerate_instance

import prefdsl

INSTANCES = int(os.environ.get("PREFDSL_INSTANCES", "120"))
SEARCH, WALK = {"frontier_vertices": 0}, {"vertices_a_question": 10**7}


def graded(seed, criteria, levels, statements, count):
    """Criteria of levels, with ties and rules that hidden weights meet: text, steps and rows."""
    random = np.random.default_rng(seed)
    table = random.integers(0, levels, (count, criteria))
    table[:2] = [[levels - 1], [0]]
    steps = 1 * (table[:, :, None] > np.arange(levels - 1)).reshape(count, -1)
    hidden = random.integers(0, 3, steps.shape[1]) + (np.arange(steps.shape[1]) == 0)
    scale = " < ".join(f"l{level}" for level in range(levels))
    lines = [f"criterion c{j} increasing levels {scale}" for j in range(criteria)]
    lines += ["alternatives {", " ".join(["name", *(f"c{j}" for j in range(criteria))])]
    lines += [" ".join([f"a{i}", *(f"l{x}" for x in row)]) for i, row in enumerate(table)] + ["}"]
    rows, pairs = [], random.permutation([*combinations(range(2, count), 2)])[:statements].tolist()
    for pair in pairs:
        a, b = sorted(pair, key=lambda i: -steps[i] @ hidden)
        kind = ">" if (steps[a] - steps[b]) @ hidden else "~"
        lines.append(f"prefer a{a} {kind} a{b}")
        rows.append((steps[a] - steps[b], kind))
    lines.append("prefer a0 > a1")
    rows.append((steps[0] - steps[1], ">"))
    if seed % 2:
        whole = np.eye(criteria, dtype=int).repeat(levels - 1, axis=1)
        a, b = sorted((0, 1), key=lambda j: -whole[j] @ hidden)
        lines.append(f"weight c{a} >= c{b}")
        rows.append((whole[a] - whole[b], ">="))
    said = [(tuple(row.tolist()), kind) for row, kind in rows]
    return "\n".join(lines), steps, Instance([1] * steps.shape[1], said)


def model(text, kind="rescale", **tuning):
    return tuned.loaded(f"{text}\nmodel m = {kind}", **tuning).model("m")


def test_levels_ties_and_rules_agree_with_brute_force():
    seen, kinds = set(), set()
    for seed in range(INSTANCES // 6):
        text, steps, instance = graded(seed, 2, 3, seed % 4, 7)
        oracle, lead = Oracle(instance), (steps[:, None] - steps).tolist()
        pairs = [(a, oracle.verdict(lead[a][b]), b) for a, b in combinations(range(7), 2)]
        listed = [[f"a{a}", verdict, f"a{b}"] for a, verdict, b in pairs if verdict != "?"]
        assert model(text, **SEARCH).dominance().to_dict()["relations"] == listed, seed
        tops = [f"a{a}" for a in range(7) if oracle.reaches([(row, False) for row in lead[a]])]
        assert list(model(text, **SEARCH).best().possible) == tops, seed
        seen.update(verdict for _, verdict, _ in pairs)
        kinds.update(kind for _, kind in instance.statements)
    assert seen > {">", ">=", "~", "?"} and kinds == {">", ">=", "~"}


@pytest.mark.parametrize("kind", ["rescale", "rescale(within = 2)"])
def test_nine_steps_get_the_answers_of_the_frontier(kind):
    for seed in range(INSTANCES // 30):
        text, *_ = graded(seed, 3, 4, 5, 16)
        searched, walked = model(text, kind, **SEARCH), model(text, kind, **WALK)
        assert searched.dominance().to_dict() == walked.dominance().to_dict(), seed
        assert searched.best() == walked.best(), seed
        assert walked.compiled().optimal.frontier.is_complete


def test_ranges_by_search_are_those_of_the_brute_force():
    for seed in range(INSTANCES // 4):
        instance, _ = degenerate_instance(seed)
        corners = np.array([p for ps in Oracle(instance).faces.values() for p in ps], dtype=float)
        ranges = model(instance.text(), **SEARCH).fit().ranges
        expected = np.column_stack([corners.min(axis=0), corners.max(axis=0)])
        assert np.array([*ranges.values()]) == pytest.approx(expected), seed


def test_differences_too_small_for_floats_are_settled_in_integers():
    def blurred(row):
        return tuple(cell * 10**22 + int(random.integers(-1, 2)) * bool(cell) for cell in row)

    for seed in range(INSTANCES // 4):
        exact, random = degenerate_instance(seed)
        strict = [row for row, kind in exact.statements if kind == ">"]
        instance = Instance(exact.directions, [(blurred(row), ">") for row in strict * 2])
        oracle, origin = Oracle(instance), instance.profile([0] * len(exact.directions))
        asked = [
            blurred(row) for row in [*strict, *random.integers(-1, 2, (4, len(strict[0]))).tolist()]
        ]
        asked += [tuple(a - b for a, b in zip(asked[0], instance.statements[0][0], strict=True))]
        queries = [f"query compare {instance.profile(row)}, {origin}" for row in asked]
        results = tuned.results(instance.text("model m = rescale", *queries), **SEARCH)
        assert [each["verdict"] for each in results] == list(map(oracle.verdict, asked)), seed


def wide(*queries):
    """32 weights and 10 statements, whose frontier is far too large to list."""
    lines = graded(0, 8, 5, 10, 30)[0].splitlines()
    lines = [line for line in lines if not line.startswith(("a0 ", "a1 ", "prefer a0 "))]
    return prefdsl.loads("\n".join([*lines, "model m = rescale", *queries]))


def test_many_weights_and_few_statements_take_few_steps():
    steps = []
    run = wide("query best", "query dominance").run(progress=lambda task, *_: steps.append(task))
    assert run.exit_status == 0
    assert len(steps) < 400


def test_best_lists_the_winners_of_a_sample_before_any_search():
    spec, whole = wide("query best"), wide().model("m").best()

    def running_out(task, *_):
        if task == "search":
            spec.model("m").compiled().settings.deadline = 0

    (cut,) = spec.run(progress=running_out).to_dict()["results"]
    assert cut["unknown"]
    assert len(cut["possible"]) > 3 and set(cut["possible"]) <= set(whole.possible)
