"""Queries on one function, read from the solver's optimum to the accuracy that it has."""

import numpy as np
from numpy.typing import ArrayLike

from prefdsl.compiler.models.programs.kinds import FitPrograms, Ranges
from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.compiler.queries.by_solver.solver import Solver
from prefdsl.compiler.statements.operands import operand_signs
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.criteria import CriterionSet
from prefdsl.ir.points import Points
from prefdsl.ir.requests import Verdict
from prefdsl.results.order import CODE, VerdictMatrix

_ACCURACY = 1e-3
"""Of a score, relative to the scores' spread. A point is as far off as the root of its gap."""
_OPTIMUM_SHARE, _OPTIMUM_AMOUNT = 1e-4, 1e-6
"""How far the optimum of a classic UTA objective may differ between two solvers."""
_BY_SIGN = np.array([CODE[Verdict.EQUAL], CODE[Verdict.BETTER], CODE[Verdict.WORSE]], np.int8)


class FitRoute:
    def __init__(self, programs: FitPrograms, solver: Solver) -> None:
        model = programs.model
        self.model, self.spec, self._programs = model, model.spec, programs
        if "optimum" not in model.memo:
            model.memo["optimum"] = programs.estimates(), set(solver.stand_ins)
        self._estimates, stand_ins = model.memo["optimum"]
        solver.stand_ins |= stand_ins

    def scores(self, points: Points, on: CriterionSet | None = None) -> Floats:
        """With `on`, less what the other criteria add, which is the same for all the points."""
        model, first = self.model, points.take([0])
        assert isinstance(model, SingleFunction)
        rest = model.scores(first) - model.scores_on(first, on)
        return self._bounds([one.scores(points) - rest for one in self._estimates], points)

    def gains(self, points: Points) -> Floats:
        """Of the other points over the first."""
        scores = [one.scores(points) for one in self._estimates]
        return self._bounds([each[1:] - each[0] for each in scores], points)

    def difference(self, operands: Points) -> Floats:
        signs = np.array(operand_signs(operands))
        return self._bounds([signs @ one.scores(operands) for one in self._estimates], operands)

    def verdict(self, operands: Points) -> VerdictMatrix:
        """The codes of one function's verdicts ascend from `>` through `~` to `<`."""
        return _codes(self.difference(operands)[::-1], 0)

    def verdicts(self, points: Points) -> VerdictMatrix:
        low, high = self._centred(points)
        return np.array([_codes(high[:, None], low), _codes(low[:, None], high)])

    def winners(self, points: Points) -> Bools:
        return np.repeat(self.ranks(points)[::-1, None] == 1, 3, axis=1)

    def ranks(self, points: Points) -> Ints:
        low, high = self._centred(points)
        surely_above = len(low) - np.searchsorted(np.sort(low), high, side="right")
        not_below = len(low) - np.searchsorted(np.sort(high), low)
        return np.array([1 + surely_above, not_below])

    def classes(self, points: Points) -> Bools:
        leads = [one.scores(points)[:, None] - one.thresholds for one in self._estimates]
        lowest, highest = (self._bounds(leads, points) >= 0).sum(axis=2, keepdims=True)
        classes = np.arange(len(self.spec.classes))
        possible = (lowest <= classes) & (classes <= highest)
        return np.array([possible & (lowest == highest), possible])

    def weights(self, names: list[str]) -> Floats:
        spans = self.spec.weight_spans(self._programs.model.declaration.name)
        units = np.array([spans.get(name) or 1.0 for name in names])
        found = [units * [one.weights[name] for name in names] for one in self._estimates]
        return np.asarray(self._bounds(found, self.spec.points) / units)

    def thresholds(self) -> Floats:
        return self._bounds([one.thresholds for one in self._estimates], self.spec.points)

    def optima(self) -> dict[str, Floats]:
        return {
            name: value + np.array([-1, 1]) * (_OPTIMUM_SHARE * abs(value) + _OPTIMUM_AMOUNT)
            for name, value in self._estimates[0].optima.items()
        }

    def ranges(self) -> Ranges | None:
        return self._programs.ranges()

    def _bounds(self, values: list[Floats], points: Points) -> Floats:
        """From each estimate's value of something that is in the units of the points' scores."""
        first = self._estimates[0]
        spread = max(np.ptp(first.scores(points)), first.spread)
        low, high = np.min(values, axis=0), np.max(values, axis=0)
        with np.errstate(invalid="ignore"):  # A threshold may be infinite.
            error = _ACCURACY * spread + np.nan_to_num(high - low)
        return np.array([low - error, high + error])

    def _centred(self, points: Points) -> Floats:
        """The estimates may disagree on an offset, which changes no order."""
        scores = [estimate.scores(points) for estimate in self._estimates]
        return self._bounds([each - np.median(each) for each in scores], points)


def _codes(left: ArrayLike, right: ArrayLike) -> VerdictMatrix:
    return _BY_SIGN[np.greater(left, right).astype(np.int8) - np.less(left, right)]
