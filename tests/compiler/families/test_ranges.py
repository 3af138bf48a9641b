"""Only the alternatives and a model's own statements set a range; past it, marginals go on."""

import json

import numpy as np
import pytest
from scipy.interpolate import BSpline
from scipy.optimize import linprog
from shell_tools import cli, write

import prefdsl
from prefdsl.compiler.families.splines.function import AdditiveFunction
from prefdsl.ir.criteria import Criterion, Direction
from prefdsl.ir.diagnostics import Span
from prefdsl.ir.points import Points
from prefdsl.results.fit import Piece

HEAD = "criterion fare decreasing\ncriterion seat increasing\n"
STATED = "prefer (20, 3) > (35, 4)\nprefer (35, 9) > (25, 2)\n"
MODELS = ["margin", "rescale", "cone", "uta", "robust", "robust(pieces = 2, knots = quantile)"]
VERDICTS = {  # by whether the left can be above, below and level
    (True, True, True): "?",
    (True, False, True): ">=",
    (True, False, False): ">",
    (False, True, True): "<=",
    (False, True, False): "<",
    (False, False, True): "~",
}


def marginal_rows(values, stated, sign, shape):
    """Each value's marginal, over increments that are all at least 0; and those on the range."""
    low, high = stated.min(), stated.max()
    inside = np.clip(values, low, high)
    breaks = np.linspace(low, high, shape[0] + 1) if shape else np.unique(inside)
    degree = shape[1] if shape else 1
    rows = np.zeros((len(values), 0))
    if low < high:
        knots = np.r_[[low] * degree, breaks, [high] * degree]
        splines = BSpline.design_matrix(inside, knots, degree).toarray()
        rows = splines @ np.tri(splines.shape[1], splines.shape[1] - 1, -1)
    steps = [values > v if v < low else values >= v for v in np.unique(values[values != inside])]
    return sign * np.column_stack([rows, *steps]), np.r_[np.ones(rows.shape[1]), [0] * len(steps)]


def verdict_by_lp(points, count, signs, shape, statements, lead):
    parts = [marginal_rows(c, c[:count], s, shape) for c, s in zip(points.T, signs, strict=True)]
    values, on_range = (np.hstack(part) for part in zip(*parts, strict=True))
    rows = [on_range, *(values[a] - values[b] for a, b, _ in statements)]
    least = [1, *(int(relation == ">") for *_, relation in statements)]

    def can(more, bounds):
        matrix = -np.vstack([*rows, *more])
        return linprog(0 * on_range, matrix, -np.r_[least, bounds]).status == 0

    gain = lead @ values
    if not can([], []):
        return None
    return VERDICTS[can([gain], [1]), can([-gain], [1]), can([gain, -gain], [0, 0])]


@pytest.mark.parametrize("shape", [None, (1, 1), (3, 1), (2, 2)], ids=str)
@pytest.mark.parametrize("seed", range(12))
def test_robust_verdicts_past_the_range_agree_with_a_plain_lp(seed, shape):
    rng = np.random.default_rng(seed)
    signs, listed = rng.choice([1, -1], 3), rng.integers(2, 7, (4, 3))
    listed[:, 2] = 4 if seed % 4 == 0 else listed[:, 2]
    # The last two span the ranges, so that only the zero function would tie them.
    corners = np.where(signs > 0, [[7], [1]], [[1], [7]]).clip(listed.min(0), listed.max(0))
    points = np.vstack([listed, rng.integers(0, 9, (3, 3)), corners[0] + signs, corners[1]])
    best_first = np.argsort(-listed @ signs)
    statements = [(*best_first[at : at + 2], rng.choice([">", ">="])) for at in range(seed % 3)]
    model = prefdsl.from_arrays(
        {f"c{at}": "increasing" if sign > 0 else "decreasing" for at, sign in enumerate(signs)},
        listed,
        pairs=[statement[:2] for statement in statements],
        relations=[statement[2] for statement in statements],
        model="robust",
        options=dict(zip(("pieces", "degree"), shape or (), strict=False)),
    ).model()
    for asked in [(7, 8), (4, 5), (5, 0), (1, 6), (0, 1), (4, 5, 6, 2), (7, 8, 0, 3)]:
        lead = np.bincount(asked, [1, -1, -1, 1][: len(asked)], len(points))
        expected = verdict_by_lp(points.astype(float), 4, signs, shape, statements, lead)
        if expected is None:
            assert not model.conflicts().consistent
        else:
            assert model.ask("compare", *points[list(asked)]).verdict == expected


@pytest.mark.parametrize("model", ["robust", "robust(pieces = 2, degree = 3)"])
def test_a_witness_has_its_weights_on_the_ranges(model):
    answer = prefdsl.loads(f"{HEAD}{STATED}model m = {model}").model().compare((90, 20), (20, 3))
    assert answer.verdict == "?"
    for witness in answer.witnesses:
        assert sum(witness.weights.values()) == pytest.approx(1)
        assert witness.contributions["fare"] <= -witness.weights["fare"] + 1e-12


@pytest.mark.parametrize("model", ["robust", "robust(pieces = 2, degree = 3)", "uta"])
def test_a_class_is_known_past_the_range(model):
    text = f"{HEAD}classes no < yes\nassign (20, 9) to yes\nassign (35, 2) to no\nmodel m = {model}"
    asked = prefdsl.loads(text).model()
    assert asked.expect((5, 30), "in", "yes").passed
    assert asked.expect((99, 1), "in", "no").passed


