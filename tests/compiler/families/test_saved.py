import json
from pathlib import Path

import numpy as np
import pytest
from uta_cases import random_case

import prefdsl
from prefdsl.compiler.families.splines.saved import from_json
from prefdsl.ir.diagnostics import InputError

VERSION_1 = Path(__file__).with_name("version_1.json")


def test_a_version_1_file_still_scores_and_sorts():
    model = prefdsl.load_model(VERSION_1)
    table = {"price": [100, 150, 200], "comfort": ["basic", "good", "luxury"]}
    assert model.score(table) == pytest.approx([0.6, 0.75, 0.4])
    assert model.classify(table) == ["no", "yes", "no"]


def test_a_file_that_does_not_say_which_ranges_were_declared_keeps_to_them_all():
    with pytest.raises(InputError, match=r"outside the range 100\.\.200"):
        prefdsl.load_model(VERSION_1).score({"price": [201], "comfort": ["good"]})


@pytest.mark.parametrize("shape", ["", "pieces = 2, degree = 9, objective = error"])
def test_a_saved_model_gives_the_same_scores_and_classes(shape, tmp_path):
    rng = np.random.default_rng(0)
    case = random_case(rng, 20, 3, "mixed", 0.1)
    case.directions[0] *= bool(shape)
    model, fresh = case.model(shape), rng.random((50, 3))
    model.save(tmp_path / "model.json")
    loaded = prefdsl.load_model(tmp_path / "model.json")
    assert loaded.score(fresh).tolist() == model.score(fresh).tolist()
    assert loaded.classify(fresh) == model.classify(fresh)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 3', "version 3"),
        ("prefdsl additive", "other", "format"),
        ("[0.75]", "[0.75", "not JSON"),
        ("[0.75]", "[NaN]", "finite"),
        ("[0.75]", "[]", "one threshold"),
        ("[0.75]", "[1" + "0" * 400 + "]", "too large"),
        ("[0.75]", "[" * 100_000, "not JSON"),
        ("[0.6, 0, -0.6]", "[0.6, 0.1, -0.7]", "not decreasing"),
        ("[0.6, 0, -0.6]", "[0.7, 0, -0.7]", "sum to 1.1"),
        ("[0.6, 0, -0.6]", "[0.6, 1e308, 1e308]", "too large"),
        ("[0.3, 0.1]", "[0.35, 0.05]", "jumps"),
        ('"from": 1,', '"from": 1.5,', "end to end"),
        ('"comfort"', '"price"', "each once"),
        (', "luxury"', "", "level"),
    ],
    ids=lambda text: text[:20],
)
def test_a_damaged_file_is_refused_with_its_cause(old, new, cause):
    with pytest.raises(InputError, match=cause):
        from_json(VERSION_1.read_text().replace(old, new), "model.json")


def test_no_value_of_the_wrong_kind_gets_past_or_crashes():
    def damaged(node):
        for key in node if isinstance(node, dict) else range(len(node)):
            sound = node[key]
            for node[key] in None, True, {}, [[]]:
                yield
            node[key] = sound
            if isinstance(sound, dict | list):
                yield from damaged(sound)

    data = json.loads(VERSION_1.read_text())
    for _ in damaged(data):
        with pytest.raises(InputError):
            from_json(json.dumps(data), "model.json")
