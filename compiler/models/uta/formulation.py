"""What every program of a `uta` fit holds: the parameters, and rows for conditions on values.

A value is a sum of up to all the increments, but of only a few of their running totals, which are
the B-spline coefficients. So a wide shape has variables for those too, which keeps its rows sparse.
"""

import numpy as np

from prefdsl.compiler.backends.program import ProgramBuilder, Term, dense, each
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.statements.conditions import Conditions
from prefdsl.compiler.statements.thresholds import threshold_columns
from prefdsl.ir.arrays import Floats

_MOST_DENSE_PARAMETERS = 250
_ROWS_AT_ONCE = 4096
"""Keeps the temporary copies small beside a dense matrix."""


def is_wide(space: Space) -> bool:
    return space.size > _MOST_DENSE_PARAMETERS


def builder_of(space: Space, title: str = "uta", *comments: str) -> ProgramBuilder:
    """Monotone marginals and ordered thresholds. The space's parameters are the first variables."""
    basis, training, builder = space.basis, space.training, ProgramBuilder(title, *comments)
    builder.polynomials += basis.polynomials()
    builder.variables("increment", basis.size, basis.labels, lower=basis.lower)
    if count := training.thresholds:
        lower = space.lower[basis.size :]
        builder.variables("threshold_step", count, lambda: training.classes[1:], lower=lower)
    if is_wide(space):
        _add_coefficients(builder, space)
    return builder


def condition_terms(space: Space, conditions: Conditions) -> list[Term]:
    """The left side of each condition, over the variables of `builder_of`."""
    basis, points = space.basis, space.training.points
    if not is_wide(space):
        matrix = matrix_of(conditions, space.features, space.training.thresholds)
        return [dense(matrix, np.arange(space.size))]
    places, shares = basis.shares(points)
    rows, slots = np.nonzero(conditions.signs)
    named, signs = conditions.points[rows, slots], conditions.signs[rows, slots, None]
    thresholds = space.size + basis.size + conditions.threshold
    return [
        (rows[:, None], space.size + places[named], signs * shares[named]),
        each(thresholds, -conditions.signs[:, 0] * conditions.assigns),
    ]


def matrix_of(conditions: Conditions, features: Floats, thresholds: int) -> Floats:
    """The conditions over the features of their points, then over the threshold steps."""
    width = features.shape[1]
    matrix = np.empty((len(conditions), width + thresholds))
    matrix[:, width:] = threshold_columns(conditions, thresholds) @ np.tri(thresholds)
    for first in range(0, len(conditions), _ROWS_AT_ONCE):
        part = slice(first, first + _ROWS_AT_ONCE)
        matrix[part, :width] = conditions.take(part).over(features)
    return matrix


def joined(*terms: Term) -> Term:
    """The sum of some terms, as one."""
    flat = ([part.ravel() for part in np.broadcast_arrays(*term)] for term in terms)
    rows, columns, values = map(np.concatenate, zip(*flat, strict=True))
    return rows, columns, values


def _add_coefficients(builder: ProgramBuilder, space: Space) -> None:
    basis = space.basis

    def labels() -> list[str]:
        return [*basis.labels(), *space.training.classes[1:]]

    totals = builder.variables("total", space.size, labels)
    follows = basis.monotone & (np.diff(basis.owners, prepend=-1) == 0)
    later = np.flatnonzero(np.append(follows, np.arange(space.training.thresholds) > 0))
    terms = each(np.arange(space.size)), each(totals, -1.0), (later, totals[later - 1], 1.0)
    builder.constraints("summing", space.size, labels, *terms, lower=0.0, upper=0.0)
