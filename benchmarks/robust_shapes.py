"""`robust` on a tender, with curvatures or rules, beside the same tender with neither.

The spec with rules has as many lines as the plain one. Some answers of `dominance` and `best` are
checked against single comparisons, which take another route.
"""

import numpy as np
from harness import options, print_header, print_row, seeds, timed

import prefdsl

CRITERIA, STATEMENTS, COMPARED = 8, 12, 20
SHAPES = ["linear", "linear", "concave"]
RULES = ["weight c0 = 30%", "weight c1 in 10%..25%", "weight c2 >= 2 * c7", "weight c3 > c4"]
WEIGHTS = np.array([0.3, 0.15, 0.15, 0.12, 0.08, 0.08, 0.07, 0.05])
VARIANTS = "steps", "curvatures", "rules", "both"


def tender(generator, count):
    """Half of the criteria are scored 1 to 5. A simulated person has straight marginals."""
    table = generator.integers(1, 6, (count, CRITERIA)).astype(float)
    table[:, :4] = generator.uniform(1, 5, (count, 4)).round(3)
    order = np.argsort(-table @ WEIGHTS)
    places = [generator.choice(count, 2, replace=False) for _ in range(STATEMENTS)]
    return table, [f"prefer a{upper} > a{lower}" for upper, lower in order[np.sort(places)]]


def text(table, stated, variant, *queries):
    shapes = SHAPES * (variant in ("curvatures", "both")) + [""] * CRITERIA
    rules = RULES * (variant in ("rules", "both"))
    lines = [f"criterion c{j} increasing {shapes[j]} in 1..5" for j in range(CRITERIA)]
    lines += ["alternatives {", "name " + " ".join(f"c{j}" for j in range(CRITERIA))]
    lines += [f"a{row} " + " ".join(map(str, cells)) for row, cells in enumerate(table.tolist())]
    return "\n".join([*lines, "}", *rules, *stated[len(rules) :], "model m = robust", *queries])


def answers(table, stated, variant, query):
    queries = [f"query {query}"]
    if query == "compare":
        pairs = ((row % len(table), (row + 1) % len(table)) for row in range(COMPARED))
        queries = [f"query compare a{left}, a{right}" for left, right in pairs]
    return prefdsl.loads(text(table, stated, variant, *queries)).run().to_dict()["results"]


def check(found):
    verdicts = {
        (left, right): verdict for left, verdict, right in found["dominance"][0]["relations"]
    }
    possible, turned = found["best"][0]["possible"], str.maketrans("<>", "><")
    for each in found["compare"]:
        left, right, verdict = each["left"], each["right"], each["verdict"]
        listed = verdicts.get((left, right), verdicts.get((right, left), "?").translate(turned))
        if verdict != listed or {">": right, "<": left}.get(verdict) in possible:
            raise SystemExit(f"the answers on {left} and {right} differ")


def main():
    parser = options(__doc__)
    parser.set_defaults(runs=1)
    parser.add_argument("--alternatives", type=int, nargs="+", default=[12, 60, 300])
    parser.add_argument("--ranked", type=int, default=60, help="the most alternatives for `rank`")
    arguments = parser.parse_args()
    answers(*tender(np.random.default_rng(0), 30), "both", "best")
    print_header("seed", "query", "alternatives", *(f"{variant}, s" for variant in VARIANTS))
    for seed in seeds(arguments):
        for count in arguments.alternatives:
            case, found = tender(np.random.default_rng(seed), count), {v: {} for v in VARIANTS}
            for query in ["compare", "best", "dominance"] + ["rank"] * (count <= arguments.ranked):
                times = []
                for variant in VARIANTS:
                    seconds, found[variant][query] = timed(answers, *case, variant, query)
                    times.append(seconds)
                print_row(seed, query, count, *times)
            for own in found.values():
                check(own)


if __name__ == "__main__":
    main()
