import openpyxl
import pytest
from shell_tools import BASE, FIRST_FREE_LINE, cli, write

import prefdsl
from prefdsl.cli.commands import COMMANDS

MODELS = (
    "model fitted = uta(objective = error)\nmodel all = rescale\nquery compare A, E using all\n"
)


@pytest.fixture
def path(tmp_path):
    return write(tmp_path / "spec.pref", BASE + MODELS)


def test_help_names_every_command_and_each_has_its_own():
    overview = cli("--help")
    assert (overview.status, cli().status) == (0, 2)
    for name in COMMANDS:
        assert name in overview.out
        assert f"prefdsl {name}" in cli(name, "--help").out
    assert cli("--version").out.startswith("prefdsl 0.")


@pytest.mark.parametrize("form", ["ir", "pyomo", "lp", "mps", "nl", "sdpa"])
def test_compile_prints_what_it_would_write(path, form):
    words = "compile", path, "--model", "fitted", "--to", form
    assert cli(*words, "-o", path.parent / "out").status == 0
    assert cli(*words).out == (path.parent / "out").read_bytes().decode() != ""


def test_compile_takes_the_model_from_the_query(path):
    words = "compile", path, "--to", "pyomo"
    assert "def build_model" in cli(*words, "--query", FIRST_FREE_LINE + 2).out
    assert "uses `all`" in cli(*words, "--query", FIRST_FREE_LINE + 2, "--model", "fitted").err
    assert "--model" in cli(*words).err
    assert "--to takes" in cli("compile", path, "--to", "pdf").err


def test_fmt_checks_then_writes_and_goes_on_after_a_bad_file(path):
    write(path, path.read_text().replace("prefer A > B", "prefer   A>B"))
    before = path.read_text()
    assert (cli("fmt", "--check", path).status, path.read_text()) == (1, before)
    bad = write(path.parent / "bad.pref", "prefer >\n")
    assert (cli("fmt", bad, path).status, bad.read_text()) == (2, "prefer >\n")
    assert "prefer A > B" in path.read_text()
    assert cli("fmt", "--check", path).status == 0


def test_init_prints_a_spec_that_passes_check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "t.csv", "name,price,größe\na,1,2\nb,2,3\n")
    assert cli("check", write(tmp_path / "t.pref", cli("init", "t.csv").out)).status == 0


def test_report_writes_a_page(path):
    assert cli("report", path, "-o", path.parent / "out.html").status == 0
    assert "<svg" in (path.parent / "out.html").read_text(encoding="utf-8")


def test_report_refuses_a_conflict_that_no_query_meets(path):
    write(path, f"{BASE}prefer B > A\nmodel m = cone\n")
    done = cli("report", path, "-o", path.parent / "out.html")
    assert (done.status, "conflict" in done.err) == (2, True)


def test_solvers_lists_those_built_in():
    installed = {
        one["name"] for one in cli("solvers", "--json").json["results"] if one["installed"]
    }
    assert {"highs", "clarabel"} <= installed
    assert "highs" in cli("solvers").out


@pytest.mark.parametrize("cell", ["oops", "11"])
def test_an_error_in_a_table_to_score_quotes_its_line(tmp_path, cell):
    spec = write(tmp_path / "spec.pref", f"{BASE}model m = uta\n")
    done = cli("score", spec, write(tmp_path / "new.csv", f"name,x,y\nNew,{cell},2\n"))
    assert done.status == 2
    assert f"New,{cell},2" in done.err


def test_score_finds_the_names_and_needs_rows(tmp_path):
    spec = write(tmp_path / "spec.pref", f"{BASE}model m = margin\n")
    done = cli("score", spec, write(tmp_path / "new.csv", "y,x,Name\n1,2,New\n"), "--json")
    assert [row["name"] for row in done.json["results"][0]["scores"]] == ["New"]
    done = cli("score", spec, write(tmp_path / "new.csv", "x,y\n"), "--json")
    assert (done.status, done.codes) == (2, ["empty-table"])


def test_init_and_score_can_be_told_the_sheet_and_the_decimal_mark(tmp_path):
    book = openpyxl.Workbook()
    for title, top in (("old", "2,500"), ("new", "7,500")):
        sheet = book.create_sheet(title)
        for row in (["name", "x", "y"], ["P", top, 1], ["Q", "1", 2]):
            sheet.append(row)
    book.save(table := tmp_path / "t.xlsx")
    spec = write(tmp_path / "s.pref", f"{BASE}model m = margin\n")
    assert "--sheet" in cli("score", spec, table).err
    assert "--decimal" in cli("score", spec, table, "--sheet", "new").err
    settled = ("--sheet", "new", "--decimal", "comma")
    scores = cli("score", spec, table, *settled, "--json").json["results"][0]["scores"]
    expected = prefdsl.load(spec).model().score([[7.5, 1], [1, 2]])
    assert [row["score"] for row in scores] == expected.tolist()
    named = cli("score", spec, table, *settled, "--named-by", "y", "--json").json["results"][0]
    assert [row["name"] for row in named["scores"]] == ["1", "2"]
    started = prefdsl.loads(cli("init", table, *settled).out)
    assert started.ir.points.values[:, 0].tolist() == [7.5, 1]


def test_no_output_replaces_another_spec(tmp_path):
    spec, other = (
        write(tmp_path / name, f"{BASE}model m = uta\n") for name in ("a.pref", "b.pref")
    )
    assert cli("save", spec, "-o", other).status == 2
    assert other.read_text() == spec.read_text()


def test_a_table_in_the_place_of_a_spec_gets_one_error(tmp_path):
    done = cli("run", write(tmp_path / "t.csv", "name,x\nA,1\nB,2\n"), "--json")
    assert [each["hint"] for each in done.json["diagnostics"]] == [
        "`prefdsl init TABLE` prints one"
    ]
