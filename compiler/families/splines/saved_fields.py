"""Reading a saved model's JSON, with a plain error for each kind of fault."""

import json
import math
from collections.abc import Callable
from typing import Any, TypeVar

from prefdsl.ir.diagnostics import Diagnostic, InputError, Span

_KINDS = {
    str: "text",
    list: "a list",
    dict: "an object",
    int: "a whole number",
    bool: "true or false",
}
_Kind = TypeVar("_Kind")


class Malformed(Exception):
    """Says what is wrong with the file's content."""


def read_saved(text: str | bytes, file: str, read: Callable[[Any, Span], _Kind]) -> _Kind:
    """`read` takes the file's data, and raises Malformed at a fault."""
    span = Span(file)
    try:
        return read(json.loads(text), span)
    except json.JSONDecodeError as error:
        span, cause = Span(file, error.lineno, error.colno), f"it is not JSON ({error.msg})"
    except (ValueError, RecursionError):
        cause = "it is not JSON that can be read"
    except (OverflowError, FloatingPointError):
        cause = "a number in it is too large"
    except Malformed as error:
        cause = str(error)
    hint = "save the model again from its spec"
    raise InputError(Diagnostic("bad-saved-model", f"not a saved model: {cause}", span, hint))


def field_of(entry: Any, key: str, kind: type[_Kind]) -> _Kind:
    value = entry.get(key) if isinstance(entry, dict) else None
    if type(value) is not kind:
        raise Malformed(f'"{key}" is missing or is not {_KINDS[kind]}')
    return value


def names_of(entry: Any, key: str) -> tuple[str, ...]:
    names = field_of(entry, key, list)
    if not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
        raise Malformed(f'"{key}" must list different names')
    return tuple(names)


def numbers_of(entry: Any, key: str) -> tuple[float, ...]:
    return tuple(number_of({key: value}, key) for value in field_of(entry, key, list))


def number_of(entry: Any, key: str) -> float:
    value = entry.get(key) if isinstance(entry, dict) else None
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise Malformed(f'"{key}" is missing or holds something that is no finite number')
    return float(value)
