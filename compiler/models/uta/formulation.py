"""What every program of a `uta` fit holds: the parameters, and rows for conditions on values.

A value is a sum of up to all the increments, but of only a few of their running totals, which are
the B-spline coefficients. So a wide shape has variables for those too, which keeps its rows sparse.
"""

from functools import partial

import numpy as np

from prefdsl.compiler.backends.program import ProgramBuilder, Term, dense, each, sparse
from prefdsl.compiler.families.splines.basis import Basis
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.compiler.statements.conditions import Conditions
from prefdsl.compiler.statements.rows import SIGNS
from prefdsl.compiler.statements.thresholds import threshold_columns
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.statements import Form

_MOST_DENSE_PARAMETERS = 250
_ROWS_AT_ONCE = 1024
"""Keeps the temporary copies within the cache."""


def is_wide(space: Space) -> bool:
    return space.size > _MOST_DENSE_PARAMETERS


def builder_of(space: Space, title: str = "uta", *comments: str) -> ProgramBuilder:
    """Marginals of their shapes, and ordered thresholds. The parameters are the first variables."""
    basis, training, builder = space.basis, space.training, ProgramBuilder(title, *comments)
    builder.polynomials += basis.polynomials()
    builder.variables("increment", basis.size, basis.labels, lower=basis.lower)
    if count := training.thresholds:
        lower = space.lower[basis.size :]
        builder.variables("threshold_step", count, lambda: training.classes[1:], lower=lower)
    if len(bends := basis.bend_rows):
        term = sparse(Sparse.from_dense(bends), np.arange(basis.size))
        builder.constraints("bend", len(bends), partial(_bend_labels, basis), term, lower=0.0)
    if is_wide(space):
        _add_coefficients(builder, space)
    return builder


def add_rules(builder: ProgramBuilder, space: Space, *terms: Term) -> None:
    if rules := space.rules:
        builder.constraints(
            "rule",
            len(rules),
            lambda: list(map(space.training.spec.statement_text, rules.statements.tolist())),
            dense(rules.rows @ space.weight_rows, np.arange(space.size)),
            *terms,
            lower=0.0,
            upper=np.where(rules.tie, 0.0, np.inf),
        )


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
    # The mean over an interval is a sum of many coefficients, so such points take the increments.
    vague = np.asarray(points.is_unknown.any(axis=1))[named]
    means = basis.features(points.take(named[vague]))
    return [
        (rows[:, None], space.size + places[named], signs * ~vague[:, None] * shares[named]),
        (rows[vague, None], np.arange(basis.size), signs[vague] * means),
        each(thresholds, -conditions.signs[:, 0] * conditions.assigns),
    ]


def matrix_of(conditions: Conditions, features: Floats, thresholds: int) -> Floats:
    """The conditions over the features of their points, then over the threshold steps."""
    width = features.shape[1]
    matrix = np.empty((len(conditions), width + thresholds))
    if thresholds:
        matrix[:, width:] = threshold_columns(conditions, thresholds) @ np.tri(thresholds)
    for first in range(0, len(conditions), _ROWS_AT_ONCE):
        part = slice(first, first + _ROWS_AT_ONCE)
        rows = conditions.take(part)
        if (rows.signs == SIGNS[Form.COMPARISON]).all():
            better, worse = (features.take(rows.points[:, side], axis=0) for side in (0, 1))
            np.subtract(better, worse, out=matrix[part, :width])
        else:
            matrix[part, :width] = rows.over(features)
    return matrix


def joined(*terms: Term) -> Term:
    """The sum of some terms, as one."""
    flat = ([part.ravel() for part in np.broadcast_arrays(*term)] for term in terms)
    rows, columns, values = map(np.concatenate, zip(*flat, strict=True))
    return rows, columns, values


def square(rows: Floats, variables: Ints, factor: float = 1.0) -> Term:
    """The quadratic term that is a multiple of the sum of the squares of `rows @ x[variables]`."""
    return variables[:, None], variables, factor * rows.T @ rows


def _bend_labels(basis: Basis) -> list[str]:
    counts = ((spline.criterion.name, len(spline.bend_rows)) for spline in basis.splines)
    return [f"{name} {k + 1}" for name, count in counts for k in range(count)]


def _add_coefficients(builder: ProgramBuilder, space: Space) -> None:
    basis = space.basis

    def labels() -> list[str]:
        return [*basis.labels(), *space.training.classes[1:]]

    totals = builder.variables("total", space.size, labels)
    follows = basis.monotone & (np.diff(basis.owners, prepend=-1) == 0)
    later = np.flatnonzero(np.append(follows, np.arange(space.training.thresholds) > 0))
    terms = each(np.arange(space.size)), each(totals, -1.0), (later, totals[later - 1], 1.0)
    builder.constraints("summing", space.size, labels, *terms, lower=0.0, upper=0.0)
