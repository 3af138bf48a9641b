"""`dominance` under robust(pieces = 4), beside each pair's LPs in scipy.optimize.linprog.

Both sides start from the data and end with every verdict; the verdicts must be equal.
"""

from itertools import combinations
from statistics import geometric_mean

import numpy as np
from harness import options, print_header, print_row, seeds, timed
from robust_data import alternatives, spec_text, true_values
from scipy.optimize import linprog

import prefdsl

PIECES, CRITERIA = 4, 5


def ours(table, ranking):
    chain = "prefer " + " > ".join(f"a{row}" for row in ranking)
    text = spec_text(table, f"robust(pieces = {PIECES})", chain, "query dominance")
    return prefdsl.loads(text).run().to_dict()["results"][0]["relations"]


def by_linprog(table, ranking):
    """Two LPs a pair: the least lead of each side, where strict statements hold by 1."""
    features = np.clip(table[:, :, None] * PIECES - np.arange(PIECES), 0, 1).reshape(len(table), -1)
    rows = features[ranking[1:]] - features[ranking[:-1]]

    def least(lead):
        # A floor of -1 keeps the LP bounded.
        matrix = np.block([[rows, np.zeros((len(rows), 1))], [lead, -1.0]])
        bounds = [(0, None)] * len(lead) + [(-1, None)]
        limits = np.append(-np.ones(len(rows)), 0)
        result = linprog(np.append(0 * lead, 1), matrix, limits, bounds=bounds)
        assert result.status == 0, result.message
        return 0 if abs(result.fun) < 1e-7 else np.sign(result.fun)

    symbols = {(1, -1): ">", (0, -1): ">=", (0, 0): "~", (-1, 0): "<=", (-1, 1): "<"}
    relations = []
    for left, right in combinations(range(len(table)), 2):
        lead = features[left] - features[right]
        if symbol := symbols.get((least(lead), least(-lead))):
            relations.append([f"a{left}", symbol, f"a{right}"])
    return relations


def main():
    parser = options(__doc__)
    parser.add_argument("--alternatives", type=int, default=200)
    parser.add_argument("--ranked", type=int, default=20)
    arguments = parser.parse_args()
    ratios, instances = [], seeds(arguments)
    warm_up = alternatives(np.random.default_rng(0), 10, CRITERIA)
    ours(warm_up, np.argsort(-warm_up.sum(axis=1)))
    print_header("seed", "decided pairs", "prefdsl, s", "linprog, s", "ratio")
    for seed in instances:
        generator = np.random.default_rng(seed)
        table = alternatives(generator, arguments.alternatives, CRITERIA)
        ranking = np.argsort(-true_values(generator, table, PIECES)[: arguments.ranked])
        own_time, own = timed(ours, table, ranking)
        peer_time, peer = timed(by_linprog, table, ranking)
        if own != peer:
            raise SystemExit(f"seed {seed}: {set(map(tuple, own)) ^ set(map(tuple, peer))} differ")
        ratios.append(peer_time / own_time)
        print_row(seed, len(own), own_time, peer_time, ratios[-1])
    print(f"\nequal verdicts; geometric mean of the ratio: {geometric_mean(ratios):.3g}")


if __name__ == "__main__":
    main()
