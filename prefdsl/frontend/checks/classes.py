"""`classes`, and references to them."""

from collections.abc import Sequence

from lark import Token

from prefdsl.frontend.checks.scope import Scope, declare_order, look_up
from prefdsl.frontend.names import Names
from prefdsl.frontend.syntax import ClassesNode, Line
from prefdsl.ir.diagnostics import Label
from prefdsl.ir.query_rules import NO_CLASSES


def declare_classes(scope: Scope, lines: Sequence[Line[ClassesNode]]) -> None:
    def declare(line: Line[ClassesNode]) -> None:
        if line is not lines[0]:
            first = Label(lines[0].span, "first declared here")
            message = "the classes are already declared"
            raise line.error(None, "duplicate-name", message, "list them all in one line", first)
        scope.classes = Names(declare_order(line, line.node.names, "class", "classes"))
        scope.class_spans = [line.at(token) for token in line.node.names]

    scope.log.each(declare, lines, "classes")


def require_classes(scope: Scope, line: Line[object]) -> None:
    if not scope.classes:
        raise line.error(None, NO_CLASSES.code, NO_CLASSES.message, NO_CLASSES.hint)


def class_range(scope: Scope, line: Line[object], ends: list[Token]) -> tuple[int, int]:
    require_classes(scope, line)
    low, high = (look_up(line, end, scope.classes, "class", "classes") for end in ends)
    if low > high:
        message = "a range of classes must go from the worse to the better"
        raise line.error(ends[0], "reversed-range", message, f"write {ends[1]}..{ends[0]}")
    return low, high
