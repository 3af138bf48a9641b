"""Queries made from the arguments of a Python call, checked as those of a spec are."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from numbers import Number
from typing import Any

from prefdsl.api.arguments import wrong_call
from prefdsl.compiler.families.linear import LinearFamily
from prefdsl.compiler.models.base import Model
from prefdsl.frontend.names import Names, shown, suggest
from prefdsl.frontend.points import operands
from prefdsl.frontend.tables.frames import by_label
from prefdsl.frontend.tables.intervals import NOT_GIVEN
from prefdsl.ir.catalog import QUERY_KINDS
from prefdsl.ir.criteria import CriterionSet
from prefdsl.ir.diagnostics import Diagnostic, InputError
from prefdsl.ir.query_rules import NO_CLASSES, query_refusal
from prefdsl.ir.requests import Query, Verdict
from prefdsl.ir.spec import Spec
from prefdsl.ir.wording import counted, listed

Alternative = str | int | Sequence[Any] | Mapping[str, Any]

_VERDICTS = [verdict.value for verdict in Verdict if verdict is not Verdict.UNKNOWN]
_OPERANDS = {
    "none": ((0,), "none"),
    "pair": ((2, 4), "two alternatives, or the four of two differences"),
    "weights": ((1,), "one sequence or mapping of weights"),
    "alternative": ((1,), "one alternative"),
    "criteria": ((2,), "the names of two criteria"),
}


def query(
    model: Model,
    name: str,
    references: Sequence[Alternative] = (),
    flags: Sequence[str] = (),
    on: str | None = None,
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
    if on is not None and not kind.takes_on:
        able = [f"`{other}`" for other, entry in QUERY_KINDS.items() if entry.takes_on]
        raise wrong_call(f"`{name}` takes no `on`", f"only {listed([*able, '`expect`'])} do")
    blank = Query(
        name, declaration.name, declaration.span, flags=frozenset(flags), on=_on(spec, on)
    )
    if kind.operands == "weights":
        return replace(blank, weights=_weights(model, references[0]))
    if kind.operands == "criteria":
        return replace(blank, criteria=_two_criteria(spec, references))
    if kind.operands == "pair" and kind.takes_on:
        return _comparing(spec, blank, references)
    return replace(blank, operands=operands(spec, *references)) if references else blank


def _on(spec: Spec, name: str | None) -> CriterionSet | None:
    sets = [CriterionSet(each.name, (at,)) for at, each in enumerate(spec.criteria)]
    sets += spec.criterion_groups
    return None if name is None else sets[_index(name, [each.name for each in sets])]


def _two_criteria(spec: Spec, references: Sequence[Alternative]) -> tuple[int, ...]:
    criteria = tuple(
        _index(str(name), [each.name for each in spec.criteria]) for name in references
    )
    if len(set(criteria)) < len(criteria):
        raise wrong_call("the two criteria are the same", "give two different ones")
    return criteria


def _index(name: str, names: list[str]) -> int:
    if (index := Names(names).find(name)) is None:
        message, hint = f"there is no criterion called {shown(name)}", suggest(name, names, "names")
        raise InputError(Diagnostic("unknown-criterion", message, hint=hint))
    return index


def _comparing(spec: Spec, blank: Query, references: Sequence[Alternative]) -> Query:
    """Profiles that all name the same few criteria are compared with all else equal."""
    names = [each.name for each in spec.criteria]
    given = [by_label(reference, names) or {} for reference in references]
    find = Names(names).find
    named = {frozenset(find(str(key)) for key in profile) for profile in given}
    criteria = tuple(at for at in range(len(names)) if all(at in each for each in named))
    if named != {frozenset(criteria)} or len(criteria) in (0, len(names)):
        return replace(blank, operands=operands(spec, *references))
    if blank.on:
        raise wrong_call("these profiles already name the criteria that count", "leave `on` out")
    rest = {name: NOT_GIVEN for at, name in enumerate(names) if at not in criteria}
    points, on = operands(spec, *({**own, **rest} for own in given)), CriterionSet("", criteria)
    unnamed = replace(points, names=())
    labels = tuple(unnamed.label(row, spec.criteria, on) for row in range(len(points)))
    return replace(blank, operands=replace(points, names=labels), on=on)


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


def expected_place(model: Model, alternative: Alternative, top: int, on: str | None) -> Query:
    best = replace(query(model, "best"), kind="expect", on=_on(model.spec, on))
    return replace(best, operands=operands(model.spec, alternative), expected_top=top)


def expectation(
    model: Model, left: Alternative, verdict: str, right: Alternative, on: str | None
) -> Query:
    spec, declaration = model.spec, model.declaration
    blank = Query("expect", declaration.name, declaration.span, on=_on(spec, on))
    if verdict in _VERDICTS:
        return replace(_comparing(spec, blank, (left, right)), expected_verdict=Verdict(verdict))
    if verdict != "in":
        raise wrong_call(f"`{verdict}` is no verdict", f"use one of {' '.join(_VERDICTS)}, or `in`")
    if blank.on:
        raise wrong_call("a class rests on all the criteria", "leave `on` out")
    if not spec.classes:
        raise InputError(NO_CLASSES)
    ends = [str(right)] if str(right) in spec.classes else str(right).split("..", 1)
    indices = [spec.classes.index(end) for end in ends if end in spec.classes]
    if len(indices) < len(ends) or indices[0] > indices[-1]:
        hint = f"the classes are {' < '.join(spec.classes)}"
        raise wrong_call(f"`{right}` is no class or range of classes", hint)
    return replace(blank, operands=operands(spec, left), expected_classes=(indices[0], indices[-1]))
