"""A table that is not a plain list is read by its clauses, or refused with the clause to add."""

import io
import re

import numpy as np
import openpyxl
import pytest
from shell_tools import cli

import prefdsl
from prefdsl.frontend.loader import check_file, check_text

CRITERIA = "criterion price decreasing\ncriterion area increasing\ncriterion noise decreasing\n"
HEADER = "flat,price,area,noise\n"
BODY = "Elm,900,54,41\nOak,1150,71,35\nFir,780,42,58\nYew,990,66,47\n"
NAMES = ("Elm", "Oak", "Fir", "Yew")
VALUES = [[900, 54, 41], [1150, 71, 35], [780, 42, 58], [990, 66, 47]]
TURNED = "flat,Elm,Oak,Fir,Yew\nprice,900,1150,780,990\narea,54,71,42,66\nnoise,41,35,58,47\n"


def check(data, clauses="", criteria=CRITERIA):
    data = data.encode() if isinstance(data, str) else data
    return check_text(f'{criteria}alternatives from "t" {clauses}', "s", read=lambda _: data)


def as_workbook(text):
    book = openpyxl.Workbook()
    for row in text.splitlines():
        book.active.append(
            [float(c) if re.fullmatch(r"-?[\d.]+", c) else c for c in row.split(",")]
        )
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def assert_clean(checked):
    assert checked.diagnostics == ()
    assert (checked.spec.points.names, checked.spec.points.values.tolist()) == (NAMES, VALUES)


ODD = {
    "signs": (HEADER + BODY + "Sinn,-1,1,-1\n", "skip rows 6"),
    "words": (HEADER + "Ziel,min,max,min\n" + BODY, "skip rows 2"),
    "shares": (HEADER + "poids,0.5,0.3,0.2\n" + BODY, "skip rows 2"),
    "percent": (HEADER + BODY + "peso,50%,30%,20%\n", "skip rows 6"),
    "points": (HEADER + BODY + "Weight,5,3,2\n", "skip rows 6"),
    "thresholds": (HEADER + BODY + "i,20,2,1\nj,90,9,6\nk,.5,.3,.2\n", "skip rows 6..8"),
    "both ends": (HEADER + "t,-1,1,-1\n" + BODY + "k,.5,.3,.2\n", "skip rows 2, 7"),
    "sum": (HEADER + BODY + "Summe,3820,233,181\n", "skip rows 6"),
    "extremes": (HEADER + BODY + "beste,780,71,35\n", "skip rows 6"),
    "second table": (HEADER + BODY + "\nScaled,,,\n" + HEADER + BODY, "skip rows 7..12"),
    "new page": (HEADER + BODY.replace("Fir", HEADER + "Fir"), "skip rows 4"),
    "no header": (BODY, "no header"),
    "transposed": (TURNED, "transposed"),
}


@pytest.mark.parametrize("save", [str, as_workbook])
@pytest.mark.parametrize("layout", ODD)
def test_the_error_gives_the_clause_that_mends_it(layout, save):
    text, clause = ODD[layout]
    refused = check(save(text))
    assert refused.spec is None
    assert any(f"`{clause}`" in each.hint for each in refused.diagnostics)
    assert_clean(check(save(text), clause))


def test_rows_count_as_in_a_spreadsheet_where_a_cell_has_a_line_break():
    text = HEADER + '"in\nwords",low,high,low\nk,.5,.3,.2\n' + BODY
    assert "`skip rows 2..3`" in check(text).diagnostics[0].hint
    assert_clean(check(text, "skip rows 2..3"))


@pytest.mark.parametrize(
    ("row", "clauses"),
    [
        ("q,20,2,1", ""),
        ("gain,0,1,0", ""),
        ("Scale,0-2000,0-100,0-100", ""),
        ("k,.5,.3,.2", "header row 1"),
    ],
)
def test_a_doubtful_row_is_read_with_a_warning(row, clauses):
    checked = check(f"{HEADER}{BODY}{row}\n", clauses)
    assert len(checked.spec.points) == 5
    assert [(each.code, each.span.line) for each in checked.diagnostics] == [("summary-row", 6)]


@pytest.mark.parametrize("row", ["Total,3820,,", "k,.6,,.4"])
def test_gaps_do_not_hide_such_a_row(row):
    (error,) = check(f"{HEADER}{BODY}{row}\n", "missing unknown").diagnostics
    assert (error.code, error.severity) == ("summary-row", "error")


def test_weights_add_up_over_the_columns_that_the_spec_leaves_out():
    text = "name,x,y,z\nA,1,5,2\nB,4,1,3\nC,3,3,5\nk,.4,.35,.25\n"
    (error,) = check(text, criteria="criterion x free\ncriterion y free\n").diagnostics
    assert error.span.line == 5


