"""Branch and cut, against enumeration and against the search that only branches on cores."""

import os
from itertools import product

import numpy as np
import pytest

import prefdsl
from prefdsl.compiler.backends.solvers.highs_model import HighsModel
from prefdsl.compiler.models.conflicts import repairs
from prefdsl.compiler.models.hitting.search import BranchAndCut
from prefdsl.compiler.numerics.hitting_sets import Held
from prefdsl.compiler.numerics.masks import to_mask
from prefdsl.compiler.queries import rank_ranges
from prefdsl.compiler.settings import Settings, Tuning

SEEDS = range(int(os.environ.get("CUT_SEEDS", "2")))
AT_ONCE = Tuning(nodes_before_cuts=0, step_rows_at_once=16)
NEVER = Tuning(nodes_before_cuts=10**12)
MODELS = [
    ("cone", "", []),
    ("cone", "", ["weight c0 = 2 * c1"]),
    ("robust", "", []),
    ("robust", "concave", ["weight c0 = 30%"]),
    ("robust(pieces = 2, degree = 3)", "", []),
]


@pytest.mark.parametrize("solver", ["sound", "failing", "lying"])
@pytest.mark.parametrize("seed", SEEDS)
def test_every_lightest_set_is_listed_whatever_the_solver_says(seed, solver, monkeypatch):
    generator, count = np.random.default_rng(seed), 11
    cores = np.array([generator.permutation(count) < 3 for _ in range(30)])
    weights = generator.integers(1, 2 + seed % 2, count)
    if solver == "failing":
        monkeypatch.setattr(HighsModel, "run", lambda _: None)
    if solver == "lying":
        duals = HighsModel.duals
        monkeypatch.setattr(HighsModel, "duals", lambda model: 3 * duals(model)[::-1] - 0.1)

    def check(kept):
        broken = ~np.isin(np.arange(count), kept)
        missed = cores[~(cores & broken).any(axis=1)]
        return np.flatnonzero(missed[0]) if len(missed) else Held(broken)

    def separate(shares, _):
        return list(map(np.flatnonzero, cores[cores @ shares < 0.9][:1])), shares < 0.5

    subsets = np.array(list(product([False, True], repeat=count)))
    covers = subsets[(subsets @ cores.T).all(axis=1)]
    least = (covers @ weights).min()
    search = BranchAndCut(weights, check, separate, lambda: None, Settings(tuning=AT_ONCE))
    search.improve(int(weights.sum()))
    assert search.weight(search.best) == least
    lightest = {to_mask(np.flatnonzero(cover)) for cover in covers[covers @ weights == least]}
    assert set(search.lighter_than(least + 1)) == lightest


def tender(seed, count, model, shape, lines, tuning, **limit):
    """Two criteria have five levels, so ties are common."""
    table = np.random.default_rng(seed).integers(0, [5, 5, 90, 90], (count, 4))
    text = [f"criterion c{j} increasing {shape * (j > 1)}" for j in range(4)]
    text += ["alternatives {", "name c0 c1 c2 c3"]
    text += [f"a{row} {' '.join(map(str, cells))}" for row, cells in enumerate(table.tolist())]
    text += ["}", f"model m = {model}", *lines(table @ [30, 15, 1, 1])]
    made = prefdsl.loads("\n".join(text)).model(**limit)
    made.compiled().settings.tuning = tuning
    return made


@pytest.mark.parametrize(("model", "shape", "rules"), MODELS)
@pytest.mark.parametrize("seed", SEEDS)
def test_cuts_change_no_rank(seed, model, shape, rules):
    def lines(values):
        return [*rules, "prefer a{} > a{}".format(*np.argsort(-values)[[3, -3]])]

    cut, plain = (tender(seed, 22, model, shape, lines, t).rank() for t in (AT_ONCE, NEVER))
    assert cut == plain
    assert not any(place.unknown for place in cut.ranking)


@pytest.mark.parametrize(("model", "shape", "rules"), MODELS)
@pytest.mark.parametrize("seed", SEEDS)
def test_cuts_change_no_repair(seed, model, shape, rules):
    def lines(values):
        classes = np.searchsorted(np.quantile(values, [0.33, 0.67]), values)
        classes[:6] = (classes[:6] + 1) % 3
        stated = [f"assign a{row} to k{at}" for row, at in enumerate(classes)]
        return [*rules, "classes k0 < k1 < k2", *stated, stated[0], "prefer a7 ~ a8"]

    cut, plain = (tender(seed, 40, model, shape, lines, t).conflicts() for t in (AT_ONCE, NEVER))
    assert cut == plain
    assert cut.drop_is_smallest


@pytest.mark.parametrize("seed", [5, 11, 17])
def test_the_grid_is_refined_at_a_trough_that_lies_above_zero(seed):
    test_cuts_change_no_repair(seed, *MODELS[-1])


def test_inverted_examples_bound_the_drop_before_any_search(monkeypatch):
    """Five times over, a better example has the lower class. No two pairs are comparable."""
    lines = ["criterion x increasing", "criterion y increasing", "classes low < high"]
    lines += ["alternatives {", "name x y"]
    lines += [f"a{at}{up} {9 * at + up} {-9 * at}" for at in range(5) for up in (0, 1)] + ["}"]
    lines += [f"assign a{at}{up} to {('high', 'low')[up]}" for at in range(5) for up in (0, 1)]
    monkeypatch.setattr(repairs, "_EFFORT", 1)
    found = prefdsl.loads("\n".join([*lines, "model m = robust"])).model().conflicts()
    assert (len(found.drop), found.drop_is_smallest) == (5, True)


def test_rank_ends_with_bounds_when_its_allowance_is_spent(monkeypatch):
    def ranks(**limit):
        model = tender(0, 60, "cone", "", lambda _: [], Tuning(first_rank_steps=2), **limit)
        return {place.name: place for place in model.rank().ranking}

    monkeypatch.setattr(rank_ranges, "_ALLOWANCE", 300)
    bounded, exact = ranks(), ranks(time_limit=600)
    assert bounded == ranks()
    assert 0 < sum(bool(place.unknown) for place in bounded.values()) < len(exact)
    for name, place in bounded.items():
        assert not exact[name].unknown
        assert place.best_rank <= exact[name].best_rank <= exact[name].worst_rank
        assert exact[name].worst_rank <= place.worst_rank
        assert place.unknown or place == exact[name]
