"""Groups, rules and remarks: what they put in the IR, and what is refused."""

import json
from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import linprog
from shell_tools import cli, write

import prefdsl
from prefdsl.frontend.formatter import format_text
from prefdsl.frontend.loader import check_text
from prefdsl.render.ir_json import spec_json

HEAD = """\
criterion price decreasing in 0..10 unit "EUR"
criterion delay decreasing in 0..10 unit "days"
criterion care  increasing in 0..10
group all  = cost, care
group cost = delay, price
alternatives {
  name  price  delay  care
  A     1      2      3
  B     2      1      4
}
"""
LINE = HEAD.count("\n") + 1
ALL = (0, 1, 2)


def spec_of(text):
    checked = check_text(HEAD + text, "s")
    assert checked.spec is not None, checked.diagnostics
    return checked.spec


def problems(text, head=HEAD):
    return check_text(head + text, "s").diagnostics


def test_groups_nest_in_any_order():
    groups = [(each.name, each.criteria, each.members) for each in spec_of("").criterion_groups]
    assert groups == [("all", ALL, ("cost", "care")), ("cost", (0, 1), ("delay", "price"))]


@pytest.mark.parametrize(
    ("line", "rules"),
    [
        ("weight price = 12.5%", [(1, (0,), "~", "1/8", ALL)]),
        ("weight cost in 0%..40%", [(1, (0, 1), ">=", 0, ALL), ("2/5", ALL, ">=", 1, (0, 1))]),
        ("weight care < delay <= 3 * price", [(1, (1,), ">", 1, (2,)), (3, (0,), ">=", 1, (1,))]),
        ("weight Care ~ cost * 0.1", [(1, (2,), "~", "1/10", (0, 1))]),
        ("tradeoff 2 care in 3..4 price", [(2, (2,), ">=", 3, (0,)), (4, (0,), ">=", 2, (2,))]),
    ],
)
def test_a_rule_is_two_terms(line, rules):
    found = [
        (left.factor, left.criteria, rule.relation.symbol, right.factor, right.criteria)
        for rule in spec_of(line).rules
        for left, right in [(rule.left, rule.right)]
    ]
    assert found == [(Fraction(a), b, sign, Fraction(c), d) for a, b, sign, c, d in rules]


def test_a_tradeoff_is_per_unit_and_makes_both_linear():
    spec = spec_of("tradeoff 1 care = 3 price")
    assert spec.rules[0].per_unit
    assert [each.curvature for each in spec.criteria] == ["linear", "any", "linear"]


def test_remarks_stay_with_their_own_line():
    spec = spec_of(
        'prefer A > B because "cheap" on cost by Legal\nprefer B >= A\n'
        'weight care > price by "legal" because "asked"\nweight care > delay by finance'
    )
    assert spec.groups == ("finance", "Legal")
    assert [spec.quote(index).in_full for index in range(4)] == [
        'A > B on cost by Legal because "cheap"',
        "B >= A",
        'weight care > price by Legal because "asked"',
        "weight care > delay by finance",
    ]


def test_a_partial_profile_speaks_of_its_own_criteria_alone():
    spec = spec_of(
        "prefer (care = 9, price = 5) > (price = 4, care = 2)\nmodel m = margin\n"
        "query compare (delay = 1), (delay = 2)"
    )
    assert spec.statement_text(0) == "(price = 5, care = 9) > (price = 4, care = 2)"
    assert spec.statements.origins[0].on.criteria == (0, 2)
    assert spec.queries[0].operands.names == ("(delay = 1)", "(delay = 2)")


def test_the_new_keywords_are_names_too():
    text = """
    criterion weight increasing in 0..9
    criterion on     increasing in 0..9
    group group = weight, on
    alternatives {
      title  weight  on
      best   1       2
      on     2       1
    }
    classes top < by
    weight weight > on
    prefer on > best on on by by
    model m = uta
    query explain on using m
    query compare on, best on group
    expect best > on
    expect best in top
    expect best best
    expect on in top 2 using m on weight
    """
    spec = check_text(text, "s").spec
    assert spec.quote(0).in_full == "on > best on on by by"
    found = [
        (each.operands.names, each.on and each.on.name, each.expected_classes, each.expected_top)
        for each in spec.queries
    ]
    assert found == [
        (("on",), None, None, None),
        (("on", "best"), "group", None, None),
        (("best", "on"), None, None, None),
        (("best",), None, (0, 0), None),
        (("best",), None, None, 1),
        (("on",), "weight", None, 2),
    ]


