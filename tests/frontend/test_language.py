"""What each statement puts into the IR."""

import random
from fractions import Fraction

import pytest
from spec_fuzzing import checked

from prefdsl.frontend.loader import check_file, check_text
from prefdsl.frontend.names import write_name
from prefdsl.frontend.points import operands
from prefdsl.ir.diagnostics import InputError
from prefdsl.ir.requests import Shape, Verdict

HOTELS = """
criterion price   decreasing in 50..250 unit "€"
criterion comfort increasing levels basic < good < luxury
alternatives {
  name       Price  comfort  rank  class
  Plaza      180    luxury   1     good
  Miramar    120    GOOD     2     bad..fair
  Hilton     150    good     2     -
  "Hotel W"  95     basic    -     bad   # no lift
}
classes bad < fair < good
"""


def spec_of(text, **files):
    result = checked(text, {name.replace("_", "."): each for name, each in files.items()})
    assert result.spec, result.diagnostics
    return result.spec


def said(spec):
    return [spec.statement_text(index) for index in range(len(spec.statements))]


def test_criteria_and_alternatives():
    spec = spec_of(HOTELS)
    assert [(c.name, c.direction, c.low, c.high, c.unit) for c in spec.criteria] == [
        ("price", -1, 50, 250, "€"),
        ("comfort", 1, 0, 2, ""),
    ]
    assert spec.points.names == ("Plaza", "Miramar", "Hilton", "Hotel W")
    assert spec.points.values.tolist() == [[180, 2], [120, 1], [150, 1], [95, 0]]
    assert spec.points.spelled is None


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("prefer Plaza > Miramar >= Hilton", ["Plaza > Miramar", "Miramar >= Hilton"]),
        ('PREFER plaza ~ # why\n\n "Hotel W"', ["Plaza ~ Hotel W"]),
        (
            "prefer (1e2, good) > (\ncomfort = basic,\n price = 60,\n)",
            ["(100, good) > (60, basic)"],
        ),
        ("prefer Plaza-Hilton >= Hilton - Miramar", ["Plaza - Hilton >= Hilton - Miramar"]),
        ("prefer lowest rank", ["Plaza > Miramar", "Miramar ~ Hilton"]),
        ("prefer highest comfort", ["Plaza > Miramar", "Miramar ~ Hilton", "Hilton > Hotel W"]),
        (
            "assign Plaza, (60, good) to fair..good",
            ["Plaza in fair..good", "(60, good) in fair..good"],
        ),
        ("assign by class", ["Plaza in good", "Miramar in bad..fair", "Hotel W in bad"]),
    ],
)
def test_statements(statement, expected):
    assert said(spec_of(HOTELS + statement)) == expected


KEYWORDS = ["lowest", "by", "to", "using", "from", "in", "model", "prefer"]
ODD_NAMES = ["007", "-1", "2.5", "東京", "हिन्दी", "4x4", 'a "b" \\', "a-b #"]


@pytest.mark.parametrize("name", KEYWORDS + ODD_NAMES)
def test_any_name_can_be_written(name):
    written = write_name(name)
    for spelling in {written, name if name.isalpha() else written}:
        spec = spec_of(
            f"criterion {spelling} free\nalternatives {{\nid {spelling}\n{spelling} 1\nz 2\n}}\n"
            f"classes {spelling} < z\nmodel {spelling} = cone\nprefer {spelling} > z\n"
            f"assign {spelling} to {spelling}\nquery compare {spelling}, z using {spelling}"
        )
        assert said(spec) == [f"{name} > z", f"{name} in {name}"]
        assert spec.queries[0].operands.names == (name, "z")


def test_rows_are_numbered_when_the_first_column_is_a_criterion():
    spec = spec_of("criterion x free\nalternatives {\nx y\n5 a\n6 b\n}\nprefer 2-1 > 1 -2")
    assert said(spec) == ["2 - 1 > 1 - 2"]


def test_queries_and_expectations():
    spec = spec_of(
        HOTELS + "model m = rescale(within = 1.1)\nquery fit ranges\n"
        "query admits (-0.1, 2, 3)\nquery compare Plaza - Hilton, (60, good) - Hilton\n"
        "expect Plaza ? Hilton using m\nexpect Plaza in fair..good"
    )
    fit, admits, compare, verdict, in_class = spec.queries
    assert spec.models[0].within == Fraction(11, 10)
    assert fit.flags == {"ranges"}
    assert admits.weights == (Fraction(-1, 10), 2, 3)
    assert compare.operands.names == ("Plaza", "Hilton", "(60, good)", "Hilton")
    assert compare.operands.values.tolist() == [[180, 2], [150, 1], [60, 1], [150, 1]]
    assert (verdict.expected_verdict, in_class.expected_classes) == (Verdict.OPEN, (1, 2))
    assert [query.span.line for query in spec.queries] == [13, 14, 15, 16, 17]


