"""Exact rank ranges, beside extreme ranking analysis: a mixed-integer program for each end.

prefdsl ranks every alternative. The peer, HiGHS through `scipy.optimize.milp`, solves a random
sample of them, and its time is scaled to all. Where it is cut off, the ratio is a lower bound.
"""

from statistics import geometric_mean

import numpy as np
from harness import options, print_header, print_row, seeds, timed
from robust_data import alternatives, spec_text, true_values
from scipy.optimize import Bounds, LinearConstraint, milp

import prefdsl

CRITERIA = 5
LEAST_LEAD = 1e-5
HOUR = 3600
"""A time limit lifts the allowance of steps."""
WORK = [
    ("cone", 50, 20),
    ("cone", 500, 200),
    ("cone", 200, 20),
    ("robust(pieces = 4)", 50, 20),
    ("robust(pieces = 4)", 200, 20),
    ("robust", 50, 20),
    ("robust", 150, 60),
]


def features(table, model):
    """Each column lies in 0..1, and has a weight of at least 0."""
    if model == "cone":
        return table
    if model == "robust":
        return np.hstack([column[:, None] >= np.unique(column)[1:] for column in table.T]) * 1.0
    return np.hstack([np.clip(4 * table - piece, 0, 1) for piece in range(4)])


def fewest_broken(leads, least, stated, limit):
    """Of the conditions leads·x ≥ least, over the x that sum to 1; None if HiGHS is cut off."""
    count, width = leads.shape
    is_flag = np.repeat([0, 1], [width, count])
    big_m = np.diag(np.maximum(least - leads.min(axis=1), 0))
    constraints = [
        LinearConstraint(np.hstack([leads, big_m]), least),
        LinearConstraint(np.pad(stated, ((0, 0), (0, count))), LEAST_LEAD),
        LinearConstraint(1 - is_flag, 1, 1),
    ]
    found = milp(
        is_flag,
        integrality=is_flag,
        bounds=Bounds(0, 1),
        constraints=constraints,
        options={"time_limit": limit},
    )
    return round(found.fun) if found.status == 0 else None


def by_milp(points, stated, sample, limit):
    rows, ends = points[stated[:, 0]] - points[stated[:, 1]], []
    for point in sample:
        leads = points[point] - np.delete(points, point, axis=0)
        ends += [fewest_broken(leads, 0, rows, limit)]
        ends += [fewest_broken(-leads, LEAST_LEAD, rows, limit)]
    return ends


def ours(table, model, stated):
    lines = [f"prefer a{upper} > a{lower}" for upper, lower in stated]
    ranking = prefdsl.loads(spec_text(table, model, *lines)).model(time_limit=HOUR).rank().ranking
    return {place.name: (place.best_rank - 1, len(table) - place.worst_rank) for place in ranking}


def one_run(seed, model, count, statements, arguments):
    """Both times, the peer's ends that were cut off, and those that differ."""
    generator = np.random.default_rng(seed)
    table = alternatives(generator, count, CRITERIA)
    order = np.argsort(-true_values(generator, table, 1 if model == "cone" else 4))
    stated = order[np.sort([generator.choice(count, 2, replace=False) for _ in range(statements)])]
    sample = generator.choice(count, arguments.sample, replace=False)
    own_time, own = timed(ours, table, model, stated)
    peer_time, peer = timed(by_milp, features(table, model), stated, sample, arguments.limit)
    pairs = zip([end for point in sample for end in own[f"a{point}"]], peer, strict=True)
    differ = sum(theirs not in (None, mine) for mine, theirs in pairs)
    return own_time, peer_time * count / len(sample), peer.count(None), differ


def main():
    parser = options(__doc__)
    parser.add_argument("--sample", type=int, default=6, help="alternatives for the peer")
    parser.add_argument("--limit", type=float, default=10, help="seconds for one of its programs")
    arguments = parser.parse_args()
    chosen = seeds(arguments)
    ours(alternatives(np.random.default_rng(0), 30, CRITERIA), "robust", [])
    titles = "model", "alternatives", "statements", "prefdsl, s", "HiGHS, s", "ratio"
    print_header(*titles, "cut off", "differ")
    for work in WORK:
        own, peer, cut, differ = zip(
            *(one_run(seed, *work, arguments) for seed in chosen), strict=True
        )
        own, peer = geometric_mean(own), geometric_mean(peer)
        print_row(*work, own, peer, peer / own, sum(cut), sum(differ))


if __name__ == "__main__":
    main()
