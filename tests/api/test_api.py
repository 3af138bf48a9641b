import pickle
from datetime import timedelta
from enum import Enum
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from shell_tools import BASE, FIRST_FREE_LINE, cli, write

import prefdsl
from prefdsl.compiler.models import base as compiler

MODELS = "model set = cone\nmodel one = uta(pieces = 1)\nmodel widest = margin\n"
SORTING = "classes bad < good\nassign C to bad\nassign A to good\n"
NEW = {"x": [0, 10, 8], "y": [0, 10, 4]}


@pytest.fixture
def spec():
    return prefdsl.loads(BASE + SORTING + MODELS)


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ("query compare A, (9, 0)", lambda model: model.compare("A", (9, 0))),
        ("query compare A, (9, 0)", lambda model: model.compare("A", {"y": 0, "x": 9})),
        ("query compare A - C, D - B", lambda m: m.compare_differences(("A", "C"), ("D", "B"))),
        ("query dominance", prefdsl.Model.dominance),
        ("query rank", prefdsl.Model.rank),
        ("query sort", prefdsl.Model.sort),
        ("query best", prefdsl.Model.best),
        ("query fit ranges", lambda model: model.fit(ranges=True)),
        ("query admits (0.35, 0.1)", lambda model: model.admits({"y": 0.1, "x": 0.35})),
        ("query admits (2, 1)", lambda model: model.admits(np.array([2.0, 1.0]))),
        ("query conflicts", prefdsl.Model.conflicts),
        ("query question", prefdsl.Model.question),
        ("expect A >= D", lambda model: model.expect("A", ">=", "D")),
        ("expect D in bad..good", lambda model: model.expect("D", "in", "bad..good")),
    ],
)
def test_a_method_answers_as_its_query_does(line, call):
    text = f"{BASE}{SORTING}model m = cone\n"
    (result,) = prefdsl.loads(f"{text}{line}\n").run().results
    assert call(prefdsl.loads(text).model()).to_dict() == result.answer.to_dict()


def test_a_model_is_compiled_once_for_all_queries_and_calls(monkeypatch):
    made = []
    real = compiler.compile_model
    monkeypatch.setattr(compiler, "compile_model", lambda *given: made.append(1) or real(*given))
    spec = prefdsl.loads(f"{BASE}model m = rescale\nquery rank\nquery best\nquery compare A, E\n")
    assert spec.run().to_dict() == spec.run().to_dict()
    assert spec.model("m").compare("A", "D").verdict == ">"
    assert len(made) == 1


def test_a_time_limit_does_not_outlive_its_call():
    spec = prefdsl.loads(f"{BASE}model m = robust\nquery dominance\n")
    assert spec.run(time_limit=0).exit_status == 3
    assert spec.run().exit_status == 0


@pytest.mark.parametrize(
    "make", [dict, pd.DataFrame, pl.DataFrame, lambda new: np.array([new["x"], new["y"]], float).T]
)
def test_score_takes_any_table_and_leaves_it_alone(spec, make):
    table = make(NEW)
    before = pickle.dumps(table)
    model = spec.model("one")
    score_of_a = next(place.score for place in model.rank().ranking if place.name == "A")
    assert model.score(table) == pytest.approx([0, 1, score_of_a])
    assert model.classify(table) == ["bad", "good", "good"]
    assert repr(pickle.loads(before)) == repr(table)


def test_a_frame_stands_in_for_a_file():
    text = 'criterion x increasing\nalternatives from "t.csv"\nprefer b > a\nmodel m = margin\n'
    frame = pd.DataFrame({"name": ["a", "b", "c"], "x": [1, 2, 3]})
    ranking = prefdsl.loads(text, tables={"t.csv": frame}).model().rank()
    for make in (pd.DataFrame, pl.DataFrame):
        assert list(make(ranking.to_columns())["name"]) == ["c", "b", "a"]


def test_a_whole_run_becomes_a_frame():
    queries = "query rank using one\nquery compare A, E using set\nquery fit using set\n"
    columns = prefdsl.loads(BASE + MODELS + queries).run().to_columns()
    assert len(pd.DataFrame(columns)) == len(pl.DataFrame(columns)) == 5 + 1 + 2


def test_a_saved_model_scores_as_the_fitted_one_does(spec, tmp_path):
    spec.model("one").save(tmp_path / "m.json")
    loaded = prefdsl.load_model(tmp_path / "m.json")
    assert loaded.score(NEW).tolist() == spec.model("one").score(NEW).tolist()
    assert loaded.classify(NEW) == ["bad", "good", "good"]


def test_save_and_score_from_the_command_line(tmp_path):
    path = write(tmp_path / "spec.pref", BASE + SORTING + MODELS)
    table = write(tmp_path / "new.csv", "name,y,x\nlow,0,0\nhigh,10,10\n")
    assert cli("save", path, "-o", tmp_path / "m.json").status == 0
    path.unlink()
    scores = cli("score", tmp_path / "m.json", table, "--json").json["results"][0]["scores"]
    assert [(row["name"], row["rank"], row["class"]) for row in scores] == [
        ("low", 2, "bad"),
        ("high", 1, "good"),
    ]
    refused = cli("score", tmp_path / "m.json", write(table, "name,x,y\nfar,11,0\n"))
    assert refused.status == 2
    assert "11" in refused.err


def test_to_pyomo_gives_a_concrete_model(spec):
    from pyomo.core import ConcreteModel

    assert isinstance(spec.model("one").to_pyomo(), ConcreteModel)
    assert isinstance(spec.model("set").to_pyomo("A", "E"), ConcreteModel)


