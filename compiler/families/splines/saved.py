"""A fitted function as versioned JSON."""

import json
import math
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from prefdsl.compiler.families.splines.function import AdditiveFunction, Marginal
from prefdsl.ir.criteria import Criterion, Direction
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span
from prefdsl.results.base import plain
from prefdsl.results.fit import Piece

FORMAT = "prefdsl additive function"
VERSION = 1

_DECLARED = "declared_range"
"""A criterion without this field refuses values outside its range, as does a reader without it."""
_MOST_COEFFICIENTS = 10
_KINDS = {
    str: "text",
    list: "a list",
    dict: "an object",
    int: "a whole number",
    bool: "true or false",
}
_Kind = TypeVar("_Kind")


class _Malformed(Exception):
    """Says what is wrong with the file's content."""


def to_json(function: AdditiveFunction) -> str:
    criteria = [
        {
            "name": criterion.name,
            "direction": criterion.direction.name.lower(),
            "levels": criterion.levels,
            "unit": criterion.unit,
            "marginal": plain(marginal),
            **({} if criterion.declared_range or criterion.levels else {_DECLARED: False}),
        }
        for criterion, marginal in zip(function.criteria, function.marginals, strict=True)
    ]
    data = {
        "format": FORMAT,
        "version": VERSION,
        "criteria": criteria,
        "classes": function.class_names,
        "thresholds": function.cuts,
    }
    return json.dumps(data, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def from_json(text: str | bytes, file: str) -> AdditiveFunction:
    """Raises InputError unless the text holds a whole, normalised and monotone function."""
    span = Span(file)
    try:
        return _function(json.loads(text), span)
    except json.JSONDecodeError as error:
        span, cause = Span(file, error.lineno, error.colno), f"it is not JSON ({error.msg})"
    except (ValueError, RecursionError):
        cause = "it is not JSON that can be read"
    except (OverflowError, FloatingPointError):
        cause = "a number in it is too large"
    except _Malformed as error:
        cause = str(error)
    hint = "save the model again from its spec"
    raise InputError(Diagnostic("bad-saved-model", f"not a saved model: {cause}", span, hint))


def _function(data: Any, span: Span) -> AdditiveFunction:
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise _Malformed(f'its "format" is not "{FORMAT}"')
    if (version := _field(data, "version", int)) != VERSION:
        message = f"the model is saved in version {version}, and this prefdsl reads {VERSION}"
        hint = "upgrade prefdsl, or save the model again from its spec"
        raise InputError(Diagnostic("saved-model-version", message, span, hint))
    entries = [_criterion(entry, span) for entry in _field(data, "criteria", list)]
    names = {criterion.name for criterion, _ in entries}
    if not entries or len(names) < len(entries):
        raise _Malformed('"criteria" must list one or more criteria, each once')
    classes, cuts = _names(data, "classes"), _numbers(data, "thresholds")
    if len(cuts) != max(len(classes) - 1, 0):
        raise _Malformed("each class but the worst needs one threshold")
    criteria, marginals = zip(*entries, strict=True)
    function = AdditiveFunction(criteria, marginals, classes, cuts)
    with np.errstate(over="raise", invalid="raise"):
        if fault := function.fault():
            raise _Malformed(fault)
    return function


def _criterion(entry: Any, span: Span) -> tuple[Criterion, Marginal]:
    name, levels = _field(entry, "name", str), _names(entry, "levels")
    direction = Direction.__members__.get(_field(entry, "direction", str).upper())
    if direction is None:
        raise _Malformed(f"the direction of {name} must be increasing, decreasing or free")
    marginal = tuple(
        Piece(_number(piece, "from"), _number(piece, "to"), _numbers(piece, "coefficients"))
        for piece in _field(entry, "marginal", list)
    )
    counts = {len(piece.coefficients) for piece in marginal}
    if len(counts) != 1 or not 1 <= min(counts) <= _MOST_COEFFICIENTS:
        raise _Malformed(f"the pieces of {name} must have one degree, of 9 at most")
    is_constant = len(marginal) == 1 == min(counts) and marginal[0].from_ == marginal[0].to
    joined = all(left.to == right.from_ for left, right in pairwise(marginal))
    if not (is_constant or (joined and all(piece.from_ < piece.to for piece in marginal))):
        raise _Malformed(f"the pieces of {name} must ascend and meet end to end")
    low, high = marginal[0].from_, marginal[-1].to
    if levels and (low, high) != (0, len(levels) - 1):
        raise _Malformed(f"the pieces of {name} must run from its first level to its last")
    unit = _field(entry, "unit", str)
    is_declared = _DECLARED not in entry or _field(entry, _DECLARED, bool)
    return Criterion(name, direction, low, high, span, is_declared, levels, unit), marginal


def _field(entry: Any, key: str, kind: type[_Kind]) -> _Kind:
    value = entry.get(key) if isinstance(entry, dict) else None
    if type(value) is not kind:
        raise _Malformed(f'"{key}" is missing or is not {_KINDS[kind]}')
    return value


def _names(entry: Any, key: str) -> tuple[str, ...]:
    names = _field(entry, key, list)
    if not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
        raise _Malformed(f'"{key}" must list different names')
    return tuple(names)


def _numbers(entry: Any, key: str) -> tuple[float, ...]:
    return tuple(_number({key: value}, key) for value in _field(entry, key, list))


def _number(entry: Any, key: str) -> float:
    value = entry.get(key) if isinstance(entry, dict) else None
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise _Malformed(f'"{key}" is missing or holds something that is no finite number')
    return float(value)
