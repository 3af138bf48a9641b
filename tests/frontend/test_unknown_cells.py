"""`?`, intervals and gaps, from every kind of table."""

import datetime
import io
from fractions import Fraction
from math import inf

import numpy as np
import openpyxl
import pandas as pd
import pytest

from prefdsl.frontend.loader import check_text
from prefdsl.frontend.points import entries_of, operands


def check(cells, declared="increasing", clause=""):
    data = "name\tx\n" + "".join(f"r{row}\t{cell}\n" for row, cell in enumerate(cells))
    text = f'criterion x {declared}\nalternatives from "t" {clause}'
    return check_text(text, "s", read=lambda _: data.encode())


def check_workbook(cells, declared="increasing", clause=""):
    book = openpyxl.Workbook()
    for row in [("name", "x"), *enumerate(cells)]:
        book.active.append(row)
    book.save(stream := io.BytesIO())
    text = f'criterion x {declared}\nalternatives from "t" {clause}'
    return check_text(text, "s", read=lambda _: stream.getvalue())


def ends(points):
    return list(zip(points.values[:, 0], (points.upper or points).values[:, 0], strict=True))


@pytest.mark.parametrize(
    ("cell", "declared", "low", "high"),
    [
        ("?", "", -inf, inf),
        ("?", "in 0..5", -inf, inf),
        *[(f"100{mark}130", "", 100, 130) for mark in ("..", "-", "–", " - ", " .. ", " — ")],
        ("-5--3", "", -5, -3),
        ("-5 - -3", "", -5, -3),
        ("−5–3", "", -5, 3),
        ("1e-3-2e-3", "", 0.001, 0.002),
        ("1e-3", "", 0.001, 0.001),
        ("0,5-1,25", "", 0.5, 1.25),
        ("1.5..2.5", "", 1.5, 2.5),
        ("1,200.5-1,300", "", 1200.5, 1300),
        ("$5-8", "", 5, 8),
        ("10-20%", 'unit "%"', 10, 20),
        ("10%..20%", "in 0..1", 0.1, 0.2),
        ("4-6 days", 'unit "days"', 4, 6),
        ("1 day-2 days", 'unit "days"', 1, 2),
        ("fair..good", "levels 0 < fair < good", 1, 2),
        ("so-so - good", 'levels 0 < "so-so" < good', 1, 2),
        ("1-2", "levels 0 < 1 < 2", 1, 2),
        ("1-2", 'levels 0 < 1 < 2 < "1-2"', 3, 3),
        ("?", "levels 0 < 1", -inf, inf),
    ],
)
def test_a_cell_has_two_ends(cell, declared, low, high):
    assert ends(check([cell, "0"], f"increasing {declared}").spec.points) == [(low, high), (0, 0)]


@pytest.mark.parametrize(
    ("cell", "declared", "code", "hint"),
    [
        ("130-100", "increasing", "reversed-range", "lower end"),
        ("5--3", "increasing", "reversed-range", "lower end"),
        ("b..a", "increasing levels 0 < a < b", "reversed-range", "lower end"),
        ("1...3", "increasing", "not-a-number", "interval"),
        *[(day, "increasing", "not-a-number", "date") for day in ("3-Jan", "01-03", "2024-01-03")],
        ("1,200-1,300", "increasing", "ambiguous-number", "decimal point"),
        ("3..9", "increasing in 0..5", "out-of-range", "widen"),
        ("?", "free", "unknown-cell", "increasing"),
        ("0..1", "free levels 0 < 1", "unknown-cell", "increasing"),
        ("", "increasing", "empty-cell", "missing unknown"),
        ("n/a", "increasing", "not-a-number", "missing unknown"),
        ("n/a", "increasing levels 0 < 1", "unknown-level", "missing unknown"),
    ],
)
def test_refusals(cell, declared, code, hint):
    first = check(["0", cell], declared).diagnostics[0]
    assert (first.code, first.span.line, first.span.column) == (code, 3, 4)
    assert hint in first.hint


def test_known_cells_make_no_upper_ends():
    assert check(["3..3", "$4"]).spec.points.upper is None


def test_both_ends_keep_their_digits():
    low, high = "0.1000000000000000000001", "2.0000000000000000000003"
    points = check(["?", f"{low}..{high}", low]).spec.points
    assert (points.exact(1), points.upper.exact(1)) == ([Fraction(low)], [Fraction(high)])
    assert points.upper.exact(2) == [Fraction(low)]


def test_inline_tables_frames_and_python_profiles():
    spec = check_text("criterion x increasing\nalternatives {\nn x\nA ?\nB 1..3\nC 5\n}", "s").spec
    expected = [(-inf, inf), (1, 3), (5, 5)]
    assert ends(spec.points) == expected
    assert (spec.criteria[0].low, spec.criteria[0].high) == (1, 5)
    assert ends(entries_of(pd.DataFrame({"x": ["?", "1-3", 5]}), spec.criteria).points) == expected
    assert ends(operands(spec, ["?"], {"x": "1..3"}, np.array([5]))) == expected


def test_a_stored_number_beside_an_interval_keeps_its_point():
    points = check_workbook([1.234, "1,5-2,5"], clause="decimal comma").spec.points
    assert ends(points) == [(1.234, 1.234), (1.5, 2.5)]


def test_what_a_workbook_made_of_the_cell_is_refused():
    assert "date" in check_workbook([2, datetime.date(2024, 1, 3)]).diagnostics[0].hint
    (error,) = check_workbook([0.12, "?"], 'increasing unit "%"').diagnostics
    assert error.code == "ambiguous-number"
