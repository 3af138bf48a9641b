"""Many people: killed workers, the time limit, and Dask."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from shell_tools import BASE, python, write

import prefdsl
from prefdsl.cli.pool import RestartingPool

KILLING = """
import multiprocessing, os, pathlib, signal, sys, prefdsl.cli
from prefdsl.compiler.queries import answering
answer, mark = answering.answer, pathlib.Path(sys.argv.pop(1))
def fatal(model, query):
    if model.spec.person == "7" or (model.spec.person == "200" and not mark.exists()):
        mark.touch() if model.spec.person == "200" else None
        os.kill(os.getpid(), signal.SIGKILL)
    return answer(model, query)
answering.answer = fatal
multiprocessing.set_start_method("fork")
sys.exit(prefdsl.cli.main())
"""


def survey(folder, people, queries="query compare A, D\n"):
    rows = (f"{who},{'AB'[who % 2]},{'BA'[who % 2]}\n" for who in range(people))
    write(folder / "t.csv", "".join(["who,a,b\n", *rows]))
    said = 'prefer a > b from "t.csv" per who\nmodel m = cone\n'
    return write(folder / "s.pref", BASE.replace("prefer A > B\n", said + queries))


@pytest.mark.skipif(os.name != "posix", reason="needs fork")
def test_a_killed_worker_loses_only_the_group_that_kills_it_again(tmp_path):
    done = python(KILLING, tmp_path / "mark", "run", survey(tmp_path, 300), "--json", "--jobs", 2)
    verdicts = {int(one["group"]): one["verdict"] for one in done.json["results"]}
    assert verdicts == {who: "><"[who % 2] for who in range(300)} | {7: "unknown"}
    assert (done.status, done.codes, (tmp_path / "mark").exists()) == (3, ["worker-died"], True)


@pytest.mark.parametrize("spread", [False, True])
def test_groups_past_the_time_limit_cost_nothing_and_do_not_count(tmp_path, spread, monkeypatch):
    spec = prefdsl.load(survey(tmp_path, 50))
    monkeypatch.delattr(type(spec.ir), "of_group")
    with ThreadPoolExecutor(1) as pool:
        run = spec.run(time_limit=0, executor=pool if spread else None)
    assert (run.exit_status, [one.code for one in run.diagnostics]) == (3, ["time-limit"])
    assert "50 groups: 0 answered every query, 50 did not" in str(run)


def test_windows_gets_no_more_workers_than_it_takes(monkeypatch):
    asked = []
    monkeypatch.setattr(
        "prefdsl.cli.pool.ProcessPoolExecutor", lambda jobs, **_: asked.append(jobs)
    )
    monkeypatch.setattr(sys, "platform", "win32")
    RestartingPool(100)
    assert asked == [61]


def test_a_local_dask_cluster_gives_the_same_answers(tmp_path):
    distributed = pytest.importorskip("distributed")
    spec = prefdsl.load(survey(tmp_path, 12, "query best\nquery consensus\n"))
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            local_directory=tmp_path,
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        assert spec.run(executor=client.get_executor()).to_dict() == spec.run().to_dict()
