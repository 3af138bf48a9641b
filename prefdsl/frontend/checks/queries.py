"""`query` and `expect` lines."""

import contextlib
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from lark import Token

from prefdsl.frontend.checks.classes import class_range
from prefdsl.frontend.checks.profiles import PointPool
from prefdsl.frontend.checks.scope import Scope, look_up
from prefdsl.frontend.checks.weights import weights_of
from prefdsl.frontend.names import Names, read_name, shown, write_name
from prefdsl.frontend.syntax import ExpectNode, Line, QueryNode
from prefdsl.ir import limits
from prefdsl.ir.catalog import QUERY_KINDS
from prefdsl.ir.criteria import Points, joined
from prefdsl.ir.diagnostics import InputError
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
    names = tuple(points.label(row, scope.criteria) for row in rows)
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
    weights: tuple[Fraction, ...] = ()
    flags: frozenset[str] = frozenset()
    if kind.operands == "pair":
        if len(node.sides) != 2:
            hint = f"write `query {name} A, B`, or `query {name} A - B, C - D`"
            raise line.error(node.kind, "wrong-operands", f"`{name}` takes two alternatives", hint)
        rows = pool.rows(line, node.sides)
    elif kind.operands == "weights":
        weights = weights_of(line, scope.criteria)
    else:
        flags = _flags(line, name)
    model = _model(scope, line, node.model)
    sizes = len(scope.alternatives), len(scope.classes)
    if refusal := query_refusal(name, scope.model_kinds[model], *sizes):
        raise line.error(node.kind, refusal.code, refusal.message, refusal.hint)
    fields = {"kind": name, "model": scope.models.names[model], "span": line.span}
    return fields | {"weights": weights, "flags": flags}, rows


def _expectation(scope: Scope, line: Line[ExpectNode], pool: PointPool) -> Draft:
    node = line.node
    rows = pool.rows(line, node.sides)
    fields: dict[str, Any] = {"kind": "expect", "span": line.span}
    if isinstance(node.outcome, Token):
        fields["expected_verdict"] = Verdict(str(node.outcome))
    else:
        fields["expected_classes"] = class_range(scope, line, node.outcome)
    return fields | {"model": scope.models.names[_model(scope, line, node.model)]}, rows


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
