"""The time from input to fitted model, beside other tools and at equal error."""

import resource
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from multiprocessing import get_context
from statistics import geometric_mean

import numpy as np
from harness import options, print_header, print_row, seeds, timed
from uta_data import model_of, power_law

EPSILON = 1e-4
NOISE = 0.05


def ranked(seed, count):
    """Best first."""
    rng = np.random.default_rng(seed)
    values, worth = power_law(rng, count, 5)
    return values[np.argsort(-worth - NOISE * rng.normal(size=count))], -np.arange(count)


def assigned(seed, count, criteria=5):
    rng = np.random.default_rng(seed)
    values, worth = power_law(rng, count, criteria)
    worth += NOISE * rng.normal(size=count)
    values = (values - values.min(axis=0)) / np.ptp(values, axis=0)
    return values, np.searchsorted(np.quantile(worth, [1 / 3, 2 / 3]), worth)


def ours(values, answers, shape, classes):
    return model_of(values, answers, f"{shape}, epsilon = {EPSILON}", classes=classes).fit().error


# The peers are imported where they are used, to keep them out of the memory figure.


def with_mcda(values, _):
    from mcda import PerformanceTable
    from mcda.mavt.uta import UTA
    from mcda.relations import PreferenceRelation, PreferenceStructure
    from mcda.scales import QuantitativeScale
    from pulp import PULP_CBC_CMD

    criteria = range(values.shape[1])
    table = PerformanceTable(values, scales={j: QuantitativeScale(0.0, 1.0) for j in criteria})
    links = [PreferenceRelation(*pair) for pair in pairwise(range(len(values)))]
    uta = UTA(
        table,
        PreferenceStructure(links, validate=False),
        dict.fromkeys(criteria, 4),
        delta=EPSILON,
        solver_args={"solver": PULP_CBC_CMD(msg=False)},
    )
    uta.learn()
    return uta.objective


def with_pydecision(values, classes):
    from pyDecision.algorithm import utadis_i_method

    # Its class 1 is the best. It reports no error, so that is summed from its scores.
    found = utadis_i_method(values.copy(), 3 - classes, ai=5, delta=EPSILON, s=0, verbose=False)
    cuts, scores = np.r_[-np.inf, found["thresholds"][::-1], np.inf], found["utilities_train"]
    below, above = cuts[classes] - scores, scores - cuts[classes + 1] + EPSILON
    return np.maximum(below, 0).sum() + np.maximum(above, 0).sum()


def with_cvxpy(values, _):
    """Three cubic pieces, twice differentiable; each slope is zᵀQz + r·t(1 − t), z = (1, t)."""
    import cvxpy as cp

    count, criteria = values.shape
    piece = np.minimum((3 * values).astype(int), 2)
    powers = (3 * values - piece)[..., None] ** np.arange(4)
    design = np.zeros((count, criteria, 3, 4))
    design[np.arange(count)[:, None], np.arange(criteria), piece] = powers
    c, r = cp.Variable((3 * criteria, 4)), cp.Variable(3 * criteria, nonneg=True)
    up, down = cp.Variable(count, nonneg=True), cp.Variable(count, nonneg=True)
    worth = design.reshape(count, -1) @ cp.vec(c, order="C") + up - down
    rules = [worth[:-1] - worth[1:] >= EPSILON, c[::3, 0] == 0, cp.sum(c[2::3]) == 1]
    at_end = np.array([[1, 1, 1, 1], [0, 1, 2, 3], [0, 0, 1, 3]])
    rules += [c[k::3] @ at_end.T == c[k + 1 :: 3, :3] for k in (0, 1)]
    for k in range(3 * criteria):
        off = c[k, 2] - r[k] / 2
        rules.append(cp.bmat([[c[k, 1], off], [off, 3 * c[k, 3] + r[k]]]) >> 0)
    return cp.Problem(cp.Minimize(cp.sum(up + down)), rules).solve(solver=cp.CLARABEL)


JOBS = [
    ("ranked", 1000, "pieces = 4, objective = single_error", "mcda", with_mcda),
    ("assigned", 10_000, "pieces = 4, objective = error", "pyDecision", with_pydecision),
    ("ranked", 1000, "pieces = 3, degree = 3, objective = error", "CVXPY", with_cvxpy),
]


def race(kind, count, shape, peer, seed):
    make, classes = (ranked, 0) if kind == "ranked" else (assigned, 3)
    data = make(seed, count)
    (our_time, error), (their_time, theirs) = timed(ours, *data, shape, classes), timed(peer, *data)
    if not np.isclose(error, theirs, rtol=1e-4, atol=1e-6):
        raise SystemExit(f"seed {seed}: our error is {error} and {peer.__name__} has {theirs}")
    return our_time, their_time


def default_fit(seed, count):
    """Seconds, and the peak of the process in megabytes."""
    model_of(*assigned(seed, 100, 10), classes=3).fit()
    data = assigned(seed, count, 10)
    seconds, _ = timed(lambda: model_of(*data, classes=3).fit())
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def growing_fit(seed, count, pairs, shape):
    """Seconds for a ranking of `count` or, with `pairs`, so many random pairs of it."""
    values, answers = ranked(seed, count)
    rng = np.random.default_rng(seed)
    links = np.sort(rng.integers(count, size=(pairs, 2)))
    links = links[links[:, 0] < links[:, 1]] if pairs else None
    return timed(lambda: model_of(values, answers, shape, pairs=links).fit())[0]


GROWING = [
    *(
        (count, 0, f"pieces = {pieces}, objective = {objective}")
        for objective in ("predict", "error")
        for count in (100, 1000)
        for pieces in (100, 1000)
    ),
    *((pairs // 4, pairs, "pieces = 4, objective = error") for pairs in (4000, 40_000)),
]


def main():
    parser = options(__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every size")
    arguments = parser.parse_args()
    chosen = seeds(arguments)

    # First, since a new process starts with its parent's peak memory.
    print_header("default fit, 10 criteria", "seconds", "peak MB", "times the first")
    first = None
    for size in 10_000, 100_000:
        count = round(size * arguments.scale)
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            times, peaks = zip(*pool.map(default_fit, chosen, [count] * len(chosen)), strict=True)
        first = first or geometric_mean(times)
        print_row(
            f"{count} assigned",
            geometric_mean(times),
            round(max(peaks)),
            geometric_mean(times) / first,
        )

    print()
    print_header("work", "peer", "prefdsl, seconds", "peer, seconds", "times quicker")
    for kind, size, shape, name, peer in JOBS:
        count = round(size * arguments.scale)
        race(kind, 150, shape, peer, chosen[0])  # loads what both sides import
        times = zip(*(race(kind, count, shape, peer, seed) for seed in chosen), strict=True)
        our_time, their_time = map(geometric_mean, times)
        print_row(f"{count} {kind}, {shape}", name, our_time, their_time, their_time / our_time)

    print()
    print_header("work, 5 criteria", "seconds")
    for *sizes, shape in GROWING:
        count, pairs = (round(size * arguments.scale) for size in sizes)
        seconds = geometric_mean(growing_fit(seed, count, pairs, shape) for seed in chosen)
        print_row(f"{pairs} pairs, {shape}" if pairs else f"{count} ranked, {shape}", seconds)


if __name__ == "__main__":
    main()
