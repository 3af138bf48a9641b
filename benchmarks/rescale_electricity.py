"""The paper's experiment on real choices: the share of random pairs that each relation decides."""

import csv
from collections import defaultdict
from pathlib import Path

import numpy as np
from harness import options, print_header, print_row, seeds

import prefdsl

CRITERIA = ("pf", "cl", "loc", "wk", "tod", "seas")


def decided_shares(choices, pairs):
    """The percentage with a strict verdict under each model; None for an inconsistent person."""
    lines = [f"criterion {name} free" for name in CRITERIA]
    lines += [f"prefer {chosen} > {rejected}" for chosen, rejected in choices]
    spec = prefdsl.loads("\n".join([*lines, "model cone = cone", "model rescale = rescale"]))
    if not spec.model("cone").conflicts().consistent:
        return None
    return [
        100 * np.mean([spec.model(kind).compare(a, b).verdict in ("<", ">") for a, b in pairs])
        for kind in ("cone", "rescale")
    ]


def main():
    parser = options(__doc__)
    parser.add_argument("folder", type=Path, help="holds the electricity data as pairs.csv")
    arguments = parser.parse_args()
    people = defaultdict(list)
    with (arguments.folder / "pairs.csv").open() as table:
        for row in csv.DictReader(table):
            sides = ("chosen", "rejected")
            pair = [tuple(int(row[f"{side}_{name}"]) for name in CRITERIA) for side in sides]
            people[row["person"]].append(pair)
    offers = np.vstack([np.reshape(pairs, (-1, len(CRITERIA))) for pairs in people.values()])
    low, high = offers.min(axis=0), offers.max(axis=0)
    random = np.random.default_rng(seeds(arguments)[0])
    shares = [
        decided_shares(choices, random.uniform(low, high, (100, 2, len(low))).round(4).tolist())
        for choices in people.values()
    ]
    consistent = np.array([share for share in shares if share is not None])
    print(f"{len(consistent)} of {len(people)} people are consistent")
    print_header("model", "mean, %", "least", "lower quartile", "median", "upper quartile", "most")
    for kind, column in zip(("cone", "rescale"), consistent.T, strict=True):
        print_row(f"`{kind}`", column.mean(), *np.percentile(column, [0, 25, 50, 75, 100]))


if __name__ == "__main__":
    main()
