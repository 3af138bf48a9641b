"""A spec from arrays is the spec that the same text gives, with the same errors."""

import numpy as np
import pandas as pd
import pytest

import prefdsl

CRITERIA = {
    "rent": {"direction": "decreasing", "range": (500, 1200), "unit": "EUR"},
    "floor area": "increasing",
    "view": {"direction": "increasing", "levels": ["none", "park", "sea"]},
}
ROWS = [[700, 40, "none"], [950, 70.5, "sea"], [800, 42, "park"], [1100, 60, "park"]]
HEAD = """
criterion rent decreasing in 500..1200 unit "EUR"
criterion "floor area" increasing
criterion view increasing levels none < park < sea
"""
TABLE = """alternatives {
  name rent "floor area" view rank grade
  0 700 40 none 2 fair
  1 950 70.5 sea 1 good
  2 800 42 park 2 fair..good
  3 1100 60 park 3 bad
}
"""


def conclusions(spec, **chosen):
    model = spec.model(**chosen)
    return model.fit().weights, model.compare([600, 50, "park"], [900, 45, "sea"]).verdict


@pytest.mark.parametrize(
    ("given", "text"),
    [
        (
            {"pairs": np.array([[1, 0], [0, 2], [2, 3]]), "relations": [">", "~", ">="]},
            "prefer 1 > 0\nprefer 0 ~ 2\nprefer 2 >= 3\nmodel m = uta",
        ),
        (
            {"ranks": [2, 1, 2, 3], "model": "robust", "options": {"pieces": 2, "rent.degree": 2}},
            "prefer lowest rank\nmodel m = robust(pieces = 2, rent.degree = 2)",
        ),
        (
            {"ranks": [None, 1, np.nan, 3], "model": "rescale", "options": {"within": 2.5}},
            "prefer 1 > 3\nmodel m = rescale(within = 2.5)",
        ),
        (
            {
                "classes": ["bad", "fair", "good"],
                "assigned": ["fair", "good", "fair..good", "bad"],
                "options": {"rent.knots": np.array([750, 900]), "objective": "error"},
            },
            "classes bad < fair < good\nassign by grade\n"
            "model m = uta(rent.knots = [750, 900], objective = error)",
        ),
    ],
)
def test_the_answers_are_those_of_the_text(given, text):
    built, typed = prefdsl.from_arrays(CRITERIA, ROWS, **given), prefdsl.loads(HEAD + TABLE + text)
    assert conclusions(built) == conclusions(typed)
    assert built.model().rank().ranking == typed.model().rank().ranking


def test_pairs_of_values_in_groups():
    pairs = [(ROWS[1], ROWS[0]), (ROWS[2], ROWS[3]), (ROWS[0], ROWS[3])]
    built = prefdsl.from_arrays(CRITERIA, pairs=pairs, groups=[7, 3, 7], model="cone")
    text = "prefer (950, 70.5, sea) > (700, 40, none)\nprefer (700, 40, none) > (1100, 60, park)"
    assert built.groups == ("3", "7")
    assert conclusions(built, group=7) == conclusions(
        prefdsl.loads(f"{HEAD}{text}\nmodel m = cone")
    )


def test_a_frame_goes_by_its_titles_and_names_its_rows():
    frame = pd.DataFrame(ROWS, columns=list(CRITERIA), index=list("abcd")).iloc[:, ::-1]
    model = prefdsl.from_arrays(
        CRITERIA, frame, pairs=[("c", "d"), ("a", "b")], model="cone"
    ).model()
    (quote,) = model.compare("a", "b").reason.statements
    assert (quote.file, quote.line, quote.text) == ("<pairs>", 2, "a > b")


def test_classes_may_be_numbers():
    values, labels = np.arange(12.0).reshape(6, 2), np.array([0, 0, 1, 1, 2, 2])
    criteria = dict.fromkeys("xy", "increasing")
    spec = prefdsl.from_arrays(criteria, values, classes=np.unique(labels), assigned=labels)
    assert spec.model().classify(values) == list("001122")


@pytest.mark.parametrize(
    ("given", "code", "file", "line"),
    [
        ({"alternatives": [ROWS[0], [1300, 1, "sea"]]}, "out-of-range", "<alternatives>", 2),
        ({"alternatives": [[700, np.nan, "sea"]]}, "empty-cell", "<alternatives>", 1),
        ({"alternatives": [[700, 1, "lake"]]}, "unknown-level", "<alternatives>", 1),
        ({"alternatives": [[700, 1]]}, "not-a-table", "<alternatives>", 0),
        ({"alternatives": "flats.csv"}, "not-a-table", "<alternatives>", 0),
        ({"names": list("abca")}, "duplicate-name", "<names>", 4),
        ({"ranks": [1, 2]}, "not-a-table", "<ranks>", 0),
        ({"ranks": [1, 2, "third", 4]}, "not-a-number", "<ranks>", 3),
        ({"pairs": [(0, 1), (1, 4)]}, "unknown-alternative", "<pairs>", 2),
        ({"pairs": [(0, 1), (1, 2)], "relations": [">", "<"]}, "wrong-relation", "<relations>", 2),
        ({"pairs": [(0, 1), (1, 2)], "groups": ["p", None]}, "empty-cell", "<groups>", 2),
        ({"assigned": list("abab")}, "no-classes", "<assigned>", 1),
        ({"assigned": list("abcb"), "classes": ["a", "b"]}, "unknown-class", "<assigned>", 3),
        ({"model": "utah"}, "unknown-model-kind", "<model>", 1),
        ({"options": {"degree": 2, "pieces": 0}}, "option-value", "<model>", 2),
        ({"options": {"within": 2}}, "unknown-option", "<model>", 1),
        ({"options": {"size.degree": 2}}, "unknown-criterion", "<model>", 1),
        ({"criteria": {}, "alternatives": None}, "no-criteria", "<arrays>", 1),
    ],
)
def test_an_error_points_at_the_entry(given, code, file, line):
    with pytest.raises(prefdsl.InputError) as raised:
        prefdsl.from_arrays(**{"criteria": CRITERIA, "alternatives": ROWS, **given})
    (found,) = raised.value.diagnostics
    assert (found.code, found.span.file, found.span.line) == (code, file, line)


@pytest.mark.parametrize(
    "given",
    [
        {"criteria": {"x": "up"}},
        {"criteria": ["rent", "area"]},
        {"criteria": {"x": {"direction": "free", "range": (1, 2, 3)}}},
        {"criteria": {"x": {"direction": "free", "low": 1}}},
        {"pairs": [0, 1]},
        {"pairs": [([1, 2], [3, 4])]},
        {"groups": ["p"]},
        {"ranks": 3},
        {"ranks": [1], "alternatives": None},
        {"options": "pieces = 3"},
    ],
    ids=str,
)
def test_a_wrong_argument_is_named(given):
    with pytest.raises(prefdsl.InputError, match=f"`{next(iter(given))}`"):
        prefdsl.from_arrays(**{"criteria": CRITERIA, "alternatives": ROWS, **given})
