"""Random alternatives, a simulated person, and the spec that holds them."""

import numpy as np


def alternatives(generator, count, criteria):
    return generator.random((count, criteria)).round(4)


def true_values(generator, table, pieces):
    """Values under a random additive function of that many even linear pieces."""
    weights = generator.dirichlet(np.ones(table.shape[1]))
    heights = generator.dirichlet(np.ones(pieces), table.shape[1]).cumsum(axis=1)
    knots = np.linspace(0, 1, pieces + 1)
    columns = zip(table.T, heights, strict=True)
    return weights @ [np.interp(column, knots, [0, *own]) for column, own in columns]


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
