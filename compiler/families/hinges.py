"""Linear, concave and convex marginals where every value is a knot.

A rising concave function is a sum of hinges min(x, t) with weights of at least 0, and a falling
convex one has weights of at most 0. The other two shapes are the same in -x. So a curvature only
changes a chain's columns, from steps to hinges, and a straight line is the last hinge alone.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from prefdsl.compiler.families.features import Function, Integers
from prefdsl.compiler.families.steps import StepFeatures
from prefdsl.compiler.numerics.exact.numbers import EPSILON, integers, machine_integers
from prefdsl.compiler.statements.rows import Rows
from prefdsl.ir.arrays import Bools, Floats, Ints, Objects


@dataclass(frozen=True, eq=False)
class Hinges:
    """Those of one chain. The hinge at knot t is min(place, places[t])."""

    places: Integers
    """Each knot's exact distance from the first."""
    is_straight: bool
    ends: tuple[int, int]
    """The knots at the ends of the range."""

    @cached_property
    def tops(self) -> Ints:
        """The knots that have a hinge."""
        return np.arange(1, len(self.places))[-1 if self.is_straight else 0 :]

    @cached_property
    def widths(self) -> Objects:
        return integers(np.diff(self.places))

    @property
    def scales(self) -> Objects:
        return integers(self.places[self.tops])

    @property
    def rises(self) -> Floats:
        """The share of its scale that each hinge climbs within the range."""
        low, high = (self.cells(np.array([end]))[0] for end in self.ends)
        return np.asarray((high - low) / self.scales, dtype=np.float64)

    def cells(self, codes: Ints) -> Integers:
        return np.asarray(self.places[np.minimum(codes[:, None], self.tops)])

    def gains(self, step_gains: Integers) -> Objects:
        """What a sum of rows gains from each hinge, given what it would from each step."""
        if self.is_straight:
            return integers([step_gains @ self.widths])
        return np.cumsum(step_gains * self.widths)


@dataclass(frozen=True, eq=False, kw_only=True)
class HingeFeatures(StepFeatures):
    steps: StepFeatures
    """The same chains with steps alone."""
    hinges: dict[int, Hinges]
    """By chain."""

    @staticmethod
    def over(steps: StepFeatures, hinges: dict[int, Hinges]) -> "HingeFeatures":
        codes, starts = steps.knots - steps.firsts, np.cumsum(steps.lengths) - steps.lengths
        is_kept, scales = np.ones(steps.width, dtype=bool), np.ones(steps.width, dtype=object)
        rises = steps.on_range.astype(np.float64)
        for chain, own in hinges.items():
            columns = starts[chain] + own.tops - 1
            is_kept[starts[chain] : starts[chain] + steps.lengths[chain]] = False
            is_kept[columns], scales[columns], rises[columns] = True, own.scales, own.rises

        def cells(chosen: Ints | slice) -> Integers:
            chains = enumerate(zip(codes[chosen].T, steps.lengths.tolist(), strict=True))
            parts = (
                hinges[at].cells(code) if at in hinges else 1 * (code[:, None] > np.arange(length))
                for at, (code, length) in chains
            )
            return np.hstack(list(parts))

        return HingeFeatures(
            exact=lambda chosen: (cells(chosen), 1),
            scales=scales[is_kept].tolist(),
            rough=lambda: cells(slice(None)).astype(np.float64) / scales[is_kept].astype(float),
            error=2 * EPSILON,
            owners=steps.owners[is_kept],
            directions=steps.directions[is_kept],
            on_range=rises[is_kept] > 0,
            rises=rises[is_kept],
            knots=steps.knots,
            lengths=steps.lengths,
            tops=steps.tops[is_kept],
            steps=steps,
            hinges=hinges,
        )

    @cached_property
    def is_hinged(self) -> Bools:
        return np.isin(np.arange(len(self.lengths)), list(self.hinges))

    @cached_property
    def units(self) -> Objects:
        return integers(self.scales)

    @cached_property
    def knot_scales(self) -> Integers:
        scales = np.ones(len(self.chain), dtype=object)
        for chain, own in self.hinges.items():
            scales[self.knots_in(chain)] = own.places
        return machine_integers(scales)

    @cached_property
    def knot_units(self) -> Floats:
        units = np.ones(len(self.chain))
        for chain, own in self.hinges.items():
            low, high = own.places[list(own.ends)]
            units[self.knots_in(chain)] = float(high - low or own.places[-1] or 1)
        return units

    def with_thresholds(self, count: int) -> "HingeFeatures":
        return HingeFeatures.over(self.steps.with_thresholds(count), self.hinges) if count else self

    def heights(self, knots: Ints, tops: Ints) -> Integers:
        """A step is cut off at its top as a hinge is, and its scale is 1."""
        is_started = (knots >= tops) | self.is_hinged[self.chain[tops]]
        return np.asarray(self.knot_scales.take(np.minimum(knots, tops)) * is_started)

    def column_tops(self, knots: Ints) -> Ints:
        return np.asarray(self._column_tops[knots])

    def gains(self, step_gains: Integers) -> Integers:
        gains = integers(step_gains).copy()
        for chain, own in self.hinges.items():
            knots = self.knots_in(chain)
            gains[knots][own.tops] = own.gains(step_gains[knots][1:])
        return gains[self.tops]

    def useful_steps(self, *parts: Rows) -> tuple[Ints, Ints]:
        """Gains are piecewise linear in a hinge's place, and peak at a knot that is wanted high."""
        tops, sides = super().useful_steps(*parts)
        is_step, both = ~self.is_hinged[self.chain[tops]], np.array([[1], [-1]])
        is_useful = self._wanted(parts) & (both * self.chain_signs[self.chain] >= 0)
        side, knots = np.nonzero(is_useful & self.is_hinged[self.chain] & (self.knot_scales > 0))
        hinges = np.unique(self.column_tops(knots) * both[side, 0])
        return np.append(tops[is_step], np.abs(hinges)), np.append(sides[is_step], np.sign(hinges))

    def steps_beside(self, high: Ints, low: Ints) -> tuple[Ints, Ints]:
        """A pair needs only the hinge at its own knot, and none after it."""
        tops, sides = super().steps_beside(high, low)
        is_step = ~self.is_hinged[self.sided_chains[0]]
        is_kept = np.append(np.ones_like(is_step), is_step)
        return self.column_tops(tops[:, is_kept]), sides[:, is_kept]

    @cached_property
    def _column_tops(self) -> Ints:
        tops = np.arange(len(self.chain))
        for chain, own in self.hinges.items():
            if own.is_straight:
                tops[self.knots_in(chain)] = self.firsts[chain] + self.lengths[chain]
        return tops

    def _rises(self, function: Function) -> Integers:
        """A step's slope is the sum of the hinges that end with it or later."""
        rises = integers(super()._rises(function))
        for chain, own in self.hinges.items():
            if (weights := rises[self.knots_in(chain)][1:]).any():
                weights[:] = np.cumsum(weights[::-1])[::-1] * own.widths
        return rises
