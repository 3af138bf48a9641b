"""Knock-outs and rules where they meet scoring, `improve`, reasons, people and expectations."""

import math

import pytest

import prefdsl

SHEET = """
criterion price   decreasing linear in 200..600
criterion quality increasing linear in 0..10
alternatives {
  name  price  quality  insured
  Elm   500    9        yes
  Fir   300    5        yes
  Oak   250    8        no
  Ash   400    7        yes
}
"""
WEIGHTS = "weight price = 40%\nweight quality = 60%\n"
CLASSES = "classes out < in\nassign Oak, Elm to in\nassign Fir to out\n"


def model(*lines, kind="uta", sheet=SHEET, **options):
    return prefdsl.loads("\n".join([sheet, *lines, f"model m = {kind}"])).model(**options)


@pytest.mark.parametrize(
    ("rule", "price"), [("price >= 380", 380), ("price > 380", None), ("price <= 500", 380)]
)
def test_improve_proposes_no_value_that_a_require_forbids(rule, price):
    # Ash is 0.02 behind Elm, and a unit of price is worth 0.001.
    answer = model(WEIGHTS, "require insured = yes", f"require {rule}").improve("Ash")
    assert answer.changes == {"price": price, "quality": pytest.approx(7 + 1 / 3)}
    assert any(rule in note for note in answer.notes or ()) == (price is None)


def test_improve_passes_over_a_forbidden_category():
    sheet = """
    criterion host categories cloud, hybrid, local
    criterion speed increasing in 0..10
    alternatives {
      name  host    speed
      A     cloud   5
      B     hybrid  5
      C     local   5
      D     cloud   6
      E     cloud   0
    }
    prefer C > B > D > A > E
    classes out < in
    assign B to in
    assign D to out
    """
    assert model(sheet=sheet).improve("A").changes["host"] == "hybrid"
    assert model("require host != hybrid", sheet=sheet).improve("A").changes["host"] == "local"


def test_a_saved_model_proposes_no_forbidden_value():
    table = {"price": [450], "quality": [5]}
    (free,) = model(WEIGHTS, CLASSES).fitted().evaluate(table, explain=True).scores
    bound = model(WEIGHTS, CLASSES, "require price >= 400").fitted()
    (row,) = bound.evaluate(table, explain=True).scores
    assert free.changes["price"] < 400
    assert row.changes == {**free.changes, "price": None}


def test_score_and_classify_give_nothing_to_a_row_that_is_knocked_out():
    table = {"price": [200, 200, 600], "quality": [10, 10, 10], "insured": ["yes", "no", "yes"]}
    own = model(WEIGHTS, CLASSES, "require insured = yes and price <= 500")
    for scorer in own, own.fitted():
        assert scorer.score(table) == pytest.approx([1, math.nan, math.nan], nan_ok=True)
        assert scorer.classify(table) == ["in", None, None]
        with pytest.warns(UserWarning, match="require insured = yes"):
            assert scorer.classify([[200, 10], [600, 10]]) == ["in", None]


@pytest.mark.parametrize("kind", ["uta", "margin"])
@pytest.mark.parametrize("explain", [False, True])
def test_a_batch_in_which_every_row_is_knocked_out_is_no_error(kind, explain):
    table = {"name": ["Yew"], "price": [300], "quality": [9], "insured": ["no"]}
    scorer = model(WEIGHTS, CLASSES, "require insured = yes", kind=kind)
    scores = scorer.evaluate(table, explain=explain)
    assert (scores.scores, [each.name for each in scores.excluded]) == ((), ["Yew"])
    assert "Yew" in str(scores) and "Yew" in scores.to_csv()


@pytest.mark.parametrize("kind", ["uta", "robust"])
@pytest.mark.parametrize("solver", ["auto", "highs"])
def test_an_excluded_alternative_is_in_no_class(kind, solver):
    assert model(CLASSES, kind=kind, solver=solver).expect("Oak", "in", "in").passed
    excluding = model(CLASSES, "require insured = yes", kind=kind, solver=solver)
    answer = excluding.expect("Oak", "in", "in")
    assert (answer.passed, answer.is_excluded) == (False, True)


@pytest.mark.parametrize("kind", ["cone", "robust", "rescale", "cone(conflicts = drop)"])
def test_a_reason_cites_the_rule_where_a_statement_would_do_too(kind):
    asked = model("weight price <= 30%", "prefer Elm > Fir > (200, 0)", kind=kind)
    reason = asked.compare("Elm", "Fir").reason
    assert [quote.text for quote in reason.statements] == ["weight price <= 30%"]
    reason = (
        model("weight price <= 90%", "prefer Elm > Fir", kind=kind).compare("Elm", "Fir").reason
    )
    assert [quote.text for quote in reason.statements] == ["Elm > Fir"]


def test_a_persons_tradeoff_makes_nothing_linear_for_the_others():
    # No straight lines put Ash above both its neighbours.
    lines = (
        "prefer Ash > Elm by bo",
        "prefer Ash > Fir by bo",
        "tradeoff 1 quality = 50 price by al",
    )
    text = "\n".join([SHEET.replace("linear", ""), *lines, "model m = robust"])
    spec = prefdsl.loads(text)
    assert spec.model(group="bo").compare("Ash", "Elm").verdict == ">"
    assert spec.model(group="al").compare("Ash", "Elm").verdict == "~"
    assert [clash.people for clash in spec.consensus().clashes] == [("al", "bo")]


def test_load_sees_contradictory_rules():
    with pytest.raises(prefdsl.ConflictError, match="contradict"):
        prefdsl.loads(f"{SHEET}weight price > quality\nweight quality > price")


def test_accuracy_counts_only_the_people_who_were_scored():
    table = {
        "who": ["p", "p", "q"],
        "late": [0, 1, 0],
        "a_price": [200] * 3,
        "a_quality": [5] * 3,
        "b_price": [500] * 3,
        "b_quality": [6] * 3,
    }
    text = f'{SHEET}prefer a > b from "t" per who holdout late = 1\nmodel m = uta'
    assert prefdsl.loads(text, tables={"t": table}).accuracy().people == 1


@pytest.mark.parametrize(("query", "is_solved"), [("consensus", False), ("rank", True)])
def test_compile_promises_a_solver_only_where_one_answers(query, is_solved):
    spec = prefdsl.loads(f"query {query}{SHEET}model m = cone")
    with pytest.raises(prefdsl.InputError) as error:
        spec.model().export("lp", query=spec.query_at(1))
    assert ("--solver" in error.value.diagnostics[0].hint) == is_solved
