"""Cases small enough to work out on paper."""

import numpy as np
import pytest
from scipy.optimize import linprog

import prefdsl
from prefdsl.compiler.queries.by_solver.exporting import program_of
from prefdsl.ir.diagnostics import ConflictError
from prefdsl.results.hasse import hasse

XY = "criterion x increasing in 0..10\ncriterion y increasing in 0..10\n"


def model(text, kind):
    return prefdsl.loads(f"{text}\nmodel m = {kind}").model("m")


@pytest.mark.parametrize(
    ("statements", "kind", "cause", "lines", "directions"),
    [
        ("(1, 9) > (9, 1)\n(5, 5) > (0, 0)\n(9, 1) >= (1, 9)", "robust", "cycle", [3, 5], []),
        ("(5, 5) > (0, 0)\n(1, 4) > (2, 4)", "cone", "direction", [4], [1]),
        ("(5, 5) > (10, 0)\n(5, 5) > (0, 10)", "cone", "shape", [3, 4], []),
        ("(5, 5) > (10, 0)\n(5, 5) > (0, 10)", "robust(pieces = 1)", "shape", [3, 4], []),
        ("(0, 0) >= (10, 10)", "robust", "direction", [3], [1, 2]),
    ],
)
def test_causes(statements, kind, cause, lines, directions):
    fitted = model(XY + "prefer " + statements.replace("\n", "\nprefer "), kind)
    conflicts = fitted.conflicts()
    assert conflicts.cause == cause
    assert [quote.line for quote in conflicts.conflict] == lines
    assert [quote.line for quote in conflicts.directions] == directions
    with pytest.raises(ConflictError) as refusal:
        fitted.fit()
    assert refusal.value.diagnostics[0].code == f"conflict-{cause}"


def test_a_repeated_statement_outweighs_a_single_one():
    text = XY + "prefer (1, 2) > (2, 1)\n" * 2 + "prefer (2, 1) > (1, 2)"
    comparison = model(text, "cone(conflicts = drop)").compare((0, 1), (1, 0))
    assert comparison.verdict == ">"
    assert [quote.line for quote in comparison.dropped] == [5]


@pytest.mark.parametrize("kind", ["cone", "robust(pieces = 1)"])
def test_decimals_are_exact(kind):
    fitted = model(XY + "prefer (0.1, 0) ~ (0, 0.3)\nprefer (1, 0) > (0, 0)", kind)
    assert fitted.compare((0.3, 0), (0.2, 0.3)).verdict == "~"
    assert fitted.compare((0.3, 0), (0.2, 0.30000000000001)).verdict == "<"


@pytest.mark.parametrize(("width", "consistent"), [("0.0269", True), ("0.0268", False)])
def test_the_edge_of_monotone_cubics(width, consistent):
    """Of symmetric slopes, (x - 5)² gains least on 4..6 beside 0..w; they are equal at 0.02681."""
    text = XY + f"prefer ({width}, 0) - (0, 0) > (6, 0) - (4, 0)\n"
    text += "prefer (1, 0) - (0, 0) ~ (10, 0) - (9, 0)"
    assert model(text, "robust(degree = 3)").conflicts().consistent == consistent


def test_cone_weights_and_their_ranges():
    fitted = model(XY + "prefer (2, 0) > (0, 1)\nprefer (0, 4) > (0, 0)", "cone")
    fit = fitted.fit()
    assert fit.ranges == {"x": (pytest.approx(0.625), None), "y": (pytest.approx(0.25), None)}
    assert fitted.admits(fit.weights).admitted
    assert fitted.admits([0.625, 0.25]).admitted
    assert "multiple" in fitted.admits([0.624, 0.25]).why_not
    assert "break" in fitted.admits([1, 3]).why_not
    for witness in fitted.compare((1, 0), (0, 3)).witnesses:
        assert fitted.admits(witness.weights).admitted
        assert witness.difference == pytest.approx(witness.weights["x"] - 3 * witness.weights["y"])


def test_robust_weight_ranges():
    text = XY + "prefer (5, 0) > (0, 10)"
    linear, bent = (model(text, f"robust(pieces = {pieces})").fit().ranges for pieces in (1, 2))
    assert linear["x"] == pytest.approx((2 / 3, 1))
    assert bent["y"] == pytest.approx((0, 0.5))


def test_each_step_of_levels_has_its_own_weight():
    text = "criterion q increasing levels a < b < c\ncriterion p decreasing in 0..9\n"
    fitted = model(text + "prefer (b, 1) > (a, 0)", "cone")
    assert fitted.compare(("c", 1), ("a", 0)).verdict == ">"
    assert fitted.compare(("c", 1), ("b", 0)).verdict == "?"


@pytest.mark.parametrize("kind", ["cone", "robust", "robust(pieces = 2, degree = 2)"])
@pytest.mark.parametrize(("right", "sign"), [((1, 4), 1), ((6, 1), 0), ((2, 9), -1)])
def test_an_exported_comparison_has_the_verdict_as_its_optimum(kind, right, sign):
    text = f"{XY}prefer (6, 2) > (1, 5)\nmodel m = {kind}\nquery compare (6, 2), {right}"
    fitted = prefdsl.loads(text).model("m")
    program = program_of(fitted.compiled(), fitted.compiled().spec.queries[0])
    matrix = np.zeros((program.matrix.height, program.matrix.width))
    matrix[program.matrix.rows, program.matrix.columns] = program.matrix.values
    capped = np.isfinite(program.row_upper)
    optimum = linprog(
        program.cost,
        np.vstack([-matrix, matrix[capped]]),
        np.append(-program.row_lower, program.row_upper[capped]),
        bounds=np.column_stack([program.lower, program.upper]),
    ).fun
    assert np.sign(round(optimum, 7)) == sign
    assert fitted.compare((6, 2), right).verdict == {1: ">", 0: ">=", -1: "?"}[sign]


def test_the_hasse_diagram_merges_ties_and_omits_what_follows():
    table = "alternatives {\nname x y\nA 9 9\nB 5 5\nC 5 5\nD 1 1\n}\nprefer A > B"
    diagram = hasse(model(XY + table, "robust").dominance().relations.matrix)
    assert diagram.nodes == ((0,), (1, 2), (3,))
    assert [(link.upper, link.lower, link.strict) for link in diagram.links] == [
        (0, 1, True),
        (1, 2, False),
    ]


@pytest.mark.parametrize("kind", ["cone", "robust", "robust(pieces = 2, degree = 3)"])
def test_digits_beyond_a_float_count_at_the_end_of_a_range(kind):
    table = "alternatives {\nname x\nA 0.10000000000000000001\nB 0.1\nC 0\n}\nprefer A > B"
    assert model("criterion x increasing\n" + table, kind).compare("A", "C").verdict == ">"


@pytest.mark.parametrize(
    ("values", "least"),
    [
        (("1000000.000000000", "1000000.000000001", "1000000.000000004"), 1e9),
        (("0", "1.0000000000000001", "1.0000000000000002"), 1e16),
    ],
)
def test_a_cones_weight_range_is_exact_for_values_that_floats_blur(values, least):
    chain = " > ".join(f"({value})" for value in reversed(values))
    model = prefdsl.loads(f"criterion x increasing\nprefer {chain}\nmodel m = cone").model()
    assert model.fit().ranges == {"x": (least, None)}
