"""Queries on one function, read from the solver's optimum to the accuracy that it has."""

import numpy as np

from prefdsl.compiler.models.programs import Estimate
from prefdsl.compiler.statements.operands import operand_signs
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.criteria import Points
from prefdsl.ir.requests import Verdict
from prefdsl.results.order import CODE

_BY_SIGN = np.array([CODE[Verdict.EQUAL], CODE[Verdict.BETTER], CODE[Verdict.WORSE]], np.int8)


class FitRoute:
    def __init__(self, estimates: list[Estimate], accuracy: float, reference: Points) -> None:
        """The scores' spread on the `reference` points sets their scale."""
        self.estimates, self._accuracy, self._reference = estimates, accuracy, reference

    def scores(self, points: Points) -> Floats:
        return self.bounds([estimate.scores(points) for estimate in self.estimates], points)

    def difference(self, operands: Points) -> Floats:
        signs = np.array(operand_signs(operands))
        return self.bounds([signs @ one.scores(operands) for one in self.estimates], operands)

    def verdict(self, operands: Points) -> Ints:
        return _codes(self.difference(operands))

    def verdicts(self, points: Points) -> Ints:
        scores = self._centred(points)
        return _codes(scores[:, :, None] - scores[::-1, None, :])

    def winners(self, points: Points) -> Bools:
        return np.repeat(self.ranks(points)[::-1, :1] == 1, 3, axis=1)

    def ranks(self, points: Points) -> Ints:
        low, high = self._centred(points)
        surely_above = len(low) - np.searchsorted(np.sort(low), high, side="right")
        not_below = len(low) - np.searchsorted(np.sort(high), low)
        return np.array([[1 + surely_above] * 2, [not_below] * 2])

    def classes(self, points: Points) -> Bools:
        leads = [one.scores(points)[:, None] - one.thresholds for one in self.estimates]
        lowest, highest = (self.bounds(leads, points) >= 0).sum(axis=2)[:, :, None]
        classes = np.arange(leads[0].shape[1] + 1)
        possible = (lowest <= classes) & (classes <= highest)
        return np.array([possible & (lowest == highest), possible])

    def bounds(self, values: list[Floats], points: Points) -> Floats:
        """From each estimate's value of something that is in the units of a score."""
        scores = self.estimates[0].scores
        error = self._accuracy * np.ptp(np.append(scores(points), scores(self._reference)))
        low, high = np.min(values, axis=0), np.max(values, axis=0)
        with np.errstate(invalid="ignore"):
            error = error + np.nan_to_num(high - low)
        return np.array([low - error, high + error])

    def _centred(self, points: Points) -> Floats:
        """The estimates may disagree on an offset, which changes no order."""
        scores = [estimate.scores(points) for estimate in self.estimates]
        return self.bounds([each - np.median(each) for each in scores], points)


def _codes(differences: Floats) -> Ints:
    return _BY_SIGN[np.sign(differences[::-1]).astype(np.int64)]
