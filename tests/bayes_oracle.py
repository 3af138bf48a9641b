"""The posterior of `bayes` by importance sampling from its documented prior, and simulated people.

It imports nothing of the product. In the table every value is as common as any other, so each
criterion's reference curve is a straight line and a weight is a plain coefficient.
"""

import itertools

import numpy as np

DRAWS = 300_000
TABLE = {
    f"a{i}{j}": np.array([i, j, (i + j) % 3]) / 2 for i, j in itertools.product(range(3), repeat=2)
}


def spec_text(*lines, criteria=3, model="bayes"):
    names = [f"c{at}" for at in range(criteria)]
    rows = (f"{name} {' '.join(map(str, row[:criteria]))}" for name, row in TABLE.items())
    return "\n".join(
        [
            *(f"criterion {name} increasing linear" for name in names),
            *("alternatives {", f"name {' '.join(names)}", *rows, "}"),
            *lines,
            f"model m = {model}",
        ]
    )


def softplus(x):
    return np.logaddexp(0, x)


def sigmoid(x):
    return np.exp(-softplus(-x))


class Person:
    """Draws of one person, from standard normal ones for the scale and the weights."""

    def __init__(self, for_scale, for_weights, *, ruled=False):
        count = len(for_weights)
        terms = 1.8 * (for_weights - for_weights.mean(axis=0))
        self.scale = 12 / np.sqrt(count) * np.exp(for_scale)
        self.slopes = self.scale * (1 + terms if ruled else softplus(terms))
        self.weights = self.slopes / self.slopes.sum(axis=0)

    @staticmethod
    def alone(**options):
        normal = np.random.default_rng(0).standard_normal((4, DRAWS))
        return Person(normal[0], normal[1:], **options)

    def __getitem__(self, name):
        return TABLE[name][: len(self.slopes)] @ self.slopes

    def chooses(self, chosen, *others):
        return 1 / (1 + sum(np.exp(np.minimum(self[one] - self[chosen], 500)) for one in others))

    def ranks(self, *names):
        return np.prod([self.chooses(*names[at:]) for at in range(len(names) - 1)], axis=0)

    def thresholds(self):
        """Of three classes."""
        middle, gap = np.random.default_rng(1).standard_normal((2, DRAWS))
        unit, mean = self.scale * np.sqrt(3), self.slopes.sum(axis=0) / 2
        return mean + unit * (0.4 * middle + np.array([[-0.25], [0.25]]) * softplus(1.8 * gap))


def population(*, correlated):
    """Two of the people, with two criteria."""
    rng = np.random.default_rng(2)
    normal = rng.standard_normal((DRAWS, 2, 9 if correlated else 8))
    precisions = normal @ normal.mT * (1 if correlated else np.eye(2))
    roots = np.linalg.cholesky(np.linalg.inv(precisions))
    roots *= np.sqrt(3 * rng.gamma(2, [[0.1], [0.75]], (DRAWS, 2, 1)))
    x = np.sqrt([[0.9], [0.4]]) * rng.standard_normal((DRAWS, 2, 1))
    x = x + roots @ rng.standard_normal((DRAWS, 2, 2))
    return [Person(scale, np.array([tilt, -tilt]) / np.sqrt(2)) for scale, tilt in x.T]


def mean(values, likelihood):
    return values @ likelihood / likelihood.sum()


def interval(values, likelihood):
    order = np.argsort(values)
    return np.interp([0.05, 0.95], np.cumsum(likelihood[order]) / likelihood.sum(), values[order])


def simulated_survey(seed, people, tasks=8):
    """Tasks of 2 to 4 options as columns, and each person's true weights."""
    rng = np.random.default_rng(seed)
    weights = rng.dirichlet([5, 2, 3], people)
    rows = []
    for person, task in itertools.product(range(people), range(tasks)):
        options = rng.integers(1, 6, (rng.integers(2, 5), 3))
        chosen = np.argmax(3 * options @ weights[person] + rng.gumbel(size=len(options)))
        rows += [(person, task, *option, int(at == chosen)) for at, option in enumerate(options)]
    columns = np.array(rows).T.tolist()
    return dict(zip(("who", "task", "c0", "c1", "c2", "chosen"), columns, strict=True)), weights


SURVEY = """
criterion c0 increasing linear in 1..5
criterion c1 increasing linear in 1..5
criterion c2 increasing linear in 1..5
choices from "survey" chosen chosen task task per who
model m = bayes
"""
