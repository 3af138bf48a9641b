"""Each folder holds specs of one release, and what that release wrote from them. Never edit it."""

import json
from pathlib import Path

import pytest
from shell_tools import cli

import prefdsl

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/spec.pref"))
CONCLUSIONS = ("verdict", "relations", "possible", "necessary", "consistent", "admitted", "passed")


@pytest.fixture(autouse=True, params=RELEASES, ids=lambda folder: folder.name)
def release(request, monkeypatch):
    monkeypatch.chdir(request.param)


def stored(name):
    return json.loads(Path(name).read_bytes())


def fields(data, path=""):
    """The path and the type of every value."""
    if isinstance(data, dict):
        return {field for key in data for field in fields(data[key], f"{path}.{key}")}
    if isinstance(data, list):
        return {field for item in data for field in fields(item, f"{path}[]")}
    return {(path, type(data))}


def test_a_saved_model_opens_whole():
    assert json.loads(prefdsl.load_model("model.json").to_json()) == stored("model.json")


def test_a_saved_model_scores_and_sorts_as_it_did():
    (then,) = stored("scores.json")["results"]
    (now,) = cli("score", "model.json", "flats.csv", "--json").json["results"]
    assert now["thresholds"] == then["thresholds"]
    assert now["scores"] == [pytest.approx(row, abs=1e-12) for row in then["scores"]]


def test_a_spec_keeps_its_layout():
    assert cli("fmt", "--check", *Path().glob("*.pref")).status == 0


def test_a_spec_keeps_its_conclusions_and_their_fields():
    then, now = stored("run.json"), cli("run", "spec.pref", "--json").json
    assert fields(then) <= fields(now)
    for old, new in zip(then["results"], now["results"], strict=True):
        for key in ("query", "model", "line", *CONCLUSIONS):
            assert new.get(key) == old.get(key)
