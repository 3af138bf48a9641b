"""How well the default `uta` fit predicts alternatives that it has not seen."""

from pathlib import Path

import numpy as np
from harness import options, print_header, print_row, seeds
from scipy.stats import kendalltau
from sklearn.ensemble import HistGradientBoostingClassifier
from uta_data import model_of, power_law

SETS = ["bcc", "cev", "cpu", "dbs", "era", "esl", "lev", "mmg", "mpg"]
DECREASING = {"cev": {0, 1}, "cpu": {0}, "mpg": {0, 1, 2, 3}}
CLASSIC = "pieces = 4, objective = error"


def sorting_errors(name, table, seed):
    """The test errors in percent of the default fit, UTADIS and monotone boosting."""
    values, classes = table[:, :-1], table[:, -1].astype(int) - 1
    directions = [-1 if j in DECREASING.get(name, ()) else 1 for j in range(values.shape[1])]
    ends = values.min(axis=0), values.max(axis=0)
    seen, unseen = np.split(np.random.default_rng(seed).permutation(len(table)), [len(table) // 2])
    guesses = []
    for shape in "", CLASSIC:
        model = model_of(
            values[seen], classes[seen], shape, classes=2, directions=directions, ends=ends
        )
        guesses.append(np.array(model.classify(values[unseen]), dtype=int))
    boosting = HistGradientBoostingClassifier(monotonic_cst=directions, random_state=0)
    guesses.append(boosting.fit(values[seen], classes[seen]).predict(values[unseen]))
    return [100 * np.mean(guess != classes[unseen]) for guess in guesses]


def ranking_taus(seed, count, noise):
    """Kendall's tau with the true values of 1,000 others, for the default fit and UTASTAR."""
    rng = np.random.default_rng(seed)
    values, worth = power_law(rng, count + 1000, 5)
    stated = worth[:count] + noise * rng.normal(size=count)
    models = (model_of(values[:count], stated, shape) for shape in ("", CLASSIC))
    return [kendalltau(model.score(values[count:]), worth[count:]).statistic for model in models]


def main():
    parser = options(__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help=f"holds {'.csv, '.join(SETS)}.csv")
    parser.set_defaults(runs=10)
    arguments = parser.parse_args()
    chosen = seeds(arguments)

    print_header("ranked", "noise", "tau, default", "tau, UTASTAR")
    for count, noise in (20, 0.0), (200, 0.08), (1000, 0.05):
        taus = np.mean([ranking_taus(seed, count, noise) for seed in chosen], axis=0)
        print_row(count, noise, *(f"{tau:.3f}" for tau in taus))
    if arguments.folder:
        print()
        print_header("set", "error %, default", "error %, UTADIS", "error %, boosting")
        means = []
        for name in SETS:
            path = arguments.folder / f"{name}.csv"
            table = np.genfromtxt(path, delimiter=",", skip_header=1)[:, 1:]
            means.append(np.mean([sorting_errors(name, table, seed) for seed in chosen], axis=0))
            print_row(name, *(f"{error:.1f}" for error in means[-1]))
        print_row("mean", *(f"{error:.2f}" for error in np.mean(means, axis=0)))


if __name__ == "__main__":
    main()
