"""Made-up decision makers for the UTA benchmarks, and specs that hold their statements."""

import numpy as np

import prefdsl


def power_law(rng, count, criteria):
    """Uniform alternatives, and their values in [0, 1] under power-law marginals."""
    values = rng.random((count, criteria))
    exponents = np.exp(rng.uniform(np.log(0.3), np.log(3), criteria))
    return values, values**exponents @ rng.dirichlet(np.ones(criteria))


def model_of(values, answers, options="", *, classes=0, directions=None, ends=None, pairs=None):
    """`answers` are worths that rank the rows or, with `classes`, class numbers from 0.

    `pairs` of rows, the better first, take the place of the ranking.
    """
    width = values.shape[1]
    lows, highs = (np.zeros(width), np.ones(width)) if ends is None else ends
    lines = [
        f"criterion c{j} {'increasing' if sign > 0 else 'decreasing'} in {lows[j]}..{highs[j]}"
        for j, sign in enumerate(directions or [1] * width)
    ]
    lines.append('alternatives from "table"')
    tables = {"table": {f"c{j}": values[:, j] for j in range(width)} | {"answer": answers}}
    if pairs is not None:
        lines.append('prefer better > worse from "pairs"')
        tables["pairs"] = {"better": pairs[:, 0] + 1, "worse": pairs[:, 1] + 1}
    elif classes:
        lines += ["classes " + " < ".join(map(str, range(classes))), "assign by answer"]
    else:
        lines.append("prefer highest answer")
    lines.append(f"model m = uta({options})" if options else "model m = uta")
    return prefdsl.loads("\n".join(lines), tables=tables).model()
