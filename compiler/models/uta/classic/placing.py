"""Where a function has the peaks and troughs of its free criteria, and a function to begin with."""

import numpy as np

from prefdsl.compiler.backends.program import each, numbers
from prefdsl.compiler.families.splines.function import outline
from prefdsl.compiler.models.uta.classic.second_stage import roughness
from prefdsl.compiler.models.uta.formulation import builder_of, condition_terms, joined
from prefdsl.compiler.models.uta.optimum import numerical_doubt, optimum
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats

_LEVEL = 1e-7
"""Heights that differ by no more are equal, so that rounding does not choose among them."""
_SHORTFALL_WEIGHT, _THRESHOLD_WEIGHT = 10.0, 1e-4
"""Beside the roughness. The second only places a threshold that no example holds."""


def own_normalisation(space: Space, x: Floats) -> Floats:
    """The row for each marginal's last peak and first trough, so a flat one counts as rising."""
    row = space.monotone_weight
    for spline, part in space.basis.parts():
        if spline.is_free and spline.size:
            places, values = outline(spline.marginal(x[part]))
            peak = places[values >= values.max() - _LEVEL][-1]
            trough = places[values <= values.min() + _LEVEL][0]
            row[part] = np.subtract(*spline.features(np.array([peak, trough])))
    return row


def first_guess(space: Space, settings: Settings) -> Floats:
    """The least squared hinge loss plus roughness: a convex fit that needs no normalisation."""
    stated, builder = space.training.stated, builder_of(space)
    count, steps = len(stated), np.arange(space.basis.size, space.size)
    shortfalls = builder.variables("shortfall", count, numbers(count), elastic=True)
    terms, margins = condition_terms(space, stated), stated.strict | stated.assigns
    upper = np.where(stated.tie, 0.0, np.inf)
    builder.constraints(
        "margin", count, numbers(count), *terms, each(shortfalls), lower=margins, upper=upper
    )
    squares = (shortfalls, shortfalls, _SHORTFALL_WEIGHT), (steps, steps, _THRESHOLD_WEIGHT)
    program = builder.build(quadratic=joined(*roughness(space), *squares))
    if (x := optimum(program, settings, scale=0.1)) is None:
        raise numerical_doubt("the quadratic program did not converge")
    return x
