"""`compare`, `dominance` and `best` under `rescale`, beside the paper's model in SCIP.

The data are simulated: 30 alternatives, and statements from a hidden linear function. Our time runs
from the spec's text to the results, with their evidence. SCIP gets the rows ready made, starts from
the maximum-margin fit, and reuses every function that it finds. It only tells `>` from the rest,
proves no pair that is stated or follows by transitivity, and under `best` only lists the possible
winners. Its searches for functions stop at a budget, and count for no more. Its proofs stop there
too, and their mean time is scaled to those that are left. A ratio marked ">" rests on either.

SCIP's presolve calls some feasible models infeasible. So an answer that differs from ours is solved
again without presolve, off the clock, and only a second difference fails the run.
"""

import itertools
import sys
import time
from statistics import geometric_mean

import numpy as np
from harness import options, print_header, print_row, seeds, timed
from paper_model import counterexample_model

import prefdsl

COLUMNS = "continuous", "1-to-5", "levels"
SHAPES = (6, 3), (8, 10), (12, 20), (12, 200), (20, 15), (20, 50), (32, 10), (40, 3), (40, 20)
"""Weights and statements. A criterion of five levels has four weights."""
QUERIES = "compare", "dominance", "best"
ALTERNATIVES, COMPARED = 30, 20
MOST_AMONG_ALTERNATIVES = 20
"""More statements than these are about further points, or they would order the whole table."""
CLEAR = 1e-6
"""A smaller lead under one of SCIP's functions may be rounding."""


