"""Curvatures, `near` and `categories` as a user meets them: in answers and in saved models."""

import json
import random
from itertools import permutations

import numpy as np
import pytest
from scipy.optimize import minimize

import prefdsl
from prefdsl.compiler.families.splines.saved import from_json
from prefdsl.ir.diagnostics import ConflictError, InputError

HOSTS = "cloud", "hybrid", "local"
BIDS = {
    "Ash": (200, "fair", 0, 5.1, "yes"),
    "Birch": (300, "top", 2, 9, "yes"),
    "Cedar": (250, "good", 1, 12.9, "yes"),
    "Deal": (400, "top", 0, 10, "no"),
    "Elm": (150, "poor", 2, 8, "yes"),
    "Fir": (200, "fair", 0, 12.9, "yes"),
}


def tender(model, *lines, listed=HOSTS, called=HOSTS):
    rows = (f"{name} {p} {q} {called[h]} {t} {c}" for name, (p, q, h, t, c) in BIDS.items())
    return "\n".join(
        [
            "criterion price decreasing linear in 100..500",
            "criterion quality increasing concave levels poor < fair < good < top",
            f"criterion host categories {', '.join(listed)}",
            "criterion team near 9",
            "alternatives {\nname price quality host team certified",
            *rows,
            "}\nprefer Birch > Ash\nprefer Cedar > Deal\nprefer Ash > Elm",
            f"model m = {model}",
            *lines,
        ]
    )


def answers(text):
    return prefdsl.loads(text).run().to_dict()["results"]


def flat(value, path=()):
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {at: leaf for key, item in items for at, leaf in flat(item, (*path, key)).items()}
    return {path: value}


@pytest.mark.parametrize("model", ["margin", "rescale", "cone", "robust"])
def test_neither_the_order_nor_the_names_of_categories_change_an_answer(model):
    queries = "query fit", "query rank", "query compare Birch, Cedar"
    expected = flat(answers(tender(model, *queries)))
    for listed in list(permutations(HOSTS))[3::2]:
        assert flat(answers(tender(model, *queries, listed=listed))) == expected
    renamed = json.dumps(answers(tender(model, *queries, listed="xyz", called="zxy")))
    for new, old in zip("zxy", HOSTS, strict=True):
        renamed = renamed.replace(f"host {new}", f"host {old}")
    assert flat(json.loads(renamed)) == expected


def test_maximum_margin_weighs_indicators_and_keeps_the_curvature_of_levels():
    def features(name):
        price, quality, host, team, _ = BIDS[name]
        level = ["poor", "fair", "good", "top"].index(quality)
        return np.array([price, *(level > np.arange(3)), *np.eye(3)[host], abs(team - 9)])

    pairs, axes = [("Birch", "Ash"), ("Cedar", "Deal"), ("Ash", "Elm")], np.eye(8)
    rows = [features(a) - features(b) for a, b in pairs]
    rows = np.array([*rows, -axes[0], axes[1] - axes[2], axes[2] - axes[3], axes[3], -axes[7]])
    rule = {"type": "ineq", "fun": lambda w: rows @ w - (np.arange(8) < 3), "jac": lambda _: rows}
    least = minimize(lambda w: w @ w, np.zeros(8), jac=lambda w: 2 * w, constraints=rule, tol=1e-14)
    weights = answers(tender("margin", "query fit"))[0]["weights"]
    assert list(weights)[4:7] == [f"host {name}" for name in HOSTS]
    assert list(weights.values()) == pytest.approx(least.x, abs=1e-6)


def test_a_cone_centres_its_categories_and_takes_a_constant_for_no_preference():
    text = "criterion host categories a, b, c\nmodel m = cone\nprefer (a) > (b)\nprefer (b) > (c)"
    ranges = answers(f"{text}\nquery fit")[0]["ranges"]
    assert ranges == {"host a": [1, None], "host b": [None, None], "host c": [None, -1]}
    model = prefdsl.loads("criterion host categories a, b, c\nmodel m = cone").model("m")
    assert not model.admits([5, 5, 5]).admitted
    assert model.admits([5, 5, 6]).weights == {"host a": 5, "host b": 5, "host c": 6}


