"""What is legal in a finished spec, and probably not meant."""

import numpy as np

from prefdsl.frontend.checks.scope import Scope
from prefdsl.frontend.names import shown
from prefdsl.ir.diagnostics import Span
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import Form


def warn_about(spec: Spec, scope: Scope) -> None:
    if len(spec.points) > 1:
        _constant_columns(spec, scope)
    if spec.queries and not len(spec.statements):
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


def _constant_columns(spec: Spec, scope: Scope) -> None:
    values, spelled = spec.points.values, spec.points.spelled
    is_constant = np.all(values == values[0], axis=0)
    if spelled is not None:
        is_constant &= np.all(spelled == spelled[0], axis=0)
    for column in np.flatnonzero(is_constant).tolist():
        criterion = spec.criteria[column]
        value = shown(criterion.show(values[0, column]))
        message = f"{shown(criterion.name)} is constant, always {value}"
        hint = "the statements say nothing of its weight; remove it, or add an example that differs"
        scope.log.warn("constant-criterion", message, criterion.span, hint)
