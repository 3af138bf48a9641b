"""What the searches ask of a set of functions."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from prefdsl.compiler.settings import Settings
from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.criteria import Points
from prefdsl.ir.requests import Verdict
from prefdsl.ir.spec import Spec
from prefdsl.results.order import VERDICTS, VerdictMatrix


@dataclass(frozen=True, eq=False)
class Found:
    """An admitted function meets the conditions."""

    ranks: Ints
    """Each point's exact rank under it: 1 for the best, and ties share the better rank."""


@dataclass(frozen=True, eq=False)
class Refuted:
    """No admitted function meets the conditions."""

    core: Ints
    """Conditions that are enough to rule every function out."""


class Finder(Protocol):
    spec: Spec
    settings: Settings

    @property
    def kept(self) -> Spec: ...

    def find(self, points: Points, conditions: Rows) -> Found | Refuted: ...

    def relation(self, points: Points) -> VerdictMatrix: ...

    def sample_scores(self, points: Points) -> Floats: ...


def among(codes: VerdictMatrix, *verdicts: Verdict) -> Bools:
    """Where the verdict is one of those given."""
    return np.array([verdict in verdicts for verdict in VERDICTS])[codes]
