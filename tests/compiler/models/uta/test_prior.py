"""What the default objective does where the statements say little."""

import numpy as np
import pytest
from scipy.stats import kendalltau, norm, rankdata
from uta_cases import Case, random_case

import prefdsl

SHAPES = ["", "pieces = 1", "pieces = 3", "degree = 2", "pieces = 2, degree = 4"]


def fitted(text, shape=""):
    return prefdsl.loads(f"{text}\nmodel m = uta{f'({shape})' if shape else ''}").model()


@pytest.mark.parametrize(
    ("columns", "shape"),
    [("even", ""), ("lognormal", ""), ("wide", ""), ("wide", "pieces = 1, degree = 1")],
)
def test_a_few_statements_beat_equal_weights_on_ranks(columns, shape):
    rng, leads = np.random.default_rng(0), {count: [] for count in (1, 6, 20)}
    for count in [*leads] * 25:
        places = rng.random((40, 5))
        worth = places ** rng.uniform(0.5, 2, 5) @ rng.dirichlet(np.ones(5))
        values = np.exp(norm.ppf(places)) if columns == "lognormal" else places
        table = {f"c{j}": values[:, j] for j in range(5)}
        wide = ["in 0..10" * (columns == "wide" and j < 3) for j in range(5)]
        lines = [f"criterion c{j} increasing {wide[j]}" for j in range(5)]
        lines += ['alternatives from "t"', f"model m = uta{f'({shape})' if shape else ''}"]
        for _ in range(count):
            pair = sorted(rng.choice(40, 2, replace=False), key=lambda row: -worth[row])
            lines.append(f"prefer {pair[0] + 1} > {pair[1] + 1}")
        scores = prefdsl.loads("\n".join(lines), tables={"t": table}).model().score(table)
        guesses = scores, rankdata(values, axis=0).sum(axis=1)
        leads[count].append(np.subtract(*(kendalltau(each, worth).statistic for each in guesses)))
    means = [np.mean(each) for each in leads.values()]
    assert min(means) > 0 and np.mean(means) > 0.04


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("kind", ["ranking", "pairs", "sorting"])
@pytest.mark.parametrize("noise", [0, 0.5])
def test_every_criterion_keeps_some_slope_all_over_its_range(shape, kind, noise):
    case = random_case(np.random.default_rng(1), 12, 3, kind, noise)
    case.values = 0.4 + case.values / 10
    model = case.model(shape)
    for column, direction in enumerate(case.directions):
        line = np.full((201, 3), 0.45)
        line[:, column] = np.linspace(0, 1, 201)
        assert (direction * np.diff(model.score(line)) > 1e-8).all()


CARS = """criterion price decreasing in 10000..40000
criterion range increasing in 200..600
criterion seats increasing in 2..8
"""


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("relation", ["~", ">="])
def test_only_the_criterion_that_is_forced_to_it_gets_no_weight(shape, relation):
    statements = f"prefer (20000, 300, 2) {relation} (20000, 300, 8)\n"
    fit = fitted(CARS + statements + "prefer (30000, 500, 4) > (15000, 300, 4)", shape).fit()
    assert fit.violated == () and fit.weights["seats"] == 0
    assert min(fit.weights["price"], fit.weights["range"]) > 0.1
    assert any("no weight to seats" in note for note in fit.notes)


def test_a_tie_between_near_values_flattens_only_what_lies_between():
    model = fitted(CARS + "prefer (20000, 300, 4) ~ (20100, 300, 4)")
    assert model.fit().violated == () and model.fit().weights["price"] > 0.05
    assert model.compare((20100, 300, 4), (20200, 300, 4)).verdict == ">"


@pytest.mark.parametrize("euros", [1, 70, 9000])
def test_a_trade_off_is_met_with_weight_on_both_sides_and_on_the_others(euros):
    tie = f"prefer ({20000 + euros}, 301, 4) ~ (20000, 300, 4)"
    fit = fitted(CARS + tie, "pieces = 1").fit()
    weights = fit.weights
    assert weights["range"] / 400 == pytest.approx(euros * weights["price"] / 30000)
    assert min(weights["seats"], weights["price"] + weights["range"]) > 0.2


@pytest.mark.parametrize("count", [0, 3, 25])
def test_a_trade_off_stated_at_one_place_carries_over(count):
    rng = np.random.default_rng(count)
    rows = rng.integers([10000, 200, 2], [40001, 601, 9], (count, 3)).tolist()
    table = "\n".join(f"car{k} {' '.join(map(str, row))}" for k, row in enumerate(rows))
    table = f"alternatives {{\nname price range seats\n{table}\n}}\n" * bool(count)
    model = fitted(CARS + table + "prefer (20150, 410, 4) ~ (20000, 400, 4)")
    assert model.compare((15000, 250, 4), (25000, 500, 4)).verdict == ">"


def test_a_free_criterion_counts_only_once_a_statement_bears_on_it():
    values = np.array([[0.9, 0.5, 0], [0.1, 0.5, 0.5], [0.5, 0.1, 1], [0.5, 0.5, 1]])
    weights = Case(values, [1, 0, 0], [(">", (3, 2))]).model().fit().weights
    assert weights["c2"] == 0 and min(weights["c0"], weights["c1"]) > 0.1


@pytest.mark.parametrize("statement", ["assign a0 to k0", "assign a1 to k2", "assign a0 to k1"])
def test_one_example_leaves_every_class_within_reach(statement):
    case = Case(np.array([[0.9, 0.8], [0.1, 0.2]]), [1, 1], classes=3)
    fit = prefdsl.loads(case.text() + statement).model().fit()
    assert (np.diff([0, *fit.thresholds.values(), 1]) > 0.01).all()
    assert fit.violated == () and fit.warnings == ()
