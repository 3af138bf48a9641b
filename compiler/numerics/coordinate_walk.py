"""Coordinate hit-and-run with rounding, for many independent chains at once.

It samples a density on a polytope. A chain is known by the values of some linear forms, of which
the first are the slacks of the polytope's rows and must stay positive. Each move draws a point on
the chord through the chain along one direction, and Metropolis's rule corrects for the density.
Some moves go to the chain's mirror image on the chord instead. That is
overrelaxation, which keeps the distribution and does not wander back and forth.
Arrays have the chains on their last axis.
"""

from collections.abc import Callable

import numpy as np

from prefdsl.ir.arrays import Floats

LogDensity = Callable[[Floats], Floats]
"""From the forms' values, of shape (forms, chains), to one number for each chain."""

RANK_TOLERANCE = 1e-10
WINDOW = 6.0
"""A good width for a step's window, in standard deviations of the density."""
_SMALLEST = 1e-30
_HALF_MIRRORED = 12
"""With so many directions half the moves are overrelaxed. With few, a fresh draw does better."""


def null_space(equalities: Floats) -> Floats:
    """Orthonormal columns. The rows' largest magnitudes are about 1."""
    _, sizes, right = np.linalg.svd(equalities)
    return np.asarray(right[np.count_nonzero(sizes > RANK_TOLERANCE) :].T)


def rounded_directions(metric: Floats, basis: Floats, scales: Floats) -> Floats:
    """A direction for each coordinate, as rows, in which the ellipsoid |metric·d| ≤ 1 is round.

    `basis` spans the moves that keep the equalities. For a polytope, `metric` has its rows over
    their typical slacks (Dikin's ellipsoid). Of all such frames this one is nearest to the axes, in
    units of the coordinates' typical `scales`; a move near an axis meets few of the bounds x ≥ 0.
    """
    _, sizes, right = np.linalg.svd(metric @ basis, full_matrices=False)
    frame = basis @ right.T / sizes
    left, _, turn = np.linalg.svd(frame / scales[:, None], full_matrices=False)
    directions = left @ turn @ frame.T
    # The equalities may fix a coordinate, which then has no direction.
    return np.asarray(directions[np.vecdot(left, left) > RANK_TOLERANCE])


def sweep(
    forms: Floats,
    rates: Floats,
    generator: np.random.Generator,
    *,
    bounded: int | None = None,
    log_density: LogDensity | None = None,
    widths: Floats | None = None,
) -> Floats:
    """One move along each direction in turn. Returns the steps, of shape (directions, chains).

    `rates[k]` is what a unit step along direction k adds to `forms`, with one column for all chains
    or one for each. The first `bounded` forms, by default all, stay positive but for rounding.
    A step is drawn within a window of `widths[k]`, which an open chord or a peaked density needs.
    """
    forms, shape = forms.copy(), (len(rates), forms.shape[1])
    steps, work = generator.random(shape, dtype=forms.dtype), np.empty_like(forms)
    is_mirrored = generator.random(len(rates)) < len(rates) / (len(rates) + _HALF_MIRRORED)
    if widths is not None:
        ahead = generator.random(shape, dtype=forms.dtype) * widths[:, None]
        behind = ahead - widths[:, None]
    if log_density:
        height, allowances = log_density(forms), generator.standard_exponential(shape)
    # A slack that rounding takes to 0 gives infinities, which end in a move that is refused.
    with np.errstate(all="ignore"):
        for index, (rate, step) in enumerate(zip(rates, steps, strict=True)):
            ratios = np.divide(rate[:bounded], forms[:bounded], out=work[:bounded])
            back = -1 / ratios.max(axis=0, initial=_SMALLEST)
            forth = -1 / ratios.min(axis=0, initial=-_SMALLEST)
            if widths is not None:
                back, forth = np.maximum(back, behind[index]), np.minimum(forth, ahead[index])
            step[:] = back + (forth if is_mirrored[index] else step * (forth - back))
            if rate.shape[1] == 1:
                np.dot(rate, step[None], out=work)  # twice as quick as broadcasting
            else:
                np.multiply(rate, step, out=work)
            if log_density:
                proposed = log_density(forms + work)
                is_taken = proposed + allowances[index] > height
                height = np.where(is_taken, proposed, height)
                step *= is_taken
                work *= is_taken
            forms += work
    return steps
