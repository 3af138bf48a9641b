"""Queries under `robust` with no shape, beside the same questions as sparse LPs in linprog.

Both sides start from the data and end with every answer; the answers must be equal.
"""

from itertools import combinations

import numpy as np
from harness import options, print_header, print_row, seeds, timed
from robust_data import alternatives, spec_text, true_values
from scipy import sparse
from scipy.optimize import linprog

import prefdsl

CRITERIA = 5


class Peer:
    """The variables are the marginals' values at every knot."""

    def __init__(self, table, stated):
        codes = [np.unique(column, return_inverse=True)[1] for column in table.T]
        sizes = [code.max() + 1 for code in codes]
        blocks = [sparse.eye(n, format="csr")[code] for n, code in zip(sizes, codes, strict=True)]
        self.values = sparse.hstack(blocks, format="csr")
        steps = sparse.block_diag([sparse.eye(n - 1, n, 1) - sparse.eye(n - 1, n) for n in sizes])
        self.rows = sparse.vstack([steps, self.values[stated[:, 0]] - self.values[stated[:, 1]]])
        self.bounds = np.append(np.zeros(steps.shape[0]), np.ones(len(stated)))

    def can(self, upper, lower, lead):
        upper, lower = np.broadcast_arrays(np.atleast_1d(upper), lower)
        rows = sparse.vstack([self.rows, self.values[upper] - self.values[lower]])
        bounds = np.append(self.bounds, np.full(len(upper), lead))
        # The simplex method now and then ends with no status.
        for method in "highs", "highs-ipm":
            result = linprog(np.zeros(rows.shape[1]), -rows, -bounds, method=method)
            if result.status in (0, 2):
                return result.status == 0
        raise SystemExit(result.message)

    def verdict(self, left, right):
        higher, lower = self.can(left, right, 1), self.can(right, left, 1)
        if higher == lower:
            return "?" if higher else "~"
        level = self.can(right, left, 0) if higher else self.can(left, right, 0)
        return (">" if higher else "<") + "=" * level


def asked(count):
    return [(row, row + 1) for row in range(0, min(count - 1, 100), 2)]


def ours(table, stated, query):
    lines = [f"prefer a{upper} > a{lower}" for upper, lower in stated]
    if query == "compare":
        lines += [f"query compare a{left}, a{right}" for left, right in asked(len(table))]
    else:
        lines.append(f"query {query}")
    results = prefdsl.loads(spec_text(table, "robust", *lines)).run().to_dict()["results"]
    if query == "compare":
        return [result["verdict"] for result in results]
    return results[0]["possible" if query == "best" else "relations"]


def by_linprog(table, stated, query):
    peer, everyone = Peer(table, stated), np.arange(len(table))
    if query == "compare":
        return [peer.verdict(*pair) for pair in asked(len(table))]
    if query == "best":
        return [f"a{row}" for row in everyone if peer.can(row, everyone, 0)]
    pairs = ([f"a{a}", peer.verdict(a, b), f"a{b}"] for a, b in combinations(everyone, 2))
    return [pair for pair in pairs if pair[1] != "?"]


def main():
    parser = options(__doc__)
    parser.add_argument("--alternatives", type=int, default=500)
    parser.add_argument("--paired", type=int, default=60, help="alternatives for `dominance`")
    arguments = parser.parse_args()
    sizes = dict.fromkeys(("compare", "best"), arguments.alternatives)
    ours(alternatives(np.random.default_rng(0), 30, CRITERIA), [], "best")
    print_header("seed", "query", "alternatives", "prefdsl, s", "linprog, s", "ratio")
    for seed in seeds(arguments):
        for query, count in (sizes | {"dominance": arguments.paired}).items():
            generator = np.random.default_rng(seed)
            table = alternatives(generator, count, CRITERIA)
            order = np.argsort(-true_values(generator, table, 4))
            places = [generator.choice(count, 2, replace=False) for _ in range(2 * count // 5)]
            stated = order[np.sort(places)]
            own_time, own = timed(ours, table, stated, query)
            peer_time, peer = timed(by_linprog, table, stated, query)
            if own != peer:
                raise SystemExit(f"seed {seed}: the answers to {query} differ")
            print_row(seed, query, count, own_time, peer_time, peer_time / own_time)


if __name__ == "__main__":
    main()
