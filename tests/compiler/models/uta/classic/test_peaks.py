"""With free criteria the error is still the least, by trying every placing of the peaks."""

from itertools import permutations, product

import numpy as np
import pytest
from uta_cases import Case, optimum, random_case

from prefdsl.compiler.models.uta.classic.fit import Classic
from prefdsl.compiler.models.uta.classic.weight_ranges import weight_ranges
from prefdsl.compiler.models.uta.training import training_set
from prefdsl.ir.diagnostics import UncertainError


def case_with_free(seed, free, kind="ranking", count=16):
    case = random_case(np.random.default_rng(seed), count, 3, kind, 0.3)
    case.directions[:free] = [0] * free
    return case


def least_of(case, placings, *shape):
    errors = []
    for placing in placings:
        case.peaks = dict(enumerate(placing))
        errors.append(optimum(case, *shape))
    return min(error for error in errors if error is not None)


def own_peaks(marginal):
    t = np.linspace(0, 1, 5000, endpoint=False)
    curve = [np.polyval(piece.coefficients[::-1], t) for piece in marginal]
    curve = np.append(curve, sum(marginal[-1].coefficients))
    return curve.argmax() / (len(curve) - 1), curve.argmin() / (len(curve) - 1)


@pytest.mark.parametrize(
    ("seed", "objective", "kind"),
    [(1, "error", "ranking"), (2, "single_error", "pairs"), (3, "error", "sorting")],
)
def test_linear_pieces_reach_the_best_of_all_placings(seed, objective, kind):
    case = case_with_free(seed, 2, kind)
    fit = case.model(f"objective = {objective}, pieces = 2").fit()
    placings = product(permutations([0, 0.5, 1], 2), repeat=2)
    assert fit.error == pytest.approx(least_of(case, placings, objective, 2), rel=1e-4)


@pytest.mark.parametrize(("seed", "pieces", "degree"), [(4, 2, 2), (5, 3, 2), (6, 1, 4)])
def test_a_curve_attains_its_error_and_no_placing_on_a_grid_beats_it(seed, pieces, degree):
    case, shape = case_with_free(seed, 1), ("error", pieces, degree)
    fit = case.model(f"objective = error, pieces = {pieces}, degree = {degree}").fit()
    grid = product(permutations(np.linspace(0, 1, 5), 2))
    assert fit.error <= least_of(case, grid, *shape) * (1 + 1e-4)
    attained = least_of(case, [[own_peaks(fit.marginals["c0"])]], *shape)
    assert fit.error == pytest.approx(attained, rel=1e-3)


def with_few_programs(case, options, most):
    model = case.model(options).compiled()
    return Classic(training_set(model.spec), model.declaration, model.settings, most)


def test_an_optimum_that_is_not_proved_is_not_reported():
    with pytest.raises(UncertainError, match="least error is between"):
        with_few_programs(case_with_free(7, 3, count=30), "objective = error, pieces = 3", 20)


@pytest.mark.parametrize("seed", range(12))
def test_a_gap_with_a_free_curve_and_two_statements_is_fitted(seed):
    case = case_with_free(seed, 1, ["pairs", "sorting"][seed % 2], count=6)
    case.links, case.assigned = case.links[:1], case.assigned[:2]
    fit = case.model("objective = gap, pieces = 3, degree = 3, continuity = 0").fit()
    assert fit.violated == ()
    assert sum(fit.weights.values()) == pytest.approx(1)


def ranges_over(case, placings, *shape):
    """Over every placing whose error is the least."""
    errors = {}
    for placing in placings:
        case.peaks = dict(enumerate(placing))
        errors[placing] = optimum(case, *shape)
    least = min(error for error in errors.values() if error is not None)
    ends = []
    for placing, error in errors.items():
        if error is not None and error <= least + 1e-9:
            case.peaks = dict(enumerate(placing))
            ends.append([optimum(case, *shape, weight_of=j) for j in range(3)])
    return np.column_stack([np.min(ends, axis=(0, 2)), np.max(ends, axis=(0, 2))])


@pytest.mark.parametrize(("seed", "free", "count"), [(1, 1, 5), (2, 1, 16), (3, 2, 6), (4, 2, 16)])
def test_weight_ranges_cover_every_placing_of_the_peaks(seed, free, count):
    case = case_with_free(seed, free, count=count)
    fit = case.model("objective = error, pieces = 2").fit(ranges=True)
    expected = ranges_over(case, product(permutations([0, 0.5, 1], 2), repeat=free), "error", 2)
    assert np.array(list(fit.ranges.values())) == pytest.approx(expected, abs=1e-4)
    assert not any("wider" in note for note in fit.notes)


def test_weight_ranges_cover_the_peaks_of_a_curve():
    case = case_with_free(1, 1, count=5)
    ranges = case.model("objective = error, degree = 2").fit(ranges=True).ranges
    found = np.array(list(ranges.values()))
    placings = [pair for pair in permutations(np.linspace(0, 1, 68), 2) if {0, 1} & {*pair}]
    on_grid = ranges_over(case, product(placings), "error", 1, 2)
    assert ((found - on_grid) * [-1, 1] >= -1e-5).all()
    assert found == pytest.approx(on_grid, abs=0.03)


def test_ranges_that_are_cut_short_still_cover_and_say_so():
    case, options = case_with_free(3, 2, count=6), "objective = error, pieces = 2"
    tight = case.model(options).fit(ranges=True).ranges
    classic = with_few_programs(case, options, 50)
    ranges, loose = weight_ranges(classic, classic.fit())
    assert loose
    for name, (low, high) in ranges.items():
        assert low <= tight[name][0] + 1e-9 and high >= tight[name][1] - 1e-9


def test_a_gap_that_no_strict_statement_bounds_has_ranges():
    case = Case(np.array([[0.0, 0.5], [1, 0.2]]), [0, 1], [(">=", (0, 1))])
    ranges = case.model("objective = gap").fit(ranges=True).ranges
    assert np.array(list(ranges.values())) == pytest.approx(np.array([[0, 1], [0, 1]]), abs=1e-5)
