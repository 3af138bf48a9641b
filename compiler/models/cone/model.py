"""`cone`: every linear function that agrees with the statements.

Its weights are those under which each strict statement holds by 1 or more.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property, partial

import numpy as np

from prefdsl.compiler.families.features import Function
from prefdsl.compiler.families.linear import LinearFamily
from prefdsl.compiler.models.comparing import Claim, Lead
from prefdsl.compiler.models.cone.batches import ComparisonBatches
from prefdsl.compiler.models.cone.membership import why_not
from prefdsl.compiler.models.cone.ranges import weight_ranges
from prefdsl.compiler.models.cone.ratios import least_ratio_in_cone
from prefdsl.compiler.models.cone.shares import LinearShares
from prefdsl.compiler.models.feasibility.system import System
from prefdsl.compiler.models.finding.ratios import Ratio
from prefdsl.compiler.models.ordinal.model import OrdinalModel
from prefdsl.compiler.numerics.exact.numbers import Vector, integers
from prefdsl.ir.points import Points
from prefdsl.ir.spec import Quote
from prefdsl.ir.statements import NONE
from prefdsl.results.comparison import Admission, Witness
from prefdsl.results.fit import Fit

_SHORT = 10**6
_CLEARANCE = Fraction(10**9 + 1, 10**9)
"""Keeps a rounded weight vector on the right side of the strict statements."""


class ConeModel(OrdinalModel):
    @cached_property
    def family(self) -> LinearFamily:
        return LinearFamily(self.spec.criteria, centred=True)

    @cached_property
    def _shares(self) -> LinearShares:
        return LinearShares(self.family)

    def admits(self, weights: Sequence[Fraction]) -> Admission:
        vector = self.family.in_columns(weights)
        fault = why_not(self.consistency.require(), self.family, vector)
        named = dict(zip(self.family.declared_names, map(float, weights), strict=True))
        return Admission(admitted=fault is None, weights=named, why_not=fault)

    def find_lead(self, operands: Points, side: int, *, strict: bool) -> Lead | None:
        self.consistency.require()
        if self._batches is None:
            return super().find_lead(operands, side, strict=strict)
        gains = self.family.gains(operands)[0]
        (function,) = self._batches.solve(side * gains[None], np.array([strict]))
        if not isinstance(function, Function):
            return None
        sign = int(np.sign(gains @ function.exact[: len(gains)]))
        return Lead(sign, partial(self.witness, operands, function))

    def easy_comparisons(self, asked: list[Points]) -> Iterator[list[Points]]:
        yield asked

    def implying(self, claims: list[Claim]) -> dict[Claim, tuple[Quote, ...]]:
        plain = [claim for claim in claims if len(claim.ruled_out) == 1]
        # Weak statements alone may rule out all but the zero function, which batches cannot see.
        is_seen = self._is_monotone or self.consistency.system.rows.strict.all()
        if not (plain and self._batches and is_seen):
            return super().implying(claims)
        sides, is_strict = np.array([claim.ruled_out[0] for claim in plain]).T
        leads = integers([self.family.gains(claim.operands)[0] for claim in plain]) * integers(
            sides[:, None]
        )
        cores = self._batches.minimal_cores(leads, is_strict > 0)
        quotes = self.consistency.content.quotes
        found = {plain[index]: quotes(core) for index, core in cores.items()}
        return found | super().implying([claim for claim in claims if len(claim.ruled_out) > 1])

    def witness(self, operands: Points, function: Function) -> Witness:
        system = self.consistency.system if self._batches else self.admitted(operands).system
        weights = _at_unit_margin(system, function)
        gains, denominator = self.family.gains(operands)
        parts = gains * np.array(weights[: len(gains)], dtype=object) / denominator
        by_criterion = (
            (criterion.name, float(parts[system.features.owners[: len(gains)] == index].sum()))
            for index, criterion in enumerate(self.spec.criteria)
        )
        named = self._named(weights)
        return Witness(float(parts.sum()), named, None, dict(by_criterion), *self._shares(named))

    def least_ratio(self, ratio: Ratio) -> float:
        system = self.admitted(ratio.points).system
        rows, sides = (system.features.exact_rows(each)[0] for each in (system.rows, ratio.sides))
        return float(least_ratio_in_cone(rows, system.features.signs, sides))

    @cached_property
    def _batches(self) -> ComparisonBatches | None:
        """None where leaving out the zero function leaves a set that is not convex."""
        system = self.consistency.system
        features = system.features
        total = integers(features.directions * features.on_range)[None]
        if self._is_monotone and not features.admits_zero:
            return ComparisonBatches(system, total)
        is_convex = features.admits_zero or system.rows.strict.any()
        return ComparisonBatches(system, total[:0]) if is_convex else None

    @property
    def _is_monotone(self) -> bool:
        return all(each.direction or each.low == each.high for each in self.spec.criteria)

    def fit(self, *, ranges: bool) -> Fit:
        admitted = self.admitted(self.spec.points.take(slice(0)))
        function = admitted.typical_function()
        if admitted.system.features.broken(admitted.system.rows, function).any():
            function = admitted.any_function
        return Fit(
            weights=self._named(_at_unit_margin(admitted.system, function)),
            ranges=weight_ranges(admitted.system, self.family),
            notes=("The weights are one choice of many that agree with the statements.",),
        )

    def _named(self, weights: list[Fraction]) -> dict[str, float]:
        return self.family.named(integers(weights))


def _at_unit_margin(system: System, function: Function) -> list[Fraction]:
    """The multiple of the function that is a point of the model, and stays one when printed."""
    features, rows = system.features, system.rows
    strict = rows.take(rows.strict)
    margin = Fraction(np.abs(function.exact[features.owners != NONE]).max(initial=0) or 1)
    if len(strict):
        slacks = features.slacks(strict, function)[1]
        closest = strict.take(slacks <= slacks.min() + 8 * features.error_bound * features.width)
        exact, denominator = features.exact_rows(closest)
        margin = Fraction((exact @ function.exact).min(), denominator)
    weights = [weight / margin for weight in function.exact.tolist()]
    if all(Fraction(repr(float(weight))) == weight for weight in weights):
        return weights
    whole = Vector.of(weights)
    factor = whole.denominator if np.abs(whole.numerators).max() < _SHORT else _CLEARANCE
    return [weight * factor for weight in weights]
