"""Queries made from the arguments of a Python call, checked as those of a spec are."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from numbers import Number
from typing import Any

from prefdsl.api.arguments import wrong_call
from prefdsl.compiler.families.linear import LinearFamily
from prefdsl.compiler.models.base import Model
from prefdsl.frontend.points import operands
from prefdsl.frontend.tables.frames import by_label
from prefdsl.ir.catalog import QUERY_KINDS
from prefdsl.ir.diagnostics import InputError
from prefdsl.ir.query_rules import NO_CLASSES, query_refusal
from prefdsl.ir.requests import Query, Verdict
from prefdsl.ir.wording import counted, listed

Alternative = str | int | Sequence[Any] | Mapping[str, Any]

_VERDICTS = [verdict.value for verdict in Verdict if verdict is not Verdict.UNKNOWN]
_OPERANDS = {
    "none": ((0,), "none"),
    "pair": ((2, 4), "two alternatives, or the four of two differences"),
    "weights": ((1,), "one sequence or mapping of weights"),
}


def query(
    model: Model, name: str, references: Sequence[Alternative] = (), flags: Sequence[str] = ()
) -> Query:
    spec, declaration = model.spec, model.declaration
    kind = QUERY_KINDS.get(name)
    if kind is None:
        raise wrong_call(f"there is no query `{name}`", f"the queries are {listed([*QUERY_KINDS])}")
    if refusal := query_refusal(name, declaration.kind, len(spec.points.names), len(spec.classes)):
        raise InputError(refusal)
    counts, takes = _OPERANDS[kind.operands]
    if len(references) not in counts:
        message = f"`{name}` does not take {counted(len(references), 'operand')}"
        raise wrong_call(message, f"give {takes}")
    if unknown := sorted(set(flags) - set(kind.flags)):
        raise wrong_call(f"`{name}` takes no `{unknown[0]}`", "leave it out")
    blank = Query(name, declaration.name, declaration.span, flags=frozenset(flags))
    if kind.operands == "weights":
        return replace(blank, weights=_weights(model, references[0]))
    return replace(blank, operands=operands(spec, *references)) if references else blank


def _weights(model: Model, weights: Any) -> tuple[Fraction, ...]:
    names = LinearFamily(model.spec.criteria).declared_names
    hint = f"give one finite number for each of {listed(names)}"
    weights = by_label(weights, names) or weights
    is_misnamed = isinstance(weights, Mapping) and set(weights) != set(names)
    if is_misnamed or isinstance(weights, str | Number) or len(weights) != len(names):
        raise wrong_call("the weights do not match the criteria", hint)
    values = [weights[name] for name in names] if isinstance(weights, Mapping) else weights
    try:
        # Through text, so that 0.1 is one tenth, as it is in a spec.
        return tuple(Fraction(str(value)) for value in values)
    except (ValueError, ZeroDivisionError):
        raise wrong_call("a weight is no finite number", hint) from None


def question(model: Model, skip: Iterable[tuple[str, str]]) -> Query:
    pairs = (operands(model.spec, left, right).names for left, right in skip)
    return replace(query(model, "question"), skipped=tuple((left, right) for left, right in pairs))


def expectation(model: Model, left: Alternative, verdict: str, right: Alternative) -> Query:
    spec, declaration = model.spec, model.declaration
    blank = Query("expect", declaration.name, declaration.span)
    if verdict in _VERDICTS:
        return replace(
            blank, operands=operands(spec, left, right), expected_verdict=Verdict(verdict)
        )
    if verdict != "in":
        raise wrong_call(f"`{verdict}` is no verdict", f"use one of {' '.join(_VERDICTS)}, or `in`")
    if not spec.classes:
        raise InputError(NO_CLASSES)
    ends = [str(right)] if str(right) in spec.classes else str(right).split("..", 1)
    indices = [spec.classes.index(end) for end in ends if end in spec.classes]
    if len(indices) < len(ends) or indices[0] > indices[-1]:
        hint = f"the classes are {' < '.join(spec.classes)}"
        raise wrong_call(f"`{right}` is no class or range of classes", hint)
    return replace(blank, operands=operands(spec, left), expected_classes=(indices[0], indices[-1]))
