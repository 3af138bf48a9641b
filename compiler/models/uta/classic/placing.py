"""Where a function has the peaks and troughs of its free criteria, and a function to begin with."""

import numpy as np

from prefdsl.compiler.backends.program import Term, each, numbers
from prefdsl.compiler.families.splines.function import outline
from prefdsl.compiler.models.uta.classic.second_stage import roughness
from prefdsl.compiler.models.uta.formulation import builder_of, condition_terms, joined, square
from prefdsl.compiler.models.uta.optimum import numerical_doubt, optimum
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats

_EQUAL = 1e-7
"""Heights and distances that differ by no more are equal, so that rounding decides nothing."""
_SHORTFALL_WEIGHT, _THRESHOLD_WEIGHT = 10.0, 1e-4
"""Beside the roughness. The second only places a threshold that no example holds."""


def own_normalisation(space: Space, x: Floats) -> Floats:
    """The row for the peaks and troughs that x has.

    Of equal ones it takes those furthest apart, as a straight line would. A flat marginal rises.
    Equal categories share the peak or the trough.
    """
    row = space.monotone_weight
    for spline, part in space.basis.parts():
        if spline.is_free and spline.size:
            places, values = outline(spline.marginal(x[part]))
            peaks = places[values >= values.max() - _EQUAL]
            troughs = places[values <= values.min() + _EQUAL]
            if not spline.criterion.is_ordered:
                high, low = (spline.features(np.unique(at)).mean(axis=0) for at in (peaks, troughs))
                row[part] = high - low
                continue
            falls = troughs[-1] - peaks[0] - (peaks[-1] - troughs[0]) > _EQUAL * np.ptp(places)
            ends = [peaks[0], troughs[-1]] if falls else [peaks[-1], troughs[0]]
            row[part] = np.subtract(*spline.features(np.array(ends)))
    return row


def first_guess(space: Space, settings: Settings) -> Floats:
    """The least squared hinge loss plus roughness: a convex fit that needs no normalisation."""
    stated, builder = space.training.stated, builder_of(space)
    count, steps = len(stated), np.arange(space.basis.size, space.size)
    shortfalls = builder.variables("shortfall", count, numbers(count), elastic=True)
    terms, margins = condition_terms(space, stated), stated.has_margin
    upper = np.where(stated.tie, 0.0, np.inf)
    builder.constraints(
        "margin", count, numbers(count), *terms, each(shortfalls), lower=margins, upper=upper
    )
    squares: list[Term] = [
        (shortfalls, shortfalls, _SHORTFALL_WEIGHT),
        (steps[1:], steps[1:], _THRESHOLD_WEIGHT),
    ]
    if len(steps):
        squares.append(square(*space.first_threshold, _THRESHOLD_WEIGHT))
    program = builder.build(quadratic=joined(*roughness(space), *squares))
    if (x := optimum(program, settings, scale=0.1)) is None:
        raise numerical_doubt("the quadratic program did not converge")
    return x
