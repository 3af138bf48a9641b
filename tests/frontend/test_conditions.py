"""`where`, `require` and `holdout` on a table of alternatives."""

import operator

import numpy as np
import pytest

import prefdsl

HEAD = """\
criterion price decreasing unit "EUR"
criterion light increasing levels dim < fair < bright
criterion team near 9
classes no < maybe < yes
"""
TABLE = """\
name;price;light;team;size;sure;due;class;share;rank
A;1.200,50;dim;7;2,5;yes;2027-01-31;no;10%;4
B;900 EUR;fair;9;10;TRUE;2027-02-01;maybe;20%;3
C;800..1000;bright;11;;no;2027-03-01;yes;35%;2
D;700;fair..bright;12;3;?;2026-12-24;yes;5%;1
"""


@pytest.fixture
def load(tmp_path):
    def loaded(rest, table=TABLE):
        (tmp_path / "t.csv").write_text(table)
        return prefdsl.loads(f'{HEAD}alternatives from "t.csv" {rest}', file=tmp_path / "s.pref")

    return loaded


def refusal(load, rest):
    with pytest.raises(prefdsl.InputError) as caught:
        load(rest)
    return caught.value.diagnostics[0]


@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        ("price <= 1000", "BCD"),
        ("price = 1200.5", "A"),
        ("light >= fair", "BCD"),
        ("light != DIM and price > 700", "BC"),
        ("team > 9", "CD"),
        ("size = 2.5", "A"),
        ('size != "" and size < 10', "AD"),
        ("size < 10 and name != C", "AD"),
        ("sure = 1", "AB"),
        ("sure != yes", "CD"),
        ('due < "2027-02-01"', "AD"),
        ("class >= maybe", "BCD"),
        ("share >= 20%", "BC"),
        ("share = 5%", "D"),
    ],
)
def test_where(load, condition, kept):
    assert "".join(load(f"where {condition}").alternatives) == kept


@pytest.mark.parametrize("sign", ["eq =", "ne !=", "lt <", "le <=", "gt >", "ge >="])
def test_where_and_require_agree_with_numpy(sign):
    name, sign = sign.split()
    x, z = np.random.default_rng(0).integers(0, 5, (2, 40)) / 10
    table = {"t": {"name": [f"a{row}" for row in range(40)], "x": x, "z": z}}
    text = f'criterion x increasing\nalternatives from "t" {{}} x {sign} 0.2 and z {sign} 0.3'
    meets = getattr(operator, name)(x, 0.2) & getattr(operator, name)(z, 0.3)
    wanted = tuple(f"a{row}" for row in np.flatnonzero(meets))
    assert prefdsl.loads(text.format("where"), tables=table).alternatives == wanted
    assert prefdsl.loads(text.format("\nrequire"), tables=table).ir.candidates.names == wanted


@pytest.mark.parametrize(
    ("rest", "code", "line"),
    [
        ("where size < 5", "undecided-condition", 4),
        ("where price < 900", "undecided-condition", 4),
        ("where light > dark", "unknown-level", 5),
        ("where name < B", "not-a-number", 5),
        ("where price < 5%", "ambiguous-number", 5),
        ("where sure = no and price < 5", "no-matching-row", 5),
        ("holdout name = E", "no-matching-row", 5),
        ("\nrequire size >= 3", "undecided-condition", 4),
        ("\nrequire weight >= 3", "no-such-column", 6),
        ("\nrequire name = a\nrequire team > 50", "nothing-left", 7),
        ("chosen sure", "misplaced-clause", 5),
    ],
)
def test_refusals(load, rest, code, line):
    found = refusal(load, rest)
    assert (found.code, found.span.line) == (code, line)


@pytest.mark.parametrize(
    ("rest", "left", "doubted"),
    [
        ("\nrequire sure = yes", "ABD", "D"),
        ("\nrequire price <= 900", "BCD", "C"),
        ("\nrequire price <= 1000", "BCD", ""),
        ("\nrequire light = bright", "CD", "D"),
        ("missing unknown\nrequire size >= 3", "BCD", "C"),
        ("\nrequire size >= 3\nrequire name != C", "BD", ""),
    ],
)
def test_an_unknown_cell_never_passes_in_silence(load, rest, left, doubted):
    spec = load(rest)
    assert "".join(spec.ir.candidates.names) == left
    warned = [one.message for one in spec.warnings if one.code == "undecided-condition"]
    assert "".join(message.split("`")[1] for message in warned) == doubted


def test_the_first_failed_requirement_is_quoted(load):
    spec = load('\nrequire team < 12 because "law"\nrequire price > 750 and light > dim')
    found = [(one.alternative, one.span.line, one.because) for one in spec.ir.exclusions]
    assert found == [(0, 7, None), (3, 6, "law")]


def test_requirements_that_leave_nothing_together_are_all_shown(load):
    found = refusal(load, "\nrequire team < 10\nrequire team > 10")
    assert (found.span.line, [label.span.line for label in found.labels]) == (7, [6])


def test_a_misspelt_value_that_nothing_equals_is_pointed_out(load):
    assert "`maybe`" in load("\nrequire class != mabye").warnings[0].hint


def test_a_ranking_closes_up_over_the_rows_held_out(load):
    ir = load("holdout share >= 20%\nprefer lowest rank\nassign by class").ir
    texts = [sorted(map(s.statement_text, range(len(s.statements)))) for s in (ir, ir.holdout)]
    assert texts == [["A in no", "D > A", "D in yes"], ["B in maybe", "C > B", "C in yes"]]
    assert len(ir.alternatives) == 4


def test_clauses_follow_braces_too():
    text = "criterion x increasing\nalternatives {\n name x\n A 1\n B 2\n} "
    assert prefdsl.loads(f"{text}where x > 1").alternatives == ("B",)
    with pytest.raises(prefdsl.InputError, match="no meaning here"):
        prefdsl.loads(f"{text}sheet one")


def test_a_stray_word_among_marks_is_pointed_out_and_changes_no_other_row():
    table = {"name": list("ABCD"), "x": [1, 2, 3, 4], "ok": ["yes", "TRUE", "N", "yes, until May"]}
    text = 'criterion x increasing\nalternatives from "t"\nrequire ok = yes'
    spec = prefdsl.loads(text, tables={"t": table})
    assert spec.ir.candidates.names == ("A", "B")
    assert [each.code for each in spec.warnings if "May" in each.message] == ["undecided-condition"]
