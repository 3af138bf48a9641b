"""Random alternatives, a simulated person, and the spec that holds them."""

from functools import partial

import numpy as np


def alternatives(generator, count, criteria):
    return generator.random((count, criteria)).round(4)


def true_marginals(generator, criteria, pieces):
    """Those of a random additive function of that many even linear pieces."""
    weights = generator.dirichlet(np.ones(criteria))
    heights = generator.dirichlet(np.ones(pieces), criteria).cumsum(axis=1) * weights[:, None]
    knots = np.linspace(0, 1, pieces + 1)
    return [partial(np.interp, xp=knots, fp=[0, *own]) for own in heights]


def true_values(generator, table, pieces):
    marginals = true_marginals(generator, table.shape[1], pieces)
    return sum(marginal(column) for marginal, column in zip(marginals, table.T, strict=True))


def spec_text(table, model, *lines):
    names = [f"c{column}" for column in range(table.shape[1])]
    return "\n".join(
        [
            *(f"criterion {name} increasing in 0..1" for name in names),
            "alternatives {",
            " ".join(["name", *names]),
            *(" ".join([f"a{row}", *map(str, cells)]) for row, cells in enumerate(table.tolist())),
            "}",
            f"model m = {model}",
            *lines,
        ]
    )