@pytest.mark.parametrize(
    ("rules", "message", "lines"),
    [
        ("price = 50%; care = 60%", "add up to 110%, which is more than 100%", 2),
        ("price = 33%; delay = 33%; care = 33%", "99%, which is less than 100%", 3),
        ("cost >= 70%; care in 40%..50%", "at least 110%", 2),
        ("cost = 40%; price = 70%; delay = 30%", "in `cost` add up to 100%, more than 40%", 3),
        ("cost = 40%; price <= 10%; delay = 20%", "at most 30%, less than 40%", 3),
        ("price = 30%; delay = 30%; care = 50% by x", "110%", 3),
    ],
)
def test_shares_that_cannot_add_up(rules, message, lines):
    (error,) = problems("".join(f"weight {rule}\n" for rule in rules.split("; ")))
    assert error.code == "weight-sum"
    assert message in error.message
    places = [*(label.span.line for label in error.labels), error.span.line]
    assert places == list(range(LINE, LINE + lines))


def test_shares_of_different_people_do_not_add_up():
    assert not problems("weight price = 70% by x\nweight care = 70% by y")


def test_the_sums_agree_with_a_plain_linear_program():
    sets = {"price": (1, 0, 0), "delay": (0, 1, 0), "care": (0, 0, 1), "cost": (1, 1, 0)}
    rng, outcomes = np.random.default_rng(0), set()
    for _ in range(60):
        ends = {name: np.sort(rng.integers(0, 8, 2) * 10) for name in sets if rng.random() < 0.7}
        text = "".join(f"weight {name} in {low}%..{high}%\n" for name, (low, high) in ends.items())
        rows = [(0, 0, 0), *(np.multiply(sets[name], sign) for name in ends for sign in (-1, 1))]
        bounds = [0, *(end for low, high in ends.values() for end in (-low, high))]
        can_hold = linprog([0, 0, 0], rows, bounds, [[1, 1, 1]], [100]).status == 0
        assert can_hold == (not problems(text)), text
        outcomes.add(can_hold)
    assert outcomes == {True, False}


def test_check_finds_rules_that_contradict_each_other(tmp_path):
    text = HEAD + "weight price > care\nweight delay > 1%\nweight care > cost\n"
    done = cli("check", write(tmp_path / "s.pref", text), "--json")
    (error,) = done.json["diagnostics"]
    assert (done.status, error["code"]) == (2, "conflict-rules")
    assert [label["line"] for label in error["labels"]] == [LINE, LINE + 2]


@pytest.mark.parametrize("kind", ["free", "categories cloud, local"])
def test_a_criterion_without_a_direction_has_no_weight_to_state(kind):
    head = f"criterion a increasing in 0..1\ncriterion b increasing in 0..1\ncriterion c {kind}\n"
    assert not problems("weight a > b", head)
    for rule in "weight a > c", "weight a = 10%":
        assert [each.code for each in problems(rule, head)] == ["no-weight"]


def test_categories_rank_nothing():
    head = "criterion host categories b, a\nalternatives {\nname host\nA a\nB b\n}\n"
    assert [each.code for each in problems("prefer lowest host", head)] == ["wrong-operands"]


