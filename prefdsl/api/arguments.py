"""The arguments of public calls: each is brought to one form, or refused by its name."""

import inspect
import os
import reprlib
from collections.abc import Callable, Iterable, Mapping, Set
from datetime import timedelta
from functools import wraps
from numbers import Integral, Number, Real
from typing import Any, NamedTuple, ParamSpec, TypeVar

from prefdsl.ir.diagnostics import Diagnostic, InputError
from prefdsl.ir.requests import Query
from prefdsl.results.base import Answer
from prefdsl.results.run import Result

_Arguments = ParamSpec("_Arguments")
_Returned = TypeVar("_Returned")


class Kind(NamedTuple):
    wanted: str
    convert: Callable[[Any], Any]
    """What it cannot take raises TypeError, ValueError or ArithmeticError."""


def checked(
    **own: Kind,
) -> Callable[[Callable[_Arguments, _Returned]], Callable[_Arguments, _Returned]]:
    """Each parameter is of the kind that its name has in `own`, or else in KINDS.

    None stands for a parameter's default, if it has one.
    """

    def decorate(call: Callable[_Arguments, _Returned]) -> Callable[_Arguments, _Returned]:
        signature = inspect.signature(call)
        kinds = {name: own.get(name) or KINDS[name] for name in signature.parameters}

        @wraps(call)
        def checked_call(*given: _Arguments.args, **named: _Arguments.kwargs) -> _Returned:
            bound = signature.bind(*given, **named)
            for name, value in bound.arguments.items():
                parameter = signature.parameters[name]
                if parameter.kind is parameter.VAR_POSITIONAL:
                    value = tuple(_converted(name, kinds[name], item) for item in value)
                elif value is None and parameter.default is not parameter.empty:
                    value = parameter.default
                else:
                    value = _converted(name, kinds[name], value)
                bound.arguments[name] = value
            return call(*bound.args, **bound.kwargs)

        return checked_call

    return decorate


def wrong_call(message: str, hint: str) -> InputError:
    return InputError(Diagnostic("usage", message, hint=hint))


def _converted(name: str, kind: Kind, value: object) -> object:
    try:
        return kind.convert(value)
    except (TypeError, ValueError, ArithmeticError):
        shown = " ".join(reprlib.repr(value).split())
        raise wrong_call(f"`{name}` cannot be {shown}", f"give {kind.wanted}") from None


def _only(value: Any, is_fit: object) -> Any:
    if not is_fit:
        raise ValueError
    return value


def _instance(*types: type) -> Callable[[Any], Any]:
    return lambda value: _only(value, isinstance(value, types))


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _one_or_more(convert: Callable[[Any], object]) -> Callable[[Any], tuple[object, ...]]:
    return lambda value: tuple(map(convert, value if _is_collection(value) else [value]))


def _whole(value: Any) -> int:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return int(_only(value, is_number and value == int(value)))


def _name(value: Any) -> str:
    if isinstance(value, str):
        return str.__str__(value)  # Of an enumeration's member, its value.
    return str(_only(value, value is not None and not _is_collection(value)))


def _path(value: Any) -> str:
    path = os.fspath(value)
    return str(_only(path, "\0" not in path))


def _seconds(value: Any) -> float:
    seconds = value.total_seconds() if isinstance(value, timedelta) else value
    return float(_only(seconds, not isinstance(seconds, bool) and seconds >= 0))


def _values(value: Any) -> Any:
    """In an order, or by label."""
    _only(value, _is_collection(value) and not isinstance(value, Set))
    return value if hasattr(value, "__len__") and len(value) else tuple(value)


def _alternative(value: Any) -> object:
    if isinstance(value, str | Integral):
        return _name(value)
    return value if isinstance(value, Number) else _values(value)


def _pair(value: Any) -> tuple[object, object]:
    left, right = map(_alternative, _values(value))
    return left, right


