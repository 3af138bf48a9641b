"""What makes two statements or queries the same, whatever the layout and order of their specs."""

from collections.abc import Hashable

import numpy as np

from prefdsl.compiler.statements.operands import sides
from prefdsl.ir.points import Points
from prefdsl.ir.requests import Query
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE, Form, Relation


def statement_keys(spec: Spec) -> list[Hashable]:
    points = _point_keys(spec, spec.points, named=len(spec.points.names))
    statements = spec.statements
    remarks = [(origin.on and origin.on.name, origin.because) for origin in statements.origins]
    keys: list[Hashable] = []
    for form, relation, rows, classes, group, origin in zip(
        statements.form.tolist(),
        statements.relation.tolist(),
        statements.points.tolist(),
        statements.classes.tolist(),
        statements.group.tolist(),
        statements.origin.tolist(),
        strict=True,
    ):
        operands = tuple(points[row] for row in rows if row != NONE)
        owner = None if group == NONE else spec.groups[group], remarks[origin]
        if form == Form.ASSIGNMENT:
            keys.append((owner, operands, *(spec.classes[end] for end in classes)))
        else:
            halves = operands[: len(operands) // 2], operands[len(operands) // 2 :]
            keys.append(
                (owner, relation, frozenset(halves) if relation == Relation.TIE else halves)
            )
    return keys


def rule_keys(spec: Spec) -> list[Hashable]:
    keys: list[Hashable] = []
    for rule in spec.rules:
        total = rule.left.factor + rule.right.factor
        both = tuple(
            (term.factor / total, frozenset(spec.criteria[index].name for index in term.criteria))
            for term in (rule.left, rule.right)
        )
        claim = frozenset(both) if rule.relation is Relation.TIE else (rule.relation, both)
        owner = None if rule.group == NONE else spec.groups[rule.group]
        keys.append((owner, rule.because, rule.per_unit, claim))
    return keys


def new_wordings(old: Spec, new: Spec) -> dict[str, str]:
    """How the new spec words the old one's statements, as when a tie is turned round."""
    index_of = {key: index for index, key in enumerate(statement_keys(new))}
    return {
        old.statement_text(index): new.statement_text(index_of[key])
        for index, key in enumerate(statement_keys(old))
        if key in index_of
    }


def query_keys(spec: Spec) -> list[Hashable]:
    alternatives = set(spec.points.names)
    weight_names = [
        (criterion.name, step)
        for criterion in spec.criteria
        for step in (range(criterion.linear_weights) if criterion.is_ordered else criterion.levels)
    ]
    keys: list[Hashable] = []
    for query in spec.queries:
        operands: tuple[Hashable, ...] = ()
        if query.operands is not None:
            profiles = _point_keys(spec, query.operands, named=0)
            operands = tuple(
                name if name in alternatives else profile
                for name, profile in zip(query.operands.names, profiles, strict=True)
            )
        weights = frozenset(zip(weight_names, query.weights, strict=False))
        expected = (
            query.expected_verdict,
            query.expected_top,
            *(spec.classes[end] for end in query.expected_classes or ()),
        )
        about = query.on and query.on.name, *(spec.criteria[at].name for at in query.criteria)
        keys.append((query.kind, query.model, operands, weights, query.flags, expected, about))
    return keys


def query_text(spec: Spec, query: Query) -> str:
    words = ["expect"] if query.kind == "expect" else [query.kind, *sorted(query.flags)]
    if query.weights:
        words.append(f"({', '.join(f'{float(weight):g}' for weight in query.weights)})")
    elif query.criteria:
        words.append(", ".join(spec.criteria[index].name for index in query.criteria))
    elif query.operands is not None and (top := query.expected_top):
        name = query.operands.names[0]
        words.append(f"best {name}" if top == 1 else f"{name} in top {top}")
    elif query.operands is not None and query.expected_classes:
        words += [query.operands.names[0], "in", spec.class_range(*query.expected_classes)]
    elif query.operands is not None and len(query.operands) == 1:
        words.append(query.operands.names[0])
    elif query.operands is not None:
        joint = f" {query.expected_verdict} " if query.expected_verdict else ", "
        words.append(joint.join(sides(query.operands)))
    words += ["on", query.on.name] if query.on and query.on.name else []
    return " ".join([*words, "using", query.model])


def _point_keys(spec: Spec, points: Points, named: int) -> list[Hashable]:
    """An alternative goes by its name, and a profile by its values under sorted criteria."""
    order = sorted(range(len(spec.criteria)), key=lambda column: spec.criteria[column].name)
    criteria = [spec.criteria[column].as_typed for column in order]
    typed = points.take(slice(named, None)).as_typed(spec.criteria)
    is_known = ~np.asarray(typed.is_unknown.any(axis=1))
    profiles: list[Hashable] = [
        tuple(
            criterion.show(value) if criterion.levels else value
            for criterion, value in zip(criteria, row, strict=True)
        )
        for row in np.where(is_known[:, None], typed.values[:, order], 0.0).tolist()
    ]
    for row in np.flatnonzero(~is_known).tolist():
        cells = ((c.name, typed.cell(row, at, c)) for at, c in zip(order, criteria, strict=True))
        profiles[row] = tuple(cell for cell in cells if cell[1] != "?")
    return [*points.names[:named], *profiles]
