"""`query` and `expect` lines."""

import contextlib
from collections.abc import Sequence
from typing import Any

from lark import Token

from prefdsl.frontend.checks.classes import class_range
from prefdsl.frontend.checks.groups import criterion_named
from prefdsl.frontend.checks.profiles import PointPool
from prefdsl.frontend.checks.remarks import remarks_of
from prefdsl.frontend.checks.scope import Scope, look_up
from prefdsl.frontend.checks.weights import weights_of
from prefdsl.frontend.names import Names, read_name, shown, write_name
from prefdsl.frontend.numerals import exact_number
from prefdsl.frontend.syntax import Difference, ExpectNode, Line, QueryNode
from prefdsl.ir import limits
from prefdsl.ir.catalog import QUERY_KINDS
from prefdsl.ir.diagnostics import InputError
from prefdsl.ir.points import Points, joined
from prefdsl.ir.query_rules import judges_every_pair, query_refusal
from prefdsl.ir.requests import Query, Verdict
from prefdsl.ir.wording import either

_KINDS = Names(QUERY_KINDS)

Draft = tuple[dict[str, Any], list[int]]
"""A query's fields, and the rows of its operands, whose values are read later and all at once."""


def check_queries(
    scope: Scope, lines: Sequence[Line[Any]], alternatives: Points
) -> tuple[Query, ...]:
    pool = PointPool(scope)

    def check(line: Line[Any]) -> Draft:
        return (_query if isinstance(line.node, QueryNode) else _expectation)(scope, line, pool)

    drafts = scope.log.each(check, lines)
    blocks = pool.blocks()
    if scope.log.failed:
        return ()
    points = joined([alternatives, *blocks], len(scope.criteria), alternatives.names)
    rows = [row for _, operand_rows in drafts for row in operand_rows]
    names = tuple(points.label(row, scope.criteria, f["on"]) for f, own in drafts for row in own)
    operands = points.take(rows)
    queries, start = [], 0
    for fields, operand_rows in drafts:
        own = slice(start, start := start + len(operand_rows))
        queries.append(
            Query(**fields, operands=operands.take(own, names[own]) if operand_rows else None)
        )
    return tuple(queries)


def most_alternatives(scope: Scope, lines: Sequence[Line[QueryNode]]) -> int | None:
    """How many alternatives these queries can take; None if any number will do."""
    for line in lines:
        with contextlib.suppress(InputError):  # `check_queries` reports it.
            model_kind = scope.model_kinds[_model(scope, line, line.node.model)]
            if judges_every_pair(_kind(line), model_kind):
                return limits.PAIRED_ALTERNATIVES
    return None


def _kind(line: Line[QueryNode]) -> str:
    return _KINDS.names[look_up(line, line.node.kind, _KINDS, "query", "queries")]


def _query(scope: Scope, line: Line[QueryNode], pool: PointPool) -> Draft:
    node = line.node
    name = _kind(line)
    kind = QUERY_KINDS[name]
    rows: list[int] = []
    on = remarks_of(scope, line, [] if kind.takes_on else ["ON"]).on
    fields: dict[str, Any] = {"kind": name, "span": line.span, "on": on}
    if kind.operands == "pair":
        if len(node.sides) != 2:
            hint = f"write `query {name} A, B`, or `query {name} A - B, C - D`"
            raise line.error(node.kind, "wrong-operands", f"`{name}` takes two alternatives", hint)
        partial = pool.partial_set(line, node.sides) if kind.takes_on else None
        rows, fields["on"] = pool.rows(line, node.sides, is_partial=bool(partial)), partial or on
    elif kind.operands == "alternative":
        if len(node.sides) != 1 or isinstance(node.sides[0], Difference):
            hint = f"write `query {name} A`; a name with a hyphen needs double quotes"
            raise line.error(node.kind, "wrong-operands", f"`{name}` takes one alternative", hint)
        rows = pool.rows(line, node.sides)
    elif kind.operands == "criteria":
        fields["criteria"] = _two_criteria(scope, line, name)
    elif kind.operands == "weights":
        fields["weights"] = weights_of(line, scope.criteria)
    else:
        fields["flags"] = _flags(line, name)
    model = _model(scope, line, node.model)
    sizes = len(scope.alternatives), len(scope.classes)
    if refusal := query_refusal(name, scope.model_kinds[model], *sizes):
        raise line.error(node.kind, refusal.code, refusal.message, refusal.hint)
    return fields | {"model": scope.models.names[model]}, rows


def _expectation(scope: Scope, line: Line[ExpectNode], pool: PointPool) -> Draft:
    node, outcome = line.node, line.node.outcome
    on = remarks_of(scope, line, ["ON"] * isinstance(outcome, list)).on
    partial = pool.partial_set(line, node.sides) if len(node.sides) == 2 else None
    rows = pool.rows(line, node.sides, is_partial=bool(partial))
    fields: dict[str, Any] = {"kind": "expect", "span": line.span, "on": partial or on}
    if isinstance(outcome, list):
        fields["expected_classes"] = class_range(scope, line, outcome)
    elif outcome.type == "RELATION":
        fields["expected_verdict"] = Verdict(str(outcome))
    else:
        fields["expected_top"] = _places(scope, line, outcome)
    return fields | {"model": scope.models.names[_model(scope, line, node.model)]}, rows


def _places(scope: Scope, line: Line[object], token: Token) -> int:
    """How many of the first places `best` or `top K` stands for."""
    if not scope.alternatives:
        message = "a place is among alternatives, and the spec has none"
        raise line.error(token, "no-alternatives", message, "list them: alternatives { ... }")
    places = 1 if token.type == "BEST" else exact_number(token, line.at(token))
    if places < 1 or places != int(places):
        message = "`top` takes a whole number, from 1 up"
        raise line.error(token, "wrong-operands", message, "for example: expect A in top 3")
    return int(places)


def _two_criteria(scope: Scope, line: Line[QueryNode], name: str) -> tuple[int, ...]:
    sides = line.node.sides
    tokens = [side for side in sides if isinstance(side, Token) and side.type == "NAME"]
    criteria = tuple(criterion_named(scope, line, token) for token in tokens)
    if not len(sides) == len(set(criteria)) == 2:
        message, hint = f"`{name}` takes two different criteria", f"write `query {name} time, cost`"
        raise line.error(line.node.kind, "wrong-operands", message, hint)
    return criteria


def _flags(line: Line[QueryNode], name: str) -> frozenset[str]:
    allowed = QUERY_KINDS[name].flags
    flags = set()
    for side in line.node.sides:
        word = read_name(side).lower() if isinstance(side, Token) else ""
        if word not in allowed:
            forms = [f"`{form}`" for form in (*allowed, "using MODEL")]
            message = f"`{name}` does not take {shown(word) if word else 'operands'}"
            raise line.error(side, "wrong-operands", message, f"only {either(forms)} can follow it")
        flags.add(word)
    return frozenset(flags)


def _model(scope: Scope, line: Line[object], using: Token | None) -> int:
    if not scope.models:
        hint = "declare one, for example: model m = rescale"
        raise line.error(None, "no-model", "there is no model to answer this", hint)
    if using is not None:
        return look_up(line, using, scope.models, "model", "models")
    if len(scope.models) > 1:
        hint = "add " + either([f"`using {write_name(name)}`" for name in scope.models.names[:5]])
        raise line.error(None, "which-model", "the spec has several models", hint)
    return 0
