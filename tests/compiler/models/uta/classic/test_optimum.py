"""The objectives of the literature, against a formulation of the tests' own."""

from itertools import product

import numpy as np
import pytest
from uta_cases import Case, optimum, random_case, scores

from prefdsl.compiler.backends.solvers.choice import installed_solvers, solve
from prefdsl.ir.diagnostics import ConflictError

KINDS = ["ranking", "pairs", "sorting", "mixed"]
SHAPES = [(3, 1, 0), (2, 2, 1), (1, 3, 2), (3, 3, 1), (2, 4, 0), (1, 9, 8)]
MISSING = {solver.name for solver in installed_solvers() if not solver.installed}
SOLVERS = [
    pytest.param(name, marks=pytest.mark.skipif(name in MISSING, reason="not installed"))
    for name in ("highs", "clarabel", "ipopt", "pyomo:highs")
]


def options(objective, pieces, degree=1, continuity=0):
    shape = f"pieces = {pieces}, degree = {degree}, continuity = {continuity}"
    return f"objective = {objective}, {shape}" + (", epsilon = 0.001" * ("error" in objective))


def close(value):
    return pytest.approx(value, rel=1e-4, abs=2e-6)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("objective", ["error", "single_error"])
def test_the_error_is_the_optimum_with_values_up_to_1e9(objective, kind, shape):
    case = random_case(np.random.default_rng(sum(shape)), 30, 2, kind, 0.15, grid=8)
    case.scale = 1e9
    best = optimum(case, objective, *shape)
    assert best > 1e-4
    assert case.model(options(objective, *shape)).fit().error == close(best)


@pytest.mark.parametrize("shape", SHAPES[1:5])
@pytest.mark.parametrize("kind", KINDS)
def test_the_gap_is_the_optimum(kind, shape):
    case = random_case(np.random.default_rng(1), 12, 3, kind, 0)
    fit = case.model(options("gap", *shape)).fit()
    assert fit.gap == close(optimum(case, "gap", *shape))
    assert fit.violated == ()


@pytest.mark.parametrize("kind", KINDS)
def test_inputs_too_large_for_dense_algebra(kind):
    case = random_case(np.random.default_rng(2), 150, 3, kind, 0.05)
    assert case.model(options("error", 3)).fit().error == close(optimum(case, "error", 3))


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(
    ("objective", "kind", "noise", "shape"),
    [
        ("error", "ranking", 0, (3, 1, 0)),
        ("error", "mixed", 0.1, (2, 3, 2)),
        ("single_error", "ranking", 0.1, (1, 5, 4)),
        ("error", "sorting", 0, (2, 3, 1)),
        ("gap", "mixed", 0, (2, 4, 2)),
    ],
)
def test_one_answer_whatever_the_order_and_solver(objective, kind, noise, shape, solver):
    rng = np.random.default_rng(3)
    case, given = random_case(rng, 14, 3, kind, noise), options(objective, *shape)
    first = scores(case.model(given))
    assert scores(case.model(given, rng)) == pytest.approx(first, abs=1e-9)
    assert scores(case.model(given, rng, solver)) == pytest.approx(first, abs=1e-5)


@pytest.mark.parametrize("objective", ["error", "single_error", "gap"])
def test_the_exported_program_has_the_optimum_of_the_fit(objective):
    case = random_case(np.random.default_rng(4), 15, 2, "mixed", 0.2 * (objective != "gap"))
    model = case.model(options(objective, 2, 3, 1))
    fit, compiled = model.fit(), model.compiled()
    found = solve(compiled.program(None), compiled.settings).objective
    assert found == close(fit.gap if objective == "gap" else fit.error)
    assert found > 1e-4


@pytest.mark.parametrize(("noise", "degree"), [(0, 1), (0.2, 1), (0, 3)])
def test_weight_ranges_span_all_optimal_fits(noise, degree):
    case = random_case(np.random.default_rng(5), 8, 3, "ranking", noise)
    ranges = case.model(options("error", 2, degree)).fit(ranges=True).ranges
    for j in range(3):
        expected = optimum(case, "error", 2, degree, 0, weight_of=j)
        assert ranges[f"c{j}"] == pytest.approx(expected, abs=1e-4)


def test_among_optima_the_fit_is_nearest_to_equal_straight_lines():
    # With weights w and 1 - w, the statement asks for w - (1 - w) ≥ 0.2.
    case = Case(np.array([[1.0, 0], [0, 1], [0.25, 0.5]]), [1, 1], [(">", (0, 1))])
    model = case.model("objective = error, pieces = 3, degree = 3, epsilon = 0.2")
    assert scores(model) == pytest.approx([0.6, 0.4, 0.35], abs=1e-7)


@pytest.mark.parametrize("seed", range(3))
def test_free_straight_lines_take_the_best_signs(seed):
    case = random_case(np.random.default_rng(seed), 15, 3, "mixed", 0.2)
    errors = []
    for signs in product([1, -1], repeat=2):
        case.directions[:2] = signs
        errors.append(optimum(case, "error"))
    case.directions[:2] = 0, 0
    assert case.model(options("error", 1)).fit().error == close(min(errors))


@pytest.mark.parametrize("objective", ["error", "single_error", "gap"])
@pytest.mark.parametrize("shape", [(2, 1, 0), (1, 2, 1), (2, 3, 2)])
def test_a_free_criterion_can_peak_inside_its_range(objective, shape):
    values = np.array([[0.5, 0], [0.3, 0], [0.8, 0], [0, 0], [1, 0], [0.5, 1]])
    links = [(">", pair) for pair in [(5, 0), (0, 1), (1, 2), (2, 3), (2, 4)]]
    fit = Case(values, [0, 1], links).model(options(objective, *shape)).fit()
    assert fit.violated == ()
    t = np.linspace(0, 1, 2001)
    curve = np.array([np.polyval(piece.coefficients[::-1], t) for piece in fit.marginals["c0"]])
    assert curve.min() == pytest.approx(0, abs=1e-6)
    assert curve.max() + fit.weights["c1"] == pytest.approx(1, abs=1e-6)


def test_a_shape_too_stiff_for_the_gap_is_a_conflict():
    values = np.array([[0.5, 0.5], [1, 0], [0, 1]])
    case = Case(values, [1, 1], [(">", (0, 1)), (">", (0, 2))])
    with pytest.raises(ConflictError):
        case.model("objective = gap").fit()
    assert case.model("objective = gap, pieces = 2").fit().gap == close(0.5)


@pytest.mark.parametrize("seed", range(25))
def test_degenerate_optima_do_not_split_ties_by_rounding(seed):
    rng = np.random.default_rng(seed)
    model = random_case(rng, 8, 3, KINDS[seed % 4], 0.1, grid=2).model(options("error", 2))
    steps = np.diff(np.sort([*scores(model), *(model.fit().thresholds or {}).values()]))
    assert not ((steps > 1e-9) & (steps < 1e-6)).any()
