"""Verdicts on small integers, against brute force. PREFDSL_INSTANCES=10000 makes a long run."""

import os
from fractions import Fraction

import numpy as np
import pytest
import tuned
from rescale_oracle import Oracle, axis, degenerate_instance, dot, sign

import prefdsl

INSTANCES = int(os.environ.get("PREFDSL_INSTANCES", "120"))
CHUNKS = [range(start, INSTANCES, 4) for start in range(4)]
WIDER = {">": {">"}, ">=": {">=", ">", "~"}, "~": {"~"}, "<=": {"<=", "<", "~"}, "<": {"<"}}


def differences(instance, random):
    width = len(instance.directions)
    units = [axis(width, j) for j in range(width)]
    mixed = [tuple(row) for row in random.integers(-2, 3, (6, width)).tolist()]
    return [*units, *mixed, instance.statements[0][0]]


def comparisons(instance, asked, kind="rescale", powers=None, **tuning):
    origin = instance.profile([0] * len(instance.directions))
    queries = [f"query compare {instance.profile(row, powers)}, {origin}" for row in asked]
    text = instance.text(f"model m = {kind}", *queries, powers=powers)
    return tuned.results(text, **tuning)


def verdicts(*arguments, **keywords):
    return [result["verdict"] for result in comparisons(*arguments, **keywords)]


def assert_maximum_margin(oracle, weights, scaling):
    """The weights are feasible, and no move toward a corner shortens them after the scaling."""
    rows, bounds = map(np.array, zip(*oracle.rows, strict=True))
    assert (rows @ weights >= bounds - 1e-9).all()
    corners = np.array([point for points in oracle.faces.values() for point in points], dtype=float)
    gradient = weights / np.array([*scaling.values()]) ** 2
    assert ((corners - weights) @ gradient >= -1e-9 * (gradient @ weights)).all()


def check_witnesses(oracle, difference, result):
    wanted = {"?": [1, -1], ">=": [1, 0], "<=": [0, -1]}.get(result["verdict"], [])
    witnesses = result.get("witnesses", [])
    assert [sign(witness["difference"]) for witness in witnesses] == wanted
    for witness in witnesses:
        weights = np.array([*witness["weights"].values()])
        assert witness["difference"] == pytest.approx(weights @ difference, abs=1e-9)
        assert_maximum_margin(oracle, weights, witness["scaling"])


@pytest.mark.parametrize("seeds", CHUNKS)
def test_both_routes_agree_with_brute_force(seeds):
    seen = set()
    for seed in seeds:
        instance, random = degenerate_instance(seed)
        oracle, asked = Oracle(instance), differences(instance, random)
        expected = [oracle.verdict(row) for row in asked]
        seen.update(expected)
        for vertices in 10**6, 0:
            results = comparisons(instance, asked, frontier_vertices=vertices)
            assert [result["verdict"] for result in results] == expected, (seed, vertices)
            for row, result in zip(asked, results, strict=True):
                check_witnesses(oracle, row, result)
        powers = random.integers(-6, 7, len(instance.directions)).tolist()
        assert verdicts(instance, asked, powers=powers) == expected, (seed, powers)
        for cone, rescale, margin in zip(
            verdicts(instance, asked, "cone"),
            expected,
            verdicts(instance, asked, "margin"),
            strict=True,
        ):
            assert cone == "?" or rescale in WIDER[cone], seed
            assert rescale == "?" or margin in WIDER[rescale], seed
    assert seen == {">", ">=", "~", "<=", "<", "?"}


@pytest.mark.parametrize("seed", range(40))
def test_reasons_are_true(seed):
    instance, random = degenerate_instance(seed)
    asked = differences(instance, random)
    first_line = len(instance.directions) + 1
    for row, result, cone in zip(
        asked, comparisons(instance, asked), verdicts(instance, asked, "cone"), strict=True
    ):
        if result["verdict"] not in "<>":
            continue
        lead = np.array(row) * (1 if result["verdict"] == ">" else -1)
        is_pareto = all(
            sign(int(x)) in (0, d) for x, d in zip(lead, instance.directions, strict=True)
        )
        implied = "statements" if cone == result["verdict"] else "margin"
        assert result["reason"]["kind"] == ("pareto" if is_pareto else implied)
        if quoted := result["reason"].get("statements"):
            said = [instance.statements[quote["line"] - first_line] for quote in quoted]
            assert verdicts(type(instance)(instance.directions, said), [row], "cone") == [cone]


@pytest.mark.parametrize("seed", range(40))
def test_fit_and_admits_agree_with_brute_force(seed):
    instance, _ = degenerate_instance(seed)
    oracle, model = Oracle(instance), prefdsl.loads(instance.text("model m = rescale")).model("m")
    corners = {point for points in oracle.faces.values() for point in points}
    fit = model.fit()
    assert fit.unique == (len(corners) == 1)
    expected = [(min(column), max(column)) for column in zip(*corners, strict=True)]
    assert np.array([*fit.ranges.values()]) == pytest.approx(np.array(expected, dtype=float))
    centres = [[sum(c) / len(c) for c in zip(*ps, strict=True)] for ps in oracle.faces.values()]
    for point in [*corners, *centres, [2 * weight for weight in centres[0]]]:
        admission = model.compiled().admits(tuple(map(Fraction, point)))
        assert admission.admitted == (oracle.pattern(point) in oracle.faces)
        if admission.admitted:
            assert_maximum_margin(oracle, np.array(point, float), admission.scaling)


@pytest.mark.parametrize("vertices", [0, 10**6])
@pytest.mark.parametrize("seed", range(20))
def test_whole_table_queries_agree_with_brute_force(seed, vertices):
    instance, random = degenerate_instance(seed, widths=(2, 3, 3), most=4)
    width, oracle = len(instance.directions), Oracle(instance)
    table = random.integers(0, 3, (5, width))
    rows = [f"a{i} {' '.join(map(str, row))}" for i, row in enumerate(table.tolist())]
    header = " ".join(["name", *(f"c{j}" for j in range(width))])
    text = instance.text("alternatives {", header, *rows, "}", "model m = rescale")
    model = tuned.loaded(text, frontier_vertices=vertices).model("m")
    lead = (table[:, None] - table).tolist()
    pairs = [(a, oracle.verdict(lead[a][b]), b) for a in range(5) for b in range(a + 1, 5)]
    listed = [[f"a{a}", verdict, f"a{b}"] for a, verdict, b in pairs if verdict != "?"]
    assert model.dominance().to_dict()["relations"] == listed

    def ranks(a):
        return {
            1 + bin(beaters).count("1")
            for beaters in range(32)
            if oracle.reaches(
                [(lead[b][a], True) if beaters >> b & 1 else (lead[a][b], False) for b in range(5)]
            )
        }

    expected = {f"a{a}": (min(found := ranks(a)), max(found)) for a in range(5)}
    assert {p.name: (p.best_rank, p.worst_rank) for p in model.rank().ranking} == expected
    assert model.best().possible == tuple(name for name in expected if expected[name][0] == 1)


def test_the_oracle_knows_that_an_open_segment_has_no_ends():
    instance, _ = degenerate_instance(0)
    oracle = Oracle(type(instance)([0, 0], [((1, 1), ">")]))
    assert [oracle.verdict(row) for row in [(1, 0), (1, -1)]] == [">", "?"]
    assert {dot(point, (1, 1)) for points in oracle.faces.values() for point in points} == {1}
