"""The program of `margin`: the weights of least norm that meet each strict statement by 1."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.families.linear import LinearFamily
from prefdsl.compiler.models.margin.model import MarginModel
from prefdsl.compiler.models.programs import Estimate, FitPrograms, with_scores
from prefdsl.compiler.models.regression import Regression
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.compiler.statements.thresholds import separations
from prefdsl.ir.arrays import Floats
from prefdsl.ir.criteria import Points

_FAINTEST = 1e-4
"""A weight with a smaller share in the norm than this is hard for a solver to see."""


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
        """A criterion with large values has a weight too small to tell in the norm.

        The nearby program makes every weight tell, which settles those that nothing else does.
        """
        program, scales = self.whole(), self._regression.scales
        columns, square = np.arange(len(scales)), (len(program.cost),) * 2
        found = [self.optimum(program)[columns]]
        norm, largest = np.linalg.norm(found[0]), np.abs(found[0] * scales).max()
        if (floors := _FAINTEST * (norm * scales / largest) ** 2).max() > 1:
            costs = Sparse.from_entries(columns, columns, np.maximum(floors, 1) / norm**2, square)
            found.append(self.optimum(replace(program, quadratic=costs))[columns])
        return list(map(self._estimate, found))

    def _estimate(self, weights: Floats) -> Estimate:
        family = self.family

        def scores(points: Points) -> Floats:
            return np.asarray(family.floats(points) @ weights)

        # A threshold lies midway between the examples on either side.
        content, thresholds = self._regression.content, []
        examples = scores(content.points)[content.rows.points[:, 0]]
        for over, under in separations(content.rows, len(content.source.classes)):
            above, below = examples[over].min(initial=np.inf), examples[under].max(initial=-np.inf)
            thresholds.append((float(above) + float(below)) / 2)
        spread = np.ptp(family.floats(content.source.points), axis=0) @ np.abs(weights)
        return Estimate(scores, family.named(weights), np.array(thresholds), float(spread))
