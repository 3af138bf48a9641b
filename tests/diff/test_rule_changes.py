"""Changes of rules, groups and cells that are not known."""

import pytest
from shell_tools import cli, write

from prefdsl.diff.inputs import input_changes
from prefdsl.frontend.loader import check_text

OLD = """\
title "Bids"
criterion price decreasing in 0..10
criterion delay decreasing in 0..10
criterion team  near 5 in 0..10
criterion host  categories cloud, local
group cost = price, delay
alternatives {
  name  price  delay  team  host   ok
  A     1      2..3   4     cloud  yes
  B     2      1      6     local  yes
  C     3      ?      5     local  yes
}
require ok = yes
weight cost >= 2 * team
prefer A > B on cost
prefer (price = 1, team = 4) > (price = 2, team = 5)
model m = cone
query rank on cost
"""


def changes(was, now):
    assert was in OLD
    old, new = (check_text(text, "s").spec for text in (OLD, OLD.replace(was, now)))
    return list(input_changes(old, new))


@pytest.mark.parametrize(
    ("was", "now"),
    [
        ("cloud, local", "local, cloud"),
        ("price, delay", "delay, price"),
        ("cost >= 2 * team", "team <= 0.5 * cost"),
        ("(price = 1, team = 4)", "(team = 4.0, price = 1)"),
    ],
)
def test_another_wording_is_no_change(was, now):
    assert changes(was, now) == []


@pytest.mark.parametrize(
    ("was", "now", "expected"),
    [
        ("Bids", "Offers", [("title", "Bids", "Offers")]),
        ("near 5", "near 6", [("criterion", "near 5 in 0..10", "near 6 in 0..10")]),
        ("= price, delay", "= price", [("group", "delay, price", "price")]),
        ("2..3", "2..4", [("value", "2..3", "2..4")]),
        ("3      ?", "3      7", [("value", "?", "7")]),
        ("1      6", "1      4", [("value", "6", "4")]),
        ("cloud  yes", "cloud  no", [("knock-out", None, "fails a `require`")]),
        ("require ok = yes", "", [("rule", "require ok = yes", None)]),
        ("weight cost >= 2 * team", "", [("rule", "weight cost >= 2 * team", None)]),
        (
            "B on cost",
            "B",
            [("statement", "A > B on cost", None), ("statement", None, "A > B")],
        ),
        (
            "rank on cost",
            "rank",
            [("query", "rank on cost using m", None), ("query", None, "rank using m")],
        ),
    ],
)
def test_each_change_is_listed_alone(was, now, expected):
    assert [(each.subject, each.old, each.new) for each in changes(was, now)] == expected


def test_a_value_names_the_older_statements_that_it_bears_on(tmp_path):
    assert [each.statement_count for each in changes("2..3   4", "2..4   3")] == [1, None]
    text = OLD.replace("query rank on cost", "")
    new = text.replace("B     2", "B     4") + "prefer B > C\n"
    files = write(tmp_path / "a.pref", text), write(tmp_path / "b.pref", new)
    assert "meaning of 1 older statement: A > B on cost (b.pref:15)\n" in cli("diff", *files).out
    assert cli("diff", *files, "--json").json["results"][0]["statements"][0]["line"] == 15
