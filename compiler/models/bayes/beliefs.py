"""One person's draws as value functions, and what follows from them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from prefdsl.compiler.families.splines.function import TIE
from prefdsl.compiler.models.bayes.reader import Reader
from prefdsl.compiler.models.distribution.draws import Draws
from prefdsl.compiler.numerics.hamiltonian import Singles
from prefdsl.compiler.settings import check_time
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.colours import hashed

LEVEL = 0.9
"""Of every interval, which leaves as much out on each side."""
_CELLS_AT_ONCE, _FEWEST_AT_ONCE = 100_000, 16
_PREDICTING = 2048
"""A mean of probabilities needs fewer draws than a count does."""
_SURE = 700.0


@dataclass(frozen=True, eq=False)
class Beliefs:
    """Every array has the draws on its last axis: turn by turn, and in each turn chain by chain."""

    reader: Reader
    parameters: Floats
    chains: int

    @staticmethod
    def of(reader: Reader, x: Singles) -> "Beliefs":
        """Of x[coordinate, turn, chain]."""
        return Beliefs(reader, reader.parameters(x), x.shape[2])

    @cached_property
    def scale(self) -> Floats:
        """The best score less the worst, in log odds."""
        return np.asarray(self._extents[0].sum(axis=0))

    @cached_property
    def weights(self) -> Floats:
        """Shares, in the spec's order."""
        columns = self.reader.space.training.columns
        return np.asarray(self._extents[0][np.argsort(columns)] / self.scale)

    @property
    def mean(self) -> Floats:
        """The parameters' mean, with each draw scaled to scores from 0 to 1."""
        return np.asarray(self.parameters @ (1 / self.scale) / len(self.scale))

    def chances_above(self, leads: Floats) -> Floats:
        """For each row of features, that its value is above 0."""
        found = sum((values > TIE).sum(axis=1) for values, _ in self._values(leads))
        return np.asarray(found / len(self.scale))

    def chances_of_first(self, features: Floats) -> Floats:
        """Points that tie for it are each first."""
        tops = (values >= values.max(axis=0) - TIE for values, _ in self._values(features))
        return np.asarray(sum(each.sum(axis=1) for each in tops) / len(self.scale))

    def class_probabilities(self, features: Floats) -> Floats:
        """[point, class]: that the person would put it there, slips included."""
        cuts, count = self._cuts, min(len(self.scale), _PREDICTING)
        reached = np.zeros((len(features), len(cuts)))
        for values, draws in self._values(features, count):
            for index, cut in enumerate(cuts[:, draws]):
                reached[:, index] += (1 / (1 + np.exp(np.minimum(cut - values, _SURE)))).sum(axis=1)
        return np.asarray(0.0 - np.diff(reached / count, prepend=1.0, append=0.0))

    def choice_probabilities(self, features: Floats, task: Ints) -> Floats:
        """For each point, that the person would choose it from the points of its task."""
        order, found = np.argsort(task, kind="stable"), np.zeros(len(task))
        _, starts, own = np.unique(task[order], return_index=True, return_inverse=True)
        count = min(len(self.scale), _PREDICTING)
        for values, _ in self._values(features[order], count):
            odds = np.exp(values - np.maximum.reduceat(values, starts)[own])
            found[order] += (odds / np.add.reduceat(odds, starts)[own]).sum(axis=1)
        return found / count

    def draws(self, features: Floats, added: Floats | float) -> Draws:
        """With scores from 0 to 1 under each draw. `added` is in log odds."""
        values = features @ self.parameters[: features.shape[1]] + added
        floor, turns = self._extents[1], len(self.scale) // self.chains
        found = (values - floor) / self.scale, self.weights, (self._cuts - floor) / self.scale
        scores, weights, cuts = (each.T.reshape(turns, self.chains, len(each)) for each in found)
        return Draws(scores, weights, cuts)

    def _values(self, features: Floats, count: int = 0) -> Iterator[tuple[Floats, Ints]]:
        """In log odds, under so many of the draws or all; a few at a time, to stay in the cache."""
        chosen = evenly(count or len(self.scale), len(self.scale))
        length = max(_CELLS_AT_ONCE // max(len(features), 1), _FEWEST_AT_ONCE)
        for first in range(0, len(chosen), length):
            check_time()
            draws = chosen[first : first + length]
            yield features @ self.parameters[: features.shape[1], draws], draws

    @property
    def _cuts(self) -> Floats:
        return np.cumsum(self.parameters[self.reader.space.basis.size :], axis=0)

    @cached_property
    def _extents(self) -> tuple[Floats, Floats]:
        """Each marginal's rise from its worst to its best, and the worst value of all."""
        space = self.reader.space
        rises, floor = space.weight_rows @ self.parameters, np.zeros(self.parameters.shape[1])
        for at, features in self.reader.outlines.items():
            values = features @ self.parameters[space.basis.slices[at]]
            rises[at], floor = np.ptp(values, axis=0), floor + values.min(axis=0)
        return rises, floor


def evenly(count: int, total: int) -> Ints:
    """So many of the draws, one from each stretch. A fixed stride would miss most chains."""
    each = np.arange(count)
    return each * total // count + (hashed(each) % np.uint64(total // count)).astype(np.int64)


def interval_of(draws: Floats) -> tuple[float, float]:
    """By order statistics, so that a draw may be infinite."""
    ordered, cut = np.sort(draws), int((1 - LEVEL) / 2 * len(draws))
    return float(ordered[cut]), float(ordered[-1 - cut])
