"""`conflicts = drop` against brute force over every smallest repair."""

import os
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from ordinal_oracle import CLASSES, random_case
from scipy.optimize import linprog
from shell_tools import cli, write

import prefdsl

SEEDS = range(int(os.environ.get("ORDINAL_SEEDS", "12")))
SIGNS = {">": {1}, ">=": {1, 0}, "~": {0}, "<=": {0, -1}, "<": {-1}, "?": {1, 0, -1}}
OFFERS = """
criterion cost decreasing
criterion wait decreasing
alternatives {
  name   cost wait
  Thrift 10   8
  Rush   14   2
  Dud    20   9
}
"""


def joint(verdicts):
    signs = set().union(*(SIGNS[verdict] for verdict in verdicts))
    return "?" if {1, -1} <= signs else next(key for key in SIGNS if SIGNS[key] == signs)


def table_spec(table, model, *lines):
    criteria = [f"criterion c{j} increasing" for j in range(table.shape[1])]
    columns = {f"c{j}": column for j, column in enumerate(table.T)}
    text = "\n".join([*lines, *criteria, 'alternatives from "t"', f"model m = {model}"])
    return prefdsl.loads(
        text, tables={"t": {"name": [f"a{i}" for i in range(len(table))], **columns}}
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_every_answer_allows_for_every_repair(seed):
    case = random_case(6_000_000 + seed, statements=6, consistent=False)
    drops = case.smallest_drops()
    parts = [
        replace(case, statements=[s for i, s in enumerate(case.statements) if i not in drop])
        for drop in drops
    ]
    model, points = prefdsl.loads(case.text(conflicts="drop")).model(), range(5)
    pairs = {(a, b): joint(p.verdict(a, b) for p in parts) for a in points for b in points}
    listed = [(f"a{a}", pairs[a, b], f"a{b}") for a, b in combinations(points, 2)]
    assert list(model.dominance().relations) == [each for each in listed if each[1] != "?"]

    for left, verdict, right in listed:
        comparison = model.compare(left, right)
        assert comparison.verdict == verdict
        assert {quote.line - 1 for quote in comparison.dropped or ()} == set().union(*drops)

    best, others = model.best(), lambda a: [b for b in points if b != a]
    assert list(best.possible) == [
        f"a{a}" for a in points if any(p.holds(*((">=", a, b) for b in others(a))) for p in parts)
    ]
    assert list(best.necessary) == [
        f"a{a}" for a in points if all(-1 not in SIGNS[pairs[a, b]] for b in points)
    ]
    assert list(best.undominated) == [
        f"a{a}" for a in points if all(pairs[a, b] != "<" for b in points)
    ]
    for place in model.rank().ranking:
        tops, bottoms = zip(*(part.rank_range(int(place.name[1:])) for part in parts), strict=True)
        assert (place.best_rank, place.worst_rank) == (min(tops), max(bottoms))
    assert [list(row.classes) for row in model.sort().assignments] == [
        [name for name in CLASSES if any(name in part.classes(a) for part in parts)] for a in points
    ]


@pytest.mark.parametrize("kind", ["cone", "robust", "rescale"])
def test_two_people_who_disagree_get_no_winner(kind):
    text = f"{OFFERS}prefer Thrift > Rush\nprefer Rush > Thrift\nmodel m = {kind}(conflicts = drop)"
    model = prefdsl.loads(text).model()
    assert (model.best().possible, model.best().necessary) == (("Thrift", "Rush"), ())
    assert model.compare("Rush", "Dud").verdict == (">=" if kind == "robust" else ">")
    conflicts = model.conflicts()
    assert {conflicts.drop[0].text, conflicts.rivals[0][0].text} == {
        "Thrift > Rush",
        "Rush > Thrift",
    }
    with pytest.raises(prefdsl.InputError, match="2 repairs"):
        model.export("lp")


def test_a_majority_needs_no_second_repair():
    text = OFFERS + "prefer Thrift > Rush\n" * 2 + "prefer Rush > Thrift\n"
    best = prefdsl.loads(text + "model m = cone(conflicts = drop)").model().best()
    assert (best.necessary, [quote.text for quote in best.dropped]) == (
        ("Thrift",),
        ["Rush > Thrift"],
    )


def test_margin_takes_the_repair_of_widest_margin_and_refuses_a_tie():
    text = "prefer Thrift > Rush\nprefer Rush > Thrift\nmodel m = margin(conflicts = drop)"
    # Rush leads by 6 on wait, and Thrift by only 4 on cost.
    fit = prefdsl.loads(OFFERS + text).model().fit()
    assert fit.weights == pytest.approx({"cost": 0, "wait": -1 / 6})
    assert [quote.text for quote in fit.dropped] == ["Thrift > Rush"]
    with pytest.raises(prefdsl.ConflictError, match="equally wide"):
        prefdsl.loads(OFFERS.replace("14   2", "14   4") + text).model().fit()


def test_repairs_too_many_to_list_leave_no_wrong_verdict():
    """Each of 12 pairs is stated both ways, on criteria of its own; one more is undisputed."""
    lines = [f"prefer a{a} > a{a ^ 1}" for a in range(24)] + ["prefer a24 > a25"]
    model = table_spec(np.eye(26), "cone(conflicts = drop)", *lines).model()
    assert len(model.best().dropped) == 24
    assert list(model.dominance().relations) == [("a24", ">", "a25")]
    assert [quote.text for quote in model.compare("a24", "a25").reason.statements] == ["a24 > a25"]


def test_a_drop_that_is_not_proved_smallest_settles_nothing(tmp_path):
    generator = np.random.default_rng(5)
    table = generator.random((400, 12)).round(3)
    noisy = table.sum(axis=1) + generator.normal(0, 2, 400)
    pairs = [sorted((i, i + 1), key=lambda row: -noisy[row]) for i in range(0, 400, 2)]
    names = " ".join(f"c{j}" for j in range(12))
    rows = "\n".join(f"a{i} {' '.join(map(str, row))}" for i, row in enumerate(table))
    text = "\n".join(
        [
            *(f"prefer a{a} > a{b}" for a, b in pairs),
            *(f"criterion c{j} increasing" for j in range(12)),
            f"alternatives {{\nname {names}\n{rows}\n}}",
            "classes low < high\nassign a0 to high\nmodel m = cone(conflicts = drop)",
            "query conflicts\nquery sort\nquery compare a0, a1",
        ]
    )
    done = cli("run", write(tmp_path / "s.pref", text), "--json", "--time-limit", "3")
    conflicts, sort, comparison = done.json["results"]
    assert (done.status, conflicts["drop_is_smallest"]) == (3, False)
    assert all(row["unknown"] and not row["classes"] for row in sort["assignments"])
    assert comparison["verdict"] == "unknown"
    kept = np.delete(pairs, [quote["line"] - 1 for quote in conflicts["drop"]], axis=0)
    losses = table[kept[:, 1]] - table[kept[:, 0]]
    assert linprog(np.zeros(12), losses, -np.ones(len(losses))).status == 0
