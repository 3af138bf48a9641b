"""What the searches ask of a set of functions."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from prefdsl.compiler.rows import Rows
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.criteria import Points
from prefdsl.ir.requests import Verdict
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE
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


def above(upper: ArrayLike, lower: ArrayLike, *, strict: ArrayLike) -> Rows:
    """The conditions that points are above, or at least level with, other points."""
    first, second, is_strict = np.broadcast_arrays(np.atleast_1d(upper), lower, strict)
    count = len(first)
    points = np.full((count, 4), NONE)
    points[:, 0], points[:, 1] = first, second
    signs = np.zeros((count, 4), dtype=np.int64)
    signs[:, :2] = 1, -1
    return Rows(points, signs, is_strict.astype(bool), np.full(count, NONE), np.full(count, NONE))


def among(codes: VerdictMatrix, *verdicts: Verdict) -> Bools:
    """Where the verdict is one of those given."""
    return np.array([verdict in verdicts for verdict in VERDICTS])[codes]


def joined(first: Points, second: Points) -> Points:
    """The rows of both, without names."""
    values = np.vstack([first.values, second.values])
    if first.spelled is None and second.spelled is None:
        return Points(values)
    texts = [
        np.zeros(part.values.shape, dtype="S1") if part.spelled is None else part.spelled
        for part in (first, second)
    ]
    return Points(values, (), np.vstack(texts))
