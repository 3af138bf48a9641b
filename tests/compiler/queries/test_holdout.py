"""`query accuracy` on choices and holdouts, against counts made from the models' own scores."""

import numpy as np
import pytest
from scipy.stats import kendalltau

import prefdsl

HEAD = "criterion x increasing linear in 0..1\ncriterion y increasing linear in 0..1\n"
CHOICES = 'choices from "t" chosen chosen task task'


def survey(people, noise, tasks=10, seed=0):
    rng = np.random.default_rng(seed)
    values = rng.random((people, tasks, 3, 2)).round(2)
    worth = (values * rng.dirichlet([2, 2], (people, 1, 1))).sum(axis=3)
    worth += noise * rng.gumbel(size=worth.shape) + 1e-9 * rng.random(worth.shape)
    who, task, _ = np.indices(worth.shape).reshape(3, -1)
    chosen = (worth == worth.max(axis=2, keepdims=True)).ravel()
    x, y = values.reshape(-1, 2).T
    return {"who": who, "task": task, "x": x, "y": y, "chosen": chosen}


def load(text, table):
    return prefdsl.loads(f"{HEAD}{text}\nquery accuracy", tables={"t": table})


@pytest.mark.parametrize(("kind", "noise"), [("uta", 0.1), ("margin", 0), ("bayes", 0.1)])
def test_the_hits_are_those_of_a_fit_that_never_saw_the_rows(kind, noise):
    table = survey(5, noise)
    (result,) = load(f"{CHOICES} per who holdout task >= 6\nmodel m = {kind}", table).run().asked
    blind = load(f"{CHOICES} per who where task < 6\nmodel m = {kind}", table)
    hits = []
    for who in range(5):
        rows = (table["who"] == who) & (table["task"] >= 6)
        scores = blind.model(group=who).score(np.c_[table["x"], table["y"]][rows]).reshape(-1, 3)
        hits += (scores.argmax(1) == table["chosen"][rows].reshape(-1, 3).argmax(1)).tolist()
    found = result.answer
    assert (result.group, found.people, found.tasks, found.folds) == (None, 5, 20, 0)
    # `bayes` picks the likeliest option, which is not always the best on average.
    assert found.hit_rate == pytest.approx(np.mean(hits), abs=0.051 if kind == "bayes" else 1e-12)
    assert found.baseline == pytest.approx(1 / 3)
    assert (found.log_likelihood is not None) == (kind == "bayes")
    if kind == "bayes":
        assert found.log_likelihood_baseline == pytest.approx(-np.log(3))
        assert -np.log(3) < found.log_likelihood < 0


def test_random_choices_are_hit_by_chance_with_a_binomial_error():
    found = load(f"{CHOICES} per who holdout task >= 4\nmodel m = uta", survey(40, 100)).accuracy()
    assert found.standard_error == pytest.approx(np.sqrt(2 / 9 / 240), rel=0.35)
    assert abs(found.hit_rate - 1 / 3) < 3 * found.standard_error


@pytest.mark.parametrize("kind", ["uta", "margin", "bayes"])
def test_folds_score_each_task_once_in_any_order_and_keep_the_rules(kind):
    table = survey(1, 0, tasks=20)
    order = np.random.default_rng(1).permutation(60)
    shuffled = {name: cells[order] for name, cells in table.items()}
    shuffled["task"] = 100 - shuffled["task"]
    text = f"{CHOICES}\nweight x >= 1%\nmodel m = {kind}"
    one, other = (load(text, each).model().accuracy() for each in (table, shuffled))
    assert (one.tasks, one.folds, one.kendall_tau) == (20, 5, None)
    assert one.hit_rate == other.hit_rate > 0.75


def test_without_a_holdout_each_person_has_an_answer_unless_they_are_pooled():
    table = survey(4, 0.1)
    apart, pooled = (load(f"{CHOICES} per who\nmodel m = {k}", table) for k in ("uta", "bayes"))
    each = [result.answer.hit_rate for result in apart.run().asked]
    assert len(each) == 4 and apart.accuracy().hit_rate == pytest.approx(np.mean(each))
    assert [(one.group, one.answer.tasks) for one in pooled.run().asked] == [(None, 40)]


def test_a_person_whose_model_fails_is_named_and_the_run_fails():
    table = survey(4, 0)
    table["task"] = table["task"] + 6 * (table["who"] == 2)
    run = load(f"{CHOICES} per who holdout task >= 6\nmodel m = uta", table).run()
    assert (run.asked[0].answer.left_out, run.asked[0].answer.tasks) == (("2",), 12)
    assert (run.exit_status, run.asked[0].error) == (2, "nothing-to-fit")
    assert "leaves out 1 person" in str(run)


def alternatives(noise):
    rng = np.random.default_rng(3)
    x, y = rng.random((2, 60))
    worth = 2 * x + y + noise * rng.normal(size=60)
    grade = np.array(["low", "mid", "top"])[np.digitize(worth, [1.1, 1.9])]
    return {"name": np.arange(60), "x": x, "y": y, "worth": worth, "grade": grade, "at": range(60)}


def test_the_confusion_table_and_tau_of_held_out_alternatives():
    table = alternatives(0.3)
    head = 'alternatives from "t" holdout at >= 40\nmodel m = uta\n'
    held = np.c_[table["x"], table["y"]][40:]
    sorter = load(f"{head}classes low < mid < top\nassign by grade", table).model()
    found, pairs = (
        sorter.accuracy(),
        [*zip(table["grade"][40:], sorter.classify(held), strict=True)],
    )
    names = "low", "mid", "top"
    assert found.confusion == {a: {b: pairs.count((a, b)) for b in names} for a in names}
    assert found.accuracy == np.mean([a == b for a, b in pairs])
    assert found.to_columns()["low placed in mid"] == [pairs.count(("low", "mid"))]
    ranker = load(f"{head}prefer highest worth", table).model()
    tau = kendalltau(ranker.score(held), table["worth"][40:]).statistic
    assert ranker.accuracy().kendall_tau == pytest.approx(tau)


@pytest.mark.parametrize("kind", ["margin", "bayes"])
@pytest.mark.parametrize("said", ["prefer highest worth", "assign by grade"])
def test_other_kinds_cross_validate_rankings_and_classes(kind, said):
    text = f'alternatives from "t"\nclasses low < mid < top\n{said}\nmodel m = {kind}'
    found = load(text, alternatives(0)).model().accuracy()
    assert (found.kendall_tau or found.accuracy) > 0.85 and found.folds == 5
