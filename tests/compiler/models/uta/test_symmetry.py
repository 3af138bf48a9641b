"""A spec that treats two criteria or two alternatives alike gets a fit that does."""

import numpy as np
import pytest

import prefdsl

HEAD = 'criterion x increasing\ncriterion y increasing\nalternatives from "t"\nmodel m = uta\n'


def mirrored(rng, count):
    """Star ratings, each beside its mirror image."""
    half = rng.integers(1, 6, (count, 2))
    return np.vstack([half, half[:, ::-1]]), half.sum(axis=1) + rng.normal(size=count)


def assert_symmetric(statements, values, **columns):
    table = {"x": values[:, 0], "y": values[:, 1], **columns}
    model = prefdsl.loads(HEAD + statements, tables={"t": table}).model()
    grid = np.random.default_rng(0).uniform(1, 5, (30, 2))
    assert model.score(grid) == pytest.approx(model.score(grid[:, ::-1]), abs=1e-9)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("count", [3, 8, 60])
def test_star_ratings(seed, count):
    values, worth = mirrored(np.random.default_rng(seed), count)
    assert_symmetric("prefer highest stars", values, stars=np.tile(np.round(worth / 2), 2))


@pytest.mark.parametrize("seed", range(20))
def test_pairs_and_ties_that_fork_and_join(seed):
    rng = np.random.default_rng(seed)
    values, worth = mirrored(rng, 6)
    lines = ["prefer 1 ~ 7"] * (seed % 2)
    for _ in range(8):
        a, b = sorted(rng.choice(6, 2, replace=False), key=lambda row: -worth[row])
        b += 6 * rng.integers(2)
        lines += [f"prefer {a + 1} > {b + 1}", f"prefer {a + 7} > {(b + 6) % 12 + 1}"]
    assert_symmetric("\n".join(lines), values)


@pytest.mark.parametrize("seed", range(8))
def test_the_order_and_names_of_twins_change_neither_fit_nor_accuracy(seed):
    rng = np.random.default_rng(seed)
    values = rng.integers(1, 4, (30, 2))
    stars = np.round(values.sum(axis=1) + rng.normal(size=30))
    found = []
    for rows in np.arange(30), rng.permutation(30):
        table = {"x": values[rows, 0], "y": values[rows, 1], "stars": stars[rows]}
        model = prefdsl.loads(HEAD + "prefer highest stars", tables={"t": table}).model()
        found.append([*model.score(values), model.accuracy().kendall_tau])
    assert found[0] == pytest.approx(found[1], abs=1e-9)
