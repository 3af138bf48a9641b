"""An interval of next to no width is a known cell, beside every kind of criterion and statement."""

import os
import random

import pytest

import prefdsl

SEEDS = range(int(os.environ.get("INVARIANCE_SEEDS", "2")))
HEAD = """
criterion rent decreasing linear in 0..100
criterion area increasing concave in 0..100
criterion walk decreasing in 0..100
criterion floor near 40 in 0..100
criterion light increasing levels dim < fair < bright
criterion heating categories pump, gas, district
group place = walk, floor
classes no < yes
weight rent > light
require floor <= 95
"""
LIGHTS, HEATINGS = ("dim", "fair", "bright"), ("gas", "district", "pump")


def spec_text(seed, model, width):
    rng = random.Random(seed)
    columns = [rng.sample(range(1, 99, 3), 7) for _ in range(4)]
    rows = [[*row, rng.randrange(3), at % 3] for at, row in enumerate(zip(*columns, strict=True))]
    rows.sort(key=lambda r: 2 * r[0] - r[1] + r[2] + abs(r[3] - 40) - 20 * r[4] - 15 * r[5])
    cells = [[*map(str, row[:4]), LIGHTS[row[4]], HEATINGS[row[5]]] for row in rows]
    for row, column in (1, 0), (4, 1), (5, 0):
        cells[row][column] += f"..{rows[row][column] + width}" * bool(width)
    table = [f"a{at} {' '.join(row)}" for at, row in enumerate(cells)]
    said = ["prefer a1 > a4", "prefer a2 > a5", "assign a0 to yes", "assign a6 to no"]
    said += ["prefer (rent = 10, walk = 60) > (rent = 70, walk = 30)", f"model m = {model}"]
    header = "name rent area walk floor light heating"
    return "\n".join([HEAD, "alternatives {", header, *table, "}", *said])


def both(seed, model):
    return (prefdsl.loads(spec_text(seed, model, width)).model() for width in (0, 1e-6))


@pytest.mark.parametrize("model", ["cone", "robust", "robust(pieces = 2)"])
@pytest.mark.parametrize("seed", SEEDS)
def test_verdicts_and_chances(seed, model):
    known, narrow = both(seed, model)
    assert list(narrow.dominance().relations) == list(known.dominance().relations)
    for one, other in zip(known.chances().alternatives, narrow.chances().alternatives, strict=True):
        assert other.ranks == pytest.approx(one.ranks, abs=0.03)


@pytest.mark.parametrize(
    ("model", "error"),
    [("uta", 1e-3), ("uta(pieces = 2, objective = error)", 1e-3), ("bayes", 0.03)],
)
@pytest.mark.parametrize("seed", SEEDS)
def test_scores(seed, model, error):
    known, narrow = ({p.name: p.score for p in each.rank().ranking} for each in both(seed, model))
    assert narrow == pytest.approx(known, abs=error)
