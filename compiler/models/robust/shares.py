"""The least and the greatest share of the total weight that each criterion can have.

A weight is the distance from a marginal's lowest value to its highest. That is convex in the
function, so the functions of total weight at most 1 form one linear program. The greatest weight
of some criteria is then the best over each choice of a peak and a trough for the free ones.
"""

from collections.abc import Sequence
from itertools import islice, permutations, product
from math import prod

import numpy as np

from prefdsl.compiler.backends.program import dense, each, numbers
from prefdsl.compiler.families.additive import AdditiveFamily
from prefdsl.compiler.families.splines.spline import Spline
from prefdsl.compiler.models.programs.regression import Regression
from prefdsl.compiler.models.robust.extremes import Extremes
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Ints
from prefdsl.ir.spec import Spec

_GUESSES = 8
"""Where the choices are too many, this many are tried, as a share of 1 needs no further proof."""
_WHOLE = 1 - 1e-9

Weight = tuple[Ints, Ints]
"""Variables and their coefficients."""


class Shares:
    def __init__(self, family: AdditiveFamily, kept: Spec, settings: Settings) -> None:
        """Over the closure of the admitted functions, in which no statement is strict."""
        self._most_choices = settings.tuning.peak_choices
        regression = Regression(family, kept)
        features, self._cells = regression.features, regression.statements.balanced().matrix
        builder = self._builder = regression.functions("ranges")
        count, width = self._cells.shape
        term = dense(self._cells, np.arange(width))
        stated = builder.constraints("statement", count, numbers(count), term, lower=0)
        self._choices: list[list[Weight] | None] = []
        """None for a criterion that can take all the weight at a value that no row minds."""
        self._is_exact = True
        parts = []
        for index, criterion in enumerate(family.criteria):
            own = np.flatnonzero(features.owners == index)
            if criterion.direction or not len(own):
                parts.append((own, features.directions[own]))
                self._choices.append(parts[-1:])
            else:
                parts.append(self._add_free(own, family.splines.get(index)))
        total = 0, *_summed(parts)
        builder.constraints("normalisation", 1, lambda: ["weights"], total, upper=1)
        self._extremes = Extremes(builder.build(), stated, settings)

    def range(self, *indices: int) -> tuple[float, float, bool]:
        """Bounds on the share of some criteria, and whether both are surely approached."""
        rest = [choices for at, choices in enumerate(self._choices) if at not in indices]
        others, is_low_tight = self._most(rest)
        own, is_high_tight = self._most([self._choices[at] for at in indices])
        return round(1 - others, 9) + 0.0, round(own, 9) + 0.0, is_low_tight and is_high_tight

    def _most(self, criteria: list[list[Weight] | None]) -> tuple[float, bool]:
        choices = [own for own in criteria if own is not None]
        if len(choices) < len(criteria):
            return 1.0, True
        is_complete, most = prod(map(len, choices)) <= self._most_choices, 0.0
        for chosen in islice(product(*choices), None if is_complete else _GUESSES):
            if chosen and most < _WHOLE:
                variables, signs = _summed(chosen)
                costs = -signs.astype(np.float64)
                most = max(most, -self._extremes.least(variables, costs, floor=-1))
        if is_complete or most >= _WHOLE:
            return most, self._is_exact
        return 1.0, False

    def _add_free(self, steps: Ints, spline: Spline | None) -> Weight:
        """The levels are Bernstein coefficients.

        A curve's weight is at least the spread of those at its knots, and at most that of all.
        """
        degree = spline.degree if spline else 1
        count = spline.pieces * degree if spline else len(steps)
        gains = each(steps, -1)
        if spline:
            rows, local = np.arange(count).reshape(-1, degree, 1), spline.reach[:, None, 1:]
            gains = rows, steps[local], -np.diff(spline.climbs, axis=1)
        self._is_exact &= degree == 1
        builder, name = self._builder, f"free {steps[0]}"
        levels = builder.variables(f"{name} level", count + 1, numbers(count + 1))
        ends, signs = builder.variables(f"{name} end", 2, numbers(2)), np.array([1, -1])
        rises = each(levels[1:]), each(levels[:-1], -1), gains
        builder.constraints(name, count, numbers(count), *rises, lower=0, upper=0)
        knots = levels[::degree]
        for end, side in zip(ends, signs, strict=True):
            terms = each(np.full(len(knots), end), side), each(knots, -side)
            builder.constraints(f"{name} {side}", len(knots), numbers(len(knots)), *terms, lower=0)
        # A level that few statements mind is the likeliest to go far.
        minded = np.count_nonzero(np.diff(self._cells[:, steps], prepend=0, append=0), axis=0)
        likely = levels[
            np.argsort(minded[np.arange(count + 1) * len(steps) // count], kind="stable")
        ]
        pairs = islice(permutations(likely.tolist(), 2), self._most_choices + 1)
        can_spike = degree == 1 and not minded.all()
        self._choices.append(None if can_spike else [(np.array(pair), signs) for pair in pairs])
        return ends, signs


def _summed(weights: Sequence[Weight]) -> Weight:
    variables, signs = zip(*weights, strict=True)
    return np.concatenate(variables), np.concatenate(signs)
