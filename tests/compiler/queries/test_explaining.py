"""`explain`, `improve`, `sensitivity` and `score --explain`, against scans of the plain scores."""

import csv
import io

import numpy as np
import pytest
from shell_tools import cli, write

import prefdsl

LEVELS, HOSTS = ["low", "fair", "high"], ["cloud", "local", "both"]
GRIDS = {
    "price": np.linspace(100, 200, 1001).tolist(),
    "speed": np.linspace(0, 10, 1001).tolist(),
    "size": np.linspace(0, 10, 1001).tolist(),
    "team": np.linspace(2, 12, 1001).round(2).tolist(),
    "care": LEVELS,
    "host": HOSTS,
}
HEAD = """
criterion price decreasing in 100..200 unit "EUR"
criterion speed increasing in 0..10
criterion size free in 0..10
criterion team near 5 in 2..12
criterion care increasing levels low < fair < high
criterion host categories cloud, local, both
group soft = care, team
"""
MODELS = ["margin", "uta(pieces = 3, degree = 1)", "uta(pieces = 2, degree = 3)"]
SHEET = """
criterion price decreasing linear in 300..500 unit "EUR"
criterion quality increasing linear in 0..100
alternatives {
  name   price  quality  certified
  Aster  400    80       yes
  Birch  340    50       yes
  Cedar  300    90       no
  Dahlia 480    20..40   yes
}
require certified = yes
weight price = 40%
weight quality = 60%
model m = uta
"""


def made_up(seed, model, *, sorts=False):
    """The model, and its table by name."""
    random = np.random.default_rng(seed)
    rows = [[grid[random.integers(len(grid))] for grid in GRIDS.values()] for _ in range(8)]
    table = {f"a{at}": dict(zip(GRIDS, row, strict=True)) for at, row in enumerate(rows)}

    def merit(name):
        price, speed, size, team, care, host = table[name].values()
        return (
            speed**0.5
            - price / 40
            + size / 9
            - abs(team - 5) / 4
            + LEVELS.index(care)
            + (host == "both")
        )

    order = sorted(table, key=merit, reverse=True)
    said = [f"prefer {' > '.join(order)}"]
    if sorts:
        parts = zip((order[:2], order[2:5], order[5:]), "cba", strict=True)
        said = ["classes a < b < c", *(f"assign {', '.join(own)} to {to}" for own, to in parts)]
    cells = [" ".join([name, *map(str, row.values())]) for name, row in table.items()]
    lines = [HEAD, "alternatives {", f"name {' '.join(GRIDS)}", *cells, "}", *said]
    return prefdsl.loads("\n".join([*lines, f"model m = {model}"])).model(), table


def scores_along(model, row, criterion, values):
    return model.score(
        {name: [cell] * len(values) for name, cell in row.items()} | {criterion: values}
    )


def columns(table):
    return {"name": [*table]} | {name: [row[name] for row in table.values()] for name in GRIDS}


@pytest.mark.parametrize("sorts", [False, True])
@pytest.mark.parametrize("kind", MODELS)
def test_a_change_is_enough_and_no_nearer_value_is(kind, sorts):
    model, table = made_up(len(kind) + sorts, kind, sorts=sorts)
    scores, seen = model.score(columns(table)), set()
    bars = [*model.sort().thresholds.values()] if sorts else [scores.max()]
    slack = 1e-8 * np.ptp(scores)
    for (name, row), score in zip(table.items(), scores, strict=True):
        answer = model.improve(name)
        if (bar := min((bar for bar in bars if bar > score + slack), default=None)) is None:
            assert answer.needed == 0
            assert answer.changes == (dict.fromkeys(GRIDS) if sorts else row)
            continue
        for criterion, grid in GRIDS.items():
            along = scores_along(model, row, criterion, grid)
            enough, found = np.array(grid)[along >= bar - slack], answer.changes[criterion]
            seen.add((criterion, found is None))
            if found is None:
                assert not len(enough)
            elif criterion == "host":
                assert along[grid.index(found)] == along[along >= bar - slack].min()
            elif criterion == "care":
                assert found == enough[0]
            else:
                assert scores_along(model, row, criterion, [found]) == pytest.approx(bar, abs=slack)
                assert (abs(enough - row[criterion]) >= abs(found - row[criterion]) - 1e-6).all()
    assert len(seen) > len(GRIDS)


@pytest.mark.parametrize("kind", MODELS)
def test_the_winner_changes_where_a_scan_of_the_weights_says(kind):
    model, table = made_up(3, kind)
    first, names = table["a0"], np.array([*table])
    along = {name: scores_along(model, first, name, grid) for name, grid in GRIDS.items()}
    parts = np.transpose(
        [
            scores_along(model, first, name, columns(table)[name]) - along[name].min()
            for name in GRIDS
        ]
    )
    weights, answer = np.array([np.ptp(own) for own in along.values()]), model.sensitivity()
    members = [*([name] for name in GRIDS), ["care", "team"]]
    for leeway, own in zip((*answer.weights, *answer.groups), members, strict=True):
        moved = np.isin([*GRIDS], own)
        assert leeway.weight == pytest.approx(weights[moved].sum() / weights.sum(), abs=1e-3)
        if not leeway.weight:
            continue

        def winners(share, moved=moved, now=leeway.weight):
            scores = parts @ np.where(moved, share / now, (1 - share) / (1 - now))
            return tuple(names[scores >= scores.max() - 1e-12])

        for share in np.linspace(leeway.lowest + 1e-6, leeway.highest - 1e-6, 9):
            assert winners(share) == answer.winners
        assert leeway.below == (winners(leeway.lowest - 1e-6) if leeway.lowest else ())
        assert leeway.above == (winners(leeway.highest + 1e-6) if leeway.highest < 1 else ())
    assert any(leeway.below or leeway.above for leeway in answer.weights)


