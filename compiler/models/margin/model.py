"""`margin`: the one linear function of maximum margin, found in exact arithmetic."""

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from prefdsl.compiler.models.linear.problem import MaximumMargin
from prefdsl.compiler.models.linear.ranks import Field
from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.compiler.numerics.exact.numbers import Vector
from prefdsl.compiler.statements.operands import sides
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.criteria import Points
from prefdsl.ir.diagnostics import Diagnostic, InputError
from prefdsl.ir.requests import Verdict
from prefdsl.ir.statements import NONE
from prefdsl.results.comparison import Admission, Comparison
from prefdsl.results.fit import Fit

_VERDICTS = {1: Verdict.BETTER, 0: Verdict.EQUAL, -1: Verdict.WORSE}


class MarginModel(MaximumMargin, SingleFunction):
    @property
    def weights(self) -> Vector:
        return self.solved.nearest.point

    def contributions(self, points: Points) -> Floats:
        return self.features.by_criterion(self.features.floats(points) * self.weights.floats())

    def ranks(self, points: Points) -> Ints:
        return Field(points, self.features).ranks(self.weights)

    def compare(self, operands: Points) -> Comparison:
        difference = self.difference(operands)
        total = difference @ self.weights
        parts = self.features.by_criterion(difference.floats() * self.weights.floats()) + 0.0
        left, right = sides(operands)
        return Comparison(
            left=left,
            right=right,
            verdict=_VERDICTS[(total > 0) - (total < 0)],
            difference=float(total),
            contributions=dict(
                zip((c.name for c in self.spec.criteria), parts.tolist(), strict=True)
            ),
        )

    def fit(self, *, ranges: bool) -> Fit:
        sorts = (self.solved.constraints.rows.threshold != NONE).any()
        return Fit(
            weights=self.features.named(self.weights.floats()),
            thresholds=self.thresholds() if sorts else None,
        )

    def admits(self, weights: tuple[Fraction, ...]) -> Admission:
        vector, why_not = self.features.in_columns(weights), None
        if vector.fractions() != self.weights.fractions():
            pairs = zip(self.features.names, self.weights.fractions(), strict=True)
            exact = ", ".join(f"{name} = {weight}" for name, weight in pairs)
            why_not = self.fault(vector, self.covering(vector))
            why_not = why_not or f"the only weights of maximum margin are {exact}"
        named = self.features.named(vector.floats())
        return Admission(admitted=why_not is None, weights=named, why_not=why_not)

    def thresholds(self) -> dict[str, float]:
        return dict(zip(self.spec.classes[1:], map(float, self._thresholds), strict=True))

    def classes(self, points: Points) -> Ints:
        values, denominator = self.features.exact(points)
        scores = values @ self.weights.numerators
        classes = np.zeros(len(points), np.int64)
        for threshold in self._thresholds:
            if isinstance(threshold, Fraction):
                classes += scores >= math.ceil(threshold * denominator * self.weights.denominator)
            else:
                classes += threshold < 0
        return classes

    @cached_property
    def _thresholds(self) -> list[Fraction | float]:
        """Midway between the examples on either side; infinite where one side has none."""
        rows = self.solved.constraints.rows
        rows = rows.take(rows.threshold != NONE)
        values, denominator = self.features.exact(self.spec.points.take(rows.points[:, 0]))
        scores, scale = values @ self.weights.numerators, denominator * self.weights.denominator
        thresholds: list[Fraction | float] = []
        for index, name in enumerate(self.spec.classes[1:]):
            above = scores[~rows.strict & (rows.threshold >= index)]
            below = scores[rows.strict & (rows.threshold <= index)]
            if len(above) and len(below):
                thresholds.append(Fraction(above.min() + below.max(), 2 * scale))
            elif len(above) or len(below):
                thresholds.append(math.inf if len(below) else -math.inf)
            else:
                message = f"no example shows where the class {name} begins"
                hint = "add examples, such as `assign A to CLASS`"
                raise InputError(Diagnostic("no-examples", message, self.declaration.span, hint))
        return thresholds
