"""The linear programs of UTA, UTASTAR, UTADIS and the widest gap."""

from dataclasses import dataclass, replace

import numpy as np

from prefdsl.compiler.backends.interior.matrices import less, widened
from prefdsl.compiler.backends.interior.problem import Errors, Problem
from prefdsl.compiler.backends.program import Block, NonNegativePolynomial
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.statements.chains import implied
from prefdsl.compiler.statements.conditions import Conditions
from prefdsl.ir.arrays import Floats

WIDEST_SPAN = 10.0
"""Keeps the optimal set bounded; the span at a true optimum is 1."""
_MANY_PAIRS = 400
"""Below this, leaving out the implied ones gains no time, and an export shows every statement."""


@dataclass(frozen=True, eq=False)
class FirstStage:
    problem: Problem
    """All but the normalisation."""
    weights: Floats
    """A row for each criterion that gives its weight; for a free one, a bound from above."""

    @property
    def total(self) -> Floats:
        return np.asarray(self.weights.sum(axis=0))

    def normalised(self, row: Floats) -> Problem:
        row = np.pad(row, (0, len(self.total) - len(row)))
        return self.problem.with_rows(
            "normalisation", lambda: ["weights"], row[None], 1, equal=True
        )


def first_stage(space: Space, objective: str, epsilon: float) -> FirstStage:
    stated = space.evidence.stated
    if objective != "gap" and (~space.evidence.others.assigns).sum() > _MANY_PAIRS:
        stated = stated.take(~implied(stated))
    problem = space.problem()
    if objective == "gap":
        problem = problem.with_variables(Block("gap", 1, lambda: ["smallest"]), cost=-1.0)
    problem, weights = _with_spans(space, problem)
    total = weights.sum(axis=0)
    matrix = widened(space.matrix(stated), len(total) - space.size)
    gap, rhs = np.eye(1, len(total), space.size)[0], np.zeros(len(stated))
    if objective == "gap":
        matrix = less(matrix, stated.strict, gap)
    elif space.has_free:
        matrix = less(matrix, stated.strict, epsilon * total)
    else:
        rhs[stated.strict] = epsilon
    problem = problem.with_rows(
        "statement", lambda: space.evidence.labels(stated), matrix, rhs, equal=stated.tie
    )
    if objective != "gap":
        problem = replace(problem, errors=_errors(space, stated, objective == "single_error"))

    # Limits that cut off no better fit, so that no variable can run off along a level direction.
    limits = {}
    if objective == "gap":
        limits["gap"] = 2 * total - gap
    if space.evidence.thresholds:
        limits["last threshold"] = (2 + epsilon) * total
        limits["last threshold"][space.basis.size : space.size] = -1.0
        if space.has_free:
            limits["first threshold"] = 2 * total
            limits["first threshold"][space.basis.size] = 1.0
    rows = np.reshape(list(limits.values()), (-1, len(total)))
    problem = problem.with_rows("limit", lambda: list(limits), rows, 0.0)
    if space.has_free:
        problem = problem.with_rows("span_limit", lambda: ["weights"], -total[None], -WIDEST_SPAN)
    return FirstStage(problem, weights)


def _with_spans(space: Space, problem: Problem) -> tuple[Problem, Floats]:
    """Put each free marginal between a floor and a ceiling, whose distance bounds its span."""
    basis = space.basis
    free = [(j, *each) for j, each in enumerate(basis.parts()) if each[0].is_free and each[0].size]
    first = len(problem.lower)
    names = [f"{spline.criterion.name} {end}" for _, spline, _ in free for end in ("low", "high")]
    problem = problem.with_variables(Block("extreme", len(names), lambda: names))
    weights = np.zeros((len(basis.splines), len(problem.lower)))
    weights[basis.owners, np.arange(basis.size)] = basis.monotone
    polynomials = list(problem.polynomials)
    for index, (criterion, spline, part) in enumerate(free):
        for end, sign in (2 * index, -1), (2 * index + 1, 1):
            weights[criterion, first + end] = sign
            for piece in range(spline.pieces):
                variables = np.append(part.start + spline.local[piece], first + end)
                room = np.column_stack([-spline.forms[piece], np.ones(spline.degree + 1)])
                label = f"{names[end]} {piece + 1}"
                polynomials.append(NonNegativePolynomial(label, variables, sign * room))
    return replace(problem, polynomials=tuple(polynomials)), weights


def _errors(space: Space, stated: Conditions, single: bool) -> Errors:
    """An error that raises each point and one that lowers it, wherever they can help.

    Links see the sum of both, or under `single_error` only the first. A class's lower threshold
    sees only the first, and its upper one only the second.
    """
    rows, places = np.nonzero(stated.signs)
    points, values = stated.points[rows, places], stated.signs[rows, places]
    assigns = stated.assigns[rows]
    count = len(space.evidence.source)
    # A point that no assignment names has one shift that goes either way.
    is_split = np.full(count, single)
    is_split[points[assigns]] = True
    lowers = np.where(assigns, values < 0, not single) & is_split[points]
    raises = ~assigns | (values > 0)
    keys = np.append(2 * points[raises], 2 * points[lowers] + 1)
    shifts, columns = np.unique(keys, return_inverse=True)
    rows, values = np.append(rows[raises], rows[lowers]), np.append(values[raises], values[lowers])
    entries, entry = np.unique(rows * len(shifts) + columns, return_inverse=True)
    both = np.flatnonzero(~is_split[shifts // 2])
    shift = np.append(np.arange(len(shifts)), both)
    sign = np.append(1 - 2 * (shifts % 2), -np.ones_like(both))

    def labels() -> list[str]:
        pairs = zip((shifts[shift] // 2).tolist(), sign.tolist(), strict=True)
        return [f"{space.evidence.name(point)} {'up' if up > 0 else 'down'}" for point, up in pairs]

    sums = np.bincount(entry, values).astype(np.float64)
    return Errors(shift, sign, *np.divmod(entries, max(len(shifts), 1)), sums, labels)
