"""Whether a shape can reproduce every statement, and how much room that leaves.

A linear program finds the widest smallest gap of a function of weight 1. A least-squares program
finds how much of its floor each increment can keep. Only ties and weak statements bear on that,
since a strict one that holds goes on holding when the function is changed a little.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from prefdsl.compiler.backends.program import Program, ProgramBuilder, Term, dense, each, numbers
from prefdsl.compiler.models.uta.agreement import row_values, slacks
from prefdsl.compiler.models.uta.formulation import add_rules, builder_of, condition_terms
from prefdsl.compiler.models.uta.optimum import numerical_doubt, optimum
from prefdsl.compiler.models.uta.refutation import LEAST_GAP, MOST_ROWS, refutes
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.numerics.row_generation import Violations, add_most_violated, generate_rows
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.statements.conditions import Conditions
from prefdsl.ir.arrays import Bools, Floats, Ints

_BOX = 3.0
"""Bounds the thresholds' steps and the coefficients of free criteria, which no weight does."""
_LEAST_SHARE = 1e-5
"""Less of a floor than this is what a solver leaves of none."""
_ROUNDING = 1e-12
_AMPLE_GAP = 0.01
"""A strict rule's margin is worth as much as this gap, where the two compete for room."""


def room(space: Space, guess: Floats, settings: Settings) -> tuple[Space, float] | None:
    """The widest gap; None if no function of this shape reproduces every statement.

    The margins of strict rules are narrowed if nothing else leaves a gap.
    """
    stated = space.training.stated
    slack = slacks(stated, row_values(stated, space.scores(guess), space.cuts(guess)), 0.0)
    if refutes(space, stated.take(np.argsort(slack, kind="stable")[:MOST_ROWS])):
        return None
    margins = space.rules.margins
    if not margins.any():
        gap = _widest_gap(space, guess, settings)
        return None if gap is None else (space, gap)
    bare = replace(space, rules=space.rules.narrowed(0.0))
    if (gap := _widest_gap(bare, guess, settings, 2 * margins / _AMPLE_GAP)) is None:
        return None
    if gap >= _AMPLE_GAP:
        return space, gap
    if (other := _widest_gap(space, guess, settings)) is not None and other >= gap / 2:
        return space, other
    return replace(space, rules=space.rules.narrowed(rounded(gap / _AMPLE_GAP))), gap


def _widest_gap(
    space: Space, guess: Floats, settings: Settings, leads: Floats | float = 0.0
) -> float | None:
    """Each rule must lead by its multiple of the gap."""
    stated = space.training.stated

    def slack_at(found: Floats) -> Floats:
        x, gap = found[:-1], found[-1]
        return slacks(stated, row_values(stated, space.scores(x), space.cuts(x)), gap)

    def widest(chosen: Ints) -> Floats | None:
        builder, rows = builder_of(space), stated.take(chosen)
        gap = builder.variables("gap", 1, numbers(1), upper=1.0, cost=-1.0)
        add_statements(builder, space, rows, 0.0, (np.flatnonzero(rows.has_margin), gap, -1.0))
        add_rules(builder, space, (np.arange(len(space.rules)), gap, -leads))
        # The zero function meets ties, weak statements and one-sided examples, and must not count.
        if not stated.compares_strictly and space.basis.monotone.any():
            builder.constraints("weight", 1, numbers(1), _total(space), each(gap, -1.0), lower=0.0)
        program = _boxed(builder, space, 1.0)
        found = optimum(program, settings, scale=1e-4, precision=1e-7)
        if found is None or found[gap[0]] <= LEAST_GAP:
            return None
        return np.append(found[: space.size], found[gap])

    found = on_working_set(slack_at, np.append(guess, 0.0), widest, np.zeros(len(stated), bool))
    return None if found is None else float(found[-1])


def allowed_floor(space: Space, floor: Floats, settings: Settings) -> Floats:
    """As much of the floor as the ties and weak statements leave, with room to spare."""
    stated, floored = space.training.stated, np.flatnonzero(floor)
    if stated.has_margin.all() or not len(floored):
        return floor
    builder, count = builder_of(space), len(floored)
    add_statements(builder, space, stated.take(~stated.has_margin), 0.0)
    add_rules(builder, space)
    lost = builder.variables("lost", count, numbers(count), elastic=True)
    kept = each(floored, 1 / floor[floored])
    builder.constraints("floor", count, numbers(count), kept, each(lost), lower=1.0)
    program = _boxed(builder, space, 2 * floor.sum(), (lost, lost, 1.0))
    if (found := optimum(program, settings, scale=1e-2)) is None:
        raise numerical_doubt("the least slopes that the statements allow were not found")
    shares = np.zeros(space.size)
    shares[floored] = np.minimum(found[floored] / floor[floored], 1.0)
    for _, part in space.basis.parts():
        # From degree 3 on an increment may be negative, and then the others show no slope.
        shares[part] *= (shares[part] > -_LEAST_SHARE).all()
    return floor * [rounded(share / 2) if share > _LEAST_SHARE else 0.0 for share in shares]


def rounded(number: float) -> float:
    """So that the same program results from figures that differ in their last digits."""
    return float(f"{number * (1 + np.pi * _LEAST_SHARE):.2g}")


def add_statements(
    builder: ProgramBuilder, space: Space, rows: Conditions, margin: float, *terms: Term
) -> None:
    builder.constraints(
        "statement",
        len(rows),
        partial(space.training.labels, rows),
        *condition_terms(space, rows),
        *terms,
        lower=margin * rows.has_margin,
        upper=np.where(rows.tie, 0.0, np.inf),
    )


def on_working_set(
    slack_at: Callable[[Floats], Floats],
    guess: Floats,
    optimum_of: Callable[[Ints], Floats | None],
    chosen: Bools,
) -> Floats | None:
    """Solve for the `chosen` rows and those tight at a guess; add those that the answer breaks.

    None from `optimum_of` ends the search.
    """
    batch, working = 200 + 10 * len(guess), chosen.copy()
    add_most_violated(working, slack_at(guess), ~chosen, batch)

    def violations(x: Floats | None) -> Violations | None:
        if x is None:
            return None
        slack = slack_at(x)
        if not (slack[~working] < -_ROUNDING * np.abs(x).max()).any():
            return None
        # Rows that are nearly tight would be the next to break, so they join too.
        return slack, ~working

    return generate_rows(working, optimum_of, violations, 2 * batch)


def _total(space: Space) -> Term:
    return dense(space.monotone_weight[None], np.arange(space.size))


def _boxed(
    builder: ProgramBuilder, space: Space, weight: float, quadratic: Term | None = None
) -> Program:
    """With a limit on the total weight, and on each parameter that is no part of it."""
    builder.constraints("limit", 1, numbers(1), _total(space), upper=weight)
    is_bounded = space.monotone_weight == 0
    centred = [(each.deviations, each.variables) for each in space.categories]
    if centred and space.training.thresholds:
        centred.append(space.first_threshold)
    for rows, own in centred:
        count, is_bounded[own] = len(rows), False
        builder.constraints("box", count, numbers(count), dense(rows, own), lower=-_BOX, upper=_BOX)
    program = builder.build(quadratic=quadratic)
    lower, upper, others = program.lower.copy(), program.upper.copy(), np.flatnonzero(is_bounded)
    lower[others], upper[others] = np.maximum(lower[others], -_BOX), _BOX
    return replace(program, lower=lower, upper=upper)
