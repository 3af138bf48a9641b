"""`margin`: the one linear function of maximum margin, found in exact arithmetic."""

import math
from fractions import Fraction
from functools import cached_property
from operator import itemgetter

import numpy as np

from prefdsl.compiler.models.cone.membership import why_not
from prefdsl.compiler.models.linear.problem import MaximumMargin, Solved
from prefdsl.compiler.models.linear.ranks import Scorer
from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.compiler.numerics.exact.numbers import Vector
from prefdsl.compiler.statements.content import Content
from prefdsl.compiler.statements.thresholds import has_margin, separations
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.diagnostics import ConflictError, Diagnostic, InputError
from prefdsl.ir.points import Points
from prefdsl.ir.statements import NONE
from prefdsl.results.base import Answer
from prefdsl.results.comparison import Admission
from prefdsl.results.fit import Fit


class MarginModel(MaximumMargin, SingleFunction):
    _dropped: Ints | None = None

    @property
    def weights(self) -> Vector:
        return self.solved.nearest.point

    def _solve(self) -> Solved:
        """Under `conflicts = drop`, one function needs one repair: that of the widest margin."""
        consistency = self.cone.consistency
        if self.declaration.conflicts != "drop" or consistency.holds:
            return super()._solve()
        if not consistency.repairs.are_all:
            raise consistency.doubt()
        fits: list[tuple[Fraction, Ints, Solved]] = []
        for repair in consistency.repairs.found:
            spec = consistency.without(repair)
            if solved := has_margin(spec) and self.least_norm(Content.of(spec)):
                fits.append((solved.nearest.point @ solved.nearest.point, repair, solved))
        if not fits:
            raise self.nothing_to_learn()
        (norm, self._dropped, solved), *others = sorted(fits, key=itemgetter(0))
        if tied := [repair for other, repair, _ in others if other == norm]:
            raise self._tie(self._dropped, tied[0])
        return solved

    def _tie(self, *repairs: Ints) -> ConflictError:
        quoted = (self.cone.consistency.quotes(repair) for repair in repairs)
        one, other = ("; ".join(quote.text for quote in quotes) for quotes in quoted)
        message = f"dropping {one} and dropping {other} leave equally wide margins"
        hint = (
            "remove the statement that is wrong, or use `cone` or `rescale`, which allow for both"
        )
        return ConflictError(Diagnostic("conflict-tie", message, self.declaration.span, hint))

    def annotate(self, answer: Answer) -> Answer:
        note = "and the one set aside leaves the widest margin"
        return self.cone.consistency.annotate(super().annotate(answer), self._dropped, note)

    def unweighted(self) -> Bools:
        return np.asarray(self.weights.signs() == 0)

    def contributions(self, points: Points) -> Floats:
        return self.features.by_criterion(self.features.floats(points) * self.weights.floats())

    def ranks(self, points: Points) -> Ints:
        return Scorer(points, self.features).ranks(self.weights)

    def lead(self, operands: Points) -> tuple[Fraction, Floats]:
        difference = self.difference(operands)
        parts = self.features.by_criterion(difference.floats() * self.weights.floats())
        return difference @ self.weights, parts

    def fit(self, *, ranges: bool) -> Fit:
        sorts = (self.solved.content.rows.threshold != NONE).any()
        return Fit(
            weights=self.features.named(self.weights.floats()),
            thresholds=self.thresholds() if sorts else None,
        )

    def admits(self, weights: tuple[Fraction, ...]) -> Admission:
        vector, fault = self.features.in_columns(weights), None
        if vector.fractions() != self.weights.fractions():
            pairs = zip(self.features.names, self.weights.fractions(), strict=True)
            exact = ", ".join(f"{name} = {weight}" for name, weight in pairs)
            fault = why_not(self.solved.content, self.features, vector)
            fault = fault or f"the only weights of maximum margin are {exact}"
        named = self.features.named(vector.floats())
        return Admission(admitted=fault is None, weights=named, why_not=fault)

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
        content = self.solved.content
        rows = content.rows.take(content.rows.threshold != NONE)
        values, denominator = self.features.exact(content.points.take(rows.points[:, 0]))
        scores, scale = values @ self.weights.numerators, denominator * self.weights.denominator
        thresholds: list[Fraction | float] = []
        examples = separations(rows, len(self.spec.classes))
        for name, (over, under) in zip(self.spec.classes[1:], examples, strict=True):
            above, below = scores[over], scores[under]
            if len(above) and len(below):
                thresholds.append(Fraction(above.min() + below.max(), 2 * scale))
            elif len(above) or len(below):
                thresholds.append(math.inf if len(below) else -math.inf)
            else:
                message = f"no example shows where the class {name} begins"
                hint = "add examples, such as `assign A to CLASS`"
                raise InputError(Diagnostic("no-examples", message, self.declaration.span, hint))
        return thresholds
