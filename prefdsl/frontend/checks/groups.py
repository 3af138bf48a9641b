"""`group` lines, and references to a criterion or a group."""

from collections.abc import Sequence

from lark import Token

from prefdsl.frontend.checks.scope import Scope, declare
from prefdsl.frontend.names import Names, fold, read_name, shown, suggest
from prefdsl.frontend.syntax import GroupNode, Line
from prefdsl.ir import limits
from prefdsl.ir.criteria import CriterionSet
from prefdsl.ir.diagnostics import Diagnostic, Label, Span
from prefdsl.ir.wording import either


def declare_groups(scope: Scope, lines: Sequence[Line[GroupNode]]) -> tuple[CriterionSet, ...]:
    """The criteria and groups form a forest. Its nodes are numbered with the criteria first."""
    if len(lines) > limits.CRITERIA:
        message, span = f"there are more than {limits.CRITERIA} groups", lines[-1].span
        scope.log.add(
            Diagnostic("too-large", message, span, "keep those that a rule or `on` names")
        )
        scope.log.mark_broken("group")
        lines = []
    count = len(scope.criteria)
    taken = {fold(criterion.name): criterion.span for criterion in scope.criteria}
    named = scope.log.each(lambda line: (line, _name(line, taken)), lines, "group")
    names = [*(criterion.name for criterion in scope.criteria), *(name for _, name in named)]
    scope.set_names = Names(names)
    parents: dict[int, int] = {}
    listed_at: dict[int, Span] = {}

    def attach(entry: tuple[int, Line[GroupNode], Token]) -> None:
        group, line, token = entry
        member = _index(scope, line, token)
        if member in parents:
            message = (
                f"{shown(names[member])} is already in the group {shown(names[parents[member]])}"
            )
            hint = "list it once, or its weight would count twice; a group can hold other groups"
            first = Label(listed_at[member], "first listed here")
            raise line.error(token, "two-groups", message, hint, first)
        if member in (above := _lineage(group, parents)):
            circle = above[: above.index(member) + 1]
            message = f"the group {shown(names[member])} holds itself"
            message += f": {' > '.join(names[at] for at in [*circle[::-1], member])}" * (
                group != member
            )
            links = [Label(listed_at[at], f"in {shown(names[parents[at]])}") for at in circle[:-1]]
            raise line.error(token, "group-cycle", message, "remove one link of the circle", *links)
        parents[member], listed_at[member] = group, line.at(token)

    for group, (line, _) in enumerate(named, start=count):
        scope.log.each(attach, [(group, line, token) for token in line.node.members])
    criteria: list[list[int]] = [[] for _ in names]
    members: list[list[str]] = [[] for _ in names]
    for criterion in range(count):
        for node in _lineage(criterion, parents):
            criteria[node].append(criterion)
    for member, group in parents.items():
        members[group].append(names[member])
    spans = [*[None] * count, *(line.span for line, _ in named)]
    scope.sets = tuple(map(CriterionSet, names, map(tuple, criteria), map(tuple, members), spans))
    return scope.sets[count:]


def set_named(scope: Scope, line: Line[object], token: Token) -> CriterionSet:
    return scope.sets[_index(scope, line, token)]


def criterion_named(scope: Scope, line: Line[object], token: Token) -> int:
    index = _index(scope, line, token)
    if index >= len(scope.criteria):
        message = f"{shown(read_name(token))} is a group, which has no units"
        raise line.error(token, "wrong-operands", message, "name one of its criteria")
    return index


def _name(line: Line[GroupNode], taken: dict[str, Span]) -> str:
    return declare(line, line.node.name, taken, "criterion or group")


def _index(scope: Scope, line: Line[object], token: Token) -> int:
    name = read_name(token)
    index = scope.set_names.find(name)
    if index is None:
        hint = suggest(name, scope.set_names.names, "criteria and groups")
        if scope.alternatives.find(name) is not None:
            hint = "that is an alternative, and those are compared with `prefer`"
        elif owners := [each.name for each in scope.criteria if _is_unit(name, each.unit)]:
            hint = f"name the criterion, not its unit: {either(list(map(shown, owners)))}"
        message = f"there is no criterion or group called {shown(name)}"
        raise line.error(token, "unknown-criterion", message, hint)
    return index


def _is_unit(name: str, unit: str) -> bool:
    return bool(unit) and fold(name).removesuffix("s") == fold(unit).removesuffix("s")


def _lineage(node: int, parents: dict[int, int]) -> list[int]:
    """The node, then the groups that hold it, from the inside out."""
    lineage = [node]
    while lineage[-1] in parents:
        lineage.append(parents[lineage[-1]])
    return lineage
