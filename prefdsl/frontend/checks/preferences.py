"""`prefer` and `assign` statements."""

from collections.abc import Sequence
from typing import Any

from lark import Token

from prefdsl.frontend.checks.choices import add_choices
from prefdsl.frontend.checks.classes import class_range
from prefdsl.frontend.checks.columns import assign_by_column, rank_by_column
from prefdsl.frontend.checks.pair_tables import PairTables
from prefdsl.frontend.checks.profiles import PointPool
from prefdsl.frontend.checks.remarks import remarks_of
from prefdsl.frontend.checks.scope import Scope
from prefdsl.frontend.checks.statement_list import Remarks, StatementList
from prefdsl.frontend.names import read_name, shown
from prefdsl.frontend.syntax import (
    AssignByNode,
    AssignNode,
    ChoicesNode,
    Line,
    PreferByNode,
    PreferNode,
)
from prefdsl.frontend.tables.table import title_key
from prefdsl.ir.points import Points
from prefdsl.ir.statements import Origin, Relation

STATEMENT_NODES = PreferNode, PreferByNode, ChoicesNode, AssignNode, AssignByNode
_RELATIONS = {relation.symbol: int(relation) for relation in Relation}
_NO_REMARKS = Remarks()


def check_preferences(
    scope: Scope, lines: Sequence[Line[Any]], alternatives: Points, pool: PointPool
) -> StatementList:
    statements = StatementList()
    pair_tables = PairTables(scope, pool, statements)

    def check(line: Line[Any]) -> None:
        node = line.node
        statements.remarks = _NO_REMARKS
        if line.remarks:
            is_assigned = isinstance(node, AssignNode | AssignByNode)
            statements.remarks = remarks_of(scope, line, ["ON"] * is_assigned)
        if isinstance(node, PreferNode):
            relations = [_relation(line, token) for token in node.relations]
            if node.source:
                pair_tables.add(line, node.source, relations)
            else:
                if partial := pool.partial_set(line, node.sides):
                    statements.remarks = statements.remarks._replace(on=partial)
                rows = pool.rows(line, node.sides, is_partial=bool(partial))
                _chain(line, rows, relations, statements)
        elif isinstance(node, AssignNode):
            classes = class_range(scope, line, node.classes)
            statements.begin(Origin(line.span))
            for row in pool.rows(line, list(node.operands)):
                statements.add([row], classes=classes)
        elif isinstance(node, ChoicesNode):
            add_choices(scope, line, pool, statements)
        elif isinstance(node, PreferByNode):
            _require_order(scope, line, node.column)
            rank_by_column(scope, line, alternatives, statements)
        else:
            assign_by_column(scope, line, statements)

    scope.log.each(check, lines)
    return statements


def _chain(
    line: Line[PreferNode], rows: list[int], relations: list[int], statements: StatementList
) -> None:
    size = len(rows) // len(line.node.sides)
    statements.begin(Origin(line.span, is_ranking=size == 1 and len(relations) > 1))
    for link, relation in enumerate(relations):
        statements.add(rows[link * size : (link + 2) * size], relation)


def _require_order(scope: Scope, line: Line[object], column: Token) -> None:
    for each in scope.criteria:
        if not each.is_ordered and title_key(each.name) == title_key(read_name(column)):
            message = f"{shown(each.name)} has `categories`, which have no order to rank by"
            hint = "if they have one, declare a direction and `levels`"
            raise line.error(column, "wrong-operands", message, hint)


def _relation(line: Line[object], token: Token) -> int:
    relation = _RELATIONS.get(token.value)
    if relation is None:
        hint = "put the better one first, and use `>`, `>=` or `~`"
        raise line.error(token, "wrong-relation", f"`prefer` does not take `{token}`", hint)
    return relation
