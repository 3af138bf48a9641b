"""The programs of `cone`: ordinal regression over the linear functions."""

from functools import cached_property

import numpy as np

from prefdsl.compiler.families.linear import LinearFamily
from prefdsl.compiler.models.ordinal.program import OrdinalPrograms
from prefdsl.compiler.models.programs import Ranges, Solve, extreme
from prefdsl.compiler.models.regression import Regression

_ACCURACY = 1e-5
"""Of an end, relative to the weights that reach it."""


class ConePrograms(OrdinalPrograms):
    exports_own_units = True

    @cached_property
    def family(self) -> LinearFamily:
        return LinearFamily(self.model.spec.criteria)

    def ranges(self, solve: Solve) -> Ranges:
        """Admitted weights can be scaled up, so an end that passes 0 is infinite."""
        regression = Regression(self.family, self.model.kept)
        builder, width = regression.consistent(self.title), regression.features.width
        (end,) = builder.variables("end", 1, lambda: ["weight"], lower=-1, cost=1)
        ends, errors = np.zeros((width, 2)), np.zeros(width)
        for column, high in np.ndindex(width, 2):
            side, bounded = 1 - 2 * high, builder.extending(builder.build())
            terms = (0, end, 1), (0, column, -side)
            bounded.constraints("end_is", 1, lambda: ["weight"], *terms, lower=0)
            program = bounded.build()
            values = extreme(program, program.cost, solve)
            ends[column, high] = side * (values[end] if values[end] > -0.5 else -np.inf)
            errors[column] = max(errors[column], _ACCURACY * (1 + abs(values[end])))
        scales = regression.scales
        return Ranges(regression.names, ends / scales[:, None], errors / scales)
