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
from prefdsl.compiler.ordinal.ranges import Extremes
from prefdsl.ir.statements import NONE
from prefdsl.results.comparison import Admission, Witness
from prefdsl.results.fit import Fit, WeightRanges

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
        function = field.typical_function()
        if field.system.features.broken(field.system.rows, function).any():
            function = field.any_function
        return Fit(
            weights=self._named(_at_unit_margin(field, function)),
            ranges=self._ranges(field),
            notes=("The weights are one choice of many that agree with the statements.",),
        )

    def _ranges(self, field: Field) -> WeightRanges:
        """Admitted weights stay admitted when scaled up, so only the end nearer 0 can be finite."""
        system = field.system
        made = programs.draft(
            "ranges", self.family, field.content, field.points, gap=1, balanced=True
        )
        extremes = Extremes(made.builder.build(), len(field.content.rows), self.settings)

        def end(column: int, side: int) -> float | None:
            if system.can_be_positive(side * (np.arange(system.features.width) == column)):
                return None
            least = extremes.least(made.weights[[column]], np.array([-1.0 * side]), floor=0)
            return -side * least / float(system.features.scales[column]) + 0.0

        columns = zip(self.family.linear.names, np.argsort(self.family.order).tolist(), strict=True)
        return {name: (end(column, -1), end(column, 1)) for name, column in columns}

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
