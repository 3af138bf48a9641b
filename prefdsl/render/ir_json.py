"""A checked spec as JSON: everything that the compiler is given."""

import json
from dataclasses import fields, is_dataclass
from enum import Enum
from fractions import Fraction
from typing import Any

import numpy as np

from prefdsl.ir.criteria import Points
from prefdsl.ir.options import OPTIONS, SHAPE_OPTIONS
from prefdsl.ir.requests import ModelDeclaration
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE, Form, Relation

_FORMAT = 1


def spec_json(spec: Spec) -> str:
    """One criterion, point, statement, model or query a line, so that two dumps diff well."""
    parts = {
        "format": _FORMAT,
        **{
            field.name: _plain(getattr(spec, field.name))
            for field in fields(spec)
            if field.name != "statements"
        },
        "statements": [_statement(spec, index) for index in range(len(spec.statements))],
    }
    lines = (f"  {json.dumps(name)}: {_laid_out(part)}" for name, part in parts.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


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
        entry["group"] = spec.groups[group]
    return entry


def _points(points: Points) -> list[dict[str, Any]]:
    entries: list[dict[str, Any]] = [{"values": row} for row in points.values.tolist()]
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
    if isinstance(value, Fraction):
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
