from concurrent.futures import ThreadPoolExecutor

import pytest
from shell_tools import BASE, cli, write

import prefdsl

CHOICES = {1: "AB", 2: "BA", 3: "AB BA", 4: "AB", 5: "CA AC", 6: "AD DA", 7: "DB BD"}


@pytest.fixture
def path(tmp_path):
    rows = [f"{who},{a},{b}\n" for who, pairs in CHOICES.items() for a, b in pairs.split()]
    write(tmp_path / "choices.csv", "".join(["who,better,worse\n", *rows]))
    statements = 'prefer better > worse from "choices.csv" per who\n'
    queries = "model m = cone\nquery conflicts\nquery compare A, D\n"
    return write(tmp_path / "spec.pref", BASE.replace("prefer A > B\n", statements) + queries)


def test_one_groups_conflict_keeps_the_answers_of_the_others(path):
    done = cli("run", path, "--json")
    compared = [one for one in done.json["results"] if one["query"] == "compare"]
    assert done.status == 2
    assert {one["group"]: one["verdict"] for one in compared} == {"1": ">", "2": "<", "4": ">"}
    assert [one["groups"] for one in done.json["diagnostics"]] == [["3"], ["5"], ["6"], ["7"]]


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_jobs_change_nothing(path, form):
    alone, spread = cli("run", path, *form), cli("run", path, *form, "--jobs", 2)
    assert (alone.status, alone.out) == (spread.status, spread.out)


def test_any_executor_will_do(path):
    spec, seen = prefdsl.load(path), []
    with ThreadPoolExecutor(2) as pool:
        run = spec.run(executor=pool, progress=lambda *step: seen.append(step))
    assert run.to_dict() == spec.run().to_dict()
    assert seen[-1] == ("groups", 7, 7)


def test_many_groups_get_a_table_and_a_summary(path):
    done = cli("run", path)
    assert "Consistent: no in 4 groups; yes in 3 groups" in done.out
    assert "Verdict: > in 2 groups; < in 1 group" in done.out
    assert "7 groups: 3 answered every query, 4 did not" in done.out
    assert "1 more like these" in done.err


def test_one_group_can_be_picked(path):
    done = cli("run", path, "--group", 2)
    assert (done.status, "D is better than A" in done.out) == (0, True)
    assert prefdsl.load(path).model(group=2).compare("A", "D").verdict == "<"
    with pytest.raises(prefdsl.InputError, match="7 groups"):
        prefdsl.load(path).model()
