"""The programs of `cone`: ordinal regression over the linear functions."""

from functools import cached_property

import numpy as np

from prefdsl.compiler.backends.program import ProgramBuilder, each, numbers
from prefdsl.compiler.families.linear import LinearFamily
from prefdsl.compiler.models.ordinal.program import OrdinalPrograms
from prefdsl.compiler.models.programs.kinds import Ranges
from prefdsl.compiler.models.programs.regression import Regression

_ACCURACY = 1e-5
"""Of an end, relative to the largest in balanced units."""


class ConePrograms(OrdinalPrograms):
    @cached_property
    def family(self) -> LinearFamily:
        return LinearFamily(self.model.spec.criteria, centred=True)

    def ranges(self) -> Ranges:
        """Admitted weights can be scaled up, so a weight that can pass 0 has no end that way."""
        regression = Regression(self.family, self.model.kept)
        program, scales = regression.consistent(self.title).build(), regression.scales
        rows = self.family.declared_rows / scales
        sizes, ends = np.abs(rows).max(axis=1), np.zeros((len(rows), 2))
        for index, row in enumerate(rows / sizes[:, None]):
            for end, side in enumerate((1, -1)):
                builder = ProgramBuilder.extending(program)
                floor = builder.variables("floor", 1, numbers(1), lower=-1, cost=1)
                terms = each(floor), (0, np.arange(len(row)), -side * row)
                builder.constraints("above_floor", 1, numbers(1), *terms, lower=0)
                least = self.optimal_value(builder.build())
                ends[index, end] = side * (least if least > -0.5 else -np.inf)
        errors = _ACCURACY * (1 + np.abs(ends[np.isfinite(ends)]).max(initial=0))
        return Ranges(list(self.family.declared_names), ends * sizes[:, None], errors * sizes)
