"""`robust`: every additive function that agrees with the statements, but for the zero function."""

from functools import cached_property

import numpy as np

from prefdsl.compiler.families.additive import AdditiveFamily
from prefdsl.compiler.families.features import Function
from prefdsl.compiler.models.finding.ratios import Ratio
from prefdsl.compiler.models.ordinal.model import OrdinalModel
from prefdsl.compiler.models.robust.ratios import least_ratio
from prefdsl.compiler.models.robust.shares import Shares
from prefdsl.compiler.numerics.exact.numbers import integers
from prefdsl.compiler.statements.operands import lead
from prefdsl.ir.arrays import Floats
from prefdsl.ir.points import Points
from prefdsl.results.comparison import Witness
from prefdsl.results.fit import Fit, WeightRanges


class RobustModel(OrdinalModel):
    @cached_property
    def family(self) -> AdditiveFamily:
        return AdditiveFamily(self.spec, self.declaration.shapes, self.declaration.span)

    def witness(self, operands: Points, function: Function) -> Witness:
        features = self.admitted(operands).system.features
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
        admitted = self.admitted(self.spec.points.take(slice(0)))
        spans = self.family.spans(admitted.system.features, admitted.typical_function().floats)
        notes = ["The weights are those of one function of many that agree with the statements."]
        ranges_found, loose = self._ranges() if spans.any() else (None, [])
        if loose:
            notes.append(f"The true range of {', '.join(loose)} may be narrower than that shown.")
        return Fit(
            weights=self._named(spans / (spans.sum() or 1.0)),
            ranges=ranges_found,
            notes=tuple(notes),
        )

    def least_ratio(self, ratio: Ratio) -> float:
        return least_ratio(self.family, self.kept, ratio, self.settings)

    def _ranges(self) -> tuple[WeightRanges, list[str]]:
        """An end may be a limit that no function reaches. Those named may be mere bounds."""
        shares, loose = Shares(self.family, self.kept, self.settings), []
        found: WeightRanges = {}
        for index, criterion in enumerate(self.spec.criteria):
            self.settings.step("weight ranges", index, len(self.spec.criteria))
            low, high, is_tight = shares.range(index)
            found[criterion.name] = low, high
            if low < high and not is_tight:
                loose.append(criterion.name)
        return found, loose

    def _named(self, values: Floats) -> dict[str, float]:
        names = (criterion.name for criterion in self.spec.criteria)
        return dict(zip(names, (values + 0.0).tolist(), strict=True))
