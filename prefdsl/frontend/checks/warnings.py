"""What is legal in a finished spec, and probably not meant."""

import numpy as np

from prefdsl.frontend.checks.scope import Scope
from prefdsl.frontend.names import shown
from prefdsl.ir.arrays import Bools
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.diagnostics import Span
from prefdsl.ir.points import Points
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE, Form
from prefdsl.ir.wording import counted, listed

_GROUPS_NAMED = 3


def warn_about(spec: Spec, scope: Scope) -> None:
    _constant_columns(spec, scope)
    _idle_knots(spec, scope)
    _undeclared_ranges(spec, scope)
    if spec.queries and not len(spec.statements) and not spec.rules:
        message = "the spec has no `prefer` or `assign` statement to learn from"
        hint = "add one; until then only `cone` and `robust` answer, from the directions alone"
        scope.log.warn("no-preferences", message, spec.queries[0].span, hint)
    assigned = spec.statements.classes[spec.statements.form == Form.ASSIGNMENT]
    if len(assigned):
        for index, (name, span) in enumerate(zip(spec.classes, scope.class_spans, strict=True)):
            if not np.any((assigned[:, 0] <= index) & (index <= assigned[:, 1])):
                message = f"no example is assigned to the class {shown(name)}"
                hint = "nothing fixes its bounds; assign an example, or remove the class"
                scope.log.warn("empty-class", message, span, hint)
    for name in scope.unused_frames:
        message = f"`tables` has {shown(str(name))}, which no statement reads"
        scope.log.warn(
            "unused-table", message, Span(spec.file), "spell it as it stands after `from`"
        )


def _undeclared_ranges(spec: Spec, scope: Scope) -> None:
    """Each is named once. A trade-off is per unit, so no range bears on it."""
    left = {at for at, each in enumerate(spec.criteria) if not (each.declared_range or each.levels)}
    for rule in spec.rules:
        needed = sorted(left.intersection(rule.left.criteria + rule.right.criteria))
        if needed and not rule.per_unit:
            left -= set(needed)
            criteria = [spec.criteria[index] for index in needed]
            ranges = listed([f"{shown(each.name)} ({each.show_range()})" for each in criteria])
            message = f"a weight is the worth of a whole range, and none is declared for {ranges}"
            hint = "add `in LOW..HIGH`, or a new alternative can change what this rule says"
            scope.log.warn("undeclared-range", message, rule.span, hint)


def _constant_columns(spec: Spec, scope: Scope) -> None:
    if len(spec.points) < 2:
        return
    hint = "the statements say nothing of its weight; remove it, or add an example that differs"
    is_constant = _are_constant(spec.points)
    is_pooled = {MODEL_KINDS[each.kind].pooled for each in spec.models} == {True}
    ruled = {index for rule in spec.rules for index in rule.left.criteria + rule.right.criteria}
    for column, criterion in enumerate(spec.criteria):
        if column in ruled and criterion.low < criterion.high:
            continue
        if is_constant[column]:
            how = f", always {shown(spec.points.cell(0, column, criterion))}"
        elif not is_pooled and (groups := _constant_for(spec, column)):
            names = ", ".join(map(shown, groups[:_GROUPS_NAMED]))
            how = f" for {counted(len(groups), 'group')}: {names}"
            how += ", …" * (len(groups) > _GROUPS_NAMED)
        else:
            continue
        message = f"{shown(criterion.name)} is constant{how}"
        scope.log.warn("constant-criterion", message, criterion.span, hint)


def _are_constant(points: Points) -> Bools:
    is_constant = np.all(points.values == points.values[0], axis=0)
    if points.upper is not None:
        is_constant &= _are_constant(points.upper)
    if points.spelled is not None:
        is_constant &= np.all(points.spelled == points.spelled[0], axis=0)
    return np.asarray(is_constant)


def _constant_for(spec: Spec, column: int) -> list[str]:
    """The groups that see one value only, in the alternatives and in their statements."""
    values, statements = spec.points.values[:, column], spec.statements
    named = values[: len(spec.points.names)]
    if not spec.groups or (named != named[:1]).any():
        return []
    rows, places = np.nonzero(statements.points != NONE)
    seen, groups = values[statements.points[rows, places]], statements.group[rows]
    # The last entry is for what every group shares, as NONE is -1.
    lows = np.full(len(spec.groups) + 1, named.min(initial=np.inf))
    highs = np.full(len(spec.groups) + 1, named.max(initial=-np.inf))
    np.minimum.at(lows, groups, seen)
    np.maximum.at(highs, groups, seen)
    is_constant = np.minimum(lows[:-1], lows[-1]) == np.maximum(highs[:-1], highs[-1])
    return [spec.groups[group] for group in np.flatnonzero(is_constant)]


def _idle_knots(spec: Spec, scope: Scope) -> None:
    for model in spec.models:
        for criterion, shape in zip(spec.criteria, model.shapes, strict=False):
            knots = shape.knots if isinstance(shape.knots, tuple) and not criterion.levels else ()
            if idle := [knot for knot in knots if not criterion.low < knot < criterion.high]:
                message = (
                    f"the knot {criterion.show(idle[0])} does nothing, as the values of "
                    f"{shown(criterion.name)} span {criterion.show_range()}"
                )
                hint = "list inner knots only, or declare a wider range with `in LOW..HIGH`"
                scope.log.warn("unused-option", message, model.span, hint)
