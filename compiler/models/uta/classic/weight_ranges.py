"""The least and greatest weight of each criterion over all optimal fits."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from prefdsl.compiler.models.uta.classic.fit import Classic
from prefdsl.compiler.models.uta.optimum import (
    interior_optimum,
    numerical_doubt,
    session_within,
    values_of,
)
from prefdsl.compiler.models.uta.space import Fitted
from prefdsl.ir.arrays import Floats
from prefdsl.results.fit import WeightRanges

if TYPE_CHECKING:
    from prefdsl.compiler.backends.solvers.highs import HighsSession

_TILTS = (2.0**-12, 2.0**-17, 2.0**-22)


def weight_ranges(classic: Classic, fitted: Fitted) -> tuple[WeightRanges, list[str]]:
    """Also the criteria whose range holds every optimal weight, but may be wider."""
    weights, rows = fitted.function.weights(), classic.stage.weights
    if classic.has_peaks:
        from prefdsl.compiler.models.uta.classic.peak_ranges import PeakRanges  # loads HiGHS

        least = PeakRanges(classic, fitted, 2 * len(rows)).least
    else:
        least = _ConvexRanges(classic, fitted).least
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


class _ConvexRanges:
    def __init__(self, classic: Classic, fitted: Fitted) -> None:
        self.problem, self.settings = classic.problem, classic.settings
        self.level = classic.level(fitted)

    def least(self, cost: Floats, known: float) -> tuple[float, bool]:
        # Cutting planes crawl on a set as thin as the optimal fits.
        is_curved = any(len(each.coefficients) > 2 for each in self.problem.polynomials)
        found = self._by_tilting(cost) if is_curved else None
        return min(self._by_simplex(cost) if found is None else found, known), True

    def _by_tilting(self, row: Floats) -> float | None:
        """With a little of the row added to the cost, no optimal fit has less of it."""
        least = None
        for share in _TILTS:
            tilt = share * (abs(self.level) if abs(self.level) > 1e-7 else 4.0)
            problem = replace(self.problem, cost=self.problem.cost + tilt * row)
            if found := interior_optimum(problem, self.settings, scale=tilt * 1e3, precision=1e-10):
                least = float(row @ found.x[: len(row)])
                if found.value - tilt * least <= self.level:
                    break
        return least

    def _by_simplex(self, row: Floats) -> float:
        session = self._session
        session.set_cost(row)
        if (values := values_of(session.solve(), self.settings)) is None:
            raise numerical_doubt("the optimal fits were lost while ranging the weights")
        return float(row @ values[: len(row)])

    @cached_property
    def _session(self) -> "HighsSession":
        return session_within(self.problem, self.level, self.settings)
