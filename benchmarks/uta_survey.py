"""The time of a default `uta` fit for each person of a simulated survey."""

import tempfile
from pathlib import Path

from everything_specs import write_groups
from harness import options, print_header, print_row, seeds, timed

import prefdsl


def survey(seed, people):
    with tempfile.TemporaryDirectory() as folder:
        write_groups(Path(folder), seed, people)
        path = Path(folder, "groups.pref")
        path.write_text(path.read_text().replace("rescale", "uta"))
        seconds, run = timed(lambda: prefdsl.load(path).run())
    if len(run.results) != people or any(result.answer.violated for result in run.results):
        raise SystemExit(f"seed {seed}: a consistent person's statements were not reproduced")
    return seconds


def main():
    parser = options(__doc__)
    parser.add_argument("--people", type=int, default=2000)
    arguments = parser.parse_args()
    chosen = seeds(arguments)
    seconds = sorted(survey(seed, arguments.people) for seed in chosen)[len(chosen) // 2]
    print_header("work", "seconds", "ms a person")
    print_row(
        f"{arguments.people} people, 20 choices each", seconds, 1000 * seconds / arguments.people
    )


if __name__ == "__main__":
    main()
