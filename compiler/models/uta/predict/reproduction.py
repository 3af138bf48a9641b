"""Whether a shape can reproduce every statement, and by how wide a gap."""

from dataclasses import replace

import numpy as np

from prefdsl.compiler.backends.interior.matrices import Matrix, less, widened
from prefdsl.compiler.backends.interior.problem import Problem
from prefdsl.compiler.backends.program import Block, NonNegativePolynomial
from prefdsl.compiler.backends.solvers.choice import AUTO
from prefdsl.compiler.families.splines.function import TIE
from prefdsl.compiler.models.uta.optimum import interior_optimum, on_working_set, solver_optimum
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats, Ints

_LEAST_GAP = 4 * TIE
"""Half of it must still tell two scores apart."""


def widest_gap(space: Space, stated: Matrix, guess: Floats, settings: Settings) -> Floats | None:
    """Parameters of total size 1 at most, followed by their smallest gap; None if it is 0."""
    rows = space.evidence.stated
    problem = _boxed(space).with_variables(Block("gap", 1, lambda: ["smallest"]), cost=-1.0)
    width = len(problem.lower)
    gap, total = -problem.cost, np.pad(space.monotone_weight, (0, width - space.size))
    problem = problem.with_rows("limit", list, np.array([-total, -gap]), -1.0)
    # The zero function can meet ties, weak statements and one-sided examples, and must not count.
    if not rows.compares_strictly and total.any():
        problem = problem.with_rows("weight", list, (total - gap)[None], 0.0)

    def slack(x: Floats) -> Floats:
        values: Floats = stated @ x[: space.size] - x[-1] * rows.has_margin
        return np.where(rows.tie, -np.abs(values), values)

    def widest(some: Ints) -> Floats | None:
        matrix = less(widened(stated[some], width - space.size), rows.has_margin[some], gap)
        part = problem.with_rows("statement", list, matrix, 0.0, equal=rows.tie[some])
        found = interior_optimum(part, settings, scale=1e-4, precision=1e-7)
        found = found or solver_optimum(part, replace(settings, solver=AUTO))
        return found.x if found and found.x[-1] > _LEAST_GAP else None

    start = np.pad(guess, (0, width - space.size))
    return on_working_set(slack, start, widest, np.zeros(len(rows), dtype=bool))


def _boxed(space: Space) -> Problem:
    """Thresholds step by 3 at most, and free coefficients by an even share of 1."""
    problem, basis = space.problem(), space.basis
    steps = np.eye(space.evidence.thresholds, space.size, basis.size) / 3
    problem = problem.with_rows("step_limit", list, np.vstack([steps, -steps]), -1.0)
    free = np.flatnonzero(~basis.monotone)
    if not len(free):
        return problem
    problem = problem.with_variables(Block("size", 1, lambda: ["free"]))
    problem = problem.with_rows("size_limit", list, -np.eye(1, space.size + 1, space.size), -1.0)
    # As lines between two values that must not be negative, these keep the problem banded.
    lines = []
    for index, follows in zip(free, np.diff(basis.owners, prepend=-1)[free] == 0, strict=True):
        ends = np.outer([-1, 1], [len(free), -len(free) * follows, 0]) + np.array([0.0, 0.0, 1.0])
        variables = np.array([index, index - follows, space.size])
        lines.append(NonNegativePolynomial(f"step {index}", variables, ends))
    return replace(problem, polynomials=(*problem.polynomials, *lines))
