"""`within = K`, against a linear program for each face that the brute force lists."""

import numpy as np
import pytest
import tuned
from rescale_oracle import Oracle, axis, degenerate_instance
from scipy.optimize import linprog

import prefdsl


def extremes(oracle, bound, direction):
    """The least and greatest direction·u, over u in a face and a mix θ with u ≤ θ ≤ K²·u."""
    values = []
    for (slacks, signs), points in oracle.faces.items():
        tight = np.array([row for (row, _), s in zip(oracle.rows, slacks, strict=True) if not s]).T
        corners, sides = np.array(points, dtype=float).T, np.array([s or 1 for s in signs])[:, None]
        limits = np.block(
            [[corners * sides, -tight * sides], [-(bound**2) * corners * sides, tight * sides]]
        )
        padding = np.zeros(tight.shape[1])
        for way in 1, -1:
            cost = np.append(way * np.array(direction) @ corners, padding)
            total = [np.append(np.ones(len(points)), padding)]
            solution = linprog(cost, limits, np.zeros(len(limits)), total, [1])
            if solution.status == 0:
                values.append(way * solution.fun)
    return round(min(values), 9), round(max(values), 9)


@pytest.mark.parametrize("vertices", [0, 10**6])
@pytest.mark.parametrize("seed", range(40))
def test_verdicts_witnesses_and_ranges(seed, vertices):
    instance, random = degenerate_instance(seed, most=4)
    oracle, width = Oracle(instance), len(instance.directions)
    bound = [1, 1.5, 2, 4][seed % 4]
    text = instance.text(f"model m = rescale(within = {bound})")
    model = tuned.loaded(text, frontier_vertices=vertices).model("m")
    for row in random.integers(-3, 4, (5, width)).tolist():
        low, high = np.sign(extremes(oracle, bound, row))
        expected = {(1, 1): ">", (0, 1): ">=", (0, 0): "~", (-1, 0): "<=", (-1, -1): "<"}
        comparison = model.compare(row, [0] * width)
        assert comparison.verdict == expected.get((low, high), "?")
        for witness in comparison.witnesses or ():
            factors = witness.scaling.values()
            assert max(factors) <= bound * min(factors) * (1 + 1e-12)
    fit = model.fit(ranges=True)
    ranges = np.array([extremes(oracle, bound, axis(width, j)) for j in range(width)])
    assert np.array([*fit.ranges.values()]) == pytest.approx(ranges, abs=1e-8)
    assert fit.unique == (np.ptp(ranges, axis=1).max() == 0)


def test_admits_names_the_bound_that_the_weights_need():
    text = (
        "criterion x free\ncriterion y free\nprefer (1, 1) > (0, 0)\nmodel m = rescale(within = 2)"
    )
    model = prefdsl.loads(text).model("m")
    assert model.admits([0.8, 0.2]).scaling == {"x": 2, "y": 1}
    assert "within = 3" in model.admits([0.9, 0.1]).why_not


def test_a_question_needs_no_fit_in_floats():
    lines = ["criterion x increasing", "criterion y increasing", "alternatives {", "name x y"]
    lines += ["a 1e-80 2e80", "b 2e-80 1e80", "c 4e-80 0", "}", "model m = rescale(within = 2)"]
    lines += ["prefer b > a", "prefer (1e-80, 1e80) > (0, 0)"]
    model = prefdsl.loads("\n".join(lines)).model()
    assert len(model.dominance().relations) == 3
    assert model.question().left is None
