"""The admitted functions found so far, each of which shows that many pairs can go its way."""

import numpy as np

from prefdsl.ir.arrays import Bools, Floats, Ints

_CHUNK = 64
_MOST_POOL_CELLS = 20_000_000


class Pool:
    """Scores under admitted functions, in units such that a lead of 1 is certain."""

    def __init__(self, points: int) -> None:
        self._scores = np.empty((points, _CHUNK))
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def add(self, scores: Floats | Ints) -> None:
        """A full pool forgets the later half of its functions."""
        if self._count * len(self._scores) > _MOST_POOL_CELLS:
            self._count //= 2
        start, self._count = self._count, self._count + scores.shape[1]
        if self._count > self._scores.shape[1]:
            self._scores = np.pad(self._scores, ((0, 0), (0, self._count)))
        self._scores[:, start : self._count] = scores

    def shows_above(
        self, upper: Ints, lower: Ints, start: int = 0, stop: int | None = None, by: int = 1
    ) -> Bools:
        """Only a pool of exact scores can show a lead `by` 0."""
        stop = min(stop or self._count, self._count)
        shown, left = np.zeros(len(upper), dtype=bool), np.arange(len(upper))
        while start < stop and len(left):
            size = max(8, _CHUNK**2 * 16 // len(left))
            scores = self._scores[:, start : min(start + size, stop)]
            found = (scores[upper[left]] - scores[lower[left]] >= by).any(axis=1)
            shown[left[found]] = True
            left, start = left[~found], start + size
        return shown
