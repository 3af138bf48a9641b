"""A simulated person at the terminal of `prefdsl ask`, who knows only what it shows."""

import numpy as np

from prefdsl.cli.output import Output
from prefdsl.cli.sitting.terminal import Terminal
from prefdsl.render.blocks import Heading, Sentence, Table

_NAMING = "The best, by your answers so far: ", "Most likely the best: ", "In the lead: "


class SimulatedPerson(Terminal):
    """They answer from an additive function, but give the reply numbered `slip` the wrong way.

    Shown a contradiction, they take back an answer that their function denies. Every reply counts,
    and so does each place but the last in an order of the weights. They quit at the winner.
    """

    def __init__(self, marginals, slip=None):
        super().__init__(Output(as_json=False))
        self.marginals, self.slip = marginals, slip
        self.replies, self.checks, self.repeats, self.named = 0, 0, 0, ()
        self.blocks = []

    def show(self, blocks):
        self.blocks = list(blocks)
        for block in self.blocks:
            if isinstance(block, Sentence) and block.text.startswith(_NAMING):
                self.named = block.text.split(": ")[1].split(", with")[0].strip(".").split(" and ")

    def line(self, prompt):
        if self.named:
            return "q"
        tables = [block for block in self.blocks if isinstance(block, Table)]
        if prompt.startswith("Their numbers"):
            return self._order(tables[0])
        self.replies += 1
        if prompt.startswith("Which of these"):
            return self._false_answer(tables[1:])
        heading = next(block for block in self.blocks if isinstance(block, Heading))
        self.checks += "a check" in heading.aside
        self.repeats += any("Once more" in getattr(block, "text", "") for block in self.blocks)
        lead = sum(self._gain(name, right, left) for name, left, right in tables[0].rows)
        return "1" if (lead > 0) != (self.replies - 1 == self.slip) else "2"

    def _gain(self, criterion, start, end):
        marginal = self.marginals[int(criterion[1:])]
        return marginal(float(end)) - marginal(float(start))

    def _order(self, table):
        order = np.argsort([-self._gain(*row[1:]) for row in table.rows]) + 1
        self.replies += len(order) - 1
        if self.slip is not None and self.slip < len(order) - 1:
            order[[self.slip, self.slip + 1]] = order[[self.slip + 1, self.slip]]
        return " ".join(map(str, order))

    def _false_answer(self, tables):
        leads = {}
        for table in tables:
            for upper, lower in zip(table.rows[::2], table.rows[1::2], strict=True):
                cells = zip(table.headers[3:], lower[3:], upper[3:], strict=True)
                lead = sum(self._gain(*each) for each in cells if each[1])
                leads[upper[0]] = leads.get(upper[0], 0) + lead
        return str(min(leads, key=leads.get))