def test_only_a_weight_depends_on_a_range():
    head = HEAD.replace("increasing in 0..10", "increasing")
    assert not problems("weight price > delay\ntradeoff 1 care = 2 price", head)
    (warning,) = problems("weight price = 10%\nweight care > delay", head)
    assert (warning.code, warning.span.line) == ("undeclared-range", LINE)
    assert "`care` (3..4)" in warning.message


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("alternatives {\nname price delay care\nC 1 ? 1\n}", LINE),
        ("prefer (1, 2..3, 4) > A", LINE),
        ("query compare (1, ?, 4), A", LINE + 1),
        ("prefer (1, 2..3, 4) > A on care", None),
    ],
)
def test_a_kind_that_refuses_unknown_cells_names_those_that_take_them(text, line):
    found = [each for each in problems(f"model m = margin\n{text}") if each.severity == "error"]
    assert [(e.code, e.span.line) for e in found] == [("unknown-cell", line)] * bool(line)
    assert all("`robust`" in each.hint for each in found)


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("exclude price > 5", "`require`"),
        ("prefer price > delay", "`weight`"),
        ("weight A > B", "`prefer`"),
        ("weight price = 0.4", " 40%"),
        ("weight price + delay = 40%", "group cost"),
        ("weight price in 30-40%", "`..`"),
        ("weight price >= 2 delay", "2 * "),
        ("criterion x increasing weight 40%", "line of its own"),
        ("criterion x increasing in 0..1 linear", "after the direction"),
        ("tradeoff 1 day = 500 EUR", "`delay`"),
        ("tradeoff price, delay", "query tradeoff"),
        ("require price < 5 or care > 1", "`and`"),
        ("require price == 5", "single `=`"),
        ("explain A", "query explain"),
    ],
)
def test_a_slip_points_to_the_right_form(typed, hint):
    assert hint in problems(typed)[0].hint


def test_a_specs_own_title_comes_before_an_included_one():
    def title(text):
        return check_text(HEAD + text, "s", read=lambda _: b'title "Shared"').spec.title

    assert title('include "other"') == "Shared"
    assert title('include "other"\ntitle "Own"') == "Own"


def test_the_layout_of_the_new_statements():
    tidy = f"""\
criterion price decreasing linear in 1..9
criterion team  near 9 in 3..16
criterion host  categories cloud, local
group cost    = price
group quality = team, host
alternatives {{
  name  price
}} missing unknown
weight cost in 30%..40% because
    "{"long " * 16}"
weight cost >= 2 * team
require price != 5 and host = local
prefer (price = ?, team = 1..3) > (price = 1, team = 2) by x
"""
    untidy = " ".join(filter(None, tidy.replace("because\n", "BECAUSE").split(" ")))
    for sign in "=", "!=", ">=", "*":
        untidy = untidy.replace(f" {sign} ", sign)
    assert format_text(untidy, "s") == tidy


def test_the_ir_is_json_with_unknown_cells_too():
    text = 'prefer (?, 1..2, 3) > A by x because "so"\nweight care > 10%\nrequire care > 3'
    dump = json.loads(spec_json(spec_of(text)), parse_constant=pytest.fail)
    assert dump["points"][-1] == {"values": [None, 1, 3], "upper": [None, 2, 3]}
    assert (dump["statements"][0]["group"], dump["statements"][0]["because"]) == ("x", "so")
    assert dump["rules"][0]["right"] == {"factor": "1/10", "criteria": [0, 1, 2]}
    assert [each["alternative"] for each in dump["exclusions"]] == [0]


def test_arrays_take_the_new_criteria_groups_and_rules():
    criteria = {
        "price": {"direction": "decreasing", "curvature": "linear", "range": (0, 10)},
        "care": "increasing concave",
        "team": {"near": 9, "range": (3, 16)},
        "host": {"categories": ["cloud", "local"]},
    }
    table = {"price": [1, 2], "care": [3, None], "team": [7, 9], "host": ["local", "cloud"]}
    given = {"criterion_groups": {"both": ["team", "price"]}, "missing": "unknown"}
    rules = ["weight both >= 2 * price", "require price < 2"]
    spec = prefdsl.from_arrays(criteria, table, rules=rules, **given).ir
    natures = ["decreasing linear", "increasing concave", "near 9", "categories"]
    assert [each.nature for each in spec.criteria] == natures
    assert spec.rules[0].left.criteria == (0, 2)
    assert spec.candidates.names == ("0",)
    assert spec.points.is_unknown[1].tolist() == [False, True, False, False]
    with pytest.raises(prefdsl.InputError, match="<rules>:2: `model` starts no rule"):
        prefdsl.from_arrays(criteria, table, rules=[rules[0], "model n = cone"], **given)
    with pytest.raises(prefdsl.InputError, match="`margin` model cannot take cells"):
        prefdsl.from_arrays(criteria, table, model="margin", **given)


def test_a_margin_model_refuses_an_unknown_operand_from_python():
    model = prefdsl.from_arrays({"x": "increasing"}, [[1], [2]], pairs=[(1, 0)], model="margin")
    with pytest.raises(prefdsl.InputError, match="cannot take cells"):
        model.model().compare(["1..2"], [3])
