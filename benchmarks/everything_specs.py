"""Random specs for everything.py, with statements that a hidden linear function satisfies."""

import numpy as np

CRITERIA = 5
USUAL_ALTERNATIVES = 50
STATEMENTS_PER_ALTERNATIVE = 0.4
CLASSES = ("low", "middle", "high")


def write_spec(folder, seed, alternatives, kind, query):
    """Write spec.pref, table.csv, and other.pref, which has one statement less."""
    random = np.random.default_rng(seed)
    values = random.uniform(0, 100, (alternatives, CRITERIA)).round(2)
    scores = values @ random.dirichlet(np.ones(CRITERIA))
    names = [f"c{column}" for column in range(CRITERIA)]
    rows = [",".join([f"a{row}", *map(str, cells)]) for row, cells in enumerate(values.tolist())]
    (folder / "table.csv").write_text("\n".join([",".join(["name", *names]), *rows, ""]))

    count = max(3, round(STATEMENTS_PER_ALTERNATIVE * alternatives))
    pairs = [random.choice(alternatives, 2, replace=False) for _ in range(count)]
    statements = [
        "prefer a{} > a{}".format(*sorted(pair, key=lambda row: -scores[row])) for pair in pairs
    ]
    if query == "sort":
        examples = np.argsort(scores)[np.linspace(0, alternatives - 1, count).astype(int)]
        statements = [f"classes {' < '.join(CLASSES)}"] + [
            f"assign a{row} to {name}"
            for name, members in zip(CLASSES, np.array_split(examples, 3), strict=True)
            for row in members
        ]
    if query == "conflicts":
        statements += ["prefer a0 > a1 > a2 > a0"]
    head = [f"criterion {name} increasing in 0..100" for name in names]
    head += ['alternatives from "table.csv"', f"model m = {kind}", *_queries(query, alternatives)]
    (folder / "spec.pref").write_text("\n".join([*head, *statements, ""]))
    (folder / "other.pref").write_text("\n".join([*head, *statements[:-1], ""]))


def write_groups(folder, seed, people):
    """Write groups.pref: each person makes 20 choices between profiles."""
    random = np.random.default_rng(seed)
    names = [f"c{column}" for column in range(CRITERIA)]
    rows = [",".join(["person", *(f"{side}_{name}" for side in "ab" for name in names)])]
    for person in range(people):
        weights = random.dirichlet(np.ones(CRITERIA))
        for pair in random.uniform(0, 100, (20, 2, CRITERIA)).round(2):
            ordered = pair[np.argsort(-(pair @ weights))]
            rows.append(",".join(map(str, [person, *ordered.ravel().tolist()])))
    (folder / "choices.csv").write_text("\n".join([*rows, ""]))
    lines = [f"criterion {name} increasing" for name in names]
    lines += ['prefer a > b from "choices.csv" per person', "model m = rescale", "query fit", ""]
    (folder / "groups.pref").write_text("\n".join(lines))


def _queries(query, alternatives):
    # There are more pairs as the table grows, so that the cost of each one shows.
    pairs = [(row, row + 1) for row in range(0, max(2, alternatives // 5), 2)]
    if query == "compare":
        return [f"query compare a{left}, a{right}" for left, right in pairs]
    if query == "expect":
        return [f"expect a{left} > a{right}" for left, right in pairs]
    if query == "admits":
        return [f"query admits ({', '.join(['1'] * CRITERIA)})"]
    operands = {"tradeoff": " c0, c1", "explain": " a0", "improve": " a0"}
    return [f"query {query}{operands.get(query, '')}"]
