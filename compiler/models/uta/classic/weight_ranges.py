"""The least and greatest weight of each criterion over all optimal fits, by linear programs."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.models.uta.classic.fit import ROOM, Classic, ClassicFit
from prefdsl.compiler.models.uta.classic.peak_ranges import PeakRanges
from prefdsl.compiler.models.uta.classic.second_stage import SCALE_PER_WEIGHT
from prefdsl.compiler.models.uta.optimum import numerical_doubt, optimum, session_within, values_of
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats
from prefdsl.results.fit import WeightRanges

_PERTURBATIONS = (2.0**-12, 2.0**-17, 2.0**-22)
_SIZE_AT_NO_COST = 4.0
_PRECISION = 1e-10

_Least = Callable[[Floats, float], tuple[float, bool]]
"""From a row and its value in one fit to a bound from below, and whether a fit reaches that."""


def weight_ranges(classic: Classic, fitted: ClassicFit) -> tuple[WeightRanges, list[str]]:
    """Also the criteria whose range holds every optimal weight, but may be wider."""
    weights, rows = fitted.function.weights(), classic.stage.weights
    least: _Least
    if classic.has_peaks:
        least = PeakRanges(classic, fitted.level, 2 * len(rows)).least
    else:
        program = classic.stage.normalised(classic.stage.total)
        least = _convex_ranges(program, fitted.level, classic.settings)
    ranges: WeightRanges = dict.fromkeys(weights, (None, None))
    loose = set()
    for done, (criterion, row) in enumerate(zip(classic.space.basis.criteria, rows, strict=True)):
        classic.settings.step("weight ranges", done, len(weights))
        own = weights[criterion.name]
        (low, has_low), (high, has_high) = least(row, own), least(-row, -own)
        ranges[criterion.name] = max(0.0, low), min(1.0, 0.0 - high)
        if not (has_low and has_high):
            loose.add(criterion.name)
    return ranges, [name for name in weights if name in loose]


def _convex_ranges(program: Program, level: float, settings: Settings) -> _Least:
    def by_simplex(row: Floats) -> Floats | None:
        session.set_cost(row)
        return values_of(session.solve())

    def by_perturbation(row: Floats) -> Floats | None:
        """With a little of the row added to the cost, no optimal fit has less of it."""
        for share in _PERTURBATIONS:
            weight = share * (abs(level) if abs(level) > ROOM else _SIZE_AT_NO_COST)
            perturbed = replace(program, cost=program.cost + weight * row)
            x = optimum(perturbed, settings, scale=weight * SCALE_PER_WEIGHT, precision=_PRECISION)
            if x is None or program.objective(x) <= level:
                break
        return x

    def least(row: Floats, known: float) -> tuple[float, bool]:
        row = np.pad(row, (0, len(program.cost) - len(row)))
        if (x := by_perturbation(row) if is_curved else by_simplex(row)) is None:
            raise numerical_doubt("the optimal fits were lost while ranging the weights")
        return min(float(row @ x[: len(row)]), known), True

    # Where the feasible set is curved, the room in the level widens a range by its square root.
    if not (is_curved := any(len(each.coefficients) > 2 for each in program.polynomials)):
        session = session_within(program, level, settings)
    return least
