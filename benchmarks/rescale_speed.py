"""Rescale dominance beside the paper's model in SCIP, both from spec text to results."""

import tempfile
import tracemalloc
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from harness import options, print_header, print_row, seeds, timed
from paper_model import counterexample_model

import prefdsl
from prefdsl.compiler.statements.rows import statement_rows
from prefdsl.frontend.loader import check_text


def profile(row):
    return f"({', '.join(map(str, row))})"


class Problem:
    """Uniform random features, and pairs ordered by a hidden linear function."""

    def __init__(self, seed, width, direction):
        self.random, self.width = np.random.default_rng(seed), width
        self.hidden = self.random.uniform(-1 if direction == "free" else 0, 1, width)
        self.head = [f"criterion c{j} {direction}" for j in range(width)] + ["model m = rescale"]

    def features(self, *shape):
        return self.random.random((*shape, self.width)).round(6)

    def pairs(self, count):
        pairs = self.features(count, 2)
        reversed_ = (pairs[:, 0] - pairs[:, 1]) @ self.hidden < 0
        pairs[reversed_] = pairs[reversed_, ::-1]
        return pairs

    def statements(self, count):
        return [f"prefer {profile(a)} > {profile(b)}" for a, b in self.pairs(count).tolist()]

    def queries(self, count):
        pairs = self.features(count, 2).tolist()
        return [f"query compare {profile(a)}, {profile(b)}" for a, b in pairs]


def ours(text):
    run = prefdsl.loads(text).run()
    assert run.exit_status == 0
    return run


def baseline(text, limit):
    """For each pair: is it decided? None where SCIP met its limit, which counts as its time."""
    spec = check_text(text, "benchmark.pref").spec
    rows = statement_rows(spec).over(spec.points.values).tolist()
    signs = [int(criterion.direction) for criterion in spec.criteria]
    margin = prefdsl.loads(text.replace("= rescale", "= margin")).model("m").fit().weights
    decided = []
    for query in spec.queries:
        difference = query.operands.values[0] - query.operands.values[1]
        difference *= np.sign(difference @ list(margin.values()))
        model = counterexample_model(rows, signs, difference.tolist())
        model.setParam("limits/time", limit)
        model.optimize()
        decided.append({"infeasible": True, "optimal": False}.get(model.getStatus()))
    return decided


def compare_row(arguments, runs, width, count, direction):
    times, differ, cut = [], 0, 0
    for seed in runs:
        problem = Problem(seed, width, direction)
        text = "\n".join(problem.head + problem.statements(count) + problem.queries(100))
        our_time, results = timed(lambda text=text: ours(text).to_dict()["results"])
        their_time, decided = timed(baseline, text, arguments.limit)
        times.append((our_time, their_time))
        cut += decided.count(None)
        pairs = zip(results, decided, strict=True)
        differ += sum(theirs is (mine["verdict"] == "?") for mine, theirs in pairs)
    mine, theirs = (geometric_mean(column) for column in zip(*times, strict=True))
    work = f"{width} {direction} criteria, {count} statements, 100 pairs"
    print_row(work, mine, theirs, theirs / mine, f"SCIP differs on {differ}, is cut off on {cut}")
    return theirs


def dominance_row(runs, hundred_queries):
    times = []
    for seed in runs:
        problem = Problem(seed, 7, "free")
        rows = [f"a{i} {' '.join(map(str, row))}" for i, row in enumerate(problem.features(2000))]
        table = ["alternatives {", "name " + " ".join(f"c{j}" for j in range(7)), *rows, "}"]
        text = "\n".join(problem.head + table + problem.statements(134) + ["query dominance"])
        times.append(timed(lambda text=text: ours(text).to_dict())[0])
    tracemalloc.start()
    ours(text).to_dict()
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    mine, work = geometric_mean(times), "`dominance`, 2,000 alternatives, beside 100 queries"
    print_row(work, mine, hundred_queries, hundred_queries / mine, f"{peak:.0f} MB allocated")


def table_rows(runs):
    before = None
    for count in 10_000, 100_000:
        times = []
        for seed in runs:
            problem = Problem(seed, 7, "free")
            header = ",".join(f"{side}_c{j}" for side in "ab" for j in range(7))
            with tempfile.TemporaryDirectory() as folder:
                table = Path(folder, "pairs.csv")
                cells = problem.pairs(count).reshape(count, -1)
                np.savetxt(table, cells, "%.6f", ",", header=header, comments="")
                statement = f'prefer a > b from "{table.as_posix()}"'
                text = "\n".join([*problem.head, statement, *problem.queries(100)])
                times.append(timed(lambda text=text: ours(text).to_dict())[0])
        mine = geometric_mean(times)
        growth = f"{mine / before:.1f} times the row above" if before else ""
        print_row(f"7 free criteria, {count:,} statements from a table", mine, "", "", growth)
        before = mine


def main():
    parser = options(__doc__)
    parser.add_argument("--limit", type=float, default=10, help="SCIP's seconds for one pair")
    parser.add_argument("--large-runs", type=int, default=0, help="at 20 and 30 criteria: slow")
    arguments = parser.parse_args()
    runs = seeds(arguments)
    warm_up = Problem(0, 3, "free")
    ours("\n".join(warm_up.head + warm_up.statements(5) + warm_up.queries(5)))
    print_header("work", "prefdsl, s", "SCIP, s", "ratio", "")
    hundred_queries = compare_row(arguments, runs, 7, 134, "free")
    compare_row(arguments, runs, 7, 134, "increasing")
    dominance_row(runs, hundred_queries)
    table_rows(runs)
    large = range(runs[0], runs[0] + arguments.large_runs)
    for width, direction in ((20, "increasing"), (20, "free"), (30, "increasing")) if large else ():
        compare_row(arguments, large, width, 100, direction)


if __name__ == "__main__":
    main()
