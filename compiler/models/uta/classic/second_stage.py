"""The one smoothest function among the optima of the first stage, by exact regularisation.

A faint, strictly convex term joins the first stage's cost. For a linear program that picks exactly
the optimum at which the term is least, once it is faint enough. It is made fainter until the cost
shows that it did.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from prefdsl.compiler.backends.program import Program, Term
from prefdsl.compiler.backends.solution import Solution
from prefdsl.compiler.models.uta.classic.first_stage import FirstStage
from prefdsl.compiler.models.uta.formulation import joined, square
from prefdsl.compiler.models.uta.optimum import numerical_doubt, solution_of
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats

_NO_COST = 1e-7
_RELATIVE_EXCESS, _ABSOLUTE_EXCESS = 3e-5, 2e-9
"""By so much the cost may pass the optimum."""
_WEIGHT_AT_NO_COST, _WEIGHT_PER_COST = 2.0**-10, 2.0**-12
_FAINTER, _MOST_TRIES = 32, 4
_MANY_PIECES = 32
"""With more, an optimum can be so rough that the first weight is never faint enough."""
_LEAST_CENTRE = 1e-3
"""A smaller weight at the centre of the rules would make its term far from faint."""
SCALE_PER_WEIGHT = 1e3
"""The duality gap is measured against this many times the weight of a faint term."""


@dataclass(frozen=True, eq=False)
class TieBreak:
    """Half of Σ ∫ u′² and of the classes' squared widths, as linear·x + ½ xᵀ quadratic x."""

    linear: Floats
    quadratic: Sparse

    @staticmethod
    def of(space: Space, stage: FirstStage, normalisation: Floats) -> "TieBreak":
        width, steps = len(stage.program.cost), np.arange(space.basis.size, space.size)
        # The last class is total − Σ steps wide. With the normalisation, that is 1 + last·x.
        last = np.zeros(len(stage.total))
        if len(steps):
            last += stage.total
            last[: len(normalisation)] -= normalisation
            last[steps] = -1.0
        squares = np.zeros((len(steps) + len(stage.extremes), len(last)))
        squares[np.arange(len(squares)), np.append(steps, stage.extremes)] = 1.0
        free = [one for one in space.basis.splines if one.is_free and one.size]
        for index, floor in enumerate(stage.extremes[::2].tolist()):
            if not free[index].criterion.is_ordered:
                # No category comes first, so values are measured from the floor.
                last[floor] += bool(len(steps))
                squares[: bool(len(steps)), floor] = -1.0
                squares[len(steps) + 2 * index : len(steps) + 2 * index + 2, floor] = 0.0, -1.0
        squares = np.vstack([squares, last])
        used = np.flatnonzero(squares.any(axis=0))
        terms = joined(*roughness(space), square(squares[:, used], used))
        linear = np.pad(last, (0, width - len(last)))
        return TieBreak(linear, Sparse.from_entries(*terms, (width, width)))

    def added_to(self, program: Program, weight: float) -> Program:
        quadratic = replace(self.quadratic, values=weight * self.quadratic.values)
        return replace(program, cost=program.cost + weight * self.linear, quadratic=quadratic)


def roughness(space: Space) -> list[Term]:
    """The integrals of the squared slopes, which are least for straight lines.

    Their weights are then equal, or at the centre of the rules. Categories have no slope, and count
    with their squared distances from their mean.
    """
    terms = [square(each.deviations, each.variables, 2.0) for each in space.categories]
    for (spline, part), centre in zip(space.basis.parts(), space.rules.centre, strict=True):
        if spline.size and spline.criterion.is_ordered:
            # Halfway to even widths, so that a narrow piece among dense data may be steep.
            blocks = spline.energies((spline.widths + 1 / spline.pieces) / 2)
            local = part.start + spline.local
            terms.append(
                (local[:, :, None], local[:, None, :], blocks / max(centre, _LEAST_CENTRE))
            )
    return terms


def smoothest(
    space: Space, program: Program, first: Solution, tie_break: TieBreak, settings: Settings
) -> Floats:
    """`first` is the solution of `program`, the normalised first stage."""
    least = first.objective or 0.0
    if is_zero := 0 <= least <= _NO_COST:
        weight, excess = _WEIGHT_AT_NO_COST, _NO_COST
    else:
        # A power of 2, so that optima that differ only by rounding lead to the very same program.
        # The seventh keeps round optima such as 0.25 away from the steps.
        weight = _WEIGHT_PER_COST * 2.0 ** math.floor(math.log2(abs(least)) + 1 / 7)
        excess = _RELATIVE_EXCESS * abs(least) + _ABSOLUTE_EXCESS
    if max(spline.pieces for spline in space.basis.splines) > _MANY_PIECES:
        weight /= _FAINTER
    for _ in range(_MOST_TRIES):
        regularised, after = tie_break.added_to(program, weight), None if is_zero else first
        x = solution_of(regularised, settings, scale=SCALE_PER_WEIGHT * weight, after=after).values
        if x is not None and program.objective(x) <= least + excess:
            return x
        weight /= _FAINTER
    raise numerical_doubt("the optimum could not be reached again while choosing among optima")
