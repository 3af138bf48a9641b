"""Sizes and statement forms beyond the brute force, each against a second route to the answer."""

from fractions import Fraction

import numpy as np
import pytest
import tuned

import prefdsl
from prefdsl.compiler.models.rescale.pivoting import Pivoting


def profile(row):
    return f"({', '.join(map(str, row))})"


def criteria(width):
    return [f"criterion c{j} {'free' if j % 2 else 'increasing'}" for j in range(width)]


def random_pairs(seed, width, count, digits=3):
    random = np.random.default_rng(seed)
    hidden = random.random(width) * np.where(np.arange(width) % 4 == 1, -1, 1)
    pairs = random.random((count + 30, 2, width)).round(digits)
    pairs = np.where((pairs[:, :1] - pairs[:, 1:]) @ hidden[:, None] > 0, pairs, pairs[:, ::-1])
    pairs = [(profile(a), profile(b)) for a, b in pairs.tolist() if a != b]
    statements = [f"prefer {a} > {b}" for a, b in pairs[30:]]
    return statements, [f"query compare {a}, {b}" for a, b in pairs[:30]]


def results(*lines, **tuning):
    return tuned.results("\n".join(lines), **tuning)


def verdicts(*lines, **tuning):
    return [(r["verdict"], r.get("reason", {}).get("kind")) for r in results(*lines, **tuning)]


@pytest.mark.parametrize(("width", "count", "digits"), [(7, 30, 3), (9, 40, 17), (8, 30, 0)])
def test_the_search_agrees_with_the_frontier(width, count, digits):
    statements, queries = random_pairs(width, width, count, digits)
    lines = *criteria(width), *statements, "model m = rescale", *queries
    walked = verdicts(*lines, vertices_a_question=10**5)
    assert verdicts(*lines, frontier_vertices=0) == walked
    assert {("?", None), (">", "margin")} <= set(walked)


@pytest.mark.parametrize("digits", [1, 6])
def test_rows_that_join_late_change_nothing(digits):
    statements, queries = random_pairs(digits, 5, 350, digits)
    lines = *criteria(5), *statements, "model m = rescale", *queries
    at_once = verdicts(*lines), results(*lines[:-30], "query fit")
    late = {"linear_rows_at_once": 0}
    assert (verdicts(*lines, **late), results(*lines[:-30], "query fit", **late)) == at_once


def test_statement_order_changes_neither_verdicts_nor_evidence():
    statements, queries = random_pairs(0, 5, 20, 1)

    def told(ordered):
        answers = results(*criteria(5), *ordered, "model m = rescale", *queries)
        quoted = [{q["text"] for q in r.get("reason", {}).get("statements", ())} for r in answers]
        return [(r["verdict"], r.get("witnesses")) for r in answers], quoted

    assert told(statements) == told(statements[::-1])


@pytest.mark.parametrize("kind", ["margin", "rescale"])
@pytest.mark.parametrize("count", [12, 90])
def test_classes_mean_that_higher_examples_beat_lower_ones(kind, count):
    random = np.random.default_rng(count)
    table = random.integers(0, 6, (count, 3))
    grades = np.digitize(table @ [1, -2, 1.5], [-1.2, 3.1])
    rows = [f"a{i} {x} {y} {z} g{grades[i]}" for i, (x, y, z) in enumerate(table.tolist())]
    head = *criteria(3), "alternatives {", "name c0 c1 c2 grade", *rows, "}", f"model m = {kind}"
    pairs = [f"prefer a{a} > a{b}" for a, b in np.argwhere(grades[:, None] > grades)]
    by_class = "classes g0 < g1 < g2", "assign by grade"
    fit, relation, sorting = results(*head, "query fit", "query dominance", "query sort", *by_class)
    pair_fit, pair_relation = results(*head, "query fit", "query dominance", *pairs)
    assert relation == pair_relation
    assert {**fit, "thresholds": None} == {**pair_fit, "thresholds": None}
    given = [row.get("classes") or [row["class"]] for row in sorting["assignments"]]
    assert given == [[f"g{grade}"] for grade in grades]


def test_each_step_between_levels_has_its_own_weight():
    (fit,) = results(
        "criterion price decreasing",
        "criterion comfort increasing levels basic < good < luxury",
        "prefer (3, good) > (0, basic)",
        "prefer (0, good) > (1, luxury)",
        "model m = margin",
        "query fit",
    )
    assert fit["weights"] == {"price": -1, "comfort basic..good": 4, "comfort good..luxury": 0}


def test_an_intensity_is_a_row_of_four_points():
    head = *criteria(2), "model m = rescale", "query fit"
    assert results(*head, "prefer (3, 1) - (0, 0) > (1, 2) - (0, 0)") == results(
        *head, "prefer (2, -1) > (0, 0)"
    )


@pytest.mark.parametrize("kind", ["margin", "rescale"])
def test_decimals_are_the_numbers_that_they_spell(kind):
    lines = [
        *criteria(2),
        "prefer (2, -1) > (0, 0)",
        "prefer (-1, 2) > (0, 0)",
        f"model m = {kind}",
        "query compare (0.1, 0.2), (0.3, 0)",
        "query compare (0.1, 0.2), (0.30000000000000000000001, 0)",
    ]
    assert [result["verdict"] for result in results(*lines)] == ["~", "<"]


