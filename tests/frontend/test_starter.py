from pathlib import Path

import numpy as np
import pytest
from published_tables import TABLES

import prefdsl
from prefdsl.frontend.formatter import format_text
from prefdsl.frontend.loader import check_file, check_text
from prefdsl.frontend.starter import starter_spec
from prefdsl.ir.diagnostics import InputError


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(table):
        (tmp_path / "my table.csv").write_text(table, encoding="utf-8")
        text = starter_spec("my table.csv")
        assert format_text(text, "s") == text
        assert all("GUESS" in row for row in text.splitlines() if row.startswith("criterion"))
        return text, check_text(text, "s").spec

    return run


def directions(spec):
    return {criterion.name: criterion.direction for criterion in spec.criteria}


def test_a_ranked_table(start):
    text, spec = start(
        "Hotels, 2024\n\nHotel;Price (€);x;Comfort;Town;Pool;Gym;Rank\n"
        "A;99,5;1;good;Nice;1;2;1\nB;120;2;basic;Rome;1;;2\nC;80;4;luxury;Oslo;1;3;3\n"
    )
    assert directions(spec) == {"Price (€)": -1, "x": -1, "Comfort": 1, "Gym": -1}
    assert spec.criteria[2].levels == ("basic", "good", "luxury")
    assert spec.statement_text(0) == "A > B"
    assert "missing unknown" in text and "`Pool` is left out" in text


def test_classes_follow_the_directions_that_names_give(start):
    _, spec = start("id,cost,x,class\n1,9,8,drop\n2,5,4,watch\n3,1,2,keep\n4,2,1,keep\n")
    assert spec.classes == ("drop", "watch", "keep")
    assert directions(spec) == {"cost": -1, "x": -1}


def test_names_need_not_come_first(start):
    assert start("size,model\n1,A\n2,B\n")[1].points.names == ("A", "B")
    assert start("size,x\n1,4\n2,3\n")[1].points.names == ("1", "2")


def test_a_table_of_pairs(start):
    _, spec = start("person,rejected_price,chosen_price\n1,5,4\n2,7,3\n")
    assert (spec.groups, spec.statement_text(1)) == (("1", "2"), "(3) > (7)")


def test_a_title_cannot_add_statements(start):
    _, spec = start('name,"x"" free\nprefer A > B #",y\nA,1,2\nB,2,1\n')
    assert (len(spec.criteria), len(spec.statements)) == (2, 0)


@pytest.mark.parametrize("table", ["", "name,price\n", "name,note\nA,new\nB,old\n"])
def test_a_table_with_nothing_to_use(start, table):
    with pytest.raises(InputError, match=r"^my table\.csv:1: "):
        start(table)


def test_a_column_of_percentages_gets_its_unit(start):
    _, spec = start("name,share\nA,12%\nB,7.5%\n")
    assert (spec.criteria[0].unit, spec.points.values[:, 0].tolist()) == ("%", [12, 7.5])


def test_the_suppliers_example_is_guessed_as_its_spec_has_it(start):
    example = Path(__file__).parents[2] / "examples" / "suppliers.pref"
    written = check_file(example).spec
    _, guessed = start(example.with_suffix(".csv").read_text(encoding="utf-8"))
    assert (guessed.classes, directions(guessed)) == (written.classes, directions(written))


def test_a_direction_is_guessed_with_the_other_columns_held_fixed(start):
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    toll, comfort = x + 0.5 * rng.normal(size=300), rng.normal(size=300)
    ranks = np.argsort(np.argsort(-(2 * x - toll - comfort)))
    assert np.corrcoef(toll, -ranks)[0, 1] > 0.3
    rows = "".join(f"{a},{b},{c},{d}\n" for a, b, c, d in zip(x, toll, comfort, ranks, strict=True))
    text, spec = start(f"x,toll,comfort,rank\n{rows}")
    assert directions(spec) == {"x": 1, "toll": -1, "comfort": -1}
    assert "against the name" in text


@pytest.mark.parametrize("shape", TABLES)
def test_a_published_table_gives_a_spec_that_says_what_it_does(start, shape):
    table = TABLES[shape]
    text, spec = start(table.text)
    assert "|".join(spec.points.names) == table.names
    assert "|".join("=+-"[each.direction] + each.name for each in spec.criteria) == table.criteria
    assert len(spec.statements) == table.statements
    loaded = prefdsl.loads(text)
    assert all(result.answer for result in loaded.run().results)
    if table.weights:
        lows, highs, signs = np.array([(c.low, c.high, c.direction) for c in spec.criteria]).T
        shares = (spec.points.values - np.where(signs > 0, lows, highs)) / (highs - lows) * signs
        scores = loaded.model().score(spec.points.values)
        assert scores == pytest.approx(shares @ table.weights / 100, abs=1e-6)


@pytest.mark.parametrize(
    ("table", "line"),
    [
        ("name,x,y\nA,1,5\nA,2,4\nB,3,3\nC,4,1\nD,5,2\nE,6,7\nF,7,9\nG,9,8\nH,8,0\nI,0,6\n", 3),
        ("Offers\nname,price,price\nA,1,2\nB,2,1\n", 2),
        ("task,price,chosen\n1,5,1\n1,4,1\n2,3,0\n2,6,1\n", 1),
        ("choice,A_price,A_time,B_price,B_time\nA,1,2,2,1\nB,3,1,2,2\n", 1),
        ("choice,price1,price2\n1,5,6\n2,4,3\nnone,9,8\n", 4),
    ],
)
def test_errors_point_into_the_table(start, table, line):
    with pytest.raises(InputError) as raised:
        start(table)
    spans = {(each.span.file, each.span.line) for each in raised.value.diagnostics}
    assert spans == {("my table.csv", line)}


def test_weights_under_a_label_in_another_language(start):
    text, spec = start("Anbieter,x,y,z\nGewicht,3,5,2\nA,4,3,5\nB,2,5,4\nC,5,2,3\n")
    assert spec.points.names == ("A", "B", "C")
    assert "weight y = 50%" in text


def test_people_borrow_strength_so_one_who_saw_one_fare_gets_no_warning(start):
    rows = "1,30,40,5,5,A\n1,45,35,5,5,B\n2,30,40,9,4,B\n2,50,20,6,7,B\n"
    text, spec = start("person,time_A,time_B,fare_A,fare_B,choice\n" + rows)
    assert [model.kind for model in spec.models] == ["bayes"]
    assert not check_text(text, "s").diagnostics
    (warning,) = check_text(text.replace("= bayes", "= uta"), "s").diagnostics
    assert warning.code == "constant-criterion"
