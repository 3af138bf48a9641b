"""Each golden/NAME.pref has its diagnostics in NAME.txt. UPDATE_GOLDEN=1 writes those again."""

import os
from pathlib import Path

import pytest

from prefdsl.frontend.loader import check_file, check_text

GOLDEN = Path(__file__).parent / "golden"


def rendered(checked):
    for each in checked.diagnostics:
        span = each.span
        yield f"{span.file}:{span.line}: {each.severity}[{each.code}] {each.message}"
        yield "  | " + checked.sources[span.file].split("\n")[span.line - 1]
        yield "  | " + " " * (span.column - 1) + "^" * max(span.length, 1)
        yield from (f"  line {label.span.line}: {label.message}" for label in each.labels)
        yield f"  hint: {each.hint}"


@pytest.mark.parametrize("name", sorted(path.name for path in GOLDEN.glob("*.pref")))
def test_golden(name, monkeypatch):
    monkeypatch.chdir(GOLDEN)
    text = "\n".join(rendered(check_file(name))) + "\n"
    expected = Path(name).with_suffix(".txt")
    if os.environ.get("UPDATE_GOLDEN"):
        expected.write_text(text, encoding="utf-8")
    assert text == expected.read_text(encoding="utf-8")


def codes(text):
    return [(each.code, each.span.line) for each in check_text(text, "s.pref").diagnostics]


def test_one_run_reports_syntax_errors_and_the_others():
    text = "criterion x free\nprefer (1) >\nprefer A > (2)\nmodel m = con\n"
    assert codes(text) == [("syntax", 2), ("unknown-alternative", 3), ("unknown-model-kind", 4)]


def test_a_broken_declaration_has_no_echoes():
    text = "criterion x free\ncriterion y\nmodel m = \nprefer (1, 2) > (2, 1)\nquery fit using m"
    assert codes(text) == [("syntax", 2), ("syntax", 3)]


def test_a_spec_without_preferences_is_sound_but_warned_of():
    checked = check_text("criterion x increasing\nmodel m = cone\nquery compare (1), (2)", "s")
    assert len(checked.spec.statements) == 0
    assert [each.code for each in checked.diagnostics] == ["no-preferences"]
