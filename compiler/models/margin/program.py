"""The program of `margin`: the weights of least norm that meet each strict statement by 1."""

from functools import cached_property

import numpy as np

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.families.linear import LinearFamily
from prefdsl.compiler.models.margin.model import MarginModel
from prefdsl.compiler.models.programs.kinds import Estimate, FitPrograms, with_scores
from prefdsl.compiler.models.programs.regression import Regression
from prefdsl.compiler.statements.thresholds import separations
from prefdsl.ir.arrays import Floats
from prefdsl.ir.points import Points


class MarginPrograms(FitPrograms):
    model: MarginModel

    @cached_property
    def family(self) -> LinearFamily:
        return LinearFamily(self.model.spec.criteria)

    @cached_property
    def _regression(self) -> Regression:
        return Regression(self.family, self.model.kept, own_units=True)

    def whole(self) -> Program:
        return self._regression.least_norm(self.title)

    def scoring(self, points: Points) -> Program:
        return with_scores(self.whole(), points, self.family.floats(points))

    def estimates(self) -> list[Estimate]:
        family = self.family
        weights = self.optimum(self.whole())[: len(family.names)]

        def scores(points: Points) -> Floats:
            return np.asarray(family.floats(points) @ weights)

        # A threshold lies midway between the examples on either side.
        content, thresholds = self._regression.content, []
        examples = scores(content.points)[content.rows.points[:, 0]]
        for over, under in separations(content.rows, len(content.source.classes)):
            above, below = examples[over].min(initial=np.inf), examples[under].max(initial=-np.inf)
            thresholds.append((float(above) + float(below)) / 2)
        spread = np.ptp(family.floats(content.source.points), axis=0) @ np.abs(weights)
        return [Estimate(scores, family.named(weights), np.array(thresholds), float(spread))]
