"""Whether a shape can reproduce every statement, and by how wide a gap."""

from dataclasses import replace

import numpy as np

from prefdsl.compiler.additive.function import TIE
from prefdsl.compiler.program import Block
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.solvers.choice import AUTO
from prefdsl.compiler.uta.optimum import interior_optimum, on_working_set, solver_optimum
from prefdsl.compiler.uta.space import Space
from prefdsl.ir.arrays import Floats, Ints

_LEAST_GAP = 4 * TIE
"""Half of it must still tell two scores apart."""


def widest_gap(space: Space, guess: Floats, settings: Settings) -> Floats | None:
    """Parameters of total size 1 at most, followed by their smallest gap; None if it is 0."""
    stated = space.evidence.stated
    problem = space.problem().with_variables(Block("gap", 1, lambda: ["smallest"]), cost=-1.0)
    unit = np.eye(space.size + 1)
    total = np.append(space.monotone_weight, 0.0)
    free = np.flatnonzero(~space.basis.monotone)
    steps = unit[space.basis.size : space.size]
    boxed = np.vstack([unit[free] * len(free), steps / 3])
    limits = np.vstack([-total, -unit[-1], boxed, -boxed])
    problem = problem.with_rows("limit", list, limits, -1.0)
    # The zero function can meet ties, weak statements and one-sided examples, and must not count.
    if not stated.compares_strictly and total.any():
        problem = problem.with_rows("weight", list, (total - unit[-1])[None], 0.0)

    def slack(x: Floats) -> Floats:
        values: Floats = space.values(stated, x[:-1]) - x[-1] * stated.has_margin
        return np.where(stated.tie, -np.abs(values), values)

    def widest(rows: Ints) -> Floats | None:
        some = stated.take(rows)
        matrix = np.column_stack([space.matrix(some), -1.0 * some.has_margin])
        part = problem.with_rows("statement", list, matrix, 0.0, equal=some.tie)
        found = interior_optimum(part, settings, scale=1e-4, precision=1e-7)
        found = found or solver_optimum(part, replace(settings, solver=AUTO))
        return found.x if found and found.x[-1] > _LEAST_GAP else None

    return on_working_set(slack, np.append(guess, 0.0), widest, np.zeros(len(stated), dtype=bool))