def test_a_model_plots_its_own_answers_only(spec):
    model = spec.model("one")
    assert model.plot(pickle.loads(pickle.dumps(model.rank())))
    namesake = prefdsl.loads(BASE + MODELS).model("one")
    for other in spec.model("widest"), namesake:
        with pytest.raises(prefdsl.InputError, match="not from model `one`"):
            model.plot(other.rank())


def test_a_name_may_be_a_member_of_an_enumeration(spec):
    assert spec.model(Enum("Models", {"SET": "set"}, type=str).SET).kind == "cone"


def test_results_and_plots_display_in_a_notebook(spec):
    model = spec.model("one")
    assert "<table>" in model.rank()._repr_html_()
    assert "<svg" in model.plot()._repr_html_()
    assert "<svg" in model.plot(model.rank())._repr_html_()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda spec: spec.model(), "none was chosen"),
        (lambda spec: spec.model("widst"), "did you mean `widest`"),
        (lambda spec: spec.model("set", solver="simplex"), "no solver"),
        (lambda spec: spec.model("set", group="1"), "no groups"),
        (lambda spec: spec.model("set").compare("A", "Z"), "Z"),
        (lambda spec: spec.model("set").score(NEW), "many functions"),
        (lambda spec: spec.model("set").fitted(), "only a `uta` or `bayes` model"),
        (lambda spec: spec.model("set").admits([1]), "do not match"),
        (lambda spec: spec.model("set").admits([1, np.nan]), "no finite number"),
        (lambda spec: spec.model("set").expect("A", "=>", "B"), "no verdict"),
        (lambda spec: spec.model("set").expect("A", "in", "good..bad"), "no class"),
        (lambda spec: spec.model("one").admits([1, 1]), "no meaning"),
        (lambda spec: spec.model("one").score({"x": [11], "y": [0]}), "11"),
        (lambda spec: prefdsl.loads("criterion x\n"), "<text>:1"),
        (lambda spec: prefdsl.load_model("no such file"), "cannot read"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(spec, call, words):
    with pytest.raises(prefdsl.InputError, match=words):
        call(spec)


@pytest.mark.parametrize(
    ("call", "argument"),
    [
        (lambda spec: prefdsl.load(None), "path"),
        (lambda spec: prefdsl.loads(Path("spec.pref")), "text"),
        (lambda spec: prefdsl.loads(BASE, tables=pd.DataFrame(NEW)), "tables"),
        (lambda spec: spec.run(lines="3"), "lines"),
        (lambda spec: spec.run(executor=4), "executor"),
        (lambda spec: spec.run(progress=True), "progress"),
        (lambda spec: spec.run(time_limit=np.nan), "time_limit"),
        (lambda spec: spec.report(time_limit="10"), "time_limit"),
        (lambda spec: spec.model(["set"]), "name"),
        (lambda spec: spec.model("set").compare("A", None), "right"),
        (lambda spec: spec.model("set").compare({1, 2}, "A"), "left"),
        (lambda spec: spec.model("set").compare_differences("AB", "CD"), "left"),
        (lambda spec: spec.model("set").question(skip=["AB", "CD", "DE"]), "skip"),
        (lambda spec: spec.model("set").admits("12"), "weights"),
        (lambda spec: spec.model("set").export("lp", query=12), "query"),
        (lambda spec: spec.model("one").plot("rank"), "answer"),
        (lambda spec: spec.model("one").fitted().save(3), "path"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_named(spec, call, argument):
    with pytest.raises(prefdsl.InputError, match=f"`{argument}` cannot be .*give "):
        call(spec)


def test_one_value_stands_for_a_list_and_none_for_the_default():
    text = f'{BASE}query best\nquery rank\nmodel m = cone\nprefer a > b from "t" per who\n'
    spec = prefdsl.loads(text, tables={Path("t"): {"who": [1, 2], "a": ["A"] * 2, "b": ["C"] * 2}})
    run = spec.run(lines=FIRST_FREE_LINE, groups=2.0, solver=None, time_limit=timedelta(hours=1))
    assert [(result.query, result.group) for result in run.results] == [("best", "2")]
    assert len(spec.run(lines=None, groups=np.array([1, 2])).results) == 4
    model = spec.model(group=1)
    first = model.question()
    pair = first.left, first.right
    assert model.question(skip=pair) == model.question(skip=[pair]) != first


def test_labelled_rows_go_by_their_labels(spec):
    frame, model = pd.DataFrame({"y": [0], "x": [9]}), spec.model("widest")
    rows = [frame.iloc[0], next(frame.itertuples()), next(frame.itertuples(index=False))]
    for row in [*rows, frame, pl.DataFrame({"y": [0], "x": [9]})]:
        assert model.compare(row, "A").left == "(9, 0)"
    assert model.score(rows).tolist() == model.score([[9, 0]] * 3).tolist()


def test_a_spec_can_be_pickled_after_use(spec):
    answers = [spec.model(name).best() for name in spec.models]
    copy = pickle.loads(pickle.dumps(spec))
    assert [copy.model(name).best() for name in spec.models] == answers


def test_every_public_name_loads():
    assert all(getattr(prefdsl, name).__name__ == name for name in prefdsl.__all__)


def test_weights_in_a_series_go_by_their_labels():
    model = prefdsl.loads(f"{BASE}model m = cone").model()
    assert model.admits(pd.Series({"y": 1, "x": 2})).weights == {"x": 2, "y": 1}
