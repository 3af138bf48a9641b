"""A minimal conflict, and what it is down to: a cycle, a direction, or the functions' shape."""

from collections.abc import Callable, Collection
from dataclasses import replace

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
from prefdsl.ir.criteria import Criterion, Curvature
from prefdsl.ir.diagnostics import Span
from prefdsl.ir.spec import Spec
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
    statements, bent = _without_bends(spec, statements)
    if (spec.statements.form[statements] == Form.RULE).any():
        text = f"no {family.noun} that keeps the rules agrees with the statements"
        return Explanation(spec, statements, bent, "rules", text)
    conflict, nothing = Content.of(spec.keeping(statements)), spec.points.take(slice(0))
    these = "this statement" if len(statements) == 1 else "these statements"

    own = System.of(family, conflict, system.settings, nothing)
    verb = "clashes" if len(statements) == 1 else "clash"

    def shapeless(curved: Collection[Criterion]) -> System:
        """Any additive function, but for the curvature of some criteria."""
        criteria = (
            c if c in curved else replace(c, curvature=Curvature.ANY) for c in spec.criteria
        )
        family = AdditiveFamily(replace(spec, criteria=tuple(criteria)), (), Span(spec.file))
        return System.of(family, conflict, own.settings, nothing)

    loosest = shapeless(())
    if not isinstance(loosest.solve(), Core):
        if criteria := _needed_curvatures(shapeless, spec.criteria):
            text = f"{these} {verb} with {_declared('shape', criteria)}"
            return Explanation(spec, statements, criteria, "shape", text)
        criteria = bent or _needed_directions(own, spec.criteria)
        text = (
            f"the model's shape is too stiff: no {family.noun}{_with(criteria)} agrees with"
            f" {these}, though an additive function of another shape does"
        )
        return Explanation(spec, statements, criteria, "shape", text)
    if criteria := _needed_directions(loosest, spec.criteria):
        text = f"{these} {verb} with {_declared('direction', criteria)}"
        return Explanation(spec, statements, criteria, "direction", text)
    if _fails_for_any_values(loosest, len(conflict.points)):
        return Explanation.of_cycle(spec, statements)
    text = f"no additive function agrees with {these}, whatever its shape: the criteria interact"
    return Explanation(spec, statements, (), "shape", text)


def _without_bends(spec: Spec, statements: Ints) -> tuple[Ints, tuple[Criterion, ...]]:
    """A linear kind has the curvature of levels as rules. They give way to their criteria."""
    if spec.written is None or spec.statements.written is None:
        return statements, ()
    first = len(spec.written.statements) + len(spec.written.rules)
    owners = spec.statements.written[statements] - first
    return statements[owners < 0], tuple(c for at, c in enumerate(spec.criteria) if at in owners)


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


def _needed_curvatures(
    shapeless: Callable[[Collection[Criterion]], System], criteria: tuple[Criterion, ...]
) -> tuple[Criterion, ...]:
    """Curvatures that make a conflict for every additive function, if any do. None is spare."""
    ordered = (criteria[index] for index in canonical_order(criteria))
    curved = [criterion for criterion in ordered if criterion.curvature is not Curvature.ANY]
    if not (curved and isinstance(shapeless(curved).solve(), Core)):
        return ()
    for criterion in curved[:]:
        if isinstance(shapeless(set(curved) - {criterion}).solve(), Core):
            curved.remove(criterion)
    return tuple(criterion for criterion in criteria if criterion in curved)


def _fails_for_any_values(system: System, points: int) -> bool:
    """Is there a conflict even if each point and threshold may have any value at all?"""
    count = max(points, int(system.rows.points.max()) + 1)
    free = np.zeros(count - 1, dtype=np.int64)
    codes, lengths = np.arange(count)[:, None], np.array([count - 1])
    features = StepFeatures.of(codes, lengths, free, free, on_range=free > 0)
    return isinstance(System(features, system.rows, system.settings).solve(), Core)


def _with(criteria: tuple[Criterion, ...]) -> str:
    return f" that follows {_declared('direction', criteria)}" if criteria else ""


def _declared(noun: str, criteria: tuple[Criterion, ...]) -> str:
    said = (f"{criterion.name} ({criterion.nature})" for criterion in criteria)
    return f"the {noun}{'s' * (len(criteria) > 1)} of {', '.join(said)}"
