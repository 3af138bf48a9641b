"""Several people who share a population."""

import json
import pickle

import bayes_oracle as oracle
import numpy as np
import pytest
from bayes_oracle import SURVEY, simulated_survey, spec_text

import prefdsl

PEOPLE = 110


@pytest.fixture(scope="module")
def survey():
    table, weights = simulated_survey(0, PEOPLE)
    return prefdsl.loads(SURVEY, tables={"survey": table}), weights


@pytest.mark.parametrize("silent", [0, 6])
def test_people_borrow_strength_as_the_population_says(silent):
    lines = ["prefer a20 > a02 by ann", "prefer a10 > a02 by ann", "prefer a02 > a10 by bob"]
    lines += [f"prefer (0.5, 0.5) >= a11 by p{at}" for at in range(silent)]
    spec = prefdsl.loads(spec_text(*lines, criteria=2))
    ann, bob = oracle.population(correlated=bool(silent))
    likelihood = ann.chooses("a20", "a02") * ann.chooses("a10", "a02") * bob.chooses("a02", "a10")
    for name, person in ("ann", ann), ("bob", bob):
        fit, weights = spec.model(group=name).fit(), person.weights[0]
        assert fit.weights["c0"] == pytest.approx(oracle.mean(weights, likelihood), abs=0.015)
        assert fit.ranges["c0"] == pytest.approx(oracle.interval(weights, likelihood), abs=0.03)


def test_each_person_and_a_new_one_make_the_shared_statements_and_keep_the_rules():
    lines = (
        "prefer a01 > a21",
        "weight c0 = 10% by ann",
        "weight c0 >= c2 by bob",
        "weight c1 <= 50%",
    )
    spec = prefdsl.loads(spec_text(*lines))
    ann, bob, new = (spec.model(group=name).fit() for name in ("ann", "bob", None))
    assert ann.ranges["c0"] == pytest.approx((0.1, 0.1), abs=1e-6)
    assert spec.model(group="bob").compare("a21", "a01").chance == 1
    assert [quote.text for quote in bob.violated] == ["a01 > a21"]
    assert new.weights["c2"] > new.weights["c0"] + 0.1
    assert all(fit.ranges["c1"][1] <= 0.5 for fit in (ann, bob, new))
    assert "new person" in " ".join(new.notes)


def test_one_persons_cycle_leaves_anothers_ranking_whole():
    cycle = [f"prefer {pair} by bob" for pair in ("a21 > a02", "a02 > a10", "a10 > a21")]
    as_chain = ["prefer a20 > a11 > a02 by ann"]
    as_pairs = ["prefer a11 > a02 by ann", "prefer a20 > a11 by ann"]
    one, other = (
        prefdsl.loads(spec_text(*cycle, *own)).model(group="ann") for own in (as_chain, as_pairs)
    )
    assert one.fit().weights == other.fit().weights


def test_a_survey_has_honest_intervals_and_beats_its_own_average(survey):
    spec, truth = survey
    fits = [spec.model(group=person).fit() for person in range(PEOPLE)]
    found = np.array([list(fit.weights.values()) for fit in fits])
    lows, highs = np.array([list(fit.ranges.values()) for fit in fits]).transpose(2, 0, 1)
    assert 0.84 <= ((lows < truth) & (truth < highs)).mean() <= 0.96
    assert np.abs(found - truth).mean() < 0.9 * np.abs(truth.mean(axis=0) - truth).mean()
    spreads = fits[0].population.weights.values()
    assert [one.mean for one in spreads] == pytest.approx(truth.mean(axis=0), abs=0.03)
    ends = np.array([(one.lowest, one.highest) for one in spreads])
    assert ends == pytest.approx(np.quantile(truth, [0.05, 0.95], axis=0).T, abs=0.08)


def test_further_draws_of_one_person_agree_with_those_kept():
    table, _ = simulated_survey(1, 60)
    rows = "alternatives {\nname c0 c1 c2\nA 4 1 2\nB 2 3 3\n}"
    model = prefdsl.loads(SURVEY + rows, tables={"survey": table}).model(group=7)
    assert model.chances().wins[0][1] == pytest.approx(model.compare("A", "B").chance, abs=0.04)


def test_a_saved_population_scores_known_people_and_a_new_one(survey, tmp_path):
    spec, rows = survey[0], [[1, 5, 3], [4, 2, 2]]
    spec.model().save(path := tmp_path / "people.json")
    saved = prefdsl.load_model(path)
    assert saved.groups == spec.groups
    assert saved.score(rows) == pytest.approx(spec.model().score(rows))
    assert saved.of_group(17).score(rows) == pytest.approx(spec.model(group=17).score(rows))
    assert saved.of_group(17).score(rows) != pytest.approx(saved.score(rows), abs=1e-3)
    assert "new person" in saved.evaluate(rows).notes[0]
    assert saved.to_json() == path.read_text()
    with pytest.raises(prefdsl.InputError, match="no group `nobody`"):
        saved.of_group("nobody")
    data = json.loads(path.read_text())
    data["people"]["17"]["coefficients"][0][1] += 0.5
    path.write_text(json.dumps(data))
    with pytest.raises(prefdsl.InputError, match="weights sum to"):
        prefdsl.load_model(path).of_group(17)


def test_a_pickled_person_keeps_the_fit(survey):
    model = survey[0].model(group=3)
    weights, copy = model.fit().weights, pickle.loads(pickle.dumps(model))
    copy.time_limit = 0.2
    assert copy.fit().weights == weights


def test_a_fit_reports_progress_and_obeys_the_time_limit():
    spec, seen = prefdsl.loads(spec_text("prefer a20 > a02 by ann", "prefer a02 > a20 by bob")), []
    with pytest.raises(prefdsl.TimeLimitError):
        spec.model(group="ann", time_limit=1e-9).fit()
    spec.model(group="ann", progress=lambda *step: seen.append(step)).fit()
    assert seen[-1][1] == seen[-1][2] > 100
