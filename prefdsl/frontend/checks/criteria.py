"""`criterion` lines."""

from collections.abc import Sequence

from prefdsl.frontend.checks.scope import Scope, declare, declare_order
from prefdsl.frontend.names import read_name, shown
from prefdsl.frontend.numerals import exact_number
from prefdsl.frontend.syntax import CriterionNode, Line
from prefdsl.ir import limits
from prefdsl.ir.criteria import Criterion, Direction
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
    direction = Direction[node.direction.upper()]
    levels = declare_order(line, node.levels, "level", "levels") if node.levels else []
    low, high = 0.0, float(max(len(levels) - 1, 0))
    if node.range:
        low, high = (float(exact_number(end, line.at(end))) for end in node.range)
        if low >= high:
            first, last = node.range
            message = f"the range of {shown(name)} must go from low to high"
            hint = f"write {last}..{first}; `decreasing` says that less is better"
            raise line.error(first, "reversed-range", message, hint if low > high else "widen it")
    unit = read_name(node.unit) if node.unit else ""
    return Criterion(name, direction, low, high, line.span, bool(node.range), tuple(levels), unit)