def test_a_criterions_own_shape_goes_over_the_models():
    spec = spec_of(
        "criterion x free in 0..9\ncriterion y free in 0..9\ncriterion z free in 0..9\n"
        "model m = uta(pieces = 2, degree = 3, continuity = 2, y.degree = 1, z.knots = [1, 4.5])"
    )
    assert spec.models[0].shapes == (
        Shape(2, None, 3, 2),
        Shape(2, None, 1, 0),
        Shape(3, (1, 4.5), 3, 2),
    )


def test_query_profiles_do_not_count_toward_an_undeclared_range():
    spec = spec_of("criterion x free\nprefer (1) > (2)\nmodel m = uta\nquery compare (-3), (7)")
    assert (spec.criteria[0].low, spec.criteria[0].high) == (1, 2)


def test_typed_decimals_stay_exact():
    long = "0.10000000000000000001"
    spec = spec_of(
        f"criterion x free\nalternatives {{\nx\n{long}\n0.1\n}}\nprefer (9007199254740993) > 1\n"
        f"model m = cone\nquery compare 2, (-{long})"
    )
    exact = [spec.points.exact(row)[0] for row in range(3)]
    assert exact == [Fraction(long), Fraction(1, 10), 2**53 + 1]
    assert spec.queries[0].operands.exact(1) == [-Fraction(long)]
    padded = spec_of("criterion x free\nprefer (0.30000000000000004) > (0.5000000000000000000)")
    assert padded.points.spelled is None


PAIRS = "who,a_x,b_x\n11,1,2\nAnn,3,4\n11.0,5,6\nann,7,8\n2,9,0\n007,1,1\n7,2,2\n"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("11", ["(1) > (2)", "(5) > (6)"]),
        ("2.0", ["(9) > (0)"]),
        ("ANN", ["(3) > (4)", "(7) > (8)"]),
        ('"007"', ["(1) > (1)"]),
    ],
)
def test_where(value, expected):
    text = f'criterion x free\nprefer a > b from "p.csv" where who = {value}'
    assert said(spec_of(text, p_csv=PAIRS)) == expected


def test_where_does_not_guess_between_spellings():
    result = checked('criterion x free\nprefer a > b from "p" where who = 7', {"p": PAIRS})
    assert [each.code for each in result.diagnostics] == ["ambiguous-number"]


def test_groups_share_the_typed_statements_and_keep_only_their_own_profiles():
    spec = spec_of(
        'criterion x free\nprefer a > b from "p.csv" per who\nprefer (8) ~ (9)', p_csv=PAIRS
    )
    assert spec.groups == ("2", "7", "007", "11", "Ann")
    group = spec.of_group(3)
    assert said(group) == ["(1) > (2)", "(5) > (6)", "(8) ~ (9)"]
    assert len(group.points) == 6
    assert (group.quote(1).file, group.quote(1).line) == ("p.csv", 4)


def test_columns_can_name_alternatives():
    spec = spec_of(HOTELS + 'prefer won >= lost from "p.csv"', p_csv="lost;won\nPlaza;hotel w\n")
    assert said(spec) == ["Hotel W >= Plaza"]


def test_order_of_rows_and_statements_changes_nothing():
    rng = random.Random(1)
    rows = [f"a{i} {rng.randrange(3)} {rng.randrange(4)}" for i in range(30)]
    lines = ["criterion x free", "prefer lowest rank", "prefer a1 > (7)", "model m = uta"]
    seen = set()
    for _ in range(10):
        rng.shuffle(rows)
        table = "\n".join(["alternatives {", "name x rank", *rows, "}"])
        spec = spec_of("\n".join(rng.sample([*lines, table], 5)))
        seen.add((frozenset(said(spec)), spec.criteria[0].low, spec.criteria[0].high))
    assert len(seen) == 1


def test_includes_count_once_and_paths_are_relative_to_their_file(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/t.csv").write_text("name,x\nA,1\nB,2\n")
    (tmp_path / "parts/base.pref").write_text('criterion x free\nalternatives from "t.csv"')
    (tmp_path / "parts/mine.pref").write_text('include "base.pref"\nprefer A > B')
    (tmp_path / "s.pref").write_text('include "parts\\mine.pref"\ninclude "parts/base.pref"')
    quote = check_file(tmp_path / "s.pref").spec.quote(0)
    assert (quote.file, quote.line, quote.text) == (str(tmp_path / "parts/mine.pref"), 2, "A > B")


def test_a_keyword_must_end_where_a_word_does():
    assert (
        check_text("criterion x free\nprefera > b", "s").diagnostics[0].code == "unknown-statement"
    )


def test_operands_from_python():
    spec = spec_of(HOTELS)
    points = operands(spec, "plaza", [60.5, "good"], {"comfort": "basic", "price": 70})
    assert points.names == ("Plaza", "(60.5, good)", "(70, basic)")
    assert points.values.tolist() == [[180, 2], [60.5, 1], [70, 0]]
    for wrong in ["Plazza", [60], {"price": 60}, [float("nan"), "good"], [10, "good"], None]:
        with pytest.raises(InputError):
            operands(spec, wrong)
