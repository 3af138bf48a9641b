"""The time of a report that the spec asks nothing of: for one decision, and for a survey."""

import re

import numpy as np
from harness import options, print_header, print_row, seeds, timed

import prefdsl

DECISIONS = (
    ("uta", 30, 8),
    ("robust", 30, 8),
    ("cone", 300, 8),
    ("rescale(within = 3)", 40, 12),
    ("rescale", 300, 20),
)
PAIRS = 10


def simulated(seed, model, count, width, people):
    """Each person orders some random pairs by weights of their own."""
    random = np.random.default_rng(seed)
    values, names = random.integers(1, 100, (count, width)), [f"a{row}" for row in range(count)]
    table = {"name": names} | {f"c{at}": values[:, at] for at in range(width)}
    said = []
    for person in range(people):
        scores = values @ random.dirichlet(np.ones(width))
        for _ in range(PAIRS):
            lost, won = sorted(random.choice(count, 2, replace=False), key=scores.__getitem__)
            said.append((person, names[won], names[lost]))
    lines = [f"criterion c{at} increasing" for at in range(width)]
    lines += ['alternatives from "table"', f"model m = {model}"]
    lines.append('prefer won > lost from "said"' + " per who" * (people > 1))
    columns = dict(zip(("who", "won", "lost"), map(list, zip(*said, strict=True)), strict=True))
    return prefdsl.loads("\n".join(lines), tables={"table": table, "said": columns})


def seconds_of(seed, model, count, width, people=1):
    spec = simulated(seed, model, count, width, people)
    seconds, (run, page) = timed(spec.report)
    named = set(re.findall(r"\ba\d+\b", re.search("<h2>(.*?)</h2>", page)[1]))
    if run.exit_status or (people == 1 and model != "rescale" and not named):
        raise SystemExit(f"seed {seed}: the report of {model} names no leader")
    if people == 1 and named and not named & set(spec.model().best().possible):
        raise SystemExit(f"seed {seed}: the report of {model} names one that cannot be the best")
    return seconds


def main():
    parser = options(__doc__)
    parser.add_argument("--people", type=int, default=2000)
    arguments = parser.parse_args()
    chosen = seeds(arguments)
    simulated(0, "cone", 3, 2, 1).report()  # The first one imports matplotlib.
    print_header("model", "alternatives", "criteria", "people", "seconds")
    for work in (*((*each, 1) for each in DECISIONS), ("robust", 15, 5, arguments.people)):
        print_row(*work, float(np.median([seconds_of(seed, *work) for seed in chosen])))


if __name__ == "__main__":
    main()
