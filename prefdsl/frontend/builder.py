"""The syntax tree of a spec, put together from Python objects and checked as a parsed one is.

Each argument stands for a file, such as `<pairs>`, whose lines are its entries from 1. So errors
and reasons point at the caller's own data.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from lark import Token

from prefdsl.frontend import syntax
from prefdsl.frontend.checks.scope import Scope
from prefdsl.frontend.checks.spec import check_spec
from prefdsl.frontend.files import Files, plain_lines
from prefdsl.frontend.loader import Checked
from prefdsl.frontend.names import quoted
from prefdsl.frontend.parser import parse
from prefdsl.frontend.tables.cells import cell_text
from prefdsl.frontend.tables.frames import whole_table
from prefdsl.frontend.tables.row_names import name_column
from prefdsl.frontend.tables.table import Table
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span
from prefdsl.ir.wording import counted

_SIDES = "better", "worse"
_RULES = syntax.WeightNode, syntax.TradeoffNode, syntax.RequireNode


class SpecBuilder:
    def __init__(self, criteria: Mapping[str, Mapping[str, Any]]) -> None:
        """Each criterion has the parts that `from_arrays` lists."""
        self._criteria = list(criteria)
        self._lines: list[syntax.Line[Any]] = []
        self._tables: dict[str, Table] = {}
        for line, (name, parts) in enumerate(criteria.items(), start=1):
            self._add("<criteria>", _criterion(name, parts, line), line)

    def add_groups(self, groups: Mapping[str, Sequence[object]]) -> None:
        for line, (name, members) in enumerate(groups.items(), start=1):
            node = syntax.GroupNode(_name(name, line), [_name(each, line) for each in members])
            self._add("<criterion_groups>", node, line)

    def add_rules(self, rules: Sequence[str]) -> None:
        """Each is a line as a spec has it."""
        lines, errors, _ = parse(plain_lines("\n".join(rules)), "<rules>")
        if errors:
            raise InputError(*errors)
        for line in lines:
            if not isinstance(line.node, _RULES):
                hint = "`rules` takes `weight`, `tradeoff` and `require` lines"
                raise line.error(None, "usage", f"`{line.keyword}` starts no rule", hint)
        self._lines += lines

    def add_alternatives(
        self, frame: Any, names: Any, ranks: Any, assigned: Any, *, gaps_are_unknown: bool
    ) -> None:
        """The last three are None, or have an entry for each row."""
        table = whole_table(frame, "<alternatives>", self._criteria)
        given = {"<names>": names, "<ranks>": ranks, "<assigned>": assigned}
        if names is None:
            used = [found for name in self._criteria if (found := table.find(name)) is not None]
            column = name_column(table, used)
            column = table.find("name") if column is None else column
            is_named = column is not None and column not in used
            given["<names>"] = table.texts(column or 0) if is_named else np.arange(len(table))
        self._tables[table.file] = _with_columns(table, given)
        source = _source(table.file, "NAMED", "<names>")
        source.clauses.extend([[Token("MISSING", "missing")]] * gaps_are_unknown)
        self._add(table.file, syntax.AlternativesNode(source))
        if ranks is not None:
            self._add("<ranks>", syntax.PreferByNode(_word("lowest"), _name("<ranks>")))
        if assigned is not None:
            self._add("<assigned>", syntax.AssignByNode(_name("<assigned>")))

    def add_classes(self, names: Sequence[object]) -> None:
        tokens = [_name(name, line) for line, name in enumerate(names, start=1)]
        self._add("<classes>", syntax.ClassesNode(tokens))

    def add_pairs(self, pairs: np.ndarray[Any, Any], relations: Any, groups: Any) -> None:
        """Of shape (count, 2) for names, or (count, 2, criteria) for values."""
        sides = {_SIDES[side]: pairs[:, side] for side in (0, 1)}
        if pairs.ndim == 3:
            sides = {
                f"{side}_{name}": cells
                for side, values in sides.items()
                for name, cells in zip(self._criteria, values.T, strict=True)
            }
        relations = [relations] * len(pairs) if isinstance(relations, str) else relations
        given = {"<groups>": groups, "<relations>": relations}
        table = _with_columns(whole_table(sides, "<pairs>", ()), given)
        rows_of: dict[str, list[int]] = {}
        for row, relation in enumerate(table.texts(len(table.header) - 1)):
            rows_of.setdefault(relation, []).append(row)
        for relation, rows in rows_of.items():
            name, line = f"<pairs {len(self._tables)}>", rows[0] + 1
            self._tables[name] = table.take(rows)
            source = _source(name, "PER", None if groups is None else "<groups>")
            node = syntax.PreferNode([*map(_name, _SIDES)], [_word(relation, line)], source)
            self._add("<relations>", node, line)

    def add_model(self, kind: str, options: Mapping[str, Any]) -> None:
        """An option of one criterion is keyed `criterion.option`."""
        nodes = []
        for line, (key, value) in enumerate(options.items(), start=1):
            criterion, dot, name = key.rpartition(".")
            is_list = isinstance(value, list | tuple) or np.ndim(value) > 0
            given = [_word(item, line) for item in value] if is_list else _word(value, line)
            owner = _name(criterion, line) if dot else None
            nodes.append(syntax.Option(owner, _name(name, line), given))
        self._add("<model>", syntax.ModelNode(_name(kind), _name(kind), nodes))

    def check(self) -> Checked:
        scope = Scope(Files(), self._tables)
        spec = check_spec(scope, self._lines, "<arrays>")
        files = list(dict.fromkeys(line.file for line in self._lines))
        return Checked(spec, scope.log.in_order(files), {}, scope)

    def _add(self, file: str, node: object, number: int = 1) -> None:
        place = Token("END", "", line=number)
        self._lines.append(syntax.Line(place, node, place))
        self._lines[-1].file = file


def _criterion(name: str, parts: Mapping[str, Any], line: int) -> syntax.CriterionNode:
    way = next((key for key in ("near", "categories") if key in parts), parts.get("direction"))
    curvature, target = (
        _word(parts[key], line) if key in parts else None for key in ("curvature", "near")
    )
    return syntax.CriterionNode(
        _name(name, line),
        _word(way, line),
        [_word(end, line) for end in parts.get("range", ())],
        [_name(level, line) for level in parts.get("levels", parts.get("categories", ()))],
        _name(parts["unit"], line) if "unit" in parts else None,
        curvature,
        target,
    )


def _name(name: object, line: int = 1) -> Token:
    return Token("NAME", quoted(cell_text(name)), line=line)


def _word(value: object, line: int = 1) -> Token:
    """A number or a keyword, which a spec would not put in quotes."""
    return Token("NAME", cell_text(value) or repr(value), line=line)


def _source(table: str, clause: str, column: str | None) -> syntax.Source:
    return syntax.Source(_name(table), [[Token(clause, clause), _name(column)]] if column else [])


def _with_columns(table: Table, given: Mapping[str, Any]) -> Table:
    """Each further column is titled by the file that it stands for. None adds no column."""
    added = {file: cells for file, cells in given.items() if cells is not None}
    columns = [whole_table({file: cells}, file, ()).columns[0] for file, cells in added.items()]
    for file, cells in zip(added, columns, strict=True):
        if len(cells) != len(table):
            has, needs = counted(len(cells), "entry", "entries"), counted(len(table), "row")
            message = f"`{file.strip('<>')}` has {has}, for {needs} of `{table.file.strip('<>')}`"
            raise InputError(Diagnostic("not-a-table", message, Span(file), "give one for each"))
    width, files = len(table.header), list(added)

    def locate(line: int, column: int) -> Span:
        return table.locate(line, column) if column < width else Span(files[column - width], line)

    header, cells_by_column = [*table.header, *files], [*table.columns, *columns]
    return Table(table.file, header, cells_by_column, table.lines, locate)
