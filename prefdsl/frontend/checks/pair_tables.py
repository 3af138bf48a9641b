"""`prefer X > Y from "FILE"`: a statement for each row."""

import numpy as np
from lark import Token

from prefdsl.frontend.checks.profiles import PointPool
from prefdsl.frontend.checks.row_filters import Clauses, held_rows
from prefdsl.frontend.checks.scope import Scope
from prefdsl.frontend.checks.sources import clauses_of, column_named, source_table
from prefdsl.frontend.checks.statement_list import StatementList
from prefdsl.frontend.names import read_name, shown, suggest
from prefdsl.frontend.syntax import Line, PreferNode, Source, operands_of
from prefdsl.frontend.tables.choice_layout import labels_in
from prefdsl.frontend.tables.levels import indices
from prefdsl.frontend.tables.table import Table, title_key
from prefdsl.frontend.tables.values import points_in
from prefdsl.ir.arrays import Ints
from prefdsl.ir.statements import NONE, Origin


class PairTables:
    def __init__(self, scope: Scope, pool: PointPool, statements: StatementList) -> None:
        self._scope, self._pool, self._statements = scope, pool, statements

    def add(self, line: Line[PreferNode], source: Source, relations: list[int]) -> None:
        tokens = _column_tokens(line)
        clauses = clauses_of(line, source, "PER")
        names = [read_name(token) for token in tokens]
        wanted = [title for name in names for title in (name, *self._prefixed(name))]
        table = source_table(self._scope, line, source.path, clauses, wanted)
        group = people_in(line, table, clauses, self._statements)
        is_held = held_rows(self._scope, line, table, clauses)
        points = self._scope.log.each(lambda token: self._points(line, table, token), tokens)
        if len(points) < len(tokens):
            return
        size = len(tokens) // len(line.node.sides)
        self._statements.begin(Origin(line.span, table.file))
        for link, relation in enumerate(relations):
            linked = points[link * size : (link + 2) * size]
            self._statements.add(
                linked, relation, table_line=table.lines, group=group, is_held=is_held
            )

    def _prefixed(self, prefix: str) -> list[str]:
        return [f"{prefix}_{criterion.name}" for criterion in self._scope.criteria]

    def _points(self, line: Line[object], table: Table, token: Token) -> Ints:
        name, known = read_name(token), self._scope.alternatives
        titles = self._prefixed(name)
        present = [table.find(title) is not None for title in titles]
        column = table.find(name)
        if column is not None and not (present and all(present)) and (known or not any(present)):
            wording = ("unknown-alternative", "an alternative", "alternatives")
            return indices(table, column, known.find, known.names, wording)
        if titles and not any(present):
            message = f"the table has no column {shown(name)}, and none like {shown(titles[0])}"
            prefixes = [title.rpartition("_")[0] or title for title in table.header if title]
            hint = suggest(name, list(dict.fromkeys(prefixes)), "columns and prefixes")
            raise line.error(token, "missing-column", message, hint)
        columns = table.require(*((title, line.at(token)) for title in titles))
        start = self._pool.add_block(points_in(table, self._scope.criteria, columns))
        return start + np.arange(len(table))


def people_in(
    line: Line[object], table: Table, clauses: Clauses, statements: StatementList
) -> Ints:
    """Each row's group under `per`; else NONE."""
    if "PER" not in clauses:
        return np.full(len(table), NONE)
    token = clauses["PER"][0]
    name = read_name(token)
    statements.per = statements.per or name
    if title_key(statements.per) != title_key(name):
        message = f"the answers are already split by {shown(statements.per)}"
        raise line.error(token, "misplaced-clause", message, "use one `per` column in a spec")
    if statements.remarks.by is not None:
        message = "both `per` and `by` say whose these statements are"
        raise line.error(token, "misplaced-clause", message, "remove one of them")
    people = labels_in(table, column_named(line, table, token), "group")
    return statements.group_numbers(people.texts)[people.of_row]


def _column_tokens(line: Line[PreferNode]) -> list[Token]:
    sides = [operands_of(side) for side in line.node.sides]
    if len(set(map(len, sides))) > 1:
        message = "a difference is compared with a single column"
        raise line.error(None, "mixed-sides", message, "a name with a hyphen needs double quotes")
    tokens = []
    for operand in (operand for side in sides for operand in side):
        if not isinstance(operand, Token) or operand.type != "NAME":
            message = "with `from`, each side names columns of the table"
            raise line.error(operand, "wrong-operands", message, "replace the profile by a name")
        tokens.append(operand)
    return tokens