def test_doing_nothing_is_an_alternative():
    text = "name,x,y\nNothing,0,1\nMend,120,3\nSwap,480,2\nHire,300,4\n"
    assert check(text, criteria="criterion x free\ncriterion y free\n").diagnostics == ()


def test_a_heading_is_no_alternative_with_unknown_values():
    (error,) = check(HEADER + "Centre,,,\n" + BODY, "missing unknown").diagnostics
    assert (error.code, "`skip rows 2`" in error.hint) == ("empty-cell", True)
    assert check(HEADER + "Ash,?,?,?\nBox,,n/a,40\n" + BODY, "missing unknown").diagnostics == ()


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, shape: rng.integers(1, 6, shape),
        lambda rng, shape: rng.integers(0, 101, shape),
        lambda rng, shape: rng.integers(-1, 2, shape),
        lambda rng, shape: rng.random(shape).round(2),
        lambda rng, shape: rng.dirichlet(np.ones(shape[1]), shape[0]).round(2),
        lambda rng, shape: (
            rng.lognormal(0, 0.6, shape) * 10 ** rng.integers(0, 5, shape[1])
        ).round(1),
    ],
)
def test_ordinary_tables_pass(draw):
    rng = np.random.default_rng(5)
    for _ in range(40):
        values = draw(rng, (rng.integers(3, 15), rng.integers(2, 7)))
        values = values[np.argsort(values.sum(axis=1))]
        titles = [f"c{column}" for column in range(values.shape[1])]
        rows = [["name", *titles], *([f"r{at}", *map(str, row)] for at, row in enumerate(values))]
        criteria = "".join(f"criterion {title} increasing\n" for title in titles)
        assert check("\n".join(map(",".join, rows)), criteria=criteria).spec, rows


def test_a_block_beside_the_table_is_not_its_header():
    side = [",,,,,", ",,,,,", ",,scaled,price,area,noise", *[",,x,0.1,0.2,0.3"] * 3]
    rows = [*(HEADER + BODY).splitlines(), ",,,"]
    assert_clean(check("\n".join(map("".join, zip(rows, side, strict=True)))))


def test_a_second_table_beside_the_first_is_never_paired_by_position():
    def beside(names):
        side = ["flat,rank", *(f"{name},{rank}" for rank, name in enumerate(names))]
        return "\n".join(map(",,".join, zip((HEADER + BODY).splitlines(), side, strict=True)))

    ranking = "\nprefer lowest rank"
    assert check(beside(NAMES), ranking).spec.statement_text(0) == "Elm > Oak"
    assert check(beside(NAMES[::-1]), ranking).spec is None
    assert check(beside(NAMES[::-1])).spec.points.names == NAMES
    assert [each.code for each in check(beside("ABCD")).diagnostics] == ["second-table"]


def test_a_stated_header_row_picks_the_second_table():
    assert_clean(check(HEADER + "Elm,1,2,3\nOak,2,1,3\n\n" + HEADER + BODY, "header row 5"))


@pytest.mark.parametrize(
    ("clauses", "code"),
    [
        *[(f"header row {row}", "no-such-row") for row in (0, 9, 1.5, "1 skip rows 1")],
        ("skip rows 3..2", "no-such-row"),
        ("no header header row 1", "misplaced-clause"),
        *[(f'encoding "{name}"', "not-text") for name in ("klingon", "rot13", "utf-32", "")],
    ],
)
def test_wrong_clauses(clauses, code):
    assert [each.code for each in check(HEADER + BODY, clauses).diagnostics] == [code]


def test_errors_and_quotes_point_into_a_transposed_file():
    (error,) = check(TURNED.replace("71", "big"), "transposed").diagnostics
    assert (error.span.line, error.span.column) == (3, 9)
    spec = check("Flats\n" + TURNED + "rank,1,2,3,4\n", "transposed\nprefer lowest rank").spec
    assert (spec.points.names, set(spec.statements.table_line)) == (NAMES, {2})


def test_an_encoding_is_named_or_the_assumed_one_is_told():
    data = (HEADER + BODY.replace("Oak", "Dąb")).encode("cp1250")
    assert check(data, 'encoding "cp1250"').spec.points.names[1] == "Dąb"
    (warning,) = check(data).diagnostics
    assert (warning.code, warning.span.line) == ("assumed-encoding", 3)


@pytest.mark.parametrize(
    ("ranks", "relations"),
    [
        ("1 =2 2= 4", ">~>"),
        ("1st T2 T-2 #4", ">~>"),
        ("1 2-3 2–3 4+", ">~>"),
        ("1 2 3-4 3..4", ">>~"),
        ("1 2-4 3 5", None),
    ],
)
def test_published_ranks(ranks, relations):
    rows = zip((HEADER + BODY).splitlines(), ["rank", *ranks.split()], strict=True)
    spec = check("\n".join(map(",".join, rows)), "\nprefer lowest rank").spec
    assert relations == (spec and "".join(spec.statement_text(at).split()[1] for at in range(3)))


