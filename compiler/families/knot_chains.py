"""Features where every value is a knot, held as each point's knots and not as a dense table."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from prefdsl.compiler.families.features import Features, Function, Integers
from prefdsl.compiler.numerics.exact.numbers import ROOMY, integers, signs_of
from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.arrays import Floats, Ints, Objects


@dataclass(frozen=True, eq=False, kw_only=True)
class ChainFeatures(Features):
    """Knots are numbered chain by chain. A column is the step from a knot to the next."""

    knots: Ints
    """Each point's knot in each chain. A chain is a criterion or a threshold."""
    lengths: Ints
    """The number of steps in each chain."""
    tops: Ints
    """The knot that each column leads to."""

    @cached_property
    def chain(self) -> Ints:
        """Each knot's chain."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths + 1)

    @cached_property
    def firsts(self) -> Ints:
        return np.cumsum(self.lengths + 1) - (self.lengths + 1)

    @cached_property
    def chain_signs(self) -> Ints:
        signs = np.zeros(len(self.lengths), dtype=np.int64)
        signs[self.chain[self.tops]] = self.directions
        return signs

    @cached_property
    def sided_chains(self) -> tuple[Ints, Ints]:
        """Each chain with each way that its steps may go: up (1) or down (-1)."""
        sides = np.array([1, -1])
        side, chains = np.nonzero(sides[:, None] * self.chain_signs >= 0)
        return chains, sides[side]

    @cached_property
    def units(self) -> Objects:
        return np.ones(self.width, dtype=object)

    def knots_in(self, chain: int) -> slice:
        return slice(self.firsts[chain], self.firsts[chain] + self.lengths[chain] + 1)

    def marginals(self, function: Function) -> Integers:
        """The exact value at each knot, but for a constant in each chain."""
        return np.cumsum(self._rises(function))

    def slacks(self, rows: Rows, function: Function) -> tuple[Ints, Floats]:
        scores = self.marginals(function)[self.knots].sum(axis=1)[rows.points]
        slacks = ((integers(scores) if rows.has_factors else scores) * rows.signs).sum(axis=1)
        rough = (slacks / np.abs(slacks).max(initial=1)).astype(np.float64) / rows.sizes
        return signs_of(slacks), rough

    def ranks(self, points: Ints, function: Function) -> Ints:
        losses = -self.marginals(function)[self.knots[points]].sum(axis=1)
        return np.asarray(np.searchsorted(np.sort(losses), losses) + 1)

    def step_gains(self, rows: Rows, multipliers: Integers) -> tuple[Integers, Ints]:
        """What a weighted sum of the rows gains from a step to each knot, as runs and lengths."""
        row, slot = np.nonzero(rows.signs)
        knots = self.knots[rows.points[row, slot]].ravel()
        order = np.argsort(knots)
        loads = (rows.signs[row, slot] * multipliers[row]).repeat(len(self.lengths))[order]
        # A row's signs sum to 0, so a step gains what the knots below it lose.
        ends = np.concatenate([[-1], knots[order], [len(self.chain) - 1]])
        gains, lengths = -np.cumsum(np.concatenate([[0], loads])), ends[1:] - ends[:-1]
        return gains[lengths > 0], lengths[lengths > 0]

    def gains(self, step_gains: Integers) -> Integers:
        """From each column, given the gain from a step to each knot."""
        return np.asarray(step_gains[self.tops])

    def is_never_positive(self, rows: Rows, multipliers: Integers) -> bool:
        gains = signs_of(self.gains(np.repeat(*self.step_gains(rows, multipliers))))
        return bool(np.where(self.directions, gains * self.directions <= 0, gains == 0).all())

    def knots_of(self, rows: Rows) -> Ints:
        return np.unique(self.knots[rows.points[rows.signs != 0]])

    def _rises(self, function: Function) -> Integers:
        """To each knot from the one before."""
        used = np.flatnonzero(function.exact)
        steps = function.exact[used]
        is_small = np.abs(steps).sum() * len(self.lengths) < ROOMY
        rises = np.zeros(len(self.chain), dtype=np.int64 if is_small else object)
        rises[self.tops[used]] = steps
        return rises