class Problem:
    def __init__(self, seed, columns, weights, statements):
        random, self.columns = np.random.default_rng([seed, weights, statements]), columns
        count = ALTERNATIVES + 2 * statements * (statements > MOST_AMONG_ALTERNATIVES)
        shape = count, -(-weights // 4) if columns == "levels" else weights
        scores = random.integers(1, 6, shape)
        self.cells = random.random(shape).round(3) if columns == "continuous" else scores
        steps = (scores[:, :, None] > np.arange(1, 5)).reshape(count, -1)
        self.features = (steps if columns == "levels" else self.cells).astype(float)
        values = self.features @ random.random(self.features.shape[1])
        pairs = random.permutation(list(itertools.combinations(range(ALTERNATIVES), 2)))
        self.compared = pairs[-COMPARED:].tolist()
        if count > ALTERNATIVES:
            pairs = np.arange(ALTERNATIVES, count).reshape(-1, 2)
        ordered = [sorted(pair, key=lambda at: -values[at]) for pair in pairs.tolist()]
        self.stated = [(a, b) for a, b in ordered if values[a] > values[b]][:statements]

    def text(self, kind, query):
        levels = " levels l1 < l2 < l3 < l4 < l5" * (self.columns == "levels")
        rows = [[f"{'l' * bool(levels)}{cell}" for cell in row] for row in self.cells.tolist()]
        names = [f"c{j}" for j in range(len(rows[0]))]
        said = [
            f"a{i}" if i < ALTERNATIVES else f"({', '.join(row)})" for i, row in enumerate(rows)
        ]
        asked = [f"compare a{a}, a{b}" for a, b in self.compared] if query == "compare" else [query]
        return "\n".join(
            [
                *(f"criterion {name} increasing{levels}" for name in names),
                *("alternatives {", " ".join(["name", *names])),
                *(" ".join([said[i], *rows[i]]) for i in range(ALTERNATIVES)),
                "}",
                *(f"prefer {said[a]} > {said[b]}" for a, b in self.stated),
                f"model m = {kind}",
                *(f"query {each}" for each in asked),
            ]
        )


def ours(text, limit):
    return prefdsl.loads(text).run(time_limit=limit).to_dict()["results"]


def questions(problem, query, results):
    """For each (a, rivals): can a be level with them all, or above? None if it is unknown."""
    everyone = range(ALTERNATIVES)
    if query == "best":
        possible, unknown = results[0]["possible"], results[0].get("unknown", ())
        return {
            (a, tuple(everyone)): f"a{a}" in possible or (None if f"a{a}" in unknown else False)
            for a in everyone
        }
    if query == "compare":
        verdicts = {
            (a, b): r["verdict"] for (a, b), r in zip(problem.compared, results, strict=True)
        }
    else:
        verdicts = dict.fromkeys(itertools.combinations(everyone, 2), "?")
        verdicts |= {(int(a[1:]), int(b[1:])): verdict for a, verdict, b in results[0]["relations"]}
    return {
        (a, (b,)): None if verdict == "unknown" else verdict != behind
        for pair, verdict in verdicts.items()
        for (a, b), behind in ((pair, "<"), (pair[::-1], ">"))
    }


def needed_proofs(problem, asked):
    """Our noes, less those that are stated or follow from two others."""
    noes = [question for question, answer in asked.items() if answer is False]
    below = {(a, rivals[0]) for a, rivals in noes if len(rivals) == 1}
    stated = {(b, a) for a, b in problem.stated}
    below |= stated
    implied = stated | {(a, c) for a, b in below for c in range(ALTERNATIVES) if (b, c) in below}
    return [(a, rivals) for a, rivals in noes if (a, *rivals) not in implied]


def solved(problem, question, seconds, *, presolve=True):
    """SCIP's answer, or None at its time limit; and the alternatives' scores if it is yes."""
    features, (a, rivals) = problem.features, question
    rows = [(features[upper] - features[lower]).tolist() for upper, lower in problem.stated]
    leads = (features[list(rivals)] - features[a]).tolist()
    model = counterexample_model(rows, [1] * features.shape[1], *leads)
    model.setParams({"limits/time": seconds, "presolving/maxrounds": -1 if presolve else 0})
    model.optimize()
    answer = {"optimal": True, "infeasible": False}.get(model.getStatus())
    return answer, [features @ list(map(model.getVal, model.data))] if answer else []


def theirs(problem, asked, budget):
    """SCIP's seconds, whether they are complete, and the questions on which it differs from us."""
    fit = prefdsl.loads(problem.text("margin", "fit")).model("m").fit().weights
    random, scores, differ = np.random.default_rng(0), [problem.features @ [*fit.values()]], []

    def is_shown(a, rivals):
        """SCIP's own functions are too rough to show a tie."""
        leads = [each[a] - each[[b for b in rivals if b != a]].max() for each in scores]
        return leads[0] >= -CLEAR or max(leads) > CLEAR

    def solve_all(some):
        """The seconds, the questions begun, and whether all were answered."""
        start, begun, answer = time.perf_counter(), 0, False
        for question in (some[at] for at in random.permutation(len(some))):
            if answer is not None and (asked[question] is False or not is_shown(*question)):
                answer, found = solved(
                    problem, question, max(start + budget - time.perf_counter(), 0)
                )
                begun += 1
                scores.extend(found)
                differ.extend([question] * ({answer, asked[question]} == {True, False}))
        return time.perf_counter() - start, begun, answer is not None

    proofs = needed_proofs(problem, asked)
    finding, _, is_found = solve_all([each for each in asked if asked[each] is not False])
    proving, begun, is_proved = solve_all(proofs)
    return finding + proving * len(proofs) / max(begun, 1), is_found and is_proved, differ


def main():
    parser = options(__doc__)
    parser.set_defaults(runs=1)
    parser.add_argument("--budget", type=float, default=1.5, help="SCIP's seconds, twice a cell")
    parser.add_argument("--limit", type=float, default=10, help="our seconds for a cell")
    parser.add_argument("--columns", nargs="+", choices=COLUMNS, default=COLUMNS)
    parser.add_argument("--queries", nargs="+", choices=QUERIES, default=QUERIES)
    parser.add_argument("--shape", nargs=2, type=int, action="append", help="weights, statements")
    arguments = parser.parse_args()
    runs, ratios, differ = seeds(arguments), {query: [] for query in arguments.queries}, 0
    slips = 0
    for query, shape in itertools.product(QUERIES, SHAPES[:5:4]):
        ours(Problem(0, COLUMNS[1], *shape).text("rescale", query), None)  # the imports
    print_header(
        "columns", "weights", "statements", *(f"{each}: s, SCIP, ratio" for each in ratios)
    )
    for seed, columns, shape in itertools.product(
        runs, arguments.columns, arguments.shape or SHAPES
    ):
        problem, cells = Problem(seed, columns, *shape), []
        for query, own in ratios.items():
            mine, results = timed(ours, problem.text("rescale", query), arguments.limit)
            asked = questions(problem, query, results)
            seconds, is_whole, doubted = theirs(problem, asked, arguments.budget)
            again = [solved(problem, each, arguments.limit, presolve=False)[0] for each in doubted]
            count = sum(one is (not asked[each]) for each, one in zip(doubted, again, strict=True))
            slips += len(doubted) - count
            notes = [f"{mine:.2g}", f"{seconds:.2g}", f"{'>' * (not is_whole)}{seconds / mine:.1f}"]
            notes += ["some unknown"] * (None in asked.values()) + [f"{count} differ"] * bool(count)
            cells.append(", ".join(notes))
            own.append(seconds / mine)
            differ += count
        print_row(columns, problem.features.shape[1], len(problem.stated), *cells)
    for name, own in {**ratios, "all": [*itertools.chain(*ratios.values())]}.items():
        print(f"{name}: geometric mean {geometric_mean(own):.1f}, least {min(own):.2g}")
    print(f"answers of SCIP that it did not repeat without presolve: {slips}")
    sys.exit(f"SCIP differs on {differ} answers" if differ else 0)


if __name__ == "__main__":
    main()