def test_names_come_from_their_column_when_the_first_has_ties():
    text = "rank,x,name\n1,3,A\n1,2,B\n"
    checked = check(text, criteria="criterion x free\n")
    assert (checked.spec.points.names, checked.diagnostics) == (("A", "B"), ())


@pytest.mark.parametrize(
    ("cells", "unit", "values"),
    [
        ("8GB|16 gb|4", "GB", [8, 16, 4]),
        ("EUR 1,200.5|80 EUR", "EUR", [1200.5, 80]),
        ("$1,400|$950", "$", [1400, 950]),
        ("8GB|1TB", "GB", None),
        ("5 ms|3 m", "ms", None),
        ("$5|€4", "$", None),
    ],
)
def test_units_in_cells(cells, unit, values):
    rows = "".join(f"r{at}\t{cell}\t7.5\n" for at, cell in enumerate(cells.split("|")))
    criteria = f'criterion x increasing unit "{unit}"\ncriterion y free\n'
    spec = check(f"name\tx\ty\n{rows}", criteria=criteria).spec
    assert values == (spec and spec.points.values[:, 0].tolist())


@pytest.mark.parametrize("style", ["[h]:mm:ss", "h:mm", "yyyy-mm-dd"])
@pytest.mark.parametrize("value", [1e20, -1e20, 1e10, 3e6])
def test_a_time_too_large_for_a_calendar_is_no_crash(style, value):
    book = openpyxl.load_workbook(io.BytesIO(as_workbook(HEADER + BODY)))
    book.active["B3"], book.active["B3"].number_format = value, style
    book.save(stream := io.BytesIO())
    checked = check(stream.getvalue())
    assert checked.spec is None or checked.spec.points.values[1, 0] == value


def test_dots_in_a_path_lead_out_of_a_links_target(tmp_path):
    (tmp_path / "real" / "specs").mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "real" / "specs")
    (tmp_path / "real" / "t.csv").write_text(HEADER + BODY)
    (tmp_path / "t.csv").write_text(HEADER + "Other,1,2,3\n")
    (tmp_path / "link" / "s.pref").write_text(CRITERIA + 'alternatives from "../t.csv"')
    assert_clean(check_file(tmp_path / "link" / "s.pref"))


def test_score_takes_the_clauses_as_options(tmp_path):
    spec, table = tmp_path / "s.pref", tmp_path / "t.csv"
    table.write_text(HEADER + BODY)
    spec.write_text(CRITERIA + 'alternatives from "t.csv"\nprefer Oak > Fir\nmodel m = uta\n')
    plain = cli("score", spec, table, "--csv", "-").out
    for text, clause in ODD.values():
        (other := tmp_path / "other.csv").write_text(text)
        option = re.search(r"`(--[^`]+)`", cli("score", spec, other).err)[1]
        assert cli("score", spec, other, "--csv", "-", *option.split()).out == plain, clause
    other.write_bytes((HEADER + "Dąb,,50,40\n").encode("cp1250"))
    assert "cp1252" in cli("score", spec, other, "--missing", "unknown").out
    assert "Dąb" in cli("score", spec, other, "--missing", "unknown", "--encoding", "cp1250").out
    with pytest.raises(prefdsl.InputError, match="only a file"):
        prefdsl.load(spec).model().evaluate(VALUES, skip_rows="2")


@pytest.mark.parametrize(
    ("rows", "is_doubted"),
    [
        ("Gewicht,3,5,2\nA,4,3,5\nB,2,5,4\nC,5,2,3\n", True),
        ("A,4,3,5\nB,2,5,4\nC,5,2,3\nPondération,3,5,2\n", True),
        ("Points,3,5,2\nA,4000,3,50\nB,2500,5,40\nC,5100,2,30\n", True),
        ("D,3,5,2\nA,4,3,5\nB,2,5,4\nC,5,2,3\n", False),
        ("Cheap,3,5,20\nA,4000,3,50\nB,2500,5,40\nC,5100,2,30\n", False),
    ],
)
def test_weights_in_points_get_a_warning_and_no_refusal(tmp_path, rows, is_doubted):
    (tmp_path / "t.csv").write_text(f"name,x,y,z\n{rows}", encoding="utf-8")
    criteria = "".join(f"criterion {name} increasing\n" for name in "xyz")
    spec = prefdsl.loads(f'{criteria}alternatives from "t.csv"', file=tmp_path / "s.pref")
    assert len(spec.alternatives) == 4
    assert any("skip rows" in each.hint for each in spec.warnings) == is_doubted
