"""`query chances` from the spec to every form of its answer."""

import csv
import io
import itertools

import numpy as np
import pytest
from shell_tools import BASE, cli, write

import prefdsl
from prefdsl.compiler.models.distribution.draws import Distribution, Draws
from prefdsl.compiler.models.distribution.tally import tally
from prefdsl.compiler.settings import Settings
from prefdsl.render.chances import chance_text
from prefdsl.report.plots import answer_figures

# x's weight is uniform on 1/2..1. E beats A, and so is first, where it is above 4/5.
CONE = BASE + "model m = cone\nquery chances\n"


@pytest.fixture
def run(tmp_path):
    return lambda text, *options: cli("run", write(tmp_path / "a.pref", text), *options)


def test_json_has_the_exact_figures_within_its_error(run):
    (answer,) = run(CONE, "--json").json["results"]
    a, b, c, _, e = answer["alternatives"]
    room = 4 * answer["standard_error"]
    assert 0 < answer["standard_error"] < 0.005
    assert (a["first"], e["first"]) == pytest.approx((0.6, 0.4), abs=room)
    assert (a["weights"]["x"], e["weights"]["x"]) == pytest.approx((0.65, 0.9), abs=0.005)
    assert (b["first"], b["weights"], c["ranks"]) == (0, None, [0, 0, 0, 0, 1])
    assert answer["wins"][0] == [0, 1, 1, 1, pytest.approx(0.6, abs=room)]


def test_text_and_csv_give_the_same_figures(run):
    answer = prefdsl.loads(CONE).model().chances()
    first = answer.alternatives[0].first
    assert f"A is first in {first:.0%} of the cases and E in {1 - first:.0%}." in run(CONE).out
    row = next(csv.DictReader(io.StringIO(answer.to_csv())))
    assert (float(row["rank_1"]), float(row["beats_E"])) == (first, answer.wins[0][4])


def test_only_none_and_all_are_shown_as_such():
    assert list(map(chance_text, (0, 0.001, 0.714, 0.999, 1))) == [
        "0%",
        "<1%",
        "71%",
        ">99%",
        "100%",
    ]


def test_the_report_shades_the_ranks():
    model = prefdsl.loads(CONE).model()
    answer = model.chances()
    (figure,) = answer_figures(answer, model.compiled()).values()
    labels = {text.get_position(): text.get_text() for text in figure.axes[0].texts}
    assert labels[0, 0] == f"{answer.alternatives[0].first:.0%}"
    assert labels[4, 4] == "100%"


def test_an_excluded_alternative_takes_no_rank():
    answer = prefdsl.loads(CONE + "require y >= 1").model().chances()
    assert [each.first for each in answer.alternatives] == [1, 0, 0, 0]
    assert [len(answer.wins), answer.excluded[0].name] == [4, "E"]


def test_each_person_has_their_own(run):
    text = CONE.replace("prefer A > B", "prefer A > B by ann\nprefer B > A by bob")
    ann, bob = run(text, "--json").json["results"]
    assert (ann["alternatives"][1]["first"], bob["alternatives"][1]["first"]) == (0, 1)
    crowd = text + "".join(f"prefer B > A by p{number}\n" for number in range(6))
    assert ["bob", "B", "100%"] in [line.split() for line in run(crowd).out.splitlines()]


def test_a_large_table_is_cut_and_says_so():
    values = np.random.default_rng(0).integers(0, 1000, (120, 3)).tolist()
    rows = "\n".join(f"a{at} {x} {y} {z}" for at, (x, y, z) in enumerate(values))
    criteria = "".join(f"criterion {name} increasing\n" for name in "xyz")
    text = f"{criteria}alternatives {{\nname x y z\n{rows}\n}}\nmodel m = cone"
    answer = prefdsl.loads(text).model().chances()
    assert {len(answer.wins), len(answer.wins_among), len(answer.alternatives[0].ranks)} == {20}
    assert answer.likeliest_first[0].name in answer.wins_among
    assert "`ranks` stops at rank 20" in str(answer)
    assert sum(each.mean_rank for each in answer.alternatives) == pytest.approx(120 * 121 / 2)


def test_a_perfect_example_below_a_threshold_keeps_everything_below_it():
    text = CONE + "classes low < high\nassign (10, 10) to low"
    assert {each.classes["low"] for each in prefdsl.loads(text).model().chances().alternatives} == {
        1
    }


@pytest.mark.parametrize("kind", ["rescale", "margin", "uta"])
def test_other_kinds_name_those_that_can(run, kind):
    done = run(CONE.replace("cone", kind))
    assert done.status == 2
    assert all(words in done.err for words in ("`cone`", "`robust`", "`rescale(within = "))


@pytest.mark.parametrize(
    ("more", "options", "code"),
    [
        ("", ("--time-limit", "0.000001"), "time-limit"),
        ("prefer (4.000000000001, 8) > A", (), "nothing-to-draw"),
    ],
)
def test_doubt_gives_no_figures(run, more, options, code):
    done = run(CONE + more, "--json", *options)
    assert (done.status, done.codes, done.json["results"]) == (3, [code], [])


def test_diff_ignores_the_sampling_error_and_no_more(tmp_path):
    def changes(text):
        old, new = write(tmp_path / "a.pref", CONE), write(tmp_path / "b.pref", text)
        found = cli("diff", old, new, "--json").json["results"]
        return {(one["subject"], one["name"]): one["new"] for one in found if "query" in one}

    idle = CONE.replace("E     9", "E     9.02")
    figures = [prefdsl.loads(text).model().chances().wins for text in (CONE, idle)]
    assert figures[0] != figures[1]
    assert changes(idle) == {}
    assert changes(CONE + "prefer E > A")["chance of first", "E"] == 1


class Sticky(Distribution):
    """Two points. Each chain has one of them ahead, and changes its mind only now and then."""

    cases = ""

    def __init__(self, seed, change):
        self.rng, self.change = np.random.default_rng(seed), change

    def draws(self, points):
        ahead = self.rng.random(256) < 0.5
        for _ in itertools.count():
            states = ahead ^ (np.cumsum(self.rng.random((64, 256)) < self.change, axis=0) % 2 > 0)
            ahead, scores = states[-1], np.stack([states, ~states], axis=2) * 1.0
            yield Draws(scores, scores, scores[:, :, :0])


def test_the_standard_error_allows_for_correlated_draws():
    found = [tally(Sticky(seed, 0.2), None, Settings()) for seed in range(30)]
    errors = [(each.wins[0, 1] - 0.5) / each.standard_error for each in found]
    assert 0.7 < np.std(errors) < 1.3


def test_chains_that_do_not_mix_give_no_figures():
    with pytest.raises(prefdsl.UncertainError, match="do not mix"):
        tally(Sticky(0, 0), None, Settings())
