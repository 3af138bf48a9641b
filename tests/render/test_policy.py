"""Exclusions, `on`, groups and shares in every medium, and in calls from Python."""

import pytest
from shell_tools import cli, write

import prefdsl

BIDS = """
criterion price decreasing in 300..500
criterion skill increasing in 0..10
criterion size free in 0..10
group soft = skill, size
alternatives {
  name   price  skill  size  certified
  Aster  400    8      3     yes
  Birch  340    5      6     yes
  Cedar  300    9      5     no
}
require certified = yes
prefer Aster > Birch
"""
RULE = "`require certified = yes` (s.pref:12)"
ASKED = """model m = uta
query rank\nquery rank on soft\nquery fit\nquery best\nquery compare Cedar, Aster
query explain Birch\nquery improve Birch\nquery sensitivity\nquery tradeoff skill, price
"""


@pytest.fixture
def path(tmp_path):
    return write(tmp_path / "s.pref", BIDS + ASKED)


def test_the_text_gives_the_rule_once_and_then_reminds(path):
    text = cli("run", path).out
    assert text.count(f"Excluded by {RULE}: Cedar.") == 1
    assert text.count("Excluded, as above: Cedar.") == 4
    assert text.count("On soft alone.") == 1


def test_each_table_has_the_excluded_in_one_cell(path):
    for result in prefdsl.load(path).run().results:
        table = result.to_columns()
        assert [cell for cell in table["excluded"] if cell] == [f"Cedar: {RULE}"]
        assert set(table.get("on", [None])) == {result.answer.on}
        assert len({len(column) for column in table.values()}) == 1


def test_the_report_ranks_the_candidates_and_keeps_both_rankings(path):
    _, html = prefdsl.load(path).report()
    model = html[html.index('id="model-0"') : html.index('id="inputs"')]
    rankings = [part for part in model.split("<h3>") if part.startswith("Ranking")]
    assert ["price" in part for part in rankings] == [True, False]
    assert all("Birch" in part and "Cedar" not in part for part in rankings)
    assert model.count("Excluded by") == 1


def test_diff_reports_what_a_loser_would_need(tmp_path, path):
    other = write(tmp_path / "t.pref", path.read_text().replace("340    5", "350    5"))
    changes = cli("diff", path, other).out
    assert "needed" in changes
    assert "contribution" in changes
    moved = write(tmp_path / "u.pref", "\n\n" + path.read_text())
    assert cli("diff", path, moved).status == 0


@pytest.mark.parametrize("kind", ["uta", "margin"])
def test_a_ranking_on_a_group_scores_that_group_alone(kind):
    model = prefdsl.loads(f"{BIDS}prefer (300, 0, 0) > (400, 0, 0)\nmodel m = {kind}").model()
    for on, names in ("soft", ["skill", "size"]), ("price", ["price"]):
        for place in model.rank(on=on).ranking:
            parts = model.explain(place.name).contributions
            assert place.score == pytest.approx(sum(parts[name] for name in names))


@pytest.mark.parametrize("kind", ["cone", "rescale"])
def test_witnesses_read_as_shares(kind):
    answer = prefdsl.loads(f"{BIDS}model m = {kind}").model().compare((400, 9, 9), (400, 8, 3))
    assert len(answer.witnesses) == 2
    for witness in answer.witnesses:
        sizes = [
            abs(w) * width for w, width in zip(witness.weights.values(), (200, 10, 10), strict=True)
        ]
        assert [*witness.shares.values()] == pytest.approx([size / sum(sizes) for size in sizes])
        assert f"{witness.shares['size']:.1%}" in str(answer)


def test_python_takes_partial_profiles_intervals_and_on():
    model = prefdsl.loads(f"{BIDS}model m = robust").model()
    answer = model.compare({"price": 300, "skill": 5}, {"skill": 5, "price": 310})
    assert (answer.left, answer.verdict) == ("(price = 300, skill = 5)", ">=")
    assert model.compare(("300..400", 9, 3), "Aster").verdict == ">="
    assert model.compare(("?", 9, 3), "Aster").verdict == "?"
    assert model.expect("Birch", ">=", "Aster", on="price").passed
    assert [*model.dominance(on="skill").relations] == [("Aster", ">=", "Birch")]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda model: model.rank(on="sofft"), "no criterion called"),
        (lambda model: model.ask("best", on="soft"), "takes no `on`"),
        (lambda model: model.tradeoff("price", "price"), "the same"),
        (lambda model: model.expect_top("Aster", 0), "`top` cannot be 0"),
        (lambda model: model.compare({"price": 300}, {"skill": 5}), "skill|size"),
        (lambda model: model.explain(("?", 9, 3)), "not known"),
        (lambda model: model.score({"price": ["?"], "skill": [1], "size": [1]}), "not known"),
    ],
)
def test_wrong_calls_are_refused(call, words):
    with pytest.raises(prefdsl.InputError, match=words):
        call(prefdsl.loads(f"{BIDS}model m = margin").model())


def test_many_people_get_a_row_each(tmp_path):
    people = "".join(f"prefer (400, {at + 5}, 0) > (350, 4, 0) by p{at}\n" for at in range(4))
    text = cli("run", write(tmp_path / "s.pref", BIDS + people + ASKED)).out
    assert [text.count(f"\n    p{at} ") for at in range(4)] == [ASKED.count("query")] * 4
    assert text.count(f"Excluded by {RULE}: Cedar.") == 1
    assert text.count("On soft alone.") == 1
