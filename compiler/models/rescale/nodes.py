"""The nodes of the search.

Weights are written w / t with t > 0, so a node is a cone: the statements, one question's
conditions, and a state for each variable. The variables are those of the tableau: each side of a
coordinate that its direction allows, and then each row's slack.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from prefdsl.compiler.numerics.exact.polyhedron import Polyhedron
from prefdsl.compiler.numerics.exact.simplex import Tableaus
from prefdsl.ir.arrays import Bools, Ints

OFF, OPEN, ON, IMPLIED = -1, 0, 1, 2
"""A variable is 0, is undecided, is made to be above 0, or is proved to be."""
NOISE = 1e-9


class Cone(Protocol):
    rows: Polyhedron
    """Those that all questions share. The coordinates are w, then t, then any others."""
    width: int
    """Of w."""

    def propagate(self, states: Ints) -> None:
        """Decide the open variables that the others decide, in place."""


@dataclass(frozen=True, eq=False)
class Nodes:
    tableaus: Tableaus
    states: Ints
    questions: Ints

    def __len__(self) -> int:
        return len(self.questions)

    def take(self, chosen: Ints | Bools) -> "Nodes":
        return Nodes(self.tableaus.take(chosen), self.states[chosen], self.questions[chosen])

    @staticmethod
    def joined(parts: Sequence["Nodes"]) -> "Nodes":
        arrays = ((*vars(part.tableaus).values(), part.states, part.questions) for part in parts)
        cells, basic, nonbasic, states, questions = map(np.concatenate, zip(*arrays, strict=True))
        return Nodes(Tableaus(cells, basic, nonbasic), states, questions)

    def positive(self) -> Bools:
        """The variables that are above 0 at each node's point."""
        return np.where(self.states == OPEN, self.tableaus.values() > NOISE, self.states > OPEN)