def test_a_tie_breaks_either_way_and_a_weight_of_zero_can_grow():
    text = """criterion x increasing in 0..10\ncriterion y increasing in 0..10
        criterion z increasing in 0..10\ncriterion w free in 0..10
        alternatives {\nname x y z w\nA 8 4 0 1\nB 4 8 0 1\nC 2 2 10 1\n}
        prefer (1, 1, 0, 0) > (0, 0, 0, 0)\nmodel m = margin"""
    answer = prefdsl.loads(text).model().sensitivity()
    x, _, z, w = answer.weights
    assert answer.winners == ("A", "B")
    assert (x.lowest, x.highest, x.below, x.above) == (0.5, 0.5, ("B",), ("A",))
    assert (z.weight, z.highest, z.above) == (0, pytest.approx(0.4 / 1.4), ("C",))
    assert (w.lowest, w.highest) == (None, None)


def test_a_loser_reads_the_spreadsheet_s_figures():
    model = prefdsl.loads(SHEET).model()
    answer = model.explain("Birch")
    assert (answer.rank, answer.against) == (2, "Aster")
    assert answer.contributions == pytest.approx({"price": 0.32, "quality": 0.3})
    assert answer.costs == pytest.approx({"quality": 0.18})
    assert "0.06 behind Aster" in str(answer)
    assert model.improve("Birch").changes == pytest.approx({"price": 310, "quality": 60})
    assert "-30 EUR" in str(model.improve("Birch"))
    assert model.improve("Dahlia").changes == {"price": None, "quality": None}
    assert model.improve((360, "20..40")).changes == {
        "price": None,
        "quality": pytest.approx(200 / 3),
    }
    assert "66.666667" in str(model.improve((360, "20..40")))
    assert "66.67 " in str(model.improve((360, 20)))
    assert model.improve((380, 30)).changes["quality"] == pytest.approx(220 / 3)
    assert "73.34 " in str(model.improve((380, 30)))
    assert model.improve((500, 40)).changes["quality"] is None
    assert model.improve((460, 40)).changes["quality"] == 100


def test_the_excluded_are_told_so_and_are_no_rivals():
    model = prefdsl.loads(SHEET).model()
    assert model.sensitivity().winners == ("Aster",)
    assert "needs no change" in str(model.improve("Aster"))
    for answer in model.explain("Cedar"), model.improve("Cedar"):
        assert answer.rank is None
        assert str(answer).startswith("Cedar is excluded")


@pytest.mark.parametrize("kind", MODELS[:2])
def test_a_named_solver_agrees(kind):
    model, _ = made_up(1, kind, sorts=True)
    model.compiled().settings.solver = "clarabel"
    for answer in model.explain("a1"), model.improve("a2"), model.sensitivity():
        assert not any("did not check" in note for note in answer.notes or ())


def test_a_saved_model_explains_each_row_as_the_queries_do(tmp_path):
    model, table = made_up(5, MODELS[2], sorts=True)
    model.save(tmp_path / "m.json")
    rows = prefdsl.load_model(tmp_path / "m.json").evaluate(columns(table), explain=True).scores
    for row in rows:
        explanation, improvement = model.explain(row.name), model.improve(row.name)
        assert row.contributions == pytest.approx(explanation.contributions)
        assert row.next_class == improvement.next_class
        if row.next_class:
            assert row.reasons == (*explanation.costs,)[:3]
            assert row.changes == pytest.approx(improvement.changes)
    assert {row.next_class for row in rows} == {"b", "c", None}


def test_score_explain_keeps_text_as_text(tmp_path):
    spec = write(
        tmp_path / "s.pref",
        """criterion "=x" increasing linear in 0..10\ncriterion y increasing levels "@no" < "@yes"
        classes "-bad" < "+good"\nassign (2, "@no") to "-bad"\nassign (8, "@yes") to "+good"
        weight "=x" = 50%\nmodel m = uta""",
    )
    table = write(tmp_path / "t.csv", "name,=x,y\n=A1,3,@no\nB,?,@yes\n")
    first, second = csv.DictReader(
        io.StringIO(cli("score", spec, table, "--explain", "--csv", "-").out)
    )
    wanted = {"name": "'=A1", "next_class": "'+good", "y needed": "'@yes", "reason 2": "'=x"}
    assert wanted.items() <= first.items()
    assert float(second["'=x adds"]) == pytest.approx(0.25)
    assert "+good: " in cli("score", spec, table, "--explain").out
    assert cli("score", spec, table, "--explain", "--json").json["results"][0]["scores"][0][
        "reasons"
    ] == ["y", "=x"]


def test_a_floor_on_prices_is_pointed_out_and_a_budget_is_not():
    for rule, is_noted in ("price >= 330", True), ("price <= 490", False):
        notes = prefdsl.loads(f"{SHEET}require {rule}").model().improve("Birch").notes
        assert any(rule in note for note in notes) == is_noted
