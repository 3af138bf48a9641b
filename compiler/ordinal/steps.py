"""Features where every value is a knot, held as each point's knots and not as a dense table."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from prefdsl.compiler.exact.numbers import EPSILON, signs_of
from prefdsl.compiler.ordinal.features import Features, Function, Integers
from prefdsl.compiler.rows import Rows
from prefdsl.ir.arrays import Floats, Ints, Objects
from prefdsl.ir.statements import NONE

_ROOMY = 2**56
"""A few sums of this size fit a machine integer."""


@dataclass(frozen=True, eq=False, kw_only=True)
class StepFeatures(Features):
    """Knots are numbered chain by chain. A column is the step from a knot to the next."""

    knots: Ints
    """Each point's knot in each chain. A chain is a criterion or a threshold."""
    lengths: Ints
    """The number of steps in each chain."""

    @staticmethod
    def of(codes: Ints, lengths: Ints, owners: Ints, signs: Ints, zero: bool) -> "StepFeatures":
        """`codes` counts the steps below each point; `zero` admits the zero function."""

        def cells(chosen: Ints | slice) -> Integers:
            chains = zip(codes[chosen].T, lengths.tolist(), strict=True)
            return np.hstack([code[:, None] > np.arange(n) for code, n in chains]).view(np.int8)

        return StepFeatures(
            exact=lambda chosen: (cells(chosen), 1),
            scales=[1] * len(owners),
            rough=lambda: cells(slice(None)).astype(np.float64),
            error=EPSILON,
            owners=owners,
            directions=signs,
            equalities=np.zeros((0, len(owners)), dtype=object),
            admits_zero=zero,
            knots=codes + np.cumsum(lengths + 1) - (lengths + 1),
            lengths=lengths,
        )

    @cached_property
    def chain(self) -> Ints:
        """Each knot's chain."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths + 1)

    @cached_property
    def firsts(self) -> Ints:
        return np.cumsum(self.lengths + 1) - (self.lengths + 1)

    @cached_property
    def tops(self) -> Ints:
        """The knot that each step leads to."""
        return np.flatnonzero(np.diff(self.chain) == 0) + 1

    @cached_property
    def chain_signs(self) -> Ints:
        signs = np.zeros(len(self.lengths), dtype=np.int64)
        signs[self.chain[self.tops]] = self.directions
        return signs

    @cached_property
    def units(self) -> Objects:
        return np.ones(self.width, dtype=object)

    def with_thresholds(self, count: int) -> "StepFeatures":
        if not count:
            return self
        codes = np.pad(self.knots - self.firsts, (0, count))
        codes[-count:, -count:] = np.eye(count)
        lengths = np.pad(self.lengths, (0, count), constant_values=1)
        owners = np.pad(self.owners, (0, count), constant_values=NONE)
        signs = np.pad(self.directions, (0, count))
        return StepFeatures.of(codes, lengths, owners, signs, self.admits_zero)

    def marginals(self, function: Function) -> Integers:
        """The exact value at each knot, but for a constant in each chain."""
        used = np.flatnonzero(function.exact)
        steps = function.exact[used]
        is_small = np.abs(steps).sum() * len(self.lengths) < _ROOMY
        rises = np.zeros(len(self.chain), dtype=np.int64 if is_small else object)
        rises[self.tops[used]] = steps
        return np.cumsum(rises)

    def slacks(self, rows: Rows, function: Function) -> tuple[Ints, Floats]:
        scores = self.marginals(function)[self.knots].sum(axis=1)
        slacks = (scores[rows.points] * rows.signs).sum(axis=1)
        return signs_of(slacks), (slacks / np.abs(slacks).max(initial=1)).astype(np.float64)

    def ranks(self, points: Ints, function: Function) -> Ints:
        losses = -self.marginals(function)[self.knots[points]].sum(axis=1)
        return np.asarray(np.searchsorted(np.sort(losses), losses) + 1)

    def gains(self, rows: Rows, multipliers: Ints) -> Ints:
        """What a mix of the rows gains from each step."""
        loads = np.zeros(len(self.chain), dtype=np.int64)
        np.add.at(loads, self.knots[rows.points], (rows.signs * multipliers[:, None])[:, :, None])
        # A row's signs sum to 0, so a step gains what the knots below it lose.
        return -np.cumsum(loads)[self.tops - 1]

    def is_never_positive(self, rows: Rows, multipliers: Ints) -> bool:
        gains = self.gains(rows, multipliers)
        return bool(np.where(self.directions, gains * self.directions <= 0, gains == 0).all())
