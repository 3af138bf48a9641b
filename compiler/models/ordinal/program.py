"""The programs that `cone` and `robust` share: all the functions that meet the statements."""

import numpy as np

from prefdsl.compiler.backends.program import Program, ProgramBuilder, dense, each
from prefdsl.compiler.families.linear import LinearFamily
from prefdsl.compiler.models.programs.formulation import Formulation
from prefdsl.compiler.models.programs.kinds import SetPrograms
from prefdsl.compiler.models.programs.regression import Regression
from prefdsl.compiler.statements.operands import lead, sides
from prefdsl.ir.points import Points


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
        """Linear weights are in their own units, unless SOS1 sets need them balanced."""
        family, kept = self.family, self.model.kept
        if not isinstance(family, LinearFamily):
            return Regression(family, kept, points).admitted(self.title)
        made = Regression(family, kept, points, own_units=True).admitted(self.title)
        if not made.program.sos1:
            return made
        return Regression(family, kept, points).admitted(self.title).with_units_stated(family.names)
