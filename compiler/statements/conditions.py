"""What a fit is asked to meet: signed sums of values and thresholds, against 0."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from prefdsl.compiler.statements.rows import SIGNS, Rows
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.statements import NONE, Form


@dataclass(frozen=True, eq=False)
class Conditions(Rows):
    """Rows in which a tie is one equation. One that a ranking implies has no `statement`."""

    tie: Bools

    @staticmethod
    def of_pairs(better: Ints, worse: Ints, *, tie: ArrayLike = False) -> "Conditions":
        count = len(better)
        none, ties = np.full(count, NONE), np.full(count, tie, dtype=bool)
        points, signs = (
            np.full((count, 4), NONE),
            SIGNS[None, Form.COMPARISON].repeat(count, axis=0),
        )
        points[:, 0], points[:, 1] = better, worse
        return Conditions(points, signs, ~ties, none, none, ties)

    def __add__(self, other: "Conditions") -> "Conditions":
        if not (len(self) and len(other)):
            return other if len(other) else self
        return Conditions(*map(np.concatenate, zip(*map(_columns, (self, other)), strict=True)))

    def take(self, chosen: Ints | Bools | slice) -> "Conditions":
        return Conditions(*(column[chosen] for column in _columns(self)))

    @property
    def assigns(self) -> Bools:
        return np.asarray(self.threshold != NONE)

    @property
    def has_margin(self) -> Bools:
        """The rows that a predictive fit keeps away from 0."""
        return self.strict | self.assigns

    @property
    def compares_strictly(self) -> bool:
        return bool((self.strict & ~self.assigns).any())

    @property
    def separates(self) -> bool:
        """Whether some strict row rules out the flat function, wherever the thresholds lie."""
        below, reached = self.threshold[self.strict], self.threshold[self.assigns & ~self.strict]
        return bool(len(below) and below.min() <= reached.max(initial=NONE))

    def touching(self, points: Bools) -> Bools:
        return np.asarray((points[self.points] & (self.signs != 0)).any(axis=1))


def _columns(conditions: Conditions) -> list[Any]:
    return list(vars(conditions).values())
