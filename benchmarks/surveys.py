"""Surveys of choices: reading the CSV, fitting each person, and ending at a time limit."""

import tempfile
from pathlib import Path

import numpy as np
from harness import options, print_header, print_row, seeds, timed

import prefdsl

TASKS, OPTIONS, TRAINED = 12, 4, 10
TOPS = np.array([50, 20, 5, 3, 9, 4])
NAMES = "abcdef"
LIMIT = 2.0


def simulated(folder, people, seed):
    """The spec's path, and the hit rate of the true weights on the tasks held out."""
    rng = np.random.default_rng(seed)
    values = rng.integers(0, TOPS + 1, (people, TASKS, OPTIONS, len(TOPS)))
    worth = (values / TOPS * rng.gamma(3, 1, (people, 1, 1, len(TOPS)))).sum(axis=3)
    chosen = (worth + rng.gumbel(size=worth.shape)).argmax(axis=2)
    person, task, option = np.indices(worth.shape).reshape(3, -1)
    rows = np.c_[person, task, values.reshape(-1, len(TOPS)), option == chosen[person, task]]
    header = f"person,task,{','.join(NAMES)},chosen"
    np.savetxt(folder / "survey.csv", rows, "%d", ",", header=header, comments="")
    lines = [f"criterion {name} increasing" for name in NAMES]
    lines.append(
        f'choices from "survey.csv" chosen chosen task task per person holdout task >= {TRAINED}'
    )
    path = folder / "survey.pref"
    path.write_text("\n".join([*lines, "model m = uta", "query accuracy", ""]))
    return path, float((worth.argmax(axis=2) == chosen)[:, TRAINED:].mean())


def main():
    parser = options(__doc__)
    parser.set_defaults(runs=1)
    chosen_seeds = seeds(parser.parse_args())
    print_header("people", "reading, s", "run, s", "people answered", "hits", "by the true weights")
    for seed in chosen_seeds:
        for people, limit in (2_000, None), (20_000, LIMIT):
            with tempfile.TemporaryDirectory() as folder:
                path, best = simulated(Path(folder), people, seed)
                reading, spec = timed(prefdsl.load, path)
            assert len(spec.ir.statements) == people * TRAINED * (OPTIONS - 1)
            running, run = timed(spec.run, time_limit=limit)
            found = run.asked[0].answer
            assert found.baseline + 0.2 < found.hit_rate < best + 3 * found.standard_error
            title = f"{people:,}" + (f", time limit {limit:g} s" if limit else "")
            print_row(title, reading, running, found.people, found.hit_rate, best)


if __name__ == "__main__":
    main()
