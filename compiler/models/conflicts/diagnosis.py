"""A minimal conflict, and what it is down to: a cycle, a direction, or the functions' shape."""

import numpy as np

from prefdsl.compiler.families.additive import AdditiveFamily
from prefdsl.compiler.families.features import Family
from prefdsl.compiler.families.steps import StepFeatures
from prefdsl.compiler.models.conflicts.cycles import shortest_cycle
from prefdsl.compiler.models.conflicts.explanation import Explanation
from prefdsl.compiler.models.feasibility.system import Core, System
from prefdsl.compiler.numerics.minimal_cores import minimal
from prefdsl.compiler.statements.codes import order_codes, pareto
from prefdsl.compiler.statements.content import Content
from prefdsl.compiler.statements.order import canonical_order
from prefdsl.ir.arrays import Ints
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.diagnostics import Span
from prefdsl.ir.statements import Form, Relation


def diagnose(content: Content, family: Family, system: System, core: Core) -> Explanation:
    """The plainest kind of conflict is preferred: a cycle, then a statement that fails alone."""
    spec = content.source
    if (cycle := shortest_cycle(content)) is not None and cycle.max() < content.droppable:
        return Explanation.of_cycle(spec, content.originals(cycle))

    def core_within(statements: Ints) -> Ints | None:
        fewer = system.keeping(statements)
        return fewer.statements(found) if isinstance(found := fewer.solve(), Core) else None

    lone = _against_pareto(content)[:1]
    statements = content.originals(
        lone if len(lone) else minimal(system.statements(core), core_within)
    )
    if (spec.statements.form[statements] == Form.RULE).any():
        text = f"no {family.noun} that keeps the rules agrees with the statements"
        return Explanation(spec, statements, (), "rules", text)
    conflict, nothing = Content.of(spec.keeping(statements)), spec.points.take(slice(0))
    these = "this statement" if len(statements) == 1 else "these statements"

    own = System.of(family, conflict, system.settings, nothing)
    loosest = System.of(AdditiveFamily(spec, (), Span(spec.file)), conflict, own.settings, nothing)
    if not isinstance(loosest.solve(), Core):
        criteria = _needed_directions(own, spec.criteria)
        text = (
            f"the model's shape is too stiff: no {family.noun}{_with(criteria)} agrees with"
            f" {these}, though an additive function of another shape does"
        )
        return Explanation(spec, statements, criteria, "shape", text)
    if criteria := _needed_directions(loosest, spec.criteria):
        verb = "clashes" if len(statements) == 1 else "clash"
        text = f"{these} {verb} with {_directions(criteria)}"
        return Explanation(spec, statements, criteria, "direction", text)
    if _fails_for_any_values(loosest, len(conflict.points)):
        return Explanation.of_cycle(spec, statements)
    text = f"no additive function agrees with {these}, whatever its shape: the criteria interact"
    return Explanation(spec, statements, (), "shape", text)


def _against_pareto(content: Content) -> Ints:
    statements, criteria = content.distinct.statements, content.source.criteria
    strict = np.flatnonzero(
        (statements.form == Form.COMPARISON) & (statements.relation == Relation.STRICT)
    )
    upper, lower = statements.points[strict, :2].T
    return strict[pareto(order_codes(content.points, criteria), criteria, lower, upper)]


def _needed_directions(system: System, criteria: tuple[Criterion, ...]) -> tuple[Criterion, ...]:
    """Directions that keep the conflict alive when all others are free; none can be spared."""
    freed: list[int] = []
    for index in canonical_order(criteria):
        looser = System(system.features.freed([*freed, index]), system.rows, system.settings)
        if not criteria[index].direction or isinstance(looser.solve(), Core):
            freed.append(index)
    return tuple(criterion for index, criterion in enumerate(criteria) if index not in freed)


def _fails_for_any_values(system: System, points: int) -> bool:
    """Is there a conflict even if each point and threshold may have any value at all?"""
    count = max(points, int(system.rows.points.max()) + 1)
    free = np.zeros(count - 1, dtype=np.int64)
    codes, lengths = np.arange(count)[:, None], np.array([count - 1])
    features = StepFeatures.of(codes, lengths, free, free, on_range=free > 0)
    return isinstance(System(features, system.rows, system.settings).solve(), Core)


def _with(criteria: tuple[Criterion, ...]) -> str:
    return f" that follows {_directions(criteria)}" if criteria else ""


def _directions(criteria: tuple[Criterion, ...]) -> str:
    said = (f"{criterion.name} ({criterion.direction.name.lower()})" for criterion in criteria)
    return f"the direction{'s' * (len(criteria) > 1)} of {', '.join(said)}"
