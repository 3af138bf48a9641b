"""What `margin` and `rescale` share: consistent constraints and their point of least norm."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from prefdsl.compiler.families.linear import LinearFamily
from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.cone.model import ConeModel
from prefdsl.compiler.models.linear.constraints import Constraints, System
from prefdsl.compiler.numerics.exact.least_norm import LeastNorm, Nearest
from prefdsl.compiler.numerics.exact.numbers import Vector, integers
from prefdsl.ir.criteria import Points
from prefdsl.ir.diagnostics import Diagnostic, InputError
from prefdsl.ir.spec import Spec
from prefdsl.results.base import Answer
from prefdsl.results.conflicts import Conflicts


@dataclass(frozen=True, eq=False)
class Solved:
    constraints: Constraints
    system: System
    """Enough of the constraints to fix the point."""
    nearest: Nearest


class MaximumMargin(Model):
    @cached_property
    def features(self) -> LinearFamily:
        return LinearFamily(self.spec.criteria)

    @cached_property
    def cone(self) -> ConeModel:
        """The same statements conflict under every linear model, so `cone` explains and mends."""
        return ConeModel(self.spec, replace(self.declaration, kind="cone"), self.settings)

    @cached_property
    def solved(self) -> Solved:
        solved = self._solve(self.spec) or self._solve(self.cone.kept)
        assert solved is not None, "the statements that were kept are consistent"
        return solved

    @property
    def kept(self) -> Spec:
        return self.solved.constraints.spec

    def conflicts(self) -> Conflicts:
        return self.cone.conflicts()

    def annotate(self, answer: Answer) -> Answer:
        return self.cone.annotate(answer) if self.declaration.conflicts == "drop" else answer

    def difference(self, operands: Points) -> Vector:
        """The features of the left side minus those of the right."""
        return Vector(*self.cone.gains(operands))

    def covering(self, weights: Vector) -> System:
        """A system with every constraint that the weights break or touch."""
        constraints, system = self.solved.constraints, self.solved.system
        while system.polyhedron.contains(weights) and (
            wider := constraints.widened(system, weights.floats()[None])
        ):
            system = wider
        return system

    def fault(self, weights: Vector, system: System) -> str | None:
        """Why the weights are outside the polyhedron, if they are."""
        for column in np.flatnonzero(weights.signs() * self.features.signs < 0):
            return f"the weight of {self.features.names[column]} goes against its direction"
        polyhedron = system.polyhedron
        for row in np.flatnonzero(polyhedron.slacks(weights)[0] < 0)[:1]:
            said = " and ".join(
                quote.text for quote in self.solved.constraints.quotes(system, [row])
            )
            gap = Fraction(polyhedron.rows[row] @ weights.numerators, weights.denominator)
            if gap <= 0:
                return f"they contradict {said}"
            short = float(1 - gap / polyhedron.bounds[row])
            return f"{said} needs a gap of 1, and they fall short of that by {short:.3g}"
        return None

    def _solve(self, spec: Spec) -> Solved | None:
        constraints = Constraints(spec, self.features)
        if not constraints.has_strict:
            raise InputError(
                Diagnostic(
                    "nothing-to-learn",
                    f"`{self.declaration.kind}` has no strict statement to learn from",
                    self.declaration.span,
                    hint="add `prefer A > B`, or examples of two classes; `cone` and `robust`"
                    " need neither",
                )
            )
        width = len(self.features.names)
        system = constraints.first()
        system = constraints.widened(system, np.zeros((1, width))) or system
        while nearest := LeastNorm(system.polyhedron).exact(integers([1] * width)):
            wider = constraints.widened(system, nearest.point.floats()[None])
            if wider is None:
                return Solved(constraints, system, nearest)
            self.settings.check_time()
            system = wider
        return None
