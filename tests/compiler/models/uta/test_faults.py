"""Faults seen in other UTA tools, and awkward input."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from uta_cases import Case

import prefdsl
from prefdsl.ir.diagnostics import ConflictError, InputError, TimeLimitError

OBJECTIVES = ["predict", "error", "single_error", "gap"]
HEAD = """criterion x increasing in 0..10
criterion y decreasing in 0..10
alternatives {
  name x  y
  a    9  3
  b    6  2
  c    7  5
  d    1  8
  twin 6  2
}
"""

each_objective = pytest.mark.parametrize("objective", OBJECTIVES)


def model(statements, objective="predict", head=HEAD, shape="", **settings):
    text = f"{head}{statements}\nmodel m = uta(objective = {objective}{shape})\n"
    return prefdsl.loads(text).model(**settings)


@pytest.mark.parametrize("objective", OBJECTIVES[1:])
@pytest.mark.parametrize("closing", ["c > a", "c >= a", "c ~ a"])
def test_a_cycle_is_named_and_gives_no_model(objective, closing):
    with pytest.raises(ConflictError) as caught:
        model(f"prefer a > b\nprefer b > c\nprefer {closing}\nprefer a > d", objective).fit()
    (found,) = caught.value.diagnostics
    assert {found.span.line, *(label.span.line for label in found.labels)} == {11, 12, 13}


def test_opposed_intensities_are_a_conflict():
    with pytest.raises(ConflictError):
        model("prefer a - b > c - d\nprefer c - d > a - b", "error").fit()


@each_objective
def test_a_circle_of_weak_statements_is_a_tie(objective):
    fitted = model("prefer a >= b >= a > d", objective)
    assert fitted.compare("a", "b").verdict == "~"


@each_objective
def test_conflicts_are_answered_where_a_fit_is_refused(objective):
    assert not model("prefer a > b > a", objective).conflicts().consistent
    assert model("prefer a > b", objective).conflicts().consistent


@each_objective
def test_the_worst_profile_scores_0_and_the_best_1(objective):
    fitted = model("prefer a > b > c", objective, shape=", pieces = 2, degree = 3")
    assert fitted.score(np.array([[0, 10], [10, 0]])) == pytest.approx([0, 1], abs=1e-9)


def test_a_function_that_is_not_normalised_is_faulted():
    sound = model("prefer a > b", "error").compiled().function
    (piece,), other = sound.marginals
    piece = replace(piece, coefficients=(0.5, *piece.coefficients[1:]))
    assert sound.fault() is None
    assert "not 0 at its worst" in replace(sound, marginals=((piece,), other)).fault()


@each_objective
@pytest.mark.parametrize("declared", ["", "in 0..9", "levels 0 < 1"])
def test_a_constant_column_gets_a_warning_and_a_weight_only_from_the_prior(objective, declared):
    text = f"""criterion x increasing
    criterion z increasing {declared}
    alternatives {{
      name x z
      a    2 0
      b    1 0
    }}
    prefer a > b
    model m = uta(objective = {objective})
    """
    spec = prefdsl.loads(text)
    fit, has_weight = spec.model().fit(), bool(objective == "predict" and declared)
    assert (fit.weights["z"] > 0.3) if has_weight else (fit.weights["z"] == 0)
    assert any("no weight to z" in note for note in fit.notes) != has_weight
    assert any("z" in warning.message for warning in spec.warnings)


@each_objective
def test_no_time_gives_no_fit(objective):
    with pytest.raises(TimeLimitError):
        model("prefer a > b", objective, time_limit=0).fit()


def test_the_callers_arrays_are_not_changed():
    table = {"x": np.array([1.0, 5, 9]), "y": np.array([7.0, 2, 4])}
    before = {name: column.copy() for name, column in table.items()}
    text = HEAD.split("alternatives")[0] + 'alternatives from "t"\nprefer 2 > 3\nmodel m = uta'
    prefdsl.loads(text, tables={"t": table}).model().score(table)
    assert all(
        (table[name] == before[name]).all() and table[name].flags.writeable for name in table
    )


def test_a_value_beyond_an_undeclared_range_still_counts_and_is_listed():
    fitted = model("prefer a > b", head=HEAD.replace(" in 0..10", ""))
    found = fitted.compare((12, 3), "a")
    assert found.verdict == ">"
    assert [(each.value, each.low, each.high) for each in found.outside] == [(12, 1, 9)]


@each_objective
def test_ties_are_reported_and_not_broken(objective):
    head = HEAD.replace("twin 6  2", "twin 6  2\n mirror 8 4")
    fitted = model("prefer (10, 0) > (0, 10)", objective, head, ", pieces = 2")
    ranks = {place.name: place.rank for place in fitted.rank().ranking}
    assert ranks == {"a": 1, "b": 2, "twin": 2, "mirror": 2, "c": 5, "d": 6}


def test_equal_alternatives_have_errors_of_their_own_and_equal_profiles_do_not():
    fit = model("prefer b > twin", "error").fit()
    assert fit.error == pytest.approx(0.001)
    assert [(quote.line, quote.text) for quote in fit.violated] == [(11, "b > twin")]
    with pytest.raises(ConflictError):
        model("prefer (1, 1) > (2, 2)\nprefer (2, 2) > (1, 1)", "error").fit()


@each_objective
def test_every_answer_names_the_objective_and_the_defaults(objective):
    notes = " ".join(model("prefer a > b", objective).rank().notes)
    assert f"objective {objective}" in notes and "of degree" in notes
    assert ("epsilon = 0.001" in notes) == ("error" in objective)


def test_epsilon_shrinks_so_that_a_long_ranking_can_hold():
    text = 'criterion x increasing\nalternatives from "t"\nprefer highest x\n'
    spec = prefdsl.loads(
        text + "model m = uta(objective = error)", tables={"t": {"x": range(2001)}}
    )
    fit = spec.model().fit()
    assert (fit.error, fit.epsilon) == (0, 5e-5)


@each_objective
def test_no_statement_is_a_clear_error(objective):
    with pytest.raises(InputError, match="statement"):
        model("", objective).fit()


@each_objective
@pytest.mark.parametrize("statement", ["prefer a ~ b", "prefer b >= a", "prefer b ~ twin"])
def test_ties_or_weak_statements_alone_give_a_function_that_meets_them(objective, statement):
    assert model(statement, objective).fit().violated == ()


@pytest.mark.parametrize("objective", OBJECTIVES[:3])
def test_a_statement_against_the_directions_is_listed_as_violated(objective):
    assert [quote.text for quote in model("prefer d > a", objective).fit().violated] == ["d > a"]


@each_objective
@pytest.mark.parametrize("high", ["p", "q", "r", "s"])
def test_empty_classes_get_ordered_thresholds(objective, high):
    fitted = model(f"classes p < q < r < s\nassign a to {high}\nassign d to p", objective)
    fit = fitted.fit()
    assert fit.violated == ()
    assert (np.diff(list(fit.thresholds.values())) >= 0).all()


def test_the_default_leaves_room_for_a_class_with_no_example():
    fitted = model("classes p < q < r\nassign a to r\nassign d to p")
    line = np.linspace([1, 8], [9, 3], 20)
    assert list(dict.fromkeys(fitted.classify(line))) == ["p", "q", "r"]


@each_objective
def test_each_step_between_levels_has_its_own_weight(objective):
    head = "criterion q increasing levels low < mid < top\ncriterion x increasing in 0..1\n"
    fit = model("prefer (mid, 0) > (low, 1)\nprefer (mid, 0.2) > (top, 0)", objective, head).fit()
    assert fit.violated == ()
    assert [(piece.from_, piece.to) for piece in fit.marginals["q"]] == [(0, 1), (1, 2)]


def test_shape_options_reach_single_criteria():
    shape = ", pieces = 2, knots = quantile, y.knots = [1, 4], y.degree = 2"
    marginals = model("prefer a > b > d", "error", shape=shape).fit().marginals
    assert [(piece.to, len(piece.coefficients)) for piece in marginals["x"]] == [(6, 2), (10, 2)]
    assert [(piece.to, len(piece.coefficients)) for piece in marginals["y"]] == [
        (1, 3),
        (4, 3),
        (10, 3),
    ]


def test_compare_splits_the_difference_by_criterion():
    found = model("prefer a > d", "error").compare("a", "b")
    assert found.contributions == pytest.approx({"x": 0.15, "y": -0.05})
    assert (found.verdict, found.difference) == (">", pytest.approx(0.1))


def test_a_small_spec_loads_neither_scipy_nor_a_solver():
    text = HEAD + "prefer c > b > d\nmodel m = uta\nmodel e = uta(objective = error, degree = 3)"
    script = f"""import sys, prefdsl
spec = prefdsl.loads({text!r})
spec.model("m").fit(), spec.model("e").fit()
print(sorted({{"scipy", "highspy", "clarabel", "pyomo"}} & set(sys.modules)))"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout.strip() == "[]"


@pytest.mark.parametrize("options", ["", "objective = error"])
def test_classes_without_any_example_get_no_thresholds(options):
    case = Case(np.array([[0.0, 0], [1, 0], [1, 1]]), [1, 1], [(">", (2, 1))], classes=3)
    model = case.model(options)
    assert model.fit().thresholds is None
    with pytest.raises(InputError, match="no example"):
        model.sort()
