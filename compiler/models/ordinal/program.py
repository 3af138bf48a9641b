"""The programs that `cone` and `robust` share: all the functions that meet the statements."""

import numpy as np

from prefdsl.compiler.backends.program import Program, ProgramBuilder, dense, each
from prefdsl.compiler.families.linear import LinearFamily
from prefdsl.compiler.models.formulation import Formulation
from prefdsl.compiler.models.programs import SetPrograms
from prefdsl.compiler.models.regression import Regression
from prefdsl.compiler.statements.operands import lead, sides
from prefdsl.ir.criteria import Points


class OrdinalPrograms(SetPrograms):
    def formulation(self, points: Points) -> Formulation:
        regression = Regression(self.family, self.model.kept, points)
        return regression.admitted(self.title, unit_gaps=False)

    def whole(self) -> Program:
        return self._exported(None).program

    def comparison(self, operands: Points) -> Program:
        made, (left, right) = self._exported(operands), sides(operands)
        builder, name = ProgramBuilder.extending(made.program), [f"{left} over {right}"]
        builder.comments.append(
            f"The optimum is above 0 if {left} always beats {right}, 0 if it can tie but never"
            " lose, and -1 if it can lose."
        )
        difference = builder.variables("difference", 1, lambda: name, lower=-1, cost=1)
        gains = dense(-made.conditions(lead(operands)).matrix, np.arange(made.features.width))
        builder.constraints("comparison", 1, lambda: name, each(difference), gains, lower=0)
        return builder.build()

    def _exported(self, points: Points | None) -> Formulation:
        if self.model.hull is not None:
            regression = Regression(self.family, self.model.spec, points)
            fewest = round(self.optimal_value(regression.smallest_drop(self.title)))
            return self._in_balanced_units(regression.repaired(self.title, fewest))
        is_linear = isinstance(self.family, LinearFamily)
        own = Regression(self.family, self.model.kept, points, own_units=is_linear)
        if not (made := own.admitted(self.title)).program.sos1:
            return made
        # The bounds on SOS1 sets need balanced units.
        balanced = Regression(self.family, self.model.kept, points)
        return self._in_balanced_units(balanced.admitted(self.title))

    def _in_balanced_units(self, made: Formulation) -> Formulation:
        return (
            made.with_units_stated(self.family.names)
            if isinstance(self.family, LinearFamily)
            else made
        )
