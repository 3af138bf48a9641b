import re
from collections import Counter

import matplotlib
import numpy as np
import pytest
from report_specs import CHOICES, KINDS, Page, cars

from prefdsl.compiler.models.base import Model
from prefdsl.report.polls import MOST_POLLED

NAMES = ["<b>&", "$x^$ \\frac", "東京", "</svg><script>", "_under"]


@pytest.fixture(scope="module")
def every_kind():
    return Page(cars(5, KINDS, ranked=2, assigned=3, names=NAMES))


def test_each_model_has_its_views_without_a_query(every_kind):
    first_words = Counter(
        " ".join(caption.split()[:2]).rstrip(",") for caption in every_kind.captions
    )
    assert first_words["What each"] == 1 and first_words["The chance"] == 4
    assert first_words["Each score"] == first_words["Scores and"] == 2
    assert first_words["Best and"] == first_words["Possible classes"] == first_words["A line"] == 3
    assert "Not shown" not in every_kind.text


def test_names_stay_text(every_kind):
    assert not {"b", "script"} & set(every_kind.tags)
    for name in NAMES:
        assert name in every_kind.plotted
        assert name in every_kind.words


def test_page_is_self_contained(every_kind):
    identifiers = [value for name, value in every_kind.attributes if name == "id"]
    assert len(identifiers) == len(set(identifiers))
    links = [value for name, value in every_kind.attributes if name.endswith(("href", "src"))]
    links += re.findall(r"url\((.*?)\)", every_kind.html)
    assert links and all(link[0] == "#" and link[1:] in identifiers for link in links)


def test_same_bytes_whatever_the_users_plot_settings():
    text = cars(5, ["margin"], ranked=3)
    first = Page(text).html
    with matplotlib.rc_context({"font.size": 30, "svg.fonttype": "path"}):
        assert Page(text).html == first
        assert matplotlib.rcParams["font.size"] == 30


def test_many_alternatives_get_few_names_in_plots_and_all_in_tables():
    page = Page(cars(150, ["uta(pieces = 2)", "cone"], ranked=10))
    assert page.shows("All 150") and page.shows("worse: the top") and page.shows("bounds")
    assert len({text for text in page.plotted if text.startswith("car")}) < 60
    assert Counter(page.words)["car 149"] >= 3


def test_violated_statements_and_witnesses():
    assert Page(CHOICES + "prefer A > C\nmodel m = cone\nquery compare A, B").shows("each outcome")
    page = Page(CHOICES + "prefer A > B > C\nprefer C > A\nmodel m = uta")
    assert "violated" in page.plotted and "The fit violates" in page.text


def test_a_refused_conflict_is_shown_and_nothing_is_made_up():
    page = Page(CHOICES + "prefer A > B > A\nmodel m = cone")
    assert "cannot hold together" in page.text
    assert not page.captions


def test_a_time_limit_shows_no_verdict():
    page = Page(CHOICES + "prefer A > C\nmodel m = rescale\nexpect A > B", time_limit=0)
    assert page.run.exit_status == 3
    assert "time limit" in page.text and "Passed" not in page.text


@pytest.mark.parametrize("people", [2, 5])
def test_groups(people):
    rows = {"who": [f"p{n}" for n in range(people)], "won": ["A", "B", "A", "A", "B"][:people]}
    text = CHOICES + 'prefer won > lost from "t.csv" per who\nmodel m = margin\nquery compare A, B'
    page = Page(text, tables={"t.csv": rows | {"lost": ["C"] * people}})
    assert ("For p1" in page.text) == (people == 2)
    assert page.shows(f"First choices of {people} people") and page.shows("How the weights differ")


@pytest.mark.parametrize("kind", KINDS)
def test_bare_specs(kind):
    constant = "criterion x increasing\nalternatives {\nname x\nA 1\n}\n"
    profiles = "criterion x increasing\nprefer (2) > (1)\n"
    for text in (constant, profiles):
        assert "What the model learnt" in Page(f"{text}model m = {kind}").text


def test_a_free_criterion_has_a_weight_but_no_range():
    text = CHOICES.replace("y increasing", "y free") + "prefer A > C\nmodel m = robust"
    assert Page(text).shows("Weights")


def test_unasked_work_is_for_a_sample_of_many_people(monkeypatch):
    made, make = [], Model.__init__
    monkeypatch.setattr(
        Model, "__init__", lambda *given: (made.append(given[1].person), make(*given))[1]
    )
    people = 3 * MOST_POLLED
    rows = {"who": [*range(people)], "won": ["A", "A", "B"] * MOST_POLLED, "lost": ["C"] * people}
    page = Page(
        CHOICES + 'prefer won > lost from "t" per who\nmodel m = margin', tables={"t": rows}
    )
    assert len(set(made)) <= MOST_POLLED + 1  # The page compiles the first person's model too.
    share = re.fullmatch(rf"A is first for (\d+)% of {MOST_POLLED} sampled people", page.headline)
    assert 65 <= int(share[1]) <= 68


def test_a_search_that_is_cut_short_says_so_and_stops_at_the_same_place():
    random = np.random.default_rng(0)
    text = "".join(f"criterion c{at} increasing\n" for at in range(10))
    text += "alternatives {\nname " + " ".join(f"c{at}" for at in range(10)) + "\n"
    text += "".join(f"a{n} {' '.join(map(str, random.integers(0, 99, 10)))}\n" for n in range(40))
    page, again = (Page(text + "}\nmodel m = cone") for _ in range(2))
    assert "<code>query rank</code> searches further" in page.html
    assert page.shows("pale bars are bounds")
    assert page.html == again.html and page.run.exit_status == 0


def test_long_level_names_stay_whole():
    levels = ["by post, in office hours only", "by telephone, on working days", "on site, always"]
    quoted = [f'"{level}"' for level in levels]
    page = Page(
        f"criterion help increasing levels {' < '.join(quoted)}\ncriterion x increasing\n"
        f"prefer ({quoted[2]}, 1) > ({quoted[0]}, 2)\nmodel m = uta"
    )
    assert all(level in " ".join(page.plotted) for level in levels)


def test_method_and_solver_words_close_the_page():
    body, _, closing = Page(cars(6, ["uta"], ranked=3)).below.partition("Notes on the method")
    for words in "objective predict", "Kendall", "pieces of degree", "additive function":
        assert words in closing and words not in body


def test_sizes_choose_the_views():
    page = Page(cars(201, ["robust"], ranked=3) + "\nmodel cubic = robust(degree = 3)")
    assert sum("A line leads" in caption for caption in page.captions) == 1
    assert page.text.count("only on request") == 1
    wide = "".join(f"criterion c{index} increasing\n" for index in range(41))
    ones, zeros = (f"({', '.join(digit * 41)})" for digit in "10")
    page = Page(f"{wide}prefer {ones} > {zeros}\nmodel m = rescale\nexpect {ones} > {zeros}")
    assert "Passed" in page.text and "only on request: <code>query fit</code>" in page.html


def test_the_tables_of_a_survey_speak_of_people():
    sides = ["(0, 1) > (1, 0)", "(1, 0) > (0, 1)", "(1, 0) > (0, 1)"] * 3
    lines = [f"prefer {each} by p{at}" for at, each in enumerate(sides)]
    head = ["criterion x increasing", "criterion y increasing", "model m = cone"]
    page = Page("\n".join([*head, *lines, "query compare (2, 0), (0, 2)"]))
    assert "<th>person</th><th>verdict</th>" in page.html
    assert "> in 6 people; < in 3 people" in page.text and "`" not in page.text
