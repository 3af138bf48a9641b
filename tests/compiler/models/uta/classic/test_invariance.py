"""No name, order or unit decides a classic fit, and a gap needs no strict statement."""

from dataclasses import replace

import numpy as np
import pytest
from uta_cases import DIRECTIONS, Case, random_case, scores

import prefdsl
from prefdsl.ir.diagnostics import ConflictError, UncertainError

each_objective = pytest.mark.parametrize("objective", ["error", "single_error", "gap"])


def ranking(seed, objective, free, count=7):
    case = random_case(np.random.default_rng(seed), count, 3, "ranking", 0.2 * (objective != "gap"))
    case.directions[:free] = [0] * free
    return case


def scores_in_units(case, options, scales, offsets):
    ends = zip(case.directions, offsets.tolist(), (offsets + scales).tolist(), strict=True)
    lines = [
        f"criterion c{j} {DIRECTIONS[way]} in {a!r}..{b!r}" for j, (way, a, b) in enumerate(ends)
    ]
    lines += ['alternatives from "t"', f"model m = uta({options})"]
    lines += [f"prefer {a + 1} {symbol} {b + 1}" for symbol, (a, b) in case.links]
    values = case.values * scales + offsets
    table = {f"c{j}": column for j, column in enumerate(values.T)}
    return prefdsl.loads("\n".join(lines), tables={"t": table}).model().score(values)


@each_objective
@pytest.mark.parametrize(("free", "shape"), [(0, "pieces = 2, degree = 3"), (2, "pieces = 3")])
@pytest.mark.parametrize("seed", range(3))
def test_extreme_units_change_no_score(objective, free, shape, seed):
    case, options = ranking(seed, objective, free), f"objective = {objective}, {shape}"
    found = scores_in_units(case, options, np.array([1e-9, 1e12, 1]), np.array([-1e-7, 0, 1e6]))
    assert found == pytest.approx(scores(case.model(options)), abs=1e-6)


@each_objective
@pytest.mark.parametrize("free", [0, 2])
@pytest.mark.parametrize("seed", range(3))
def test_mirror_images_score_alike(objective, free, seed):
    """Exchanging the first two criteria maps each alternative and statement to another."""
    half = ranking(seed, objective, free, count=4)
    half.directions[1], half.links = half.directions[0], half.links[: 3 - 2 * (objective == "gap")]
    links = half.links + [(symbol, (a + 4, b + 4)) for symbol, (a, b) in half.links]
    case = replace(half, values=np.vstack([half.values, half.values[:, [1, 0, 2]]]), links=links)
    options = f"objective = {objective}, pieces = 3"
    found = scores(case.model(options))
    assert found[:4] == pytest.approx(found[4:], abs=1e-8)
    assert scores(case.model(options, np.random.default_rng(seed))) == pytest.approx(
        found, abs=1e-8
    )


@each_objective
def test_where_every_optimum_breaks_a_symmetry_none_is_picked(objective):
    # One line must rise and the other fall, and nothing says which.
    case = Case(np.array([[0.0, 0], [1, 1], [1, 0], [0, 1]]), [0, 0], [("~", (0, 1))])
    with pytest.raises(UncertainError, match="says the same of c0, c1"):
        case.model(f"objective = {objective}").fit()
    case.links.append((">", (2, 3)))
    assert scores(case.model(f"objective = {objective}")) == pytest.approx(
        [0.5, 0.5, 1, 0], abs=1e-8
    )


@pytest.mark.parametrize("objective", ["error", "single_error"])
@pytest.mark.parametrize("seed", range(4))
def test_twins_may_exchange_their_names(objective, seed):
    case, options = ranking(seed, objective, 2), f"objective = {objective}, pieces = 2"
    case.values[5] = case.values[3]
    renamed = [(symbol, tuple({3: 5, 5: 3}.get(p, p) for p in two)) for symbol, two in case.links]
    assert (
        scores(replace(case, links=renamed).model(options)) == scores(case.model(options))
    ).all()


def test_a_free_marginal_is_straight_where_no_statement_bends_it():
    case = Case(np.array([[0.1, 0.3], [0.2, 0.2], [1, 0], [0, 1]]), [0, 0], [(">", (0, 1))])
    found = scores(case.model("objective = error, pieces = 4"))
    assert found == pytest.approx([0.6, 0.5, 0, 1], abs=1e-7)


@pytest.mark.parametrize("direction", [1, 0])
@pytest.mark.parametrize("links", [[("~", (0, 1))], [(">=", (0, 1)), (">=", (1, 0))]])
def test_ties_can_leave_all_weight_to_a_constant_criterion(direction, links):
    case = Case(np.array([[0.2, 0.5], [0.7, 0.5]]), [direction, 1], links)
    fit = case.model("objective = gap").fit(ranges=True)
    assert fit.weights == pytest.approx({"c0": 0, "c1": 1}, abs=1e-8)
    assert (fit.violated, fit.gap) == ((), None)
    assert fit.ranges["c0"] == pytest.approx((0, 0), abs=1e-5)


def test_a_tie_that_only_the_flat_function_meets_is_a_conflict():
    case = Case(np.array([[0.0, 0], [1, 1]]), [1, 1], [("~", (0, 1))])
    with pytest.raises(ConflictError):
        case.model("objective = gap").fit()


@pytest.mark.parametrize("direction", [1, 0])
def test_examples_on_one_side_do_not_push_the_threshold_beyond_every_score(direction):
    case = Case(np.array([[0.1, 0.1], [1, 1]]), [direction, 1], assigned=[(0, 0, 0)], classes=2)
    fit = case.model("objective = gap").fit()
    assert fit.violated == ()
    assert 0.1 < fit.thresholds["k1"] < 1
