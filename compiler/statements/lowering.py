"""From the statements as written to plain ones, once for every kind of model.

Rules, `on` and cells that are not known all become statements on made-up points. Each remembers
the statement or rule that it came from, which is what gets quoted.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from prefdsl.compiler.statements.rows import SIGNS
from prefdsl.compiler.statements.rule_conflicts import refuse_contradictory_rules
from prefdsl.compiler.statements.rules import bend_rows, rule_rows, worst_values
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.criteria import Criterion, CriterionSet, Curvature
from prefdsl.ir.points import Points, joined
from prefdsl.ir.rules import Rule, Term
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE, Form, Origin, Relation, Statements


def lowered(spec: Spec, *, kindest: bool, linear: bool = False) -> Spec:
    """With `kindest`, no statement speaks of an interval: each takes the end that suits it.

    A `linear` kind weighs each step between levels, so their curvature becomes rules too.
    """
    if spec.written:
        return _at_kindest(spec) if kindest and spec.points.upper is not None else spec
    sets = {origin.on for origin in spec.statements.origins if origin.on}
    bent = [
        index
        for index, each in enumerate(spec.criteria)
        if linear and len(each.levels) > 2 and each.has_steps and each.curvature != Curvature.ANY
    ]
    if not (spec.rules or bent or sets or spec.points.upper is not None):
        return spec
    refuse_contradictory_rules(spec)
    count = len(spec.statements)
    statements = replace(spec.statements, written=np.arange(count))
    result = replace(spec, points=spec.points.within(spec.criteria), statements=statements)
    for on in sets:
        result = _projected(result, on)
    if kindest and result.points.upper is not None:
        result = _at_kindest(result)
    if spec.rules:
        result = _with_rules(result, spec.rules, count + np.arange(len(spec.rules)))
    for index in bent:
        result = _with_bend(result, index, count + len(spec.rules) + index)
    return replace(result.without_spare_points(), rules=(), written=spec)


def with_total_weight(spec: Spec) -> Spec:
    """A lowered spec with rules, and the strict row that they imply: some criterion has weight."""
    assert spec.written is not None
    directed = tuple(index for index, each in enumerate(spec.criteria) if each.direction)
    first = spec.written.rules[0]
    rule = Rule(Term(Fraction(1), directed), Relation.STRICT, Term(Fraction(0), ()), first.span, "")
    return _with_rules(spec, [rule], np.array([len(spec.written.statements)]))


def projected(points: Points, criteria: tuple[Criterion, ...], on: CriterionSet | None) -> Points:
    """The points with all the other criteria at their worst."""
    if on is None:
        return points
    is_kept = np.isin(np.arange(len(criteria)), on.criteria)
    values = np.where(is_kept, points.values, worst_values(criteria))
    spelled = None if points.spelled is None else np.where(is_kept, points.spelled, b"")
    upper = None if points.upper is None else projected(points.upper, criteria, on)
    kept = replace(points, values=values, spelled=spelled, upper=upper)
    return kept.take(slice(None), points.names)


def at_best_or_worst(points: Points, criteria: tuple[Criterion, ...], sides: Ints | int) -> Points:
    """Known points: each at its best (1) or its worst (-1)."""
    directions = np.array([criterion.direction for criterion in criteria])
    return points.at_ends(np.reshape(sides, (-1, 1)) * directions > 0)


def _projected(spec: Spec, on: CriterionSet) -> Spec:
    statements = spec.statements
    is_own = np.array([origin.on == on for origin in statements.origins])[statements.origin]
    slots = is_own[:, None] & (statements.points != NONE)
    made = projected(spec.points.take(statements.points[slots]), spec.criteria, on)
    return _pointing_to(spec, slots, made)


def _at_kindest(spec: Spec) -> Spec:
    is_unknown = np.append(spec.points.is_unknown.any(axis=1), False)
    statements = _one_sided(spec.statements, is_unknown, len(spec.classes) - 1)
    signs = SIGNS[statements.form]
    signs[(statements.form == Form.ASSIGNMENT) & (statements.classes[:, 0] == 0), 0] = -1
    if not (slots := is_unknown[statements.points]).any():
        return spec
    made = at_best_or_worst(spec.points.take(statements.points[slots]), spec.criteria, signs[slots])
    return _pointing_to(replace(spec, statements=statements), slots, made)


def _one_sided(statements: Statements, is_unknown: Bools, top: int) -> Statements:
    """A tie, or a class between others, is two statements, each with its own kindest values."""
    lowest, highest = statements.classes.T
    is_assigned = statements.form == Form.ASSIGNMENT
    is_split = is_unknown[statements.points].any(axis=1) & np.where(
        is_assigned, (lowest > 0) & (highest < top), statements.relation == Relation.TIE
    )
    halves = np.repeat(np.arange(len(statements)), 1 + is_split)
    is_second = np.diff(halves, prepend=NONE) == 0
    is_split, is_assigned, split = is_split[halves], is_assigned[halves], statements.take(halves)
    points, classes = split.points.copy(), split.classes.copy()
    for form, turned in (Form.COMPARISON, [1, 0, 2, 3]), (Form.INTENSITY, [2, 3, 0, 1]):
        is_turned = is_second & (split.form == form)
        points[is_turned] = points[is_turned][:, turned]
    classes[is_assigned & is_split & ~is_second, 1] = top
    classes[is_assigned & is_second, 0] = 0
    relation = np.where(is_split, Relation.WEAK, split.relation)
    return replace(split, points=points, classes=classes, relation=relation)


def _pointing_to(spec: Spec, slots: Bools, made: Points) -> Spec:
    """The chosen places of the statements get the made-up points, in order."""
    numbers = spec.statements.points.copy()
    numbers[slots] = len(spec.points) + np.arange(len(made))
    points = joined([spec.points, made], len(spec.criteria), spec.points.names)
    return replace(spec, points=points, statements=replace(spec.statements, points=numbers))


def _with_bend(spec: Spec, index: int, written: int) -> Spec:
    rows, own = bend_rows(spec.criteria, index), Term(Fraction(1), (index,))
    rules = [Rule(own, Relation.WEAK, own, spec.criteria[index].span, "")] * len(rows[1])
    return _with_rules(spec, rules, np.full(len(rules), written), rows)


def _with_rules(
    spec: Spec, rules: Sequence[Rule], written: Ints, rows: tuple[Points, Ints, Ints] | None = None
) -> Spec:
    statements = spec.statements
    made, numbers, factors = rows or rule_rows(rules, spec.criteria)
    each, none = np.arange(len(rules)), np.full(len(rules), NONE)
    own = Statements(
        form=np.full(len(rules), Form.RULE),
        relation=np.array([rule.relation for rule in rules]),
        points=np.where(numbers == NONE, NONE, numbers + len(spec.points)),
        classes=np.column_stack([none, none]),
        origin=len(statements.origins) + each,
        table_line=0 * each,
        group=np.array([rule.group for rule in rules]),
        origins=(*statements.origins, *(Origin(rule.span) for rule in rules)),
        task=None if statements.task is None else none,
        factors=factors,
        written=written,
    )
    if statements.factors is None:
        statements = replace(statements, factors=0 * statements.points)
    statements = statements.followed_by(own)
    points = joined([spec.points, made], len(spec.criteria), spec.points.names)
    return replace(spec, points=points, statements=statements)
