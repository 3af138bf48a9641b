"""What `margin` and `rescale` share: consistent constraints and their point of least norm."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property

from prefdsl.compiler.families.linear import LinearFamily
from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.cone.model import ConeModel
from prefdsl.compiler.models.linear.constraints import Constraints, WorkingSet
from prefdsl.compiler.numerics.exact.least_norm import LeastNorm, Nearest
from prefdsl.compiler.numerics.exact.numbers import Vector, integers
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.statements.content import Content
from prefdsl.compiler.statements.lowering import with_total_weight
from prefdsl.compiler.statements.thresholds import has_margin
from prefdsl.ir.arrays import Bools
from prefdsl.ir.diagnostics import Diagnostic, InputError
from prefdsl.ir.points import Points
from prefdsl.ir.requests import ModelDeclaration
from prefdsl.ir.spec import Spec
from prefdsl.ir.wording import listed
from prefdsl.results.base import Answer
from prefdsl.results.conflicts import Conflicts


@dataclass(frozen=True, eq=False)
class Solved:
    content: Content
    constraints: Constraints
    system: WorkingSet
    """Enough of the constraints to fix the point."""
    nearest: Nearest


class MaximumMargin(Model):
    def __init__(self, spec: Spec, declaration: ModelDeclaration, settings: Settings) -> None:
        """Where rules are all that is strict, the margin is that between the best and the worst."""
        if spec.written and spec.written.rules and not has_margin(spec):
            spec = with_total_weight(spec)
        super().__init__(spec, declaration, settings)

    @cached_property
    def cone(self) -> ConeModel:
        """The same statements conflict under every linear model, so `cone` explains them."""
        return ConeModel(self.spec, replace(self.declaration, kind="cone"), self.settings)

    @cached_property
    def features(self) -> LinearFamily:
        """The norm treats all the categories alike only if each has a column."""
        criteria = self.spec.criteria
        return self.cone.family if all(c.is_ordered for c in criteria) else LinearFamily(criteria)

    @cached_property
    def solved(self) -> Solved:
        return self._solve()

    def _solve(self) -> Solved:
        if not has_margin(self.spec):
            raise self.nothing_to_learn()
        if (solved := self.least_norm(self.cone.consistency.content)) is None:
            self.cone.consistency.require()
        assert solved is not None, "consistent statements have a point of least norm"
        return solved

    @property
    def kept(self) -> Spec:
        return self.solved.content.source

    @abstractmethod
    def unweighted(self) -> Bools:
        """The columns that are shown to have the weight 0 in every admitted function."""

    def conflicts(self) -> Conflicts:
        return self.cone.conflicts()

    def annotate(self, answer: Answer) -> Answer:
        if "solved" not in vars(self) or isinstance(answer, Conflicts) or not self._ignored:
            return answer
        note = (
            f"{listed(self._ignored)} {'gets' if len(self._ignored) == 1 else 'get'} no weight, as"
            " maximum margin uses only the criteria that the statements need"
        )
        return replace(answer, notes=(*(answer.notes or ()), note))

    @cached_property
    def _ignored(self) -> list[str]:
        used = set(self.features.criterion[~self.unweighted()].tolist())
        return [each.name for index, each in enumerate(self.spec.criteria) if index not in used]

    def difference(self, operands: Points) -> Vector:
        """The features of the left side minus those of the right."""
        return Vector(*self.features.gains(operands))

    def least_norm(self, content: Content) -> Solved | None:
        """None if the statements conflict."""
        constraints, ones = Constraints(content, self.features), [1] * len(self.features.names)
        working = constraints.first(self.settings.tuning.linear_rows_at_once)
        while nearest := LeastNorm(working.polyhedron).exact(integers(ones)):
            if (wider := constraints.widened(working, nearest.point.floats()[None])) is None:
                return Solved(content, constraints, working, nearest)
            self.settings.check_time()
            working = wider
        return None

    def nothing_to_learn(self) -> InputError:
        message = f"`{self.declaration.kind}` has no strict statement to learn from"
        hint = "add `prefer A > B`, or examples of two classes; `cone` and `robust` need neither"
        return InputError(Diagnostic("nothing-to-learn", message, self.declaration.span, hint))
