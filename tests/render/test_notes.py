"""Each note is printed once, and a long list of violated statements is summed up."""

import re

import pytest
from report_specs import CHOICES, cars

import prefdsl


def test_notes_on_method_close_the_run_and_json_keeps_them():
    queries = "".join(f"query {q} using {m}\n" for q in ("rank", "best") for m in ("uta", "again"))
    run = prefdsl.loads(cars(6, ["uta"], ranked=3) + "model again = uta\n" + queries).run()
    answers, _, closing = str(run).partition("\nnotes\n")
    results = run.to_dict()["results"]
    assert all(result["notes"] == results[0]["notes"] for result in results)
    for note in results[0]["notes"]:
        assert type(note) is str and closing.count(note) == 1 and note not in answers


def test_a_caveat_stays_under_its_answer():
    run = prefdsl.loads(CHOICES + "prefer A > B\nmodel m = margin\nquery rank\nquery best").run()
    ranking, _, best = str(run).partition("\nbest")
    assert "y gets no weight" in ranking and "no weight" not in best


def test_near_ties_are_told_from_reversals():
    model = prefdsl.loads(cars(60, ["uta"], ranked=60, noise=0.1)).model()
    fit, scores = model.fit(), {place.name: place.score for place in model.rank().ranking}
    pairs = [re.findall(r"car \d+", quote.text) for quote in fit.violated]
    misses = [scores[worse] - scores[better] for better, worse in pairs]
    assert fit.missed_by == pytest.approx(misses)
    near, text = sum(miss <= 0.02 for miss in misses), str(fit)
    assert 1 < near < len(misses) - 1 and len(misses) > 10
    assert f"{len(misses) - near} real reversals and {near} near ties" in text
    listed = [line for line in text.splitlines() if " > " in line]
    assert len(listed) == 10 and fit.violated[misses.index(max(misses))].text in listed[0]
