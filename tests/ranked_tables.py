"""Random tables, of which a hidden linear function ranks the first rows."""

import numpy as np

import prefdsl


def spec_text(table, model, *lines, direction="increasing"):
    names = [f"c{j}" for j in range(table.shape[1])]
    rows = [" ".join([f"a{i}", *map(str, row)]) for i, row in enumerate(table.tolist())]
    criteria = [f"criterion {name} {direction} in 0..1" for name in names]
    header = " ".join(["name", *names])
    text = [*lines, *criteria, "alternatives {", header, *rows, "}", f"model m = {model}"]
    return "\n".join(text)


def spec(*arguments, **keywords):
    return prefdsl.loads(spec_text(*arguments, **keywords))


def ranked(seed, count, width, shown):
    generator = np.random.default_rng(seed)
    table = generator.random((count, width)).round(3)
    order = np.argsort(-table[:shown] @ generator.dirichlet(np.ones(width)))
    return table, order, "prefer " + " > ".join(f"a{i}" for i in order)
