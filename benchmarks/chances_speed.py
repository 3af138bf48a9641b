"""`query chances`, from spec text to a standard error of 0.005, beside hopsy with NumPy counting.

hopsy is not a dependency: `pip install hopsy` to time it. Its side gets the matrix for nothing, and
rounds the polytope, without which it is slower. The data are simulated.
"""

import os

os.environ.setdefault("OMP_NUM_THREADS", "1")  # before NumPy loads

import importlib.util
import statistics

import harness
import numpy as np

import prefdsl

TARGET = 0.005
ALTERNATIVES = 20
CONES = (21, 40), (101, 100)
"""Weights and statements."""
USUAL = (
    ("robust", 30, 6, 10, 5),
    ("robust", 300, 10, 15, 5),
    ("robust", 300, 10, 15, 10_000),
    ("robust", 300, 20, 19, 10_000),
    ("robust(pieces = 4)", 300, 10, 15, 10_000),
    ("cone", 300, 10, 15, 10_000),
    ("rescale(within = 3)", 300, 10, 15, 10_000),
)
"""The model, and the numbers of alternatives, criteria, statements and possible values."""
CHAINS = 32


def instance(seed, alternatives, criteria, statements, values=1000):
    """A table, and pairs of its rows, the better first."""
    rng = np.random.default_rng(seed)
    table = rng.integers(1, values + 1, (alternatives, criteria))
    scores = table @ rng.dirichlet(np.ones(criteria))
    pairs = np.array([rng.choice(alternatives, 2, replace=False) for _ in range(statements)])
    return table, np.take_along_axis(pairs, np.argsort(-scores[pairs]), axis=1)


def spec_text(table, pairs, model, values=1000, listed=None):
    """The first `listed` rows are the alternatives, and the others are profiles."""
    names = [f"c{index}" for index in range(table.shape[1])]
    rows = [f"a{at} " + " ".join(map(str, row)) for at, row in enumerate(table[:listed].tolist())]
    sides = [
        f"a{at}" if at < len(rows) else str(tuple(row)) for at, row in enumerate(table.tolist())
    ]
    return "\n".join(
        [
            *(f"criterion {name} increasing in 1..{values}" for name in names),
            *("alternatives {", "name " + " ".join(names), *rows, "}"),
            *(f"prefer {sides[better]} > {sides[worse]}" for better, worse in pairs.tolist()),
            f"model m = {model}",
        ]
    )


def by_prefdsl(text):
    answer = prefdsl.loads(text).model().ask("chances")
    assert answer.standard_error < TARGET
    return answer


def by_hopsy(table, pairs, seed):
    """The probabilities of the wins. The last weight is 1 less the others."""
    import hopsy

    width = table.shape[1]
    rows = np.vstack([np.eye(width), (table[pairs[:, 0]] - table[pairs[:, 1]]) / 1000])
    problem = hopsy.Problem(rows[:, -1:] - rows[:, :-1], rows[:, -1])
    rounded = hopsy.round(problem, simplify=False)
    # Left to itself, hopsy would map every step back, and be eight times slower.
    problem = hopsy.Problem(rounded.A, rounded.b)
    start = hopsy.compute_chebyshev_center(problem)
    proposal = hopsy.UniformCoordinateHitAndRunProposal
    chains = [hopsy.MarkovChain(problem, proposal, starting_point=start) for _ in range(CHAINS)]
    generators = [hopsy.RandomNumberGenerator(seed, index) for index in range(CHAINS)]

    def draw(count):
        points = hopsy.sample(chains, generators, count, thinning=width * width // 15)[1]
        return points @ rounded.transformation.T + rounded.shift

    draw(10)
    counts, drawn = 0, 0
    while True:
        weights = draw(64)
        weights = np.concatenate([weights, 1 - weights.sum(axis=2, keepdims=True)], axis=2)
        scores = weights @ table[:ALTERNATIVES].T
        wins = scores[:, :, :, None] > scores[:, :, None]
        ranks = wins.sum(axis=2)[..., None] == np.arange(ALTERNATIVES)
        counts, drawn = counts + np.stack([wins.sum(axis=1), ranks.sum(axis=1)]), drawn + 64
        if (counts / drawn).std(axis=1, ddof=1).max() / CHAINS**0.5 < TARGET:
            return (counts[0] / drawn).mean(axis=0)


def main():
    parser = harness.options(__doc__)
    parser.set_defaults(runs=1)
    seeds = harness.seeds(parser.parse_args())
    has_hopsy = importlib.util.find_spec("hopsy") is not None
    small = instance(0, ALTERNATIVES, 4, 3)
    by_prefdsl(spec_text(*small, "cone"))  # so that neither side pays for its imports
    if has_hopsy:
        by_hopsy(*small, 0)

    harness.print_header("weights", "statements", "prefdsl s", "hopsy s", "ratio")
    for weights, statements in CONES:
        ours, theirs = [], []
        for seed in seeds:
            table, pairs = instance(seed, 10 * statements, weights, statements)
            text = spec_text(table, pairs, "cone", listed=ALTERNATIVES)
            seconds, answer = harness.timed(by_prefdsl, text)
            ours.append(seconds)
            if has_hopsy:
                seconds, wins = harness.timed(by_hopsy, table, pairs, seed)
                assert np.abs(wins - answer.wins).max() < 7 * TARGET
                theirs.append(seconds)
        own, other = statistics.median(ours), statistics.median(theirs or [np.nan])
        harness.print_row(weights, statements, own, other, other / own)

    print()
    harness.print_header("model", "alternatives", "criteria", "statements", "values", "prefdsl s")
    for model, *sizes in USUAL:
        times = []
        for seed in seeds:
            table, pairs = instance(seed, *sizes)
            seconds, answer = harness.timed(by_prefdsl, spec_text(table, pairs, model, sizes[-1]))
            assert not any(answer.alternatives[worse].first for worse in pairs[:, 1])
            times.append(seconds)
        harness.print_row(f"`{model}`", *sizes, statistics.median(times))


if __name__ == "__main__":
    main()
