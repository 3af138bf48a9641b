"""The admitted functions found so far. Each is a witness for every pair that it puts in order."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from prefdsl.ir.arrays import Bools, Floats, Ints

_MOST_CELLS = 30_000_000
_CELLS_IN_CACHE = 65_536
_LEAST_AT_ONCE = 8
_FEW_FUNCTIONS = 64
"""Smaller groups are joined, as each group costs a few NumPy calls at every look."""


class Witnesses(Protocol):
    @property
    def size(self) -> int:
        """The numbers that they take up."""

    def show(self, upper: Ints, lower: Ints, *, strict: bool) -> Bools:
        """Does one of them put `upper` above `lower`, or level with it unless `strict`?"""


@dataclass(frozen=True, eq=False)
class Scores:
    """A row for each node and a column for each function."""

    high: Floats
    low: Floats
    """Mostly the same array. A threshold can lie anywhere from its low to its high."""
    error: float
    """Bounds the error of a difference. Only exact scores can show a tie."""

    @property
    def size(self) -> int:
        return self.high.size * (1 if self.low is self.high else 2)

    def show(self, upper: Ints, lower: Ints, *, strict: bool) -> Bools:
        shown, left, start = np.zeros(len(upper), dtype=bool), np.arange(len(upper)), 0
        while start < self.high.shape[1] and len(left):
            some = slice(start, start := start + max(_LEAST_AT_ONCE, _CELLS_IN_CACHE // len(left)))
            high, low = (np.ascontiguousarray(side[:, some]) for side in (self.high, self.low))
            size = _CELLS_IN_CACHE // high.shape[1]
            for first in range(0, len(left), size):
                part = left[first : first + size]
                leads = high.take(upper[part], 0) - low.take(lower[part], 0)
                shown[part] = (leads > self.error if strict else leads >= self.error).any(axis=1)
            left = left[~shown[left]]
        return shown


class Pool:
    def __init__(self) -> None:
        self.groups: list[Witnesses] = []
        self._fresh: list[Witnesses] = []

    def add(self, witnesses: Witnesses) -> None:
        """A full pool forgets the later half of its groups."""
        self._fresh.append(witnesses)
        if sum(group.size for group in self.groups) > _MOST_CELLS:
            del self.groups[(len(self.groups) + 1) // 2 :]
        last = self.groups[-1] if self.groups else None
        if (
            isinstance(last, Scores)
            and isinstance(witnesses, Scores)
            and last.error == witnesses.error
            and last.high.shape[1] < _FEW_FUNCTIONS
        ):
            high = np.hstack([last.high, witnesses.high])
            low = high if last.low is last.high else np.hstack([last.low, witnesses.low])
            self.groups[-1] = Scores(high, low, last.error)
        else:
            self.groups.append(witnesses)

    def show(self, upper: Ints, lower: Ints, *, strict: bool) -> Bools:
        return shown_by(self.groups, upper, lower, strict=strict)

    def take_fresh(self) -> list[Witnesses]:
        """Those added since the last call."""
        fresh, self._fresh = self._fresh, []
        return fresh


def shown_by(groups: list[Witnesses], upper: Ints, lower: Ints, *, strict: bool) -> Bools:
    shown, left = np.zeros(len(upper), dtype=bool), np.arange(len(upper))
    for group in groups:
        if not len(left):
            break
        shown[left] = found = group.show(upper[left], lower[left], strict=strict)
        left = left[~found]
    return shown
