"""`bayes` on surveys: held-out choices beside bayesm and xlogit, and growth with the people.

The folder holds `long.csv`, the electricity survey of Huber and Train from the R package mlogit,
with the columns person, situation, pf, cl, loc, wk, tod, seas, chosen and holdout.
"""

import os

os.environ.setdefault("OMP_NUM_THREADS", "1")

import argparse
import subprocess
import tracemalloc
from pathlib import Path

import numpy as np
from harness import print_header, print_row, timed

import prefdsl

COLUMNS = ["pf", "cl", "loc", "wk", "tod", "seas"]
DECLARED = {
    "all free": ["free"] * 6,
    "plain directions": ["decreasing", "free", "increasing", "increasing", "free", "free"],
    "all directions": ["decreasing"] * 2 + ["increasing"] * 2 + ["decreasing"] * 2,
}
OPTIONS = 4
BAYESM = """
suppressMessages(library(bayesm))
given <- commandArgs(TRUE); rows <- read.csv(given[1]); columns <- given[-(1:2)]
seen <- rows[rows$holdout == 0, ]; people <- split(seen, seen$person)
data <- lapply(people, function(one) list(
  y = (which(one$chosen == 1) - 1) %% 4 + 1, X = as.matrix(one[, columns])))
count <- as.integer(given[2]); set.seed(1)
seconds <- system.time(capture.output(fit <- rhierMnlRwMixture(list(p = 4, lgtdata = data),
  list(ncomp = 1), list(R = count, keep = count / 2000, nprint = 0))))[3]
held <- rows[rows$holdout == 1, ]
cat(seconds, sapply(split(held, held$situation), function(task) {
  slopes <- fit$betadraw[match(task$person[1], names(people)), , 1001:2000]
  odds <- exp(as.matrix(task[, columns]) %*% slopes)
  rowMeans(t(t(odds) / colSums(odds)))
}))
"""


def by_prefdsl(path, directions):
    """The time is that from the spec's text to the answer."""
    lines = [f"criterion {name} {way}" for name, way in zip(COLUMNS, directions, strict=True)]
    lines += [
        f'choices from "{path}" chosen chosen task situation per person holdout holdout = 1',
        "model m = bayes",
    ]
    seconds, found = timed(lambda: prefdsl.loads("\n".join(lines)).accuracy())
    return seconds, found.hit_rate, found.log_likelihood


def by_bayesm(path, rscript, iterations):
    command = [rscript, "-", path, str(iterations), *COLUMNS]
    printed = subprocess.run(command, input=BAYESM, capture_output=True, text=True, check=True)
    seconds, *chances = map(float, printed.stdout.split())
    return seconds, np.reshape(chances, (-1, OPTIONS))


def by_xlogit(table):
    """A mixed logit with independent normal slopes, then conditioned on each person's choices."""
    from xlogit import MixedLogit

    seen, model = table[table["holdout"] == 0], MixedLogit()
    seconds, _ = timed(
        model.fit,
        X=values_of(seen).reshape(len(seen), -1),
        y=seen["chosen"],
        varnames=COLUMNS,
        alts=np.arange(len(seen)) % OPTIONS,
        ids=seen["situation"],
        panels=seen["person"],
        randvars=dict.fromkeys(COLUMNS, "n"),
        n_draws=600,
        verbose=0,
    )
    means, deviations = model.coeff_.reshape(2, -1, 1)
    slopes = means + deviations * np.random.default_rng(1).standard_normal((len(COLUMNS), 5000))
    chances = []
    for person in np.unique(table["person"]):
        own = table[table["person"] == person]
        odds = np.exp(values_of(own) @ slopes)
        shares, is_held = odds / odds.sum(axis=1, keepdims=True), own["holdout"][::OPTIONS] == 1
        weights = shares[own["chosen"].reshape(-1, OPTIONS) == 1][~is_held].prod(axis=0)
        chances.append(shares[is_held] @ weights / weights.sum())
    return seconds, np.vstack(chances)


def values_of(rows):
    return np.column_stack([rows[name] for name in COLUMNS]).reshape(-1, OPTIONS, len(COLUMNS))


def held_out_choices(arguments):
    path = (arguments.folder / "long.csv").resolve()
    table = np.genfromtxt(path, delimiter=",", names=True)
    chosen = table["chosen"][table["holdout"] == 1].reshape(-1, OPTIONS) == 1

    def report(title, seconds, hits, log_likelihood):
        print_row(title, f"{hits:.1%}", f"{log_likelihood:.3f}", seconds)

    def report_peer(title, seconds, chances):
        hits = np.mean(chances.argmax(axis=1) == chosen.argmax(axis=1))
        report(title, seconds, hits, np.log(chances[chosen]).mean())

    print_header("model", "hits", "log-likelihood a task", "seconds")
    for title, directions in DECLARED.items():
        report(f"bayes, {title}", *by_prefdsl(path, directions))
    if "bayesm" in arguments.peers:
        found = by_bayesm(path, arguments.rscript, arguments.iterations)
        report_peer(f"bayesm, {arguments.iterations:,} iterations", *found)
    if "xlogit" in arguments.peers:
        report_peer("xlogit, 600 draws", *by_xlogit(table))
    print()


def simulated(people, tasks=10, options=3, criteria=4):
    """The seconds and the most bytes of a fit, and the share of true weights in their intervals."""
    rng = np.random.default_rng(people)
    weights = rng.dirichlet(np.arange(1, criteria + 1), people)
    values = rng.integers(1, 6, (people, tasks, options, criteria))
    worth = 2.5 * np.einsum("ptoc,pc->pto", values, weights) + rng.gumbel(size=values.shape[:3])
    who, task, option = np.indices(worth.shape)
    table = {"who": who, "task": task, "chosen": 1 * (option == worth.argmax(axis=2)[..., None])}
    table |= {f"c{at}": values[..., at] for at in range(criteria)}
    lines = [f"criterion c{at} increasing linear in 1..5" for at in range(criteria)]
    lines += ['choices from "survey" chosen chosen task task per who', "model m = bayes"]
    columns = {name: column.ravel() for name, column in table.items()}
    spec = prefdsl.loads("\n".join(lines), tables={"survey": columns})
    tracemalloc.start()
    seconds, _ = timed(lambda: spec.model(group=0).score(values[0, 0]))
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    fits = (spec.model(group=person).fit() for person in range(min(people, 300)))
    lows, highs = np.array([list(fit.ranges.values()) for fit in fits]).transpose(2, 0, 1)
    return seconds, most, np.mean((lows < weights[:300]) & (weights[:300] < highs))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="holds long.csv")
    peers = ["bayesm", "xlogit"]
    parser.add_argument("--peers", nargs="*", choices=peers, default=peers, help="none skips both")
    parser.add_argument("--rscript", default="Rscript", help="an R that has bayesm")
    parser.add_argument("--iterations", type=int, default=20_000, help="a multiple of 2,000")
    parser.add_argument("--people", type=int, nargs="*", default=[200, 2000], help="to simulate")
    arguments = parser.parse_args()
    if arguments.folder:
        held_out_choices(arguments)
    if arguments.people:
        print_header("simulated people", "seconds", "MB", "90% intervals cover")
    for people in arguments.people:
        seconds, most, covered = simulated(people)
        print_row(f"{people:,}", seconds, f"{most / 1e6:.0f}", f"{covered:.1%}")


if __name__ == "__main__":
    main()
