"""The fewest assignments to drop, beside a mixed-integer program in HiGHS.

A simulated person sorts alternatives into three classes, and a share of them get a wrong class.
prefdsl answers `query conflicts`, so its time also holds a minimal conflict and the list of rival
repairs. The peer finds one smallest set, by big-M. Where it is cut off, the ratio is a lower bound.
"""

import sys
from statistics import geometric_mean

import numpy as np
from harness import options, print_header, print_row, seeds, timed
from robust_data import spec_text, true_values
from scipy.optimize import Bounds, LinearConstraint, linprog, milp

import prefdsl

CRITERIA, CLASSES = 6, ("no", "maybe", "yes")
LEAST_GAP = 1e-4
"""Below a threshold, for values in 0..1. The peer may need more drops than an exact method."""


def sorted_table(generator, count, model, share):
    """A third of the criteria are scored on five levels, and the others on a hundred."""
    levels = np.resize([100, 4, 100], CRITERIA)
    table = generator.integers(0, levels + 1, (count, CRITERIA)) / levels
    values = true_values(generator, table, 1 if model == "cone" else 4)
    classes = np.searchsorted(np.quantile(values, [1 / 3, 2 / 3]), values)
    wrong = generator.choice(count, round(share * count), replace=False)
    classes[wrong] = (classes[wrong] + generator.integers(1, 3, len(wrong))) % 3
    return table, classes


def constraints(table, classes, model):
    """Rows·x ≥ bounds with the assignment of each, or -1; and the row that is 1.

    The variables are weights, or each criterion's values at its knots; and then the thresholds.
    """
    points, rising, total = table, np.zeros((0, CRITERIA)), np.ones(CRITERIA)
    if model == "robust":
        parts = [column[:, None] == np.unique(column)[1:] for column in table.T]
        points = 1.0 * np.hstack(parts)
        total = np.zeros(points.shape[1])
        total[np.cumsum([part.shape[1] for part in parts]) - 1] = 1
        rising = np.diff(np.eye(len(total)), axis=0)[total[:-1] == 0]
    over, under = np.flatnonzero(classes > 0), np.flatnonzero(classes < 2)
    rows = [
        np.hstack([points[over], -np.eye(2)[classes[over] - 1]]),
        np.hstack([-points[under], np.eye(2)[classes[under]]]),
        np.pad(rising, ((0, 0), (0, 2))),
        np.append(0 * total, [-1, 1])[None],
    ]
    bounds = np.repeat([0, LEAST_GAP, 0, 0], list(map(len, rows)))
    owners = np.concatenate([over, under, np.full(len(rising) + 1, -1)])
    return np.vstack(rows), bounds, owners, np.append(total, [0, 0])


def by_milp(table, classes, model, limit):
    """Bounds on the fewest to drop."""
    rows, bounds, owners, total = constraints(table, classes, model)
    big_m = (1 + LEAST_GAP) * (owners[:, None] == np.arange(len(table)))
    is_flag = np.repeat([0, 1], [len(total), len(table)])
    found = milp(
        is_flag,
        integrality=is_flag,
        bounds=Bounds(0, 1),
        constraints=[
            LinearConstraint(np.hstack([rows, big_m]), bounds),
            LinearConstraint(np.pad(total, (0, len(table))), 1, 1),
        ],
        options={"time_limit": limit},
    )
    if found.x is None:
        return 0, len(table)
    return int(np.ceil(found.mip_dual_bound - 1e-6)), round(found.fun)


def mends(table, classes, model, dropped):
    rows, bounds, owners, total = constraints(table, classes, model)
    kept = ~np.isin(owners, dropped)
    return linprog(0 * total, -rows[kept], -bounds[kept] / LEAST_GAP).status == 0


def ours(table, classes, model):
    lines = [f"assign a{row} to {CLASSES[at]}" for row, at in enumerate(classes.tolist())]
    text = spec_text(table, model, f"classes {' < '.join(CLASSES)}", *lines)
    return prefdsl.loads(text).model().conflicts()


def main():
    parser = options(__doc__)
    parser.set_defaults(runs=1)
    parser.add_argument("--count", type=int, default=300, help="assignments")
    parser.add_argument("--share", type=float, default=0.1, help="of them that are wrong")
    parser.add_argument("--limit", type=float, default=30, help="seconds for the peer")
    parser.add_argument("--models", nargs="+", default=["robust", "cone"])
    arguments = parser.parse_args()
    chosen, ratios, faults = seeds(arguments), [], 0
    print_header("model", "seed", "drop", "proved", "prefdsl, s", "HiGHS", "HiGHS, s", "ratio")
    for model in arguments.models:
        for seed in chosen:
            generator = np.random.default_rng(seed)
            case = *sorted_table(generator, arguments.count, model, arguments.share), model
            own_time, own = timed(ours, *case)
            peer_time, (least, most) = timed(by_milp, *case, arguments.limit)
            dropped = [int(quote.text.split()[0][1:]) for quote in own.drop or ()]
            is_proved = own.consistent or own.drop_is_smallest
            faults += not mends(*case, dropped) or (is_proved and len(dropped) > most)
            ratios += [peer_time / own_time] * is_proved
            peer = most if least == most else f"{least}..{most}"
            ratio = ratios[-1] if is_proved else ""
            print_row(model, seed, len(dropped), is_proved, own_time, peer, peer_time, ratio)
    if ratios:
        print(f"\ngeometric mean of the ratios, where proved: {geometric_mean(ratios):.3g}")
    print(f"wrong answers: {faults}")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
