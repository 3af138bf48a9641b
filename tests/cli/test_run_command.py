import csv
import io
import json

import pytest
from shell_tools import BASE, FIRST_FREE_LINE, cli, python, write

import prefdsl
from prefdsl.compiler.settings import time_limit_error
from prefdsl.ir.catalog import MODEL_KINDS, QUERY_KINDS, queries_of

CYCLE = "prefer B > D > A\n"


@pytest.fixture
def spec(tmp_path):
    return lambda text, base=BASE: write(tmp_path / "spec.pref", base + text)


def every_query(kind):
    operands = {
        "pair": " A, E",
        "weights": " (2, 1)",
        "none": "",
        "alternative": " B",
        "criteria": " x, y",
    }
    return "".join(
        f"query {name}{operands[query.operands]}\n"
        for name, query in QUERY_KINDS.items()
        if name in queries_of(kind) and (kind, name) != ("rescale", "chances")  # It needs `within`.
    )


@pytest.mark.parametrize("kind", MODEL_KINDS)
def test_every_query_prints_as_json_text_csv_and_html(spec, kind):
    sorting = "classes bad < good\nassign C, B to bad\nassign A, D to good\nprefer B > C\n"
    path = spec(f"{sorting}model m = {kind}\n{every_query(kind)}expect A > B\nexpect A in good\n")
    run = prefdsl.load(path).run()
    assert run.exit_status == 0, run.diagnostics
    assert cli("run", path, "--json").out == json.dumps(run.to_dict()) + "\n"
    lines = [result.line for result in run.results]
    assert lines == sorted(lines)
    text = cli("run", path).out
    assert all(f"(line {line}, model m = {kind})" in text for line in lines)
    rows = list(csv.DictReader(io.StringIO(cli("run", path, "--csv", "-").out)))
    assert {int(row["line"]) for row in rows} == set(lines)
    assert all("<p" in (page := one._repr_html_()) or "<table" in page for one in run.results)


def test_a_failed_expectation_exits_with_1_and_shows_its_evidence(spec):
    path = spec("model m = cone\nexpect A > E\nexpect A > D\n")
    done = cli("run", path)
    assert done.status == 1
    assert "FAILED: expected A > E" in done.out
    assert "E wins" in done.out
    assert "1 passed, 1 failed" in done.out
    assert [one["passed"] for one in cli("run", path, "--json").json["results"]] == [False, True]


def test_one_models_conflict_keeps_the_other_answers_and_is_shown_once(spec):
    queries = "query rank using strict\nquery rank using lax\nquery best using strict\n"
    path = spec(f"{CYCLE}model strict = cone\nmodel lax = cone(conflicts = drop)\n{queries}")
    done = cli("run", path, "--json")
    assert done.status == 2
    assert [result["model"] for result in done.json["results"]] == ["lax"]
    assert [one["query"] for one in done.json["unanswered"]] == ["rank", "best"]
    assert len(done.json["diagnostics"]) == 1
    assert "Set aside to mend conflicts" in cli("run", path).out


def test_the_time_limit_leaves_unknown_and_exits_with_3(spec, monkeypatch):
    def too_slow(model, query):
        raise time_limit_error()

    monkeypatch.setattr("prefdsl.compiler.queries.answering.answer", too_slow)
    path = spec("model m = cone\nquery compare A, E\nquery dominance\nexpect A > E\nquery fit\n")
    done = cli("run", path, "--json")
    compare, dominance, expect = done.json["results"]
    assert (done.status, compare["verdict"], expect["passed"]) == (3, "unknown", None)
    assert {verdict for _, verdict, _ in dominance["relations"]} == {"unknown"}
    (diagnostic,) = done.json["diagnostics"]
    assert (diagnostic["code"], diagnostic["line"]) == ("time-limit", FIRST_FREE_LINE + 1)
    assert "Unknown" in cli("run", path).out


def test_a_limit_of_no_time_never_gives_an_open_verdict(spec):
    done = cli("run", spec("model m = robust\nquery dominance\n"), "--json", "--time-limit", 0)
    assert done.status == 3
    assert "unknown" in {verdict for _, verdict, _ in done.json["results"][0]["relations"]}


def test_a_bug_is_no_traceback_and_costs_no_other_answer(spec, monkeypatch):
    monkeypatch.delenv("PREFDSL_DEBUG")
    monkeypatch.setattr("prefdsl.compiler.queries.rank.answer", lambda *_: 1 / 0)
    done = cli("run", spec("model m = cone\nquery rank\nquery best\n"), "--json")
    assert (done.status, done.codes) == (3, ["internal-error"])
    assert [result["query"] for result in done.json["results"]] == ["best"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["run"],
        ["rum", "FILE"],
        ["run", "FILE", "--jobs", "0"],
        ["run", "FILE", "--time-limit", "nan"],
        ["run", "FILE", "--time-limit", "soon"],
        ["run", "FILE", "--solver", "higs"],
        ["run", "FILE", "--solver", "pyomo:no_such_solver"],
        ["run", "FILE", "--query", "1"],
        ["run", "FILE", "--group", "7"],
        ["run", "FILE", "--csv", "-"],
        ["run", "FILE", "--frobnicate"],
        ["run", "no such file.pref"],
        ["run", "."],
        ["diff", "FILE"],
        ["check"],
    ],
    ids=" ".join,
)
def test_a_wrong_call_exits_with_2_and_still_prints_json(spec, arguments):
    path = spec("model m = cone\nquery rank\n")
    done = cli(*(path if word == "FILE" else word for word in arguments), "--json")
    assert (done.status, done.json["format"], done.json["results"]) == (2, 1, [])
    (diagnostic,) = done.json["diagnostics"]
    assert {"severity", "code", "message", "file", "line", "column"} <= set(diagnostic)


def test_a_diagnostic_shows_the_line_a_caret_a_hint_and_a_code(spec):
    done = cli("check", spec("prefer A > Cc\n", BASE.replace("  C   ", "  Ccc ")))
    title, where, source, caret, hint = done.err.strip().splitlines()
    assert done.status == 2
    assert title.startswith("error[")
    assert where.endswith(f"spec.pref:{FIRST_FREE_LINE}:12")
    assert caret.index("^^") == source.index("Cc")
    assert "Ccc" in hint


def test_check_goes_through_every_file(spec, tmp_path):
    bad = write(tmp_path / "bad.pref", "criterion x\n")
    done = cli("check", bad, spec("model m = cone\n"))
    assert done.status == 2
    assert "spec.pref is fine: 2 criteria, 5 alternatives, 1 statement" in done.out


def test_query_picks_lines(spec):
    path = spec("model m = cone\nquery rank\nquery best\n")
    done = cli("run", path, "--json", "--query", FIRST_FREE_LINE + 2)
    assert [result["query"] for result in done.json["results"]] == ["best"]


@pytest.mark.parametrize(
    ("command", "kind", "unwanted"),
    [
        ("check", "uta", "pyomo scipy matplotlib typer rich highspy clarabel prefdsl.compiler"),
        *[
            ("run", kind, "pyomo scipy matplotlib pandas pydantic multiprocessing")
            for kind in MODEL_KINDS
        ],
    ],
)
def test_a_command_loads_only_what_it_uses(spec, command, kind, unwanted):
    code = "import sys, prefdsl.cli; assert not prefdsl.cli.main(); print(*sys.modules)"
    done = python(code, command, spec(f"model m = {kind}\nquery rank\nquery compare A, E\n"))
    assert done.status == 0, done.err
    assert not set(done.out.splitlines()[-1].split()) & set(unwanted.split())
