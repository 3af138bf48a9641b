"""The default `uta` with few statements, beside equal weights on ranks that ignore them.

Each cell is the mean Kendall's tau with a made-up person's true values, over the whole table.
The exit status is 1 unless every row leads by 0.04 on average and loses at no number of
statements by more than twice the standard error.
"""

from dataclasses import dataclass

import numpy as np
from harness import options, print_header, print_row, seeds
from scipy.stats import kendalltau, norm, rankdata

import prefdsl

COUNTS = (1, 3, 6, 10, 20, 40)
NOISY_FROM, NOISE = 20, 0.05
LEAD = 0.04
GRADES = ["e", "d", "c", "b", "a"]


@dataclass(frozen=True)
class Setting:
    columns: str = "even"
    statements: str = "pairs"
    criteria: int = 6
    alternatives: int = 60
    shape: str = ""


SETTINGS = {
    "even columns": Setting(),
    "half of them lognormal": Setting("lognormal"),
    "ranges ten times too wide": Setting("wide"),
    "half of the ranges too wide": Setting("half wide"),
    "scores from 1 to 5": Setting("scores"),
    "`levels`": Setting("levels"),
    "12 criteria": Setting(criteria=12),
    "15 alternatives": Setting(alternatives=15),
    "chains of four": Setting(statements="chains"),
    "examples of three classes": Setting(statements="classes"),
    "`pieces = 3`, half too wide": Setting("half wide", shape="pieces = 3"),
    "`degree = 3`, lognormal": Setting("lognormal", shape="degree = 3"),
}


def marginal(rng, t):
    """A line, a power, a concave curve or an S-curve, from 0 to 1."""
    power, bend, middle = np.exp(rng.uniform(-1.1, 1.1)), rng.uniform(1, 5), rng.uniform(0.3, 0.7)
    curve = [t, t**power, -np.exp(-bend * t), np.tanh(5 * (t - middle))][rng.integers(4)]
    return (curve - curve.min()) / np.ptp(curve)


def table_of(rng, setting):
    """The values, what the criteria's declarations add, and the true worths."""
    places = rng.random((setting.alternatives, setting.criteria))
    values, added, half = places.copy(), [""] * setting.criteria, setting.criteria // 2
    if setting.columns == "lognormal":
        values[:, :half] = np.exp(norm.ppf(places[:, :half]))
    elif setting.columns in ("wide", "half wide"):
        for j in range(half if setting.columns == "half wide" else setting.criteria):
            low = -int(rng.integers(10))
            added[j] = f"in {low}..{low + 10}"
    elif setting.columns in ("scores", "levels"):
        values = 1 + np.floor(5 * places)
        places = (values - 1) / 4
        if setting.columns == "levels":
            added = ["levels " + " < ".join(GRADES)] * setting.criteria
    parts = np.column_stack([marginal(rng, column) for column in places.T])
    return values, added, parts @ rng.dirichlet(np.full(setting.criteria, 2.0))


def statements_of(rng, kind, count, worth):
    def seen(rows):
        return worth[rows] + (count >= NOISY_FROM) * NOISE * rng.normal(size=len(rows))

    if kind == "classes":
        rows = rng.choice(len(worth), count + 1, replace=False)
        classes = np.searchsorted(np.quantile(worth, [1 / 3, 2 / 3]), seen(rows))
        examples = zip(rows, classes, strict=True)
        return ["classes k0 < k1 < k2", *(f"assign a{row} to k{k}" for row, k in examples)]
    lines, links = [], 3 if kind == "chains" else 1
    for done in range(0, count, links):
        rows = rng.choice(len(worth), min(links, count - done) + 1, replace=False)
        lines.append("prefer " + " > ".join(f"a{row}" for row in rows[np.argsort(-seen(rows))]))
    return lines


def taus(seed, setting, count):
    """Of the fit, and of equal weights on ranks."""
    rng = np.random.default_rng([seed, count])
    values, added, worth = table_of(rng, setting)
    cells = np.array(GRADES)[values.astype(int) - 1] if setting.columns == "levels" else values
    table = {f"c{j}": column for j, column in enumerate(cells.T)}
    lines = [f"criterion c{j} increasing {more}" for j, more in enumerate(added)]
    lines += ['alternatives from "table"', *statements_of(rng, setting.statements, count, worth)]
    lines.append(f"model m = uta({setting.shape})" if setting.shape else "model m = uta")
    names = {"name": [f"a{row}" for row in range(len(worth))]}
    scores = prefdsl.loads("\n".join(lines), tables={"table": names | table}).model().score(table)
    guesses = np.round(scores, 9), rankdata(values, axis=0).sum(axis=1)
    return [kendalltau(guess, worth.round(12)).statistic for guess in guesses]


def main():
    parser = options(__doc__)
    parser.set_defaults(runs=100)
    chosen = seeds(parser.parse_args())
    titles = [f"{count}{', noisy' * (count >= NOISY_FROM)}" for count in COUNTS]
    print_header("tau of the fit / of equal weights, by statements", *titles, "mean lead")
    missed = []
    for name, setting in SETTINGS.items():
        found = np.array([[taus(seed, setting, count) for count in COUNTS] for seed in chosen])
        leads = found[..., 0] - found[..., 1]
        cells = (f"{ours:.2f} / {equal:.2f}" for ours, equal in found.mean(axis=0))
        print_row(name, *cells, f"{leads.mean():.3f}")
        errors = leads.std(axis=0) / np.sqrt(len(chosen))
        if leads.mean() < LEAD or (leads.mean(axis=0) < -2 * errors).any():
            missed.append(name)
    if missed:
        raise SystemExit(f"missed the target: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