def _pairs_of_names(value: Any) -> list[tuple[object, object]]:
    pairs = list(_only(value, _is_collection(value)))
    if pairs and not any(map(_is_collection, pairs)):
        pairs = [pairs]
    return [(left, right) for left, right in map(_one_or_more(_name), pairs)]


def _tables(value: Any) -> dict[str, object]:
    return {_path(name): table for name, table in _instance(Mapping)(value).items()}


def _answer(value: Any) -> object:
    return _instance(Answer)(value.answer if isinstance(value, Result) else value)


_ANY = Kind("anything", lambda value: value)
_ALTERNATIVE = Kind("an alternative's name, or its values in order or by criterion", _alternative)
_PATH = Kind("a file's path", _path)
_SWITCH = Kind("True or False", lambda value: bool(_only(value, value in (True, False))))
COLUMN = Kind("a sequence or an array", _values)
PAIR = Kind("two alternatives, such as (A, B)", _pair)
QUERY_NAME = Kind('the name of a query, such as "rank"', _instance(str))

KINDS = {
    "self": _ANY,
    "table": _ANY,  # Its reader says what is wrong with it.
    "sheet": Kind("the name of a sheet", _name),
    "named_by": Kind("the title of a column", _name),
    "decimal": Kind(
        '"comma" or "point"', lambda value: _only(value, _name(value) in ("comma", "point"))
    ),
    "encoding": Kind('the name of an encoding, such as "cp1250"', _instance(str)),
    "header_row": Kind("a row's number", _whole),
    "no_header": _SWITCH,
    "skip_rows": Kind('row numbers as text, such as "2, 7..9"', _name),
    "transposed": _SWITCH,
    "missing": Kind('"unknown"', lambda value: _only(value, _name(value) == "unknown")),
    "sources": Kind("a dict", _instance(dict)),
    "path": _PATH,
    "file": _PATH,
    "text": Kind("the text of a spec; `load` reads a file", _instance(str)),
    "tables": Kind('a mapping from file names to tables, such as {"a.csv": frame}', _tables),
    "name": Kind("the name of one model", _name),
    "group": Kind("one value of the `per` column", _name),
    "groups": Kind("one or more values of the `per` column", _one_or_more(_name)),
    "line": Kind("a line's number", _whole),
    "lines": Kind("one or more numbers of lines", _one_or_more(_whole)),
    "solver": Kind('the name of a solver, such as "auto"', _instance(str)),
    "time_limit": Kind("a number of seconds, 0 or more, or leave it out", _seconds),
    "executor": Kind(
        "a concurrent.futures.Executor, such as ProcessPoolExecutor(4)",
        lambda value: _only(value, hasattr(value, "submit") and not isinstance(value, type)),
    ),
    "progress": Kind(
        "a function of a task's name, the steps done and their total",
        lambda value: _only(value, callable(value)),
    ),
    "left": _ALTERNATIVE,
    "right": _ALTERNATIVE,
    "operands": _ALTERNATIVE,
    "compared": _ALTERNATIVE,
    "verdict": Kind('a verdict such as ">", or "in"', _instance(str)),
    "weights": Kind("a number for each criterion, in order or by name", _values),
    "skip": Kind("pairs of names, such as [(A, B)]", _pairs_of_names),
    "flags": Kind("the words that follow the query's name", _one_or_more(_instance(str))),
    "alternative": _ALTERNATIVE,
    "on": Kind("the name of a group or a criterion", _name),
    "first": Kind("the name of a criterion", _name),
    "second": Kind("the name of a criterion", _name),
    "top": Kind("a whole number, from 1 up", lambda value: _only(_whole(value), value >= 1)),
    "explain": _SWITCH,
    "ranges": _SWITCH,
    "smooth": _SWITCH,
    "sos1": _SWITCH,
    "format": Kind('the name of a format, such as "lp"', _instance(str)),
    "query": Kind("what `spec.query_at(LINE)` returns", _instance(Query)),
    "answer": Kind("one of the model's answers, such as `model.rank()`", _answer),
}
