import csv
import io
import sys
from dataclasses import dataclass

import pytest
from shell_tools import cli, write

import prefdsl
from prefdsl.cli import main
from prefdsl.ir.diagnostics import Diagnostic, Label, Span
from prefdsl.render.blocks import Table, number
from prefdsl.render.comparisons import scaling_words
from prefdsl.render.csv import csv_text
from prefdsl.render.diagnostics import diagnostic_lines
from prefdsl.render.text import plain_text
from prefdsl.results.base import Answer

ODD_NAMES = ["[bold]x[/]", "<b>&", "=1+1", "@SUM(A1)", '"relations": []']


def with_names(names):
    text = 'criterion x increasing\nalternatives from "t"\nprefer (2) > (1)\nmodel m = margin\n'
    table = {"name": names, "x": list(range(len(names)))}
    return prefdsl.loads(f"{text}query rank\nquery dominance\n", tables={"t": table})


def test_names_stay_text_in_every_medium(tmp_path):
    run = with_names(ODD_NAMES).run()
    assert all(name in str(run) for name in ODD_NAMES)
    assert "<b>" not in run._repr_html_()
    assert "&lt;b&gt;&amp;" in run._repr_html_()
    cells = {cell for row in csv.reader(io.StringIO(run.to_csv())) for cell in row}
    assert {"'=1+1", "'@SUM(A1)", "<b>&"} <= cells
    assert not any(cell.startswith(("=", "@")) for cell in cells)


def test_control_characters_never_reach_the_terminal(tmp_path):
    assert plain_text([Table((), [("\x1b[2J\u202e\n",)])]).strip() == r"\x1b[2J\u202e\n"
    done = cli("check", write(tmp_path / "s.pref", "criterion \x1b[31m x\n"))
    assert "\\x1b" in done.err
    assert "\x1b" not in done.err


def test_numbers_stay_numbers_in_csv():
    text = csv_text({"=h": [-1.5, "-2", "-2+3", " =x", "\tx", None, True]})
    assert text.split("\r\n")[:-1] == ["'=h", "-1.5", "-2", "'-2+3", "' =x", "'\tx", '""', "True"]


def test_dominance_shows_only_the_links_of_its_hasse_diagram():
    text = str(with_names(["low", "mid", "top"]).model().dominance())
    assert [line.split() for line in text.splitlines()[-3:]] == [
        ["1", "top", ">", "mid"],
        ["2", "mid", ">", "low"],
        ["3", "low"],
    ]


@pytest.mark.parametrize(
    ("scaling", "words"),
    [
        ({"price": 6.4, "beach": 2, "stars": 2}, "if price is counted 3.2 times larger"),
        ({"a": 1, "b": 1, "c": 0.25}, "if c is counted 4 times smaller"),
        ({"a": 1, "b": 2, "c": 3}, "if b is counted 2 times larger and c 3 times larger"),
        ({"a": 1, "b": 1.0004}, "if b is counted 1.0004 times larger"),
        ({"a": 5, "b": 5}, "in the units given"),
    ],
)
def test_a_scaling_in_words(scaling, words):
    assert scaling_words(scaling) == words


def test_columns_line_up_under_wide_characters_and_bars_share_an_axis():
    lines = plain_text([Table((), [("東京", -1.0), ("Rome", 3.0)], bar=1)]).splitlines()
    assert lines == ["  東京  -1  " + "█" * 5, "  Rome   3  " + " " * 5 + "█" * 15]


@pytest.mark.parametrize(
    ("value", "text"),
    [(-0.0, "0"), (0.123456, "0.1235"), (9999.6, "10000"), (1234567.8, "1234568"), (2e-9, "2e-09")],
)
def test_numbers_for_reading(value, text):
    assert number(value) == text


def test_a_new_kind_of_answer_needs_no_renderer():
    @dataclass(frozen=True, kw_only=True)
    class Novel(Answer):
        mean_regret: float
        rows: tuple

    answer = Novel(mean_regret=0.5, rows=({"name": "A", "regret": 1},), notes=("a default",))
    assert "Mean regret: 0.5" in str(answer)
    assert "Note: a default." in str(answer)
    assert answer.to_columns() == {"name": ["A"], "regret": [1]}


def shown(diagnostic, source):
    lines = diagnostic_lines([diagnostic], {"f": source})
    return ["".join(text for text, _ in line) for line in lines]


def test_the_caret_follows_tabs_wide_characters_and_long_lines():
    source, caret = shown(Diagnostic("c", "m", Span("f", 1, 5, 3)), "\t東京 bad")[2:4]
    assert caret.index("^^^") == source.index("bad") + 2
    source, caret = shown(Diagnostic("c", "m", Span("f", 1, 5001, 3)), "x" * 5000 + "bad")[2:4]
    assert caret.index("^^^") == source.index("bad") < 100


def test_labels_show_their_places_with_or_without_a_source():
    labels = Label(Span("f", 2, 1, 3), "second"), Label(Span("t.csv", 7), "A > B")
    text = "\n".join(shown(Diagnostic("c", "m", Span("f", 1, 1, 3), labels=labels), "one\ntwo"))
    assert "2 | two\n  | ^^^ second" in text
    assert "t.csv:7  A > B" in text


def test_linear_weights_are_drawn_times_their_range():
    criteria = "criterion x increasing in 0..1000\ncriterion y increasing in 0..1\n"
    statements = "prefer (10, 0) > (0, 0)\nprefer (0, 1) > (0, 0)\n"
    text = str(prefdsl.loads(f"{criteria}{statements}model m = margin\nquery fit").run())
    x, y = (line for line in text.splitlines() if line.split()[0] in "xy")
    assert x.count("█") > 10 * max(y.count("█"), 1)


def test_marginals_over_years_keep_their_fractions():
    text = "criterion year increasing\nprefer (2022) > (2020)\nmodel m = uta(degree = 2)\nquery fit"
    assert "2020.5: " in str(prefdsl.loads(text).run())


def test_a_table_cannot_steer_a_terminal(tmp_path, monkeypatch, capsys):
    table = write(tmp_path / "t.csv", "name,x\x1b[2J\nA,1\nB,2\n")
    assert "\x1b[2J" in cli("init", table).out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert main(["init", str(table)]) == 0
    assert "x\\x1b[2J" in capsys.readouterr().out
