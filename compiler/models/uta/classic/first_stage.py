"""The linear programs of UTA, UTASTAR, UTADIS and the widest gap.

    minimise    Σ errors                 or, under `gap`,  maximise  gap
    subject to  each statement, on values moved by their errors; a strict one by ε, or by the gap,
                the rules, marginals of their shapes, and weights that sum to 1.

A free marginal lies between a floor and a ceiling, whose distance bounds its weight from above.
"""

from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.backends.program import (
    Block,
    NonNegativePolynomial,
    Program,
    ProgramBuilder,
    Term,
    dense,
    numbers,
)
from prefdsl.compiler.models.uta.formulation import add_rules, builder_of, condition_terms
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.compiler.statements.chains import implied
from prefdsl.compiler.statements.conditions import Conditions
from prefdsl.ir.arrays import Floats, Ints

WIDEST_SPAN = 10.0
"""Keeps the optimal set bounded; the span at a true optimum is 1."""
SMALL_ERROR = 1e-3
"""Below this, an error is found to an absolute precision and not to a relative one."""
_FURTHEST = 2.0
"""Times the span, a limit on the gap and on the thresholds that cuts off no better fit."""
_MANY_PAIRS = 400
"""Below this, leaving out the implied ones gains no time, and an export shows every statement."""


@dataclass(frozen=True, eq=False)
class FirstStage:
    program: Program
    """All but the normalisation. It minimises, so a gap has the cost −1."""
    weights: Floats
    """For each criterion, the row over the first variables that gives its weight, or its bound."""
    extremes: Ints
    """The variables for the floor and the ceiling of each free marginal."""

    @property
    def total(self) -> Floats:
        return np.asarray(self.weights.sum(axis=0))

    def normalised(self, row: Floats) -> Program:
        block = Block("normalisation", 1, lambda: ["weights"])
        return self.program.with_rows(block, Sparse.from_dense(row[None]), 1.0, 1.0)


def first_stage(space: Space, objective: str, epsilon: float) -> FirstStage:
    """Under `gap`, `epsilon` takes the place of a gap that no statement bounds."""
    stated, builder = space.training.stated, builder_of(space)
    if objective != "gap" and (~space.training.others.assigns).sum() > _MANY_PAIRS:
        stated = stated.take(~implied(stated))
    weights, extremes = _add_extremes(builder, space)
    total = weights.sum(axis=0)
    terms, strict = condition_terms(space, stated), np.flatnonzero(stated.strict)
    lower = np.zeros(len(stated))
    if len(extremes):
        # With ε as a share of the span, errors grow in proportion to the function.
        span = builder.defined("span", 1, dense(total[None], np.arange(len(total))))
        builder.constraints("span_limit", 1, lambda: ["weights"], (0, span, 1.0), upper=WIDEST_SPAN)
    if objective == "gap":
        widest = _FURTHEST if stated.separates else epsilon
        gap = builder.variables("gap", 1, lambda: ["smallest"], upper=widest, cost=-1.0)
        terms.append((strict, gap, -1.0))
    else:
        if len(extremes):
            terms.append((strict, span, -epsilon))
        else:
            lower[strict] = epsilon
        terms.append(_add_errors(builder, space, stated, single=objective == "single_error"))
    builder.constraints(
        "statement",
        len(stated),
        lambda: space.training.labels(stated),
        *terms,
        lower=lower,
        upper=np.where(stated.tie, 0.0, np.inf),
    )
    # With free criteria alone weighing, a strict rule's own margin would come to nothing.
    leads = np.minimum(space.rules.margins, epsilon)[:, None] * total[extremes]
    add_rules(builder, space, dense(-leads, extremes))
    _level_unjudged_categories(builder, space)
    if space.training.thresholds:
        _limit_thresholds(builder, space, (_FURTHEST + epsilon) * total)
    return FirstStage(builder.build(), weights, extremes)


def _add_extremes(builder: ProgramBuilder, space: Space) -> tuple[Floats, Ints]:
    basis = space.basis
    free = [(j, *each) for j, each in enumerate(basis.parts()) if each[0].is_free and each[0].size]
    names = [f"{spline.criterion.name} {end}" for _, spline, _ in free for end in ("low", "high")]
    extremes = builder.variables("extreme", len(names), lambda: names) if free else np.arange(0)
    weights = np.zeros((len(basis.splines), extremes[-1] + 1 if free else space.size))
    weights[:, : space.size] = space.weight_rows
    for index, (criterion, spline, part) in enumerate(free):
        for end, sign in (2 * index, -1), (2 * index + 1, 1):
            weights[criterion, extremes[end]] = sign
            for piece in range(spline.pieces):
                variables = np.append(part.start + spline.local[piece], extremes[end])
                room = np.column_stack([-spline.forms[piece], np.ones(spline.degree + 1)])
                label = f"{names[end]} {piece + 1}"
                builder.polynomials.append(NonNegativePolynomial(label, variables, sign * room))
    return weights, extremes


def _add_errors(builder: ProgramBuilder, space: Space, stated: Conditions, *, single: bool) -> Term:
    """An error that raises each point and one that lowers it, wherever they can help.

    Comparisons see both, or under `single_error` only the first. A class's lower threshold sees
    only the first, and its upper one only the second.
    """
    rows, slots = np.nonzero(stated.signs)
    points, signs = stated.points[rows, slots], stated.signs[rows, slots]
    assigns = stated.assigns[rows]
    raises, lowers = ~assigns | (signs > 0), np.where(assigns, signs < 0, not single)
    keys = np.append(2 * points[raises], 2 * points[lowers] + 1)
    used, error_of = np.unique(keys, return_inverse=True)

    def labels() -> list[str]:
        return [f"{space.training.name(k // 2)} {('up', 'down')[k % 2]}" for k in used.tolist()]

    errors = builder.variables("error", len(used), labels, lower=0.0, cost=1.0, elastic=True)
    values = np.append(signs[raises], -signs[lowers])
    return np.append(rows[raises], rows[lowers]), errors[error_of], values


def _level_unjudged_categories(builder: ProgramBuilder, space: Space) -> None:
    """They get the mean value. Else one would take nearly all the weight, to shrink the errors."""
    rows = np.zeros((0, space.size))
    for each in space.categories:
        own = np.zeros((np.count_nonzero(~each.is_judged), space.size))
        own[:, each.variables] = each.deviations[~each.is_judged]
        rows = np.vstack([rows, own])
    if count := len(rows):
        term = dense(rows, np.arange(space.size))
        builder.constraints("unjudged", count, numbers(count), term, lower=0.0, upper=0.0)


def _limit_thresholds(builder: ProgramBuilder, space: Space, furthest: Floats) -> None:
    """So that a threshold which no example holds cannot run off."""
    limits = np.tile(furthest, (1 + space.has_free, 1))
    limits[0, space.basis.size : space.size] = -1.0
    limits[1:, space.basis.size] = 1.0
    names = ["last threshold", "first threshold"][: len(limits)]
    term = dense(limits, np.arange(len(furthest)))
    builder.constraints("limit", len(limits), lambda: names, term, lower=0.0)
