"""A fitted function as versioned JSON.

Version 2 adds curvatures, `near`, categories, groups and requirements. A function with none of them
is written as version 1, which earlier releases read.
"""

import json
import math
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import PurePath
from typing import Any

import numpy as np

from prefdsl.compiler.families.splines.function import AdditiveFunction, Marginal
from prefdsl.compiler.families.splines.saved_fields import (
    Malformed,
    field_of,
    names_of,
    number_of,
    numbers_of,
    read_saved,
)
from prefdsl.ir.criteria import Criterion, CriterionSet, Curvature, Direction
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span
from prefdsl.ir.spec import Quote
from prefdsl.results.base import plain
from prefdsl.results.fit import Piece

FORMAT = "prefdsl additive function"
VERSION = 2

_DECLARED = "declared_range"
"""A criterion without this field refuses values outside its range, as does a reader without it."""
_MOST_COEFFICIENTS = 10
_MOST_LINES = 10**7
_MOST_PLACES = 400
_ROUNDING = 1e-14


def to_json(function: AdditiveFunction) -> str:
    return json.dumps(to_data(function), indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def to_data(function: AdditiveFunction) -> dict[str, Any]:
    criteria = [
        {
            "name": criterion.name,
            "direction": criterion.direction.name.lower(),
            "levels": criterion.levels,
            "unit": criterion.unit,
            "marginal": plain(marginal),
            **({} if criterion.declared_range or criterion.levels else {_DECLARED: False}),
            **_nature(criterion),
        }
        for criterion, marginal in zip(function.criteria, function.marginals, strict=True)
    ]
    groups = [{"name": group.name, "members": group.members} for group in function.groups]
    required = [
        {"file": PurePath(each.file).name, "line": each.line, "text": each.text}
        | ({} if each.because is None else {"because": each.because})
        for each in function.requirements
    ]
    is_new = groups or required or any(map(_nature, function.criteria))
    return {
        "format": FORMAT,
        "version": VERSION if is_new else 1,
        "criteria": criteria,
        "classes": function.class_names,
        "thresholds": function.cuts,
        **({"groups": groups} if groups else {}),
        **({"requirements": required} if required else {}),
    }


def _nature(criterion: Criterion) -> dict[str, object]:
    """The fields of version 2. Under `near`, the marginal is against the distance."""
    fields: dict[str, object] = {}
    if criterion.curvature is not Curvature.ANY:
        fields["curvature"] = criterion.curvature.value
    if not criterion.is_ordered:
        fields["ordered"] = False
    if near := criterion.near:
        fields["near"] = {"target": str(near.target), "from": near.low, "to": near.high}
    return fields


def from_json(text: str | bytes, file: str) -> AdditiveFunction:
    """Raises InputError unless the text holds a whole, normalised function of its shapes."""
    return read_saved(text, file, from_data)


def from_data(data: Any, span: Span) -> AdditiveFunction:
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise Malformed(f'its "format" is not "{FORMAT}"')
    if (version := field_of(data, "version", int)) not in range(1, VERSION + 1):
        message = f"the model is saved in version {version}, and this prefdsl reads up to {VERSION}"
        hint = "upgrade prefdsl, or save the model again from its spec"
        raise InputError(Diagnostic("saved-model-version", message, span, hint))
    entries = [_criterion(entry, span) for entry in field_of(data, "criteria", list)]
    names = {criterion.name for criterion, _ in entries}
    if not entries or len(names) < len(entries):
        raise Malformed('"criteria" must list one or more criteria, each once')
    classes, cuts = names_of(data, "classes"), numbers_of(data, "thresholds")
    if len(cuts) != max(len(classes) - 1, 0):
        raise Malformed("each class but the worst needs one threshold")
    criteria, marginals = zip(*entries, strict=True)
    required = map(
        _requirement, field_of(data, "requirements", list) if "requirements" in data else ()
    )
    groups = _groups(data, criteria)
    function = AdditiveFunction(criteria, marginals, classes, cuts, groups, tuple(required))
    with np.errstate(over="raise", invalid="raise"):
        if fault := function.fault():
            raise Malformed(fault)
    return function


def _criterion(entry: Any, span: Span) -> tuple[Criterion, Marginal]:
    name, levels = field_of(entry, "name", str), names_of(entry, "levels")
    direction = Direction.__members__.get(field_of(entry, "direction", str).upper())
    if direction is None:
        raise Malformed(f"the direction of {name} must be increasing, decreasing or free")
    marginal = tuple(
        Piece(number_of(piece, "from"), number_of(piece, "to"), numbers_of(piece, "coefficients"))
        for piece in field_of(entry, "marginal", list)
    )
    counts = {len(piece.coefficients) for piece in marginal}
    if len(counts) != 1 or not 1 <= min(counts) <= _MOST_COEFFICIENTS:
        raise Malformed(f"the pieces of {name} must have one degree, of 9 at most")
    is_constant = len(marginal) == 1 == min(counts) and marginal[0].from_ == marginal[0].to
    joined = all(left.to == right.from_ for left, right in pairwise(marginal))
    if not (is_constant or (joined and all(piece.from_ < piece.to for piece in marginal))):
        raise Malformed(f"the pieces of {name} must ascend and meet end to end")
    low, high = marginal[0].from_, marginal[-1].to
    if levels and (low, high) != (0, len(levels) - 1):
        raise Malformed(f"the pieces of {name} must run from its first level to its last")
    unit = field_of(entry, "unit", str)
    is_declared = _DECLARED not in entry or field_of(entry, _DECLARED, bool)
    criterion = Criterion(name, direction, low, high, span, is_declared, levels, unit)
    return _with_nature(criterion, entry), marginal


def _with_nature(criterion: Criterion, entry: Any) -> Criterion:
    name = criterion.name
    if "curvature" in entry:
        curvature = Curvature.__members__.get(field_of(entry, "curvature", str).upper())
        if curvature is None or not criterion.direction:
            raise Malformed(f"the curvature of {name} must be linear, concave or convex, one way")
        criterion = replace(criterion, curvature=curvature)
    if "ordered" in entry and not field_of(entry, "ordered", bool):
        if criterion.direction or not criterion.levels:
            raise Malformed(f"the categories of {name} must be free levels")
        criterion = replace(criterion, is_ordered=False)
    if "near" in entry:
        near = field_of(entry, "near", dict)
        low, high = number_of(near, "from"), number_of(near, "to")
        folded = replace(criterion, low=low, high=high).near_to(_target(near))
        ends = [folded.low, folded.high], [criterion.low, criterion.high]
        rounding = _ROUNDING * max(abs(low), abs(high), folded.high)
        is_fit = low <= high and np.allclose(*ends, rtol=0, atol=rounding)
        if not is_fit or criterion.levels or criterion.direction is not Direction.DECREASING:
            raise Malformed(f"the pieces of {name} must decrease over its range's distances")
        criterion = replace(criterion, near=folded.near)
    return criterion


def _target(near: Any) -> Decimal:
    """Its exponent is bounded, as exact differences have a digit for each place."""
    with suppress(InvalidOperation):
        target = Decimal(field_of(near, "target", str))
        if math.isfinite(target) and abs(target.adjusted()) < _MOST_PLACES:
            return target
    raise Malformed('"target" is no number that a spec can hold')


def _requirement(entry: Any) -> Quote:
    file, line = field_of(entry, "file", str), field_of(entry, "line", int)
    if not 0 < line <= _MOST_LINES:
        raise Malformed('"line" is no line of a spec')
    because = field_of(entry, "because", str) if "because" in entry else None
    return Quote(file, line, field_of(entry, "text", str), because=because)


def _groups(data: Any, criteria: tuple[Criterion, ...]) -> tuple[CriterionSet, ...]:
    entries = field_of(data, "groups", list) if "groups" in data else []
    members = {field_of(entry, "name", str): names_of(entry, "members") for entry in entries}
    within = {criterion.name: [index] for index, criterion in enumerate(criteria)}
    listed = [member for own in members.values() for member in own]
    if len(members.keys() - within) < len(entries) or len(set(listed)) < len(listed):
        raise Malformed("each group needs a name of its own, and members that no other has")
    try:
        for name in TopologicalSorter(members).static_order():
            if name not in within:
                within[name] = sorted(at for member in members[name] for at in within[member])
    except (CycleError, KeyError):
        raise Malformed("a group must list criteria and other groups, in no circle") from None
    return tuple(CriterionSet(name, tuple(within[name]), own) for name, own in members.items())
