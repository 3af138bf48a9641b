"""Tables as people save them give the clean file's values, or a message at the cell."""

import io
import random
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

import prefdsl
from prefdsl.frontend.files import decode
from prefdsl.frontend.loader import check_text
from prefdsl.frontend.points import entries_of
from prefdsl.ir.diagnostics import InputError

CRITERIA = "criterion price decreasing\ncriterion fuel_use decreasing\n"
CLEAN = "name,price,fuel_use\nCitroën,1200.5,4.5\nNA,950,6\n007,15000,-0.25\n"
NAMES = ("Citroën", "NA", "007")
VALUES = [[1200.5, 4.5], [950, 6], [15000, -0.25]]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def check(data, clause="", criteria=CRITERIA):
    data = data.encode() if isinstance(data, str) else data
    return check_text(f'{criteria}alternatives from "t" {clause}', "s", read=lambda _: data)


def assert_clean(checked):
    assert checked.diagnostics == ()
    assert (checked.spec.points.names, checked.spec.points.values.tolist()) == (NAMES, VALUES)


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


ROWS = [["name", "price", "fuel_use"], *([n, *v] for n, v in zip(NAMES, VALUES, strict=True))]
SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": SEMICOLONS,
    "semicolons and points": CLEAN.replace(",", ";"),
    "sep line": "sep=;\r\n" + SEMICOLONS,
    "grouped": SEMICOLONS.replace("1200", "1.200").replace("15000", "15.000"),
    "grouped by commas": CLEAN.replace("1200.5", '"1,200.5"').replace("15000", '"15,000"'),
    "grouped by spaces": SEMICOLONS.replace("1200", "1\u202f200").replace("15000", "15 000"),
    "currency": SEMICOLONS.replace("1200,5", "1200,50 €").replace("950", "€ 950"),
    "accounting": CLEAN.replace("-0.25", "(0.25)"),
    "typographic minus": CLEAN.replace("-", "−"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "windows": SEMICOLONS.replace("\n", "\r\n").encode("cp1252"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "header case": CLEAN.replace("name,price,fuel_use", "Name, PRICE ,Fuel Use"),
    "title": "Cars by price, 2024\n\nprice,in euros,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,\n\n"),
    "empty columns": "".join(f",{row},,\n" for row in CLEAN.split()),
    "spaces and quotes": CLEAN.replace("NA,950", ' "NA" , "950"'),
    "row numbers": ",name,price,fuel_use\n"
    + "".join(f"{i},{r}\n" for i, r in enumerate(CLEAN.split()[1:])),
    "xlsx": workbook(
        notes=[["Prices of 2024"]], cars=[["Cars"], [], *([None, *row] for row in ROWS)]
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_saved_forms(form):
    encoding = {"windows": 'encoding "cp1252"', "unicode text": 'encoding "utf-16"'}.get(form, "")
    assert_clean(check(SAVED[form], encoding))
    if encoding:
        checked = check(SAVED[form])
        assert checked.spec.points.names == NAMES
        assert [encoding[10:-1] in each.message for each in checked.diagnostics] == [True]


def test_decimal_commas_in_an_inline_table():
    assert_clean(check_text(CRITERIA + f"alternatives {{\n{SEMICOLONS.replace(';', ' ')}}}", "s"))


@pytest.mark.parametrize(
    ("text", "code", "line", "column"),
    [
        ('name,price,fuel_use\nA,"1,234",0.5\nB,2,1', "ambiguous-number", 2, 3),
        ("name;price;fuel_use\nA;1,234;5\nB;2;1", "ambiguous-number", 2, 3),
        ("name;price;fuel_use\nA;1.234;0,5\nB;2;1", "ambiguous-number", 2, 3),
        ("name\tprice\tfuel_use\nA\t999\t5\nB\t1.299\t1", "ambiguous-number", 3, 3),
        ("name,price,fuel_use\nA,€950,5\nB,€1.200,1", "ambiguous-number", 3, 3),
        ('name,price,fuel_use\n"A\nB",1,2\n"C,D",3,', "empty-cell", 4, 9),
        ("name,price,fuel_use\nA,1,5,2\nB,2,1", "ragged-row", 2, 1),
        ("name,price,fuel_use,rank\nA,1,5\nB,2,1,1", "ragged-row", 2, 1),
        ('name,price,fuel_use,note\nA,1,5,"new\nB,2,1,old', "unclosed", 2, 1),
        ("name,price,fuel_use\nA,$1,5\nB,€2,1", "not-a-number", 3, 3),
        ("name,price,fuel_use\nA,1,5\nB,2,1\nTotal,3,6", "summary-row", 4, 1),
        ("name,price,fuel_use\nA,1,5\nB,2,1\nMean:,1.5,3\nCount,2,2", "summary-row", 4, 1),
        ("name,price,fuel_use\nTotal,3,6\nA,1,5\nB,2,1", "summary-row", 2, 1),
        ("name,price,fuel_use\nWeight,0.6,0.4\nA,1,5\nB,2,1", "summary-row", 2, 1),
        ("name,price,fuel_use\nA,1,5\nB,2,1\nWeights (%),70,30", "summary-row", 4, 1),
        ("name,price,fuel_use\nA,5%,5\nB,12%,1", "ambiguous-number", 3, 3),
        ("name,price,fuel_use\nA,1,5\n,2,1", "empty-cell", 3, 1),
        *[
            (f"name,price,fuel_use\nA,{cell},5", "not-a-number", 2, 3)
            for cell in ("nan", "-inf", "1_0", "1.2.3", "1 2", "5%5", "5%%", "$5%")
        ],
        *[
            (f"name,price,fuel_use\nA,{cell},5", "number-size", 2, 3)
            for cell in ("1e308", "1e-999999", "9" * 200)
        ],
    ],
)
def test_refusals_point_at_the_cell(text, code, line, column):
    checked = check(text)
    assert checked.spec is None
    assert [(d.code, d.span.line, d.span.column) for d in checked.diagnostics] == [
        (code, line, column)
    ]


@pytest.mark.parametrize(
    ("other", "clause", "value"),
    [
        ("0,5", "", 1.234),
        ("5", "decimal comma", 1.234),
        ("5", "decimal point", 1234),
        ("1,000.5", "", 1234),
    ],
)
def test_what_settles_an_ambiguous_number(other, clause, value):
    spec = check(f"name;price;fuel_use\nA;1,234;{other}", clause).spec
    assert spec.points.values[0, 0] == value


@pytest.mark.parametrize(
    "rows", ["A,1.125,5\nB,2,1", "A,1.125,0.5\nB,200,1", "A,1.125,5\nB,200.5,1"]
)
def test_a_point_is_decimal_unless_its_column_speaks_against_that(rows):
    assert check(f"name,price,fuel_use\n{rows}").spec.points.values[0, 0] == 1.125


def test_a_declared_decimal_comma_makes_points_group():
    assert check("name;price;fuel_use\nA;1.234;5", "decimal comma").spec.points.values[0, 0] == 1234


def test_names_in_a_later_column():
    text = "price,name,fuel_use\n1,A,5\n2,B,1"
    assert [each.code for each in check(text).diagnostics] == ["unused-names"]
    assert check(text, "named by name").spec.points.names == ("A", "B")


def test_a_firm_called_total_is_an_alternative():
    assert check("name,price,fuel_use\nA,1,5\nB,2,1\nTotal,7,2").diagnostics == ()


@pytest.mark.parametrize(
    ("cells", "is_decimal"),
    [
        ("100 99.125 87.375", True),
        ("120 9.125 7 0", True),
        ("950 1.234 0", False),
        ("100 80.000", False),
    ],
)
def test_a_point_among_whole_numbers_is_decimal_unless_it_looks_like_thousands(cells, is_decimal):
    rows = "".join(f"n{cell},{cell}\n" for cell in cells.split())
    checked = check(f"name,x\n{rows}", criteria="criterion x free\n")
    if is_decimal:
        assert checked.spec.points.values[:, 0].tolist() == list(map(float, cells.split()))
    else:
        assert [each.code for each in checked.diagnostics] == ["ambiguous-number"]


def test_long_whole_numbers_in_a_workbook_keep_their_digits():
    rows = [["name", "x"], [1234567890123456, 1], [1234567890123457, 2]]
    names = check(workbook(one=rows), criteria="criterion x free\n").spec.points.names
    assert names == ("1234567890123456", "1234567890123457")


@pytest.mark.parametrize("column", range(5))
def test_a_formula_that_was_never_calculated_is_no_empty_cell(column):
    rows = [["name", "x", "rank", "kind", "note"], *([f"n{i}", i, i, "van", 0] for i in range(3))]
    rows[2][column] = "=1+1"
    checked = check(
        workbook(one=rows), "where kind = van\nprefer lowest rank", "criterion x free\n"
    )
    found = [(d.span.line, d.span.column, "calculated" in d.message) for d in checked.diagnostics]
    assert found == [(3, column + 1, True)] * (column < 4)


@pytest.mark.parametrize(
    ("cell", "statements"),
    [
        ('t="str"><f>""</f><v></v>', 1),
        ('t="str"><f>""</f><v/>', 1),
        ("><f>1+2</f><v>3</v>", 2),
        ('t="str"><f>1+2</f>', None),
    ],
)
def test_a_calculated_formula_is_read_by_its_result(cell, statements):
    rows = [["name", "x", "rank"], ["A", 3, 1], ["B", 2, 2], ["C", 1, "=0"]]
    source = zipfile.ZipFile(io.BytesIO(workbook(one=rows)))
    with zipfile.ZipFile(data := io.BytesIO(), "w") as copy:
        for name in source.namelist():
            xml = re.sub('<c r="C4".*?</c>', f'<c r="C4" {cell}</c>', source.read(name).decode())
            copy.writestr(name, xml)
    spec = check(data.getvalue(), "\nprefer lowest rank", "criterion x free\n").spec
    assert (spec and len(spec.statements)) == statements


def test_series_without_labels_go_by_order():
    rows = [pd.Series(row) for row in VALUES]
    assert entries_of(rows, check(CLEAN).spec.criteria).points.values.tolist() == VALUES


def test_a_level_or_a_class_called_average_is_no_summary():
    criteria = "criterion x increasing levels poor < average < good\n"
    data = "name,x,class\nA,poor,bad\nB,good,fine\nC,average,average"
    assert check(data, criteria=criteria).diagnostics == ()


def test_the_noise_of_a_formula_breaks_no_tie():
    data = workbook(one=[["name", "x", "score"], ["A", 1, 0.3], ["B", 2, 0.3000000000000001]])
    spec = check(data, "\nprefer highest score", "criterion x free\n").spec
    assert spec.statement_text(0) == "A ~ B"


@pytest.mark.parametrize("key", ["./t", "data/t"])
def test_a_frame_stands_in_under_the_path_of_its_file(key):
    text = CRITERIA + 'alternatives from "t"'
    assert_clean(check_text(text, "data/s", tables={key: COLUMNS}))


def test_a_column_serves_one_criterion():
    checked = check("name,a_b\nA,1", criteria="criterion a_b free\ncriterion ab free\n")
    assert [each.code for each in checked.diagnostics] == ["missing-column"]


def test_workbooks():
    twice = workbook(old=[ROWS[0], ["A", 1, 2]], new=ROWS)
    assert check(twice).diagnostics[0].code == "which-sheet"
    assert_clean(check(twice, "sheet New"))
    assert check(twice[:-50]).diagnostics[0].code == "unreadable-file"
    mixed = check(workbook(cars=[ROWS[0], [7, 1.125, "4,5"]])).spec.points
    assert (mixed.names, mixed.values.tolist()) == (("7",), [[1.125, 4.5]])
    (empty,) = check(workbook(cars=[[], ROWS[0], ["A", None, 1]])).diagnostics
    assert (empty.code, empty.span.line, empty.span.column) == ("empty-cell", 3, 2)


def test_merged_and_failed_cells_are_not_taken_for_empty():
    book = openpyxl.Workbook()
    for row in [["name", "x", "rank"], ["A", 1, 1], ["B", 2, None], ["C", 3, 2]]:
        book.active.append(row)
    book.active.merge_cells("C2:C3")

    def ranked():
        book.save(stream := io.BytesIO())
        return check(stream.getvalue(), "\nprefer lowest rank", "criterion x free\n")

    spec = ranked().spec
    assert [spec.statement_text(index) for index in range(2)] == ["A ~ B", "B > C"]
    book.active["C4"] = "#REF!"
    assert ranked().diagnostics[0].message == "`#REF!` under `rank` is not a number"


def long_workbook(ending=b""):
    """12,000 rows in over 9 MB of XML, most of it spaces. `ending` follows the last row."""
    row = b'<row r="%d">' + b"<c><v>%d</v></c>" * 5 + b" " * 690 + b"</row>"
    rows = b"".join(row % (n + 2, n, n, n % 7, n % 2, n // 11_990) for n in range(12_000))
    short = zipfile.ZipFile(io.BytesIO(workbook(long=[[*ROWS[0], "odd", "late"]])))
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as long:
        for name in short.namelist():
            end = b"</row></sheetData>"
            long.writestr(name, short.read(name).replace(end, end[:6] + rows + ending + end[6:]))
    return stream.getvalue()


def test_a_long_workbook_is_refused_from_its_top():
    asking = "\nmodel m = cone\nquery dominance\nprefer 11991 > 11993"
    assert len(check(long_workbook(), "where late = 1" + asking).spec.points.names) == 10
    # Only a reader that goes on to the end meets this cell.
    far = long_workbook(b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>')
    assert "cells" in check(far, "where late = 1" + asking).diagnostics[0].message
    for clause in "", "where odd = 1":
        (refusal,) = check(far, clause + asking).diagnostics
        assert "judges every pair" in refusal.message


def test_a_far_cell_does_not_fill_the_memory():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(stream := io.BytesIO())
    assert check(stream.getvalue()).diagnostics[0].code == "too-large"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_short_lists_of_accented_names_decode(encoding):
    words = ["Café", "Zürich", "São", "Ærø", "Škoda", "€", "ÉÉ", "“x”", "½", "m²", "à", "Plaza"]
    words += [] if encoding == "cp1252" else ["東京", "Москва", "हिन्दी", "😀", "Łódź"]
    rng = random.Random(2)
    for _ in range(300):
        text = ";1\n".join(rng.choices(words, k=rng.choice([1, 2, 3, 50])))
        assert decode(text.encode(encoding), "t") == text


COLUMNS = {"name": list(NAMES), "Price": [1200.5, 950, 15000], "fuel_use": [4.5, 6, -0.25]}


@pytest.mark.parametrize(
    "frame",
    [
        COLUMNS,
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).set_index("name"),
        pd.DataFrame(COLUMNS).convert_dtypes(),
        pd.DataFrame(COLUMNS).reindex([0, 9, 1, 2]),
        pd.DataFrame(COLUMNS).to_dict("records"),
        pl.DataFrame(COLUMNS, strict=False),
    ],
)
def test_frames(frame):
    assert_clean(check_text(CRITERIA + 'alternatives from "t"', "s", tables={"t": frame}))


def test_arrays_are_read_in_order_and_left_alone():
    criteria = check(CLEAN).spec.criteria
    array = np.array([[0.1, 2], [3, 4]], dtype=np.float32)
    points = entries_of(array, criteria).points
    assert (points.names, points.values.tolist()) == (("1", "2"), [[0.1, 2], [3, 4]])
    assert array.flags.writeable and not np.shares_memory(array, points.values)
    for wrong in [
        np.ones(2),
        np.ones((2, 3)),
        [[1, 2], [3]],
        [[1, np.nan]],
        [[1, np.inf]],
        5,
        "absent.csv",
        {"price": [1], "fuel_use": []},
    ]:
        with pytest.raises(InputError):
            entries_of(wrong, criteria)


@pytest.mark.parametrize(
    ("declared", "cells", "values"),
    [
        ('unit "%"', ("12%", "0,5 %", "0"), [12, 0.5, 0]),
        ("in -100..100", ("12%", "(3%)", "%7"), [12, -3, 7]),
        ("in 0..1", ("12%", "0.7%", "100%"), [0.12, 0.007, 1]),
        ('in 0..1 unit "%"', ("0.3%", "0.8%"), [0.3, 0.8]),
        ("", ("€1,200.50", "1 200", "-€3", "4 €"), [1200.5, 1200, -3, 4]),
        ("in 0..1", ("0.3%", "0.8%"), None),
        ("in 0..5", ("3%", "120%"), None),
        ('unit "%"', ("12%", "0.3"), None),
    ],
)
def test_a_percentage_is_read_only_where_the_criterion_shows_how(declared, cells, values):
    rows = "".join(f"r{index};{cell}\n" for index, cell in enumerate(cells))
    checked = check(f"name;x\n{rows}", criteria=f"criterion x increasing {declared}\n")
    if values is None:
        assert [each.code for each in checked.diagnostics] == ["ambiguous-number"]
    else:
        assert checked.spec.points.values[:, 0].tolist() == values


@pytest.mark.parametrize(("first", "codes"), [("Ann", ["summary-row"]), ("Total", [])])
def test_a_total_below_pairs_is_no_statement(first, codes):
    data = f"who,a_x,b_x\n{first},3,1\nBob,4,2\nTotal,7,3\n".encode()
    checked = check_text('criterion x free\nprefer a > b from "t"', "s", read=lambda _: data)
    assert [each.code for each in checked.diagnostics] == codes


@pytest.mark.parametrize(
    ("declared", "cell", "codes"),
    [
        ('in 0..100 unit "%"', 0.12, ["ambiguous-number"]),
        ('in 0..100 unit "%"', 12, []),
        ('in 0..1 unit "%"', 0.12, []),
        ("", 0.12, []),
    ],
)
def test_a_workbooks_stored_fraction_is_not_taken_for_percent(declared, cell, codes):
    data = workbook(one=[["name", "x"], ["A", cell], ["B", 0.05]])
    checked = check(data, criteria=f"criterion x increasing {declared}\n")
    assert [each.code for each in checked.diagnostics] == codes


def test_a_masked_cell_is_empty():
    criteria = check(CLEAN).spec.criteria
    assert entries_of(np.ma.array([[1.0, 2.0]]), criteria).points.values.tolist() == [[1, 2]]
    with pytest.raises(InputError, match="`fuel_use` has no value"):
        entries_of(np.ma.array([[1.0, 2.0]], mask=[[0, 1]]), criteria)


def test_a_frame_under_a_misspelt_name_is_not_passed_over_in_silence():
    text = f'{CRITERIA}alternatives from "t"'
    checked = check_text(text, "s", tables={"tt": {}}, read=lambda _: CLEAN.encode())
    assert [each.code for each in checked.diagnostics] == ["unused-table"]


def test_series_in_different_orders_are_not_paired_by_position():
    series = dict(pd.DataFrame(COLUMNS).items())
    text = 'criterion price decreasing\nalternatives from "t.csv"'
    assert prefdsl.loads(text, tables={"t.csv": series})
    series["Price"] = series["Price"][::-1]
    with pytest.raises(prefdsl.InputError, match="different indexes"):
        prefdsl.loads(text, tables={"t.csv": series})
