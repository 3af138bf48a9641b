"""One person's posterior, against importance sampling written apart from the product."""

import bayes_oracle as oracle
import numpy as np
import pytest
from bayes_oracle import Person, sigmoid, spec_text

import prefdsl

CHOICES = {
    "task": [1, 1, 1, 1, 2, 2, 3, 3, 3],
    "chosen": [0, 1, 0, 0, 1, 0, 0, 0, 1],
    "names": ["a20", "a02", "a11", "a10", "a21", "a12", "a01", "a10", "a22"],
}


def tied(person, a, b):
    return person.chooses(a, b) * person.chooses(b, a)


def efron(p):
    """Of a20 > a11 ~ a02 > a10."""
    a, b, c = (np.exp(np.clip(p[name] - p["a11"], -300, 300)) for name in ("a11", "a02", "a10"))
    return p.chooses("a20", "a11", "a02", "a10") * a / (a + b + c) * b / ((a + b) / 2 + c)


def ranked(p):
    return p.ranks("a20", "a11", "a02", "a10")


CASES = {
    "": lambda p: np.ones(oracle.DRAWS),
    "prefer a20 > a02": lambda p: p.chooses("a20", "a02"),
    "prefer a20 > a02\nprefer a20 > a02\nprefer a02 >= a20": lambda p: (
        p.chooses("a20", "a02") * tied(p, "a20", "a02")
    ),
    "prefer a21 ~ a02": lambda p: tied(p, "a21", "a02"),
    "prefer a20 > a11 > a02 > a10": ranked,
    "prefer a02 > a10\nprefer a20 > a11\nprefer a11 > a02": ranked,
    "prefer a20 > a11 ~ a02 > a10": efron,
    "prefer a21 - a00 > a22 - a10": lambda p: sigmoid(p["a21"] - p["a00"] - p["a22"] + p["a10"]),
    "prefer a21 > a02\nprefer a02 > a10\nprefer a10 > a21": lambda p: (
        p.chooses("a21", "a02") * p.chooses("a02", "a10") * p.chooses("a10", "a21")
    ),
}


def assert_agrees(model, person, likelihood):
    fit = model.fit()
    assert list(fit.weights.values()) == pytest.approx(
        oracle.mean(person.weights, likelihood), abs=0.012
    )
    for found, weights in zip(fit.ranges.values(), person.weights, strict=True):
        assert found == pytest.approx(oracle.interval(weights, likelihood), abs=0.025)
    chance = oracle.mean(person["a21"] > person["a02"], likelihood)
    assert model.compare("a21", "a02").chance == pytest.approx(chance, abs=0.025)


@pytest.fixture(scope="module")
def person():
    return Person.alone()


@pytest.mark.parametrize("statements", CASES)
def test_each_kind_of_statement_has_its_likelihood(statements, person):
    assert_agrees(prefdsl.loads(spec_text(statements)).model(), person, CASES[statements](person))


def test_choices_are_multinomial_over_unequal_sets(person):
    table = CHOICES | {
        f"c{at}": [oracle.TABLE[one][at] for one in CHOICES["names"]] for at in range(3)
    }
    text = spec_text('choices from "table" chosen chosen task task')
    likelihood = person.chooses("a02", "a20", "a11", "a10") * person.chooses("a21", "a12")
    likelihood *= person.chooses("a22", "a01", "a10")
    assert_agrees(prefdsl.loads(text, tables={"table": table}).model(), person, likelihood)


def test_classes_are_an_ordered_logit(person):
    lines = "classes bad < ok < good", "assign a02 to bad", "assign a11 to ok", "assign a21 to good"
    model, cuts = prefdsl.loads(spec_text(*lines)).model(), person.thresholds()

    def classes(name):
        return -np.diff(sigmoid(person[name] - cuts), axis=0, prepend=1, append=0)

    likelihood = classes("a02")[0] * classes("a11")[1] * classes("a21")[2]
    assert_agrees(model, person, likelihood)
    for row in model.sort().assignments:
        expected = oracle.mean(classes(row.name), likelihood)
        assert list(row.chances.values()) == pytest.approx(expected, abs=0.03)


def test_rules_cut_the_prior():
    person, lines = Person.alone(ruled=True), ("weight c0 in 20%..50%", "weight c1 > c2")
    first, second, third = person.weights
    likelihood = person.chooses("a02", "a20") * (person.slopes > 0).all(axis=0) * (second > third)
    likelihood *= (first > 0.2) & (first < 0.5)
    assert_agrees(prefdsl.loads(spec_text(*lines, "prefer a02 > a20")).model(), person, likelihood)


def test_rank_best_and_chances_count_the_same_draws(person):
    model = prefdsl.loads(spec_text("prefer a20 > a21")).model()
    likelihood = person.chooses("a20", "a21")
    values = np.array([person[name] for name in oracle.TABLE])
    first = dict(
        zip(oracle.TABLE, oracle.mean(values == values.max(axis=0), likelihood), strict=True)
    )
    places = model.rank().ranking
    assert {one.name: one.first for one in places} == pytest.approx(first, abs=0.025)
    assert {one.name: one.first for one in model.chances().alternatives} == pytest.approx(
        first, abs=0.025
    )
    assert model.best().first == {one.name: one.first for one in places if one.first}
    assert places[0].above_next == model.compare(places[0].name, places[1].name).chance
    assert model.compare("a00", "a10").chance == 0


def test_intervals_cover_simulated_people():
    rng, covered = np.random.default_rng(3), []
    for _ in range(40):
        weights, lines = rng.dirichlet([1, 1, 1]), []
        for _ in range(8):
            a, b = rng.choice(list(oracle.TABLE), 2, replace=False)
            lead = 15 * weights @ (oracle.TABLE[a] - oracle.TABLE[b]) + rng.logistic()
            lines.append(f"prefer {a} >= {b}" if lead > 0 else f"prefer {b} >= {a}")
        ranges = prefdsl.loads(spec_text(*lines)).model().fit().ranges.values()
        covered += [low < one < high for one, (low, high) in zip(weights, ranges, strict=True)]
    assert 0.84 <= np.mean(covered) <= 0.96
