"""On small, degenerate specs, chances keep to the exact answers. CHANCES_SEEDS=N runs N."""

import os
import random

import numpy as np
import pytest

import prefdsl

SEEDS = range(int(os.environ.get("CHANCES_SEEDS", "12")))
MODELS = "cone(", "robust(", "robust(pieces = 2, ", "robust(degree = 3, ", "rescale(within = 3, "
SENSES = "increasing", "decreasing", "increasing concave", "decreasing convex", "increasing linear"


def spec_text(seed, *, is_disguised=False):
    """In disguise it has other names, units and orders."""
    rng, mixer = random.Random(seed), random.Random(0)
    model = MODELS[seed % len(MODELS)]
    is_rescale = model.startswith("rescale")
    senses = [
        rng.choice(SENSES[:2] if "pieces" not in model and "robust" not in model else SENSES)
        for _ in range(3)
    ]
    senses[2] = rng.choice([senses[2], "free"])
    units = (10, 0.5, 1000) if is_disguised and not is_rescale else (1, 1, 1)
    names = [f"z{9 - at}" if is_disguised else f"a{at}" for at in range(6)]
    table = [[f"{rng.randint(1, 5) * unit:g}" for unit in units] for _ in names]
    if not is_rescale and rng.random() < 0.3:
        table[rng.randrange(6)][0] = "?"
    lines = [f"prefer {names[0]} > {names[1]}"] * is_rescale
    for _ in range(rng.randint(1, 4)):
        left, right = rng.sample(names, 2)
        lines.append(f"prefer {left} {rng.choice(['>', '>', '>=', '~'])} {right}")
    lines += [f"assign {name} to k{rng.randrange(3)}" for name in rng.sample(names, 2)]
    lines += rng.choice([[], [], ["weight c0 >= c1"], ["weight c0 = 2 * c1"]])
    rows = [" ".join([name, *row]) for name, row in zip(names, table, strict=True)]
    criteria = [
        f"criterion c{at} {sense} in {unit:g}..{5 * unit:g}"
        for at, (sense, unit) in enumerate(zip(senses, units, strict=True))
    ]
    for part in (lines, rows, criteria) * is_disguised:
        mixer.shuffle(part)
    table = ["alternatives {", "name c0 c1 c2", *rows, "}", "classes k0 < k1 < k2"]
    return "\n".join([*criteria, *table, *lines, f"model m = {model}conflicts = drop)"]), names


@pytest.mark.parametrize("seed", SEEDS)
def test_what_is_ruled_out_has_no_chance_and_no_disguise_changes_a_figure(seed):
    text, names = spec_text(seed)
    model = prefdsl.loads(text).model()
    try:
        answer = model.ask("chances")
    except prefdsl.PrefError:
        if "?" in text:
            pytest.skip("no one value of the unknown cell suits all the statements")
        raise
    wins = np.array(answer.wins)
    for left, verdict, right in model.dominance().relations:
        ahead, behind = (
            wins[names.index(left), names.index(right)],
            wins.T[names.index(left), names.index(right)],
        )
        allowed = {">": (1, 0), ">=": (ahead, 0), "~": (0, 0), "<=": (0, behind), "<": (0, 1)}
        assert (ahead, behind) == allowed[verdict.value], (left, verdict, right)
    ranges = {place.name: place for place in model.rank().ranking}
    for each, row in zip(answer.alternatives, model.sort().assignments, strict=True):
        ranks = 1 + np.flatnonzero(each.ranks)
        assert ranges[each.name].best_rank <= ranks[0] <= ranks[-1] <= ranges[each.name].worst_rank
        assert {name for name, chance in each.classes.items() if chance} <= {*row.classes}
        assert sum(each.ranks) == pytest.approx(1) == sum(each.classes.values())

    text, others = spec_text(seed, is_disguised=True)
    disguised = {
        each.name: each for each in prefdsl.loads(text).model().ask("chances").alternatives
    }
    for each, name in zip(answer.alternatives, others, strict=True):
        assert (each.ranks, each.classes) == (disguised[name].ranks, disguised[name].classes)
