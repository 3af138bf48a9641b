"""The first screen says what the answers show, and no more."""

import re

import pytest
from report_specs import CHOICES, Page, cars

import prefdsl

AHEAD = CHOICES.replace("C    1 1", "C    4 4")


@pytest.mark.parametrize(
    ("text", "headline"),
    [
        (CHOICES + "prefer A > B\nmodel m = cone", "A is the best"),
        (AHEAD + "prefer A > B\nmodel m = robust\nmodel u = uta", "Nothing can beat C"),
        (CHOICES + "model m = cone", "Too close to call: [AB] or [AB]"),
        (CHOICES + "prefer A ~ B\nprefer A > C\nmodel m = uta", "A and B tie for first place"),
        (CHOICES + "prefer A > B > A\nmodel m = cone", "No answer: the statements contradict .*"),
        (CHOICES + "prefer A > B\nmodel m = cone\nexpect best B", "Provisional: A is the best"),
        (CHOICES + "prefer A > B > A\nmodel m = robust(conflicts = drop)", "Provisional: .*"),
        (CHOICES + "require x > 2\nmodel m = cone", "A is the only candidate"),
        (CHOICES + "model m = uta", "No answer"),
        (CHOICES + "weight y > x\nprefer A > B\nmodel m = cone", "No answer: the statements .*"),
        (
            CHOICES
            + "classes a < b < c\nassign C to a..b\nprefer A > B\nmodel m = margin\nquery rank",
            "No answer",
        ),
        (CHOICES, "No answer: the spec needs .*"),
        ("criterion x increasing\nprefer (2) > (1)\nmodel m = uta", r"Most weight .* x \(100%\)"),
    ],
)
def test_the_headline_is_as_firm_as_the_evidence(text, headline):
    assert re.fullmatch(headline, Page(text).headline)


def test_one_fit_is_not_passed_off_as_sure():
    # With shares s and 1 - s, A > C says s > 1/3, and A > B needs s > 1/2: a chance of 3/4.
    page = Page(CHOICES.replace("increasing", "increasing linear") + "prefer A > C\nmodel m = uta")
    assert page.headline == "A leads, but is not certain to be the best"
    chance = re.search(r"A is first in (\d+)% of the scorings", page.summary)[1]
    assert abs(int(chance) - 75) <= 2
    assert f"A is first in {chance}% of the cases" in page.below


def test_models_that_disagree_name_no_winner():
    # The least norm gives x, whose unit is the small one, nearly all the weight.
    text = "criterion x increasing\ncriterion y increasing\nalternatives {\nname x y\n"
    text += "A 100 0\nB 60 1\nC 0 0\n}\nprefer B > C\nmodel m = margin\nmodel c = cone"
    page = Page(text)
    assert page.headline == "No clear winner: the models disagree"
    assert "“m” puts A first" in page.summary and "“c” favours B" in page.summary


def test_what_the_runner_up_needs_is_enough_and_is_shown_below():
    text = CHOICES.replace("increasing", "increasing linear in 0..9") + "weight x = 60%\n"
    page = Page(text + "model m = uta")
    needed = re.search(r"B would draw level if its x were ([\d.]+)", page.summary)[1]
    assert float(needed) == pytest.approx(1, abs=1e-3)  # 0.6 x + 0.4 * 3 = 0.6 * 3
    assert "enough to tie with A" in page.below and page.shows("as one weight moves")
    assert "A is ahead of B on x (3 against 0)" in page.summary


def test_an_unsettled_answer_names_no_winner():
    page = Page(CHOICES + "prefer A > B\nmodel m = cone\nquery best", time_limit=0)
    assert "time limit" in page.summary and not re.search(r"\bA\b", page.headline)


def test_the_users_words_stay_text():
    page = Page(
        f'title "<i>Bids</i>"\n{CHOICES}require y < 3 because "<u>late</u>"\n'
        'prefer A > C because "<s>cheap</s>"\nmodel m = cone'
    )
    assert "B does not meet “y < 3” (<u>late</u>)" in page.summary
    assert 'A > C because "<s>cheap</s>"' in page.summary and "<i>Bids</i>" in page.summary
    assert not {"i", "u", "s"} & set(page.tags)


def test_a_sorting_job_lists_the_new_cases_by_class():
    text = cars(14, ["uta"], ranked=2, assigned=10)
    page, sorting = Page(text), prefdsl.loads(text).model().sort()
    assert page.headline.startswith("4 new cases: ")
    for row in sorting.assignments[10:]:
        assert re.search(rf"<dt>{row.class_}</dt><dd>\n[^\n]*{row.name}", page.html)


def test_people_who_differ_are_named_with_the_statements_that_clash():
    page = Page(CHOICES + 'prefer A > B by ann because "cheap"\nprefer B > A by bo\nmodel m = cone')
    assert page.headline == "The people are divided: no choice suits all 2 people"
    assert "ann: A; bo: B" in page.summary
    assert 'clash: A > B by ann because "cheap"; B > A by bo' in page.summary
    assert "ann and bo clash" in page.below


def test_a_person_without_an_answer_is_not_counted():
    said = "prefer A > B by ann\nprefer A > B by bo\nprefer A > B > A by cy\n"
    page = Page(CHOICES + said + "model m = cone")
    assert page.headline == "Provisional: A is first for all 2 people"
    assert "This leaves out cy" in page.summary and page.run.exit_status == 2


def test_a_lead_within_the_noise_of_the_statements_is_close():
    page = Page(cars(80, ["uta"], ranked=60, noise=0.15))
    assert page.headline.endswith("the race is close") and "real reversals" in page.summary


def test_a_committee_is_told_how_sure_each_first_choice_is():
    said = "prefer A > B by finance\nprefer B > A by sales\nmodel m = cone\nquery chances"
    _, html = prefdsl.loads(f"{CHOICES}{said}\n").report()
    assert "For finance, the first is A in 100% of the cases." in html
    assert "For sales, the first is B in 100% of the cases." in html
