"""Simulated tenders for everything.py. A hidden linear function meets every statement and rule."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

CRITERIA = 5
"""Of a survey."""
CLASSES = ("low", "middle", "high")
COMPARISONS, COMMITTEE = 5, 4
RULES = ("weight c0 in 10%..40%", "weight c0 > c1", "weight c1 >= 2 * c2")


@dataclass(frozen=True)
class Tender:
    """A price, a score out of 100, and so on; two criteria in three are scored 1 to 5."""

    seed: int
    count: int
    criteria: int
    statements: int
    levels: int
    """So many of the scored criteria are declared as `levels`."""

    @cached_property
    def steps(self):
        return np.where(np.arange(self.criteria) % 3 == 0, 100, 4)

    @cached_property
    def goodness(self):
        """In 0..1, where more is better."""
        shape = self.count, self.criteria
        return np.random.default_rng(self.seed).integers(0, self.steps + 1, shape) / self.steps

    @cached_property
    def weights(self):
        rest = np.random.default_rng(self.seed).dirichlet(np.full(self.criteria - 3, 3))
        return np.concatenate([[0.2, 0.12, 0.05], 0.63 * rest])

    @cached_property
    def scores(self):
        return self.goodness @ self.weights

    @cached_property
    def classes(self):
        return np.searchsorted(np.quantile(self.scores, [1 / 3, 2 / 3]), self.scores)

    @cached_property
    def pairs(self):
        """The better one first."""
        random = np.random.default_rng(self.seed + 1)
        drawn = (random.choice(self.count, 2, replace=False) for _ in range(self.statements))
        return [tuple(pair[np.argsort(-self.scores[pair])].tolist()) for pair in drawn]

    @cached_property
    def examples(self):
        places = np.linspace(0, self.count - 1, self.statements).astype(int)
        return np.unique(np.argsort(self.scores)[places]).tolist()

    def write(self, folder, kind, query):
        """spec.pref, table.csv, and other.pref, which has one statement less."""
        cells = np.rint(self.goodness * self.steps).astype(int) + (self.steps == 4)
        cells[:, 0] = 2000 - 10 * cells[:, 0]
        rows = [["name", *(f"c{column}" for column in range(self.criteria))]]
        rows += [[f"a{row}", *map(str, own)] for row, own in enumerate(cells.tolist())]
        (folder / "table.csv").write_text("".join(",".join(row) + "\n" for row in rows))
        head = [*self._declarations(), 'alternatives from "table.csv"', *RULES]
        head += [f"model m = {kind}", *self._queries(query)]
        stated = self._statements(query)
        (folder / "spec.pref").write_text("\n".join([*head, *stated, ""]))
        (folder / "other.pref").write_text("\n".join([*head, *stated[:-1], ""]))

    def _declarations(self):
        natures = ["increasing in 1..5" if n == 4 else "increasing in 0..100" for n in self.steps]
        natures[0] = "decreasing in 1000..2000"
        for column in np.flatnonzero(self.steps == 4)[::-1][: self.levels]:
            natures[column] = "increasing levels 1 < 2 < 3 < 4 < 5"
        return [f"criterion c{column} {nature}" for column, nature in enumerate(natures)]

    def _statements(self, query):
        if query == "sort":
            assigned = [f"assign a{row} to {CLASSES[self.classes[row]]}" for row in self.examples]
            return [f"classes {' < '.join(CLASSES)}", *assigned]
        stated = [f"prefer a{upper} > a{lower}" for upper, lower in self.pairs]
        if query == "consensus":
            return [f"{line} by p{at % COMMITTEE}" for at, line in enumerate(stated)]
        if query == "conflicts":
            stated.append("prefer a{1} > a{0}".format(*self.pairs[0]))
        return stated

    def _queries(self, query):
        pairs = [(2 * at, 2 * at + 1) for at in range(COMPARISONS)]
        if query == "compare":
            return [f"query compare a{left}, a{right}" for left, right in pairs]
        if query == "expect":
            leader = self.scores.argmax()
            stated = ["expect a{} > a{}".format(*pair) for pair in self.pairs[:COMPARISONS]]
            return [*stated, f"expect best a{leader}", f"expect a{leader} in top 3"]
        if query == "admits":
            # Equal weights in the table's units, which break the rules and the price's direction.
            return [f"query admits ({', '.join(['1'] * (self.criteria + 3 * self.levels))})"]
        operands = {"tradeoff": " c1, c0", "explain": " a0", "improve": " a0"}
        return [f"query {query}{operands.get(query, '')}"]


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