@pytest.mark.parametrize("model", ["margin", "rescale", "cone", "robust", "uta"])
def test_near_is_alike_on_both_sides_to_the_last_digit(model):
    """In floats, 9 - 5.1 is not 12.9 - 9."""
    profile = "(200, fair, cloud, 4)"
    tie, past = answers(tender(model, "query compare Ash, Fir", f"query compare Ash, {profile}"))
    assert tie["verdict"] == "~"
    outside = {"name": profile, "criterion": "team", "value": 4, "low": 5.1, "high": 12.9}
    assert (past["right"], past["outside"]) == (profile, [outside])


def test_a_near_criterion_is_checked_and_required_in_its_own_values():
    text = tender("cone", "require team >= 8", "query rank").replace("near 9", "near 9 in 5..16")
    assert [each["name"] for each in answers(text)[0]["excluded"]] == ["Ash"]
    for cell, cause in ("4", r"4 is outside the range 5\.\.16"), ("?", "not known"):
        with pytest.raises(InputError, match=cause):
            prefdsl.loads(text.replace("5.1", cell))


@pytest.mark.parametrize("model", ["margin", "cone", "robust", "robust(pieces = 2, degree = 3)"])
def test_a_conflict_names_the_curvature_that_causes_it(model):
    lines = "criterion a increasing concave levels x < y < z", "criterion b increasing convex"
    stated = "prefer (z, 1) - (y, 1) > (y, 2) - (x, 2)"
    text = "\n".join([*lines, stated, f"model m = {model}"])
    with pytest.raises(ConflictError, match=r"clashes with the shape of a \(increasing concave\)"):
        prefdsl.loads(text).model("m").fit()
    (found,) = answers(f"{text}\nquery conflicts")
    assert [each["text"] for each in found["directions"]] == ["criterion a increasing concave"]
    assert [each["line"] for each in found["drop"]] == [3]


@pytest.fixture(scope="module")
def fitted():
    lines = "group all = cost, team", "group cost = price", 'require certified = yes because "law"'
    return prefdsl.loads(tender("uta(degree = 2, pieces = 2)", *lines)).model("m")


def new_table(count=40):
    rng = random.Random(0)
    return {
        "price": [rng.randint(100, 500) for _ in range(count)],
        "quality": rng.choices(["poor", "fair", "good", "top"], k=count),
        "host": rng.choices(HOSTS, k=count),
        "team": [rng.randint(0, 200) / 10 for _ in range(count)],
        "certified": ["no", *["yes"] * (count - 1)],
    }


def test_a_saved_model_scores_and_knocks_out_as_its_spec_does(fitted, tmp_path):
    fitted.save(tmp_path / "m.json")
    saved, text = prefdsl.load_model(tmp_path / "m.json"), (tmp_path / "m.json").read_text()
    assert json.loads(text)["version"] == 2
    assert saved.to_json() == text
    assert {group.name: group.criteria for group in from_json(text, "m").groups} == {
        "all": (0, 3),
        "cost": (0,),
    }
    scores = saved.evaluate(new_table())
    assert scores.to_dict() == fitted.evaluate(new_table()).to_dict()
    assert (len(scores.scores), [each.because for each in scores.excluded]) == (39, ["law"])


def test_the_marginal_of_near_is_shown_against_the_users_values(fitted):
    pieces = fitted.fit().marginals["team"]
    assert (pieces[0].from_, pieces[-1].to) == (5.1, 12.9)
    for piece in pieces:
        value, shown = 0.7 * piece.from_ + 0.3 * piece.to, np.polyval(piece.coefficients[::-1], 0.3)
        with pytest.warns(UserWarning, match="certified"):
            own, worst = fitted.score([[100, "top", "cloud", value], [100, "top", "cloud", 5.1]])
        assert shown == pytest.approx(own - worst)


def test_a_model_with_nothing_new_stays_version_1():
    text = "criterion a increasing\nprefer (2) > (1)\nmodel m = uta"
    assert json.loads(prefdsl.loads(text).model("m").fitted().to_json())["version"] == 1


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"concave"', '"round"', "curvature of quality"),
        ('"concave"', '"convex"', "quality is not convex"),
        ('"target": "9"', '"target": "10"', "distances"),
        ('"target": "9"', '"target": "NaN"', "target"),
        ('"target": "9"', '"target": "1e-999999"', "target"),
        ('"name": "cost"', '"name": "spent"', "criteria and other groups"),
        ('"name": "cost"', '"name": "price"', "name of its own"),
        ('"line": ', '"line": -', "no line"),
    ],
)
def test_a_damaged_version_2_file_is_refused(fitted, old, new, cause):
    with pytest.raises(InputError, match=cause):
        from_json(fitted.fitted().to_json().replace(old, new), "m.json")
