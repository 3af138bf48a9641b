"""`criterion` lines."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from lark import Token

from prefdsl.frontend.checks.scope import Scope, declare, declare_order
from prefdsl.frontend.names import read_name, shown
from prefdsl.frontend.numerals import exact_number
from prefdsl.frontend.syntax import CriterionNode, Line
from prefdsl.ir import limits
from prefdsl.ir.criteria import Criterion, Curvature, Direction
from prefdsl.ir.diagnostics import Diagnostic, Span


def declare_criteria(scope: Scope, lines: Sequence[Line[CriterionNode]], file: str) -> None:
    if len(lines) > limits.CRITERIA:
        message = f"there are more than {limits.CRITERIA} criteria"
        span = lines[limits.CRITERIA].span
        scope.log.add(Diagnostic("too-large", message, span, "keep those that matter"))
        scope.log.mark_broken("criterion")
        return
    if not lines:
        hint = "declare one for each thing that matters: criterion price decreasing"
        scope.log.add(Diagnostic("no-criteria", "the spec has no criteria", Span(file, 1, 1), hint))
        scope.log.mark_broken("criterion")
    declared: dict[str, Span] = {}
    criteria = scope.log.each(lambda line: _criterion(line, declared), lines, "criterion")
    scope.criteria = tuple(criteria)


def _criterion(line: Line[CriterionNode], declared: dict[str, Span]) -> Criterion:
    node = line.node
    name = declare(line, node.name, declared, "criterion")
    is_ordered = node.direction.lower() != "categories"
    direction = Direction.__members__.get(node.direction.upper(), Direction.FREE)
    if not is_ordered and len(node.levels) < 2:
        hint = "list them with commas: categories cloud, hybrid, local"
        raise line.error(node.direction, "too-few", "there must be at least two categories", hint)
    words = ("level", "levels") if is_ordered else ("category", "categories")
    levels = declare_order(line, node.levels, *words) if node.levels else []
    low, high = 0.0, float(max(len(levels) - 1, 0))
    if node.range:
        low, high = (float(exact_number(end, line.at(end))) for end in node.range)
        if low >= high:
            first, last = node.range
            message = f"the range of {shown(name)} must go from low to high"
            hint = f"write {last}..{first}; `decreasing` says that less is better"
            raise line.error(first, "reversed-range", message, hint if low > high else "widen it")
    unit = read_name(node.unit) if node.unit else ""
    plain = Criterion(name, direction, low, high, line.span, bool(node.range), tuple(levels), unit)
    if node.target:
        return _near(line, plain, node.target)
    return replace(plain, curvature=_curvature(line, plain), is_ordered=is_ordered)


def _near(line: Line[CriterionNode], criterion: Criterion, token: Token) -> Criterion:
    target = float(exact_number(token, line.at(token)))
    if criterion.levels:
        message, hint = "levels have no distances for `near` to go by", "use `free`, or numbers"
        raise line.error(line.node.direction, "misplaced-clause", message, hint)
    if criterion.declared_range and not criterion.low <= target <= criterion.high:
        message = f"the best value, {token}, is outside the range {criterion.show_range()}"
        raise line.error(token, "out-of-range", message, "correct the value, or widen the range")
    return criterion.near_to(Decimal(token))


def _curvature(line: Line[CriterionNode], criterion: Criterion) -> Curvature:
    word = line.node.curvature
    if word is None:
        return Curvature.ANY
    if not criterion.direction:
        hint = "write `increasing` or `decreasing`, or `near` and the best value"
        raise line.error(word, "misplaced-clause", f"`{word}` needs a direction", hint)
    return Curvature(word.lower())
