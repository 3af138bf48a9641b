"""The names that are offered and explained in rules, groups and remarks."""

import pytest

from prefdsl.frontend.loader import check_text
from prefdsl.lsp.cursor import cursor_at
from prefdsl.lsp.symbols import symbol_at, symbols_at

SPEC = """\
criterion price decreasing linear in 0..10
criterion host  categories cloud, local
group cost = price
alternatives {
  name  price  host   ok
  A     1      cloud  yes
}
"""
SCOPE = check_text(SPEC, "s").scope


def cursor_after(typed):
    rows = (SPEC + typed).split("\n")
    return cursor_at(rows, len(rows) - 1, len(rows[-1]))


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("weight price > 2 * ", "price host cost"),
        ("group all = ", "price host cost"),
        ("prefer A > A on ", "price host cost"),
        ("query rank on c", "price host cost"),
        ("tradeoff 1 ", "price host"),
        ("query tradeoff price, ", "price host"),
        ("require ", "price host name ok"),
        ("require host = ", "cloud local"),
        ("query explain ", "A"),
        ("expect best ", "A"),
        ("prefer A > A by ", ""),
    ],
)
def test_completion(typed, offered):
    assert [each.name for each in symbols_at(cursor_after(typed), SCOPE)] == offered.split()


def test_hover_and_definition():
    group = symbol_at(cursor_after("weight Cost"), SCOPE)
    assert (group.role, group.summary, group.span.line) == ("group", "price", 3)
    assert symbol_at(cursor_after("weight price"), SCOPE).summary == "decreasing linear, 0..10"