@pytest.mark.parametrize("model", MODELS)
def test_neither_a_query_nor_another_person_changes_an_answer(model):
    rows = {"who": list("ppqq"), "a_fare": [20, 35, 400, 1], "b_fare": [35, 25, 500, 2]}
    rows |= {"a_seat": [3, 9, 50, 70], "b_seat": [4, 2, 40, 0]}
    asked = f"model m = {model}\nquery compare (22, 4), (30, 11)\nquery fit\n"
    stated = f'{HEAD}prefer a > b from "t.csv"'

    def run(text, count, **chosen):
        table = {title: cells[:count] for title, cells in rows.items()}
        return prefdsl.loads(text, tables={"t.csv": table}).run(**chosen)

    alone = run(f"{stated}\n{asked}", 2)
    more = run(f"{stated}\n{asked}expect (900, 0) < (1, 99)", 2)
    grouped = run(f"{stated} per who\n{asked}", 4, groups="p")
    for other in more, grouped:
        assert [one.answer for one in other.results[:2]] == [one.answer for one in alone.results]
    assert str(grouped).replace(", group p", "").replace(" by p", "").split() == str(alone).split()
    assert alone.to_dict()["results"][0]["outside"] == [
        {"name": "(30, 11)", "criterion": "seat", "value": 11, "low": 2, "high": 9}
    ]
    assert "1 value lies outside" in str(alone)
    assert "outside" not in alone.to_dict()["results"][1]


@pytest.mark.parametrize(
    ("direction", "coefficients", "expected"),
    [
        (Direction.INCREASING, (0, 0.5, 0.5), [-0.5, 2.5]),
        (Direction.INCREASING, (0, 2, -1), [-2, 1.1]),  # It levels off at its end.
        (Direction.DECREASING, (1, 0, -1), [1.1, -2]),
        (Direction.FREE, (0, 4, -4), [-4, -4]),
        (Direction.INCREASING, (0, 1e-12), [0, 1e-12]),
    ],
)
def test_a_fitted_marginal_goes_on_in_a_straight_line(direction, coefficients, expected):
    criterion = Criterion("x", direction, 10, 20, Span(""))
    function = AdditiveFunction((criterion,), ((Piece(10, 20, coefficients),),))
    assert function.scores(Points(np.array([[0.0], [30]]))) == pytest.approx(expected, abs=1e-14)


def test_a_range_of_one_value_gives_no_slope_and_says_so():
    answer = prefdsl.loads(f"{HEAD}prefer (20, 3) > (35, 3)\nmodel m = uta").model()
    answer = answer.compare((20, 9), (20, 3))
    assert answer.verdict == "~"
    assert "No statement shows what a change in seat is worth" in str(answer)


def test_a_criterion_that_is_constant_for_one_person_is_named():
    rows = {
        "who": ["p", "q"],
        "a_fare": [1, 2],
        "b_fare": [3, 4],
        "a_seat": [5, 6],
        "b_seat": [5, 7],
    }
    spec = prefdsl.loads(f'{HEAD}prefer a > b from "t.csv" per who', tables={"t.csv": rows})
    assert [each.message for each in spec.warnings] == ["`seat` is constant for 1 group: `p`"]


def test_a_knot_past_an_undeclared_range_does_nothing():
    spec = prefdsl.loads(f"{HEAD}{STATED}model m = uta(fare.knots = [30, 80])")
    assert [each.code for each in spec.warnings] == ["unused-option"]
    assert [piece.to for piece in spec.model().fit().marginals["fare"]] == [30, 35]


@pytest.mark.parametrize("source", ["trip.pref", "trip.json"])
def test_score_goes_past_an_undeclared_range_but_not_a_declared_one(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    head = HEAD.replace("increasing", "increasing in 0..10")
    write(tmp_path / "trip.pref", f"{head}{STATED}model m = uta")
    assert cli("save", "trip.pref", "--output", "trip.json").status == 0
    saved = json.loads((tmp_path / "trip.json").read_text())
    assert [each.get("declared_range", True) for each in saved["criteria"]] == [False, True]
    rows = "".join(f"r{fare},{fare},5\n" for fare in range(35, 47))
    write(tmp_path / "new.csv", f"name,fare,seat\n{rows}")
    (result,) = cli("score", source, "new.csv", "--json").json["results"]
    steps = np.diff([row["score"] for row in result["scores"]])
    assert steps[0] < 0
    assert steps == pytest.approx(steps[0])
    assert [each["value"] for each in result["outside"]] == list(range(36, 47))
    assert "r36, r37, r38 and 8 more" in cli("score", source, "new.csv").out
    assert "11 values lie outside" in cli("score", source, "new.csv", "--csv", "-").err
    write(tmp_path / "new.csv", "name,fare,seat\nr,30,11\n")
    assert "out-of-range" in cli("score", source, "new.csv").err


def test_the_report_lists_the_values():
    spec = prefdsl.loads(f"{HEAD}{STATED}model m = cone\nquery compare (22, 4), (77, 11)")
    assert "2 values lie outside" in spec.report()[1]
