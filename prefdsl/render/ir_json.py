"""A checked spec as JSON: everything that the compiler is given."""

import json
import math
from dataclasses import fields, is_dataclass
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from typing import Any

import numpy as np

from prefdsl.ir.options import OPTIONS, SHAPE_OPTIONS
from prefdsl.ir.points import Points
from prefdsl.ir.requests import ModelDeclaration
from prefdsl.ir.rules import Rule
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE, Form, Relation

_FORMAT = 1
_APART = ("rules", "bounds", "statements", "holdout", "written")


def spec_json(spec: Spec) -> str:
    """One criterion, point, statement, model or query a line, so that two dumps diff well."""
    holdout = {} if spec.holdout is None else {"holdout": _statements(spec.holdout)}
    parts = {
        "format": _FORMAT,
        **{
            field.name: _plain(value)
            for field in fields(spec)
            if field.name not in _APART and (value := getattr(spec, field.name)) is not None
        },
        "rules": [_rule(spec, rule) for rule in spec.rules],
        "statements": _statements(spec),
        **holdout,
    }
    if spec.holdout is not None:
        parts["holdout_points"] = _points(spec.holdout.points)
    lines = (f"  {json.dumps(name)}: {_laid_out(part)}" for name, part in parts.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _rule(spec: Spec, rule: Rule) -> dict[str, Any]:
    entry: dict[str, Any] = _plain(rule) | {"relation": rule.relation.symbol}
    del entry["group"], entry["straightens"]
    return entry if rule.group == NONE else entry | {"group": spec.groups[rule.group]}


def _statements(spec: Spec) -> list[dict[str, Any]]:
    return [_statement(spec, index) for index in range(len(spec.statements))]


def _statement(spec: Spec, index: int) -> dict[str, Any]:
    statements = spec.statements
    form = Form(statements.form[index])
    entry = {
        "form": _plain(form),
        "text": spec.statement_text(index),
        "points": [point for point in statements.points[index].tolist() if point != NONE],
        "span": _plain(statements.span(index)),
    }
    if form is Form.ASSIGNMENT:
        entry["classes"] = [spec.classes[end] for end in statements.classes[index]]
    else:
        entry["relation"] = Relation(statements.relation[index]).symbol
    if (group := statements.group[index]) != NONE:
        entry["group"] = spec.groups[group] if spec.groups else spec.person
    if form is Form.RULE and statements.factors is not None:
        entry["factors"] = [factor for factor in statements.factors[index].tolist() if factor]
    if statements.task is not None and statements.task[index] != NONE:
        entry["task"] = int(statements.task[index])
    origin = statements.origins[statements.origin[index]]
    if origin.on:
        entry["on"] = list(origin.on.criteria)
    if origin.because:
        entry["because"] = origin.because
    return entry


def _points(points: Points) -> list[dict[str, Any]]:
    """A row with intervals has their high ends under `upper`. Both ends of `?` are null."""
    entries: list[dict[str, Any]] = [{"values": row} for row in points.values.tolist()]
    if points.upper is not None:
        for row in np.flatnonzero(points.is_unknown.any(axis=1)).tolist():
            entries[row] = {
                key: [value if math.isfinite(value) else None for value in end.values[row].tolist()]
                for key, end in (("values", points), ("upper", points.upper))
            }
    if points.is_below is not None:
        for row in np.flatnonzero(points.is_below.any(axis=1)).tolist():
            entries[row]["below"] = np.flatnonzero(points.is_below[row]).tolist()
    entries[: len(points.names)] = (
        {"name": name, **entry} for name, entry in zip(points.names, entries, strict=False)
    )
    if points.spelled is not None:
        for row in np.flatnonzero((points.spelled != b"").any(axis=1)).tolist():
            columns = range(points.values.shape[1])
            entries[row]["exact"] = [points.decimal(row, column) for column in columns]
    return entries


def _plain(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.value if isinstance(value, str) else value.name.lower()
    if isinstance(value, Points):
        return _points(value)
    if isinstance(value, Fraction | Decimal):
        return str(value)
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, tuple | frozenset):
        return [_plain(item) for item in (value if isinstance(value, tuple) else sorted(value))]
    if is_dataclass(value):
        names = [field.name for field in fields(value)]
        if isinstance(value, ModelDeclaration):
            names = [name for name in (*names, *OPTIONS) if name not in ("options", *SHAPE_OPTIONS)]
        items = ((name, getattr(value, name)) for name in names)
        return {name: _plain(item) for name, item in items if item is not None}
    return value


def _laid_out(part: Any) -> str:
    if not (isinstance(part, list) and part):
        return json.dumps(part, ensure_ascii=False)
    items = (f"    {json.dumps(item, ensure_ascii=False)}" for item in part)
    return "[\n" + ",\n".join(items) + "\n  ]"
