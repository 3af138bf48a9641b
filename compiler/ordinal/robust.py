"""`robust`: every additive function that agrees with the statements, but for the zero function."""

from contextlib import suppress
from functools import cached_property

import numpy as np

from prefdsl.compiler.additive.ranges import refuse_outside
from prefdsl.compiler.exact.numbers import integers
from prefdsl.compiler.ordinal import programs, step_queries
from prefdsl.compiler.ordinal.additive import AdditiveFamily
from prefdsl.compiler.ordinal.features import Function
from prefdsl.compiler.ordinal.field import Field
from prefdsl.compiler.ordinal.model import OrdinalModel
from prefdsl.compiler.ordinal.ranges import Extremes
from prefdsl.compiler.ordinal.trials import lead
from prefdsl.compiler.search.classes import ClassTable
from prefdsl.compiler.search.winners import Winners
from prefdsl.ir.arrays import Floats
from prefdsl.ir.criteria import Points
from prefdsl.ir.diagnostics import TimeLimitError
from prefdsl.results.comparison import Witness
from prefdsl.results.fit import Fit, WeightRanges


class RobustModel(OrdinalModel):
    @cached_property
    def family(self) -> AdditiveFamily:
        return AdditiveFamily(self.spec, self.declaration.shapes, self.declaration.span)

    def field(self, points: Points) -> Field:
        if self._last_field is None or self._last_field.points is not points:
            refuse_outside(self.spec.criteria, points)
        return super().field(points)

    def winners(self, points: Points) -> Winners:
        with suppress(TimeLimitError):
            if not self.family.knots and len(points) <= step_queries.MOST_CONTENDERS:
                return step_queries.winners(self.field(points))
        return super().winners(points)

    def possible_classes(self, points: Points) -> ClassTable:
        if self.family.knots:
            return super().possible_classes(points)
        return step_queries.classes(self.family, self.judge.kept, self.settings, points)

    def witness(self, operands: Points, function: Function) -> Witness:
        features = self.field(operands).system.features
        spans = self.family.spans(features, function.floats)
        total = spans.sum() or 1.0
        gains = integers(features.exact_rows(lead(operands))[0][0]) * function.exact
        size = np.abs(function.exact * integers(features.scales)).max(initial=1)
        parts = [gains[features.owners == index].sum() / size for index in range(len(spans))]
        return Witness(
            difference=float(gains.sum() / size / total),
            weights=self._named(spans / total),
            contributions=self._named(np.array(parts) / total),
        )

    def fit(self, *, ranges: bool) -> Fit:
        field = self.field(self.spec.points.take(slice(0)))
        spans = self.family.spans(field.system.features, field.typical_function().floats)
        notes = ["The weights are those of one function of many that agree with the statements."]
        if not all(criterion.direction for criterion in self.spec.criteria):
            notes.append("A range is a share of the weight of the criteria that have a direction.")
        return Fit(
            weights=self._named(spans / (spans.sum() or 1.0)),
            ranges=self._ranges(field),
            notes=tuple(notes),
        )

    def _ranges(self, field: Field) -> WeightRanges | None:
        """A range's end may be a limit that only weakened statements would reach."""
        if not field.system.can_be_positive(field.system.features.directions):
            return None
        made = programs.draft(
            "ranges", self.family, field.content, field.points, gap=0, balanced=True
        )
        total = (0, made.weights, made.directions)
        made.builder.constraints("normalisation", 1, lambda: ["weights"], total, lower=1, upper=1)
        extremes = Extremes(made.builder.build(), len(field.content.rows), self.settings)
        found: WeightRanges = {}
        for index, criterion in enumerate(self.spec.criteria):
            self.settings.step("weight ranges", index, len(self.spec.criteria))
            if criterion.direction:
                own = made.owners == index
                weights, signs = made.weights[own], 1.0 * made.directions[own]
                low, high = extremes.least(weights, signs, 0), -extremes.least(weights, -signs, -1)
                found[criterion.name] = round(low, 9) + 0.0, round(high, 9) + 0.0
        return found

    def _named(self, values: Floats) -> dict[str, float]:
        names = (criterion.name for criterion in self.spec.criteria)
        return dict(zip(names, (values + 0.0).tolist(), strict=True))