@pytest.mark.parametrize("kind", ["margin", "rescale"])
def test_weak_statements_alone_leave_nothing_to_learn(kind):
    spec = prefdsl.loads("\n".join([*criteria(2), "prefer (1, 0) >= (0, 1)", f"model m = {kind}"]))
    with pytest.raises(prefdsl.InputError, match="no strict statement"):
        spec.model("m").fit()


def test_margin_is_exact_across_twelve_orders_of_magnitude():
    text = "\n".join([*criteria(2), "prefer (1e6, 1e-6) > (0, 0)", "model m = margin"])
    norm = Fraction(10**12) + Fraction(1, 10**12)
    expected = [Fraction(10**6) / norm, Fraction(1, 10**6) / norm]
    assert prefdsl.loads(text).model("m").admits(expected).admitted


def test_what_the_time_limit_cuts_off_is_unknown():
    statements, _ = random_pairs(1, 6, 12)
    rows = np.random.default_rng(0).random((12, 6)).round(2).tolist()
    table = [f"a{i} {' '.join(map(str, row))}" for i, row in enumerate(rows)]
    header = "name " + " ".join(f"c{j}" for j in range(6))
    lines = *criteria(6), "alternatives {", header, *table, "}", *statements, "model m = rescale"
    (whole,) = results(*lines, "query dominance")
    spec, steps = tuned.loaded("\n".join([*lines, "query dominance"]), frontier_vertices=0), []

    def running_out(task, *_):
        steps.append(task)
        if steps.count("search") == 3:
            spec.model("m").compiled().settings.deadline = 0

    run = spec.run(progress=running_out)
    cut = run.to_dict()["results"][0]["relations"]
    settled = [relation for relation in cut if relation[1] != "unknown"]
    assert run.exit_status == 3
    assert 0 < len(settled) < len(cut)
    assert all(relation in whole["relations"] for relation in settled)
    assert {(a, b) for a, _, b in whole["relations"]} <= {(a, b) for a, _, b in cut}


def test_forty_statements_that_meet_in_one_vertex_take_few_nodes():
    rows = np.random.default_rng(2).integers(-4, 5, (40, 5)) * [1, 1, 1, 1, 0] + [0, 0, 0, 0, 1]
    rows[:, 0] = -np.abs(rows[:, 0])
    statements = [f"prefer {profile(row)} > (0, 0, 0, 0, 0)" for row in rows.tolist()]
    head = [f"criterion c{j} free" for j in range(5)]
    asked = np.vstack([np.eye(5, dtype=int), [[2, 0, 0, -1, 0], [3, 1, 0, 0, 0]]]).tolist()
    queries = [f"query compare {profile(row)}, (0, 0, 0, 0, 0)" for row in asked]
    steps = []
    spec = prefdsl.loads("\n".join([*head, *statements, "model m = rescale", *queries]))
    run = spec.run(time_limit=60, progress=lambda task, *_: steps.append(task))
    assert run.exit_status == 0
    assert steps.count("search") < 1000


def test_a_walk_that_is_interrupted_loses_no_vertex(monkeypatch):
    statements, _ = random_pairs(3, 7, 20)
    text = "\n".join([*criteria(7), *statements, "model m = rescale"])
    expected = prefdsl.loads(text).model("m").fit().ranges
    model = tuned.loaded(text, vertices_a_question=5).model("m")
    model.compare([0] * 7, [0] * 7)

    def interrupted(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Pivoting, "expand", interrupted)
        model.fit()
    assert model.fit().ranges == expected


@pytest.mark.parametrize("kind", ["margin", "rescale"])
def test_the_order_of_the_criteria_changes_no_answer(kind):
    rows = np.random.default_rng(5).integers(0, 9, (8, 4)).tolist()
    table = [f"a{i} {' '.join(map(str, row))}" for i, row in enumerate(rows)]
    queries = ["query fit", *(f"query compare a{i}, a7" for i in range(7))]
    queries += ["query question"] * (kind == "rescale")
    rest = "alternatives {", "name c0 c1 c2 c3", *table, "}", "prefer a0 > a1", "prefer a2 > a3"
    rest = *rest, f"model m = {kind}", *queries
    assert results(*criteria(4), *rest) == results(*criteria(4)[::-1], *rest)


def test_weights_are_read_and_shown_in_the_order_of_the_spec():
    text = "criterion y free\ncriterion x free\nprefer (2, 1) > (0, 0)\nmodel m = margin"
    model = prefdsl.loads(text).model("m")
    assert list(model.fit().weights.items()) == [("y", 0.4), ("x", 0.2)]
    assert model.admits([0.4, 0.2]).admitted
    assert not model.admits([0.2, 0.4]).admitted


def test_rescale_refuses_more_weights_than_its_limit():
    text = [
        *criteria(101),
        f"prefer {profile([1] * 101)} > {profile([0] * 101)}",
        "model m = rescale",
    ]
    with pytest.raises(prefdsl.InputError, match="at most 100 weights"):
        prefdsl.loads("\n".join(text)).model("m").fit()
