"""`cone`: every linear function that agrees with the statements.

Its weights are those under which each strict statement holds by 1 or more.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from prefdsl.compiler.exact.numbers import Vector
from prefdsl.compiler.ordinal import programs
from prefdsl.compiler.ordinal.evidence import lead
from prefdsl.compiler.ordinal.families import LinearFamily
from prefdsl.compiler.ordinal.features import Function
from prefdsl.compiler.ordinal.field import Field
from prefdsl.compiler.ordinal.membership import why_not
from prefdsl.compiler.ordinal.model import OrdinalModel
from prefdsl.compiler.ordinal.ranges import extent
from prefdsl.ir.statements import NONE
from prefdsl.results.comparison import Admission, Witness
from prefdsl.results.fit import Fit

_SHORT = 10**6
_CLEARANCE = Fraction(10**9 + 1, 10**9)
"""Keeps a rounded weight vector on the right side of the strict statements."""


class ConeModel(OrdinalModel):
    @cached_property
    def family(self) -> LinearFamily:
        return LinearFamily(self.spec.criteria)

    def admits(self, weights: Sequence[Fraction]) -> Admission:
        fault = why_not(self.kept, self.family.linear, weights)
        named = self.family.linear.named(np.array(weights, dtype=np.float64))
        return Admission(admitted=fault is None, weights=named, why_not=fault)

    def witness(self, field: Field, function: Function) -> Witness:
        weights = _at_unit_margin(field, function)
        row, denominator = field.system.features.exact_rows(lead(field.points))
        difference = row[0] @ np.array(weights, dtype=object) / denominator
        return Witness(float(difference), self._named(weights))

    def fit(self, *, ranges: bool) -> Fit:
        field = self.field(self.spec.points.take(slice(0)))
        made = programs.draft(
            "ranges", self.family, field.content, field.points, gap=1, balanced=True
        )
        program, scales = made.builder.build(), field.system.features.scales
        extents = {}
        for column in np.argsort(self.family.order).tolist():
            self.settings.step("weight ranges", len(extents), len(made.weights))
            ends = extent(program, made.weights[[column]], np.ones(1), self.settings)
            low, high = (None if end is None else end / float(scales[column]) + 0.0 for end in ends)
            extents[self.family.linear.names[len(extents)]] = low, high
        return Fit(
            weights=self._named(_at_unit_margin(field, field.typical_function())),
            ranges=extents,
            notes=("The weights are one choice of many that agree with the statements.",),
        )

    def _named(self, weights: list[Fraction]) -> dict[str, float]:
        floats = np.array(weights, dtype=np.float64)
        return self.family.linear.named(floats[np.argsort(self.family.order)])


def _at_unit_margin(field: Field, function: Function) -> list[Fraction]:
    """The multiple of the function that is a point of the model, and stays one when printed."""
    features, rows = field.system.features, field.system.rows
    strict = rows.take(rows.strict)
    margin = Fraction(np.abs(function.exact[features.owners != NONE]).max(initial=0) or 1)
    if len(strict):
        slacks = features.slacks(strict, function)[1]
        closest = strict.take(slacks <= slacks.min() + 8 * features.doubt * features.width)
        exact, denominator = features.exact_rows(closest)
        margin = Fraction((exact @ function.exact).min(), denominator)
    weights = [weight / margin for weight in function.exact.tolist()]
    if all(Fraction(repr(float(weight))) == weight for weight in weights):
        return weights
    whole = Vector.of(weights)
    factor = whole.denominator if np.abs(whole.numerators).max() < _SHORT else _CLEARANCE
    return [weight * factor for weight in weights]
