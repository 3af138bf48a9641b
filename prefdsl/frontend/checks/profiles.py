"""Operands as row numbers. Typed profiles are gathered and then read like the rows of a table."""

import re

import numpy as np
from lark import Token

from prefdsl.frontend.checks.scope import Scope, look_up
from prefdsl.frontend.names import Names, quoted, read_name, shown
from prefdsl.frontend.syntax import (
    Difference,
    Line,
    Operand,
    PreferNode,
    Profile,
    Side,
    operands_of,
)
from prefdsl.frontend.tables.intervals import NOT_GIVEN
from prefdsl.frontend.tables.table import Table
from prefdsl.frontend.tables.values import points_in
from prefdsl.ir.criteria import CriterionSet
from prefdsl.ir.diagnostics import InputError, Span
from prefdsl.ir.points import Points
from prefdsl.ir.wording import counted

_LEFT_OUT = Token("NAME", NOT_GIVEN)


class PointPool:
    """Numbers its points from where the alternatives end."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._criteria = Names(criterion.name for criterion in scope.criteria)
        self._width = len(scope.criteria)
        self._count = len(scope.alternatives)
        self._blocks: list[Points] = []
        self._cells: list[str] = []
        self._written: list[tuple[Line[object], Token | list[Token]]] = []

    def row(self, line: Line[object], operand: Operand, *, is_partial: bool) -> int:
        written: Token | list[Token]
        if isinstance(operand, Profile):
            written = values_in_order(line, operand, self._criteria, is_partial=is_partial)
            cells = list(map(read_name, written))
        elif operand.type == "NUMBERS":
            written, cells = operand, operand[1:-1].replace(" ", "").split(",")
        else:
            return self._alternative(line, operand)
        if len(cells) != self._width:
            raise self._wrong_length(line, operand, len(cells))
        self._cells += cells
        self._written.append((line, written))
        self._count += 1
        return self._count - 1

    def partial_set(self, line: Line[object], sides: list[Side]) -> CriterionSet | None:
        """The criteria that all these profiles name, if they leave some out: all else is equal."""
        first = operands_of(sides[0])[0]
        if not isinstance(first, Profile) or len(first.keys) >= self._width:
            return None
        named = {self._named(operand) for side in sides for operand in operands_of(side)}
        if len(named) > 1 or not (criteria := named.pop()):
            return None
        for keyword, _ in line.remarks:
            if keyword.type == "ON":
                message = "these profiles already name the criteria that count"
                raise line.error(keyword, "misplaced-clause", message, "remove `on`")
        return CriterionSet("", criteria)

    def rows(self, line: Line[object], sides: list[Side], *, is_partial: bool = False) -> list[int]:
        """The rows of every side's operands. The sides are all differences, or none is."""
        if Difference not in map(type, sides):
            operands = [operand for operand in sides if not isinstance(operand, Difference)]
        else:
            self._check_differences(line, sides)
            operands = [operand for side in sides for operand in operands_of(side)]
        try:
            return [self.row(line, each, is_partial=is_partial) for each in operands]
        except InputError:
            self._scope.log.each(lambda each: self.row(line, each, is_partial=is_partial), operands)
            raise

    def add_block(self, points: Points) -> int:
        """Returns the number of the block's first row."""
        self._read_profiles()
        self._blocks.append(points)
        self._count += len(points)
        return self._count - len(points)

    def blocks(self) -> list[Points]:
        self._read_profiles()
        return self._blocks

    def _named(self, operand: Operand) -> tuple[int, ...]:
        """The criteria that it names. `row` reports the names that are wrong."""
        keys = filter(None, operand.keys) if isinstance(operand, Profile) else ()
        found = (self._criteria.find(read_name(key)) for key in keys)
        return tuple(sorted({index for index in found if index is not None}))

    def _alternative(self, line: Line[object], token: Token) -> int:
        scope, name = self._scope, read_name(token)
        if (index := scope.alternatives.find(name)) is not None:
            return index
        if (index := scope.set_names.find(name)) is None:
            return look_up(line, token, scope.alternatives, "alternative", "alternatives")
        kind = "criterion" if index < len(scope.criteria) else "group"
        hint = "name an alternative, or give a profile of values in brackets"
        if isinstance(line.node, PreferNode):
            hint = "to say which criterion matters more, write `weight` in the place of `prefer`"
        message = f"{shown(name)} is a {kind}, not an alternative"
        raise line.error(token, "unknown-alternative", message, hint)

    def _read_profiles(self) -> None:
        cells, written, width = self._cells, self._written, self._width
        if not written:
            return
        self._cells, self._written = [], []
        columns = [cells[column::width] for column in range(width)]
        table = Table(
            "",
            self._criteria.names,
            columns,
            np.arange(len(written)),
            lambda row, column: _cell_span(*written[row], column),
        )
        table.decimal_mark = "."
        try:
            self._blocks.append(points_in(table, self._scope.criteria, range(width)))
        except InputError as error:
            self._scope.log.add(*error.diagnostics)

    def _wrong_length(self, line: Line[object], operand: Operand, length: int) -> InputError:
        has, needs = counted(length, "value"), counted(self._width, "criterion", "criteria")
        hint = f"give them in this order: {', '.join(map(shown, self._criteria.names[:12]))}"
        if length > self._width:
            hint += "; in a profile, decimals take a point"
        return line.error(operand, "profile-length", f"the profile has {has}, for {needs}", hint)

    def _check_differences(self, line: Line[object], sides: list[Side]) -> None:
        differences = [side for side in sides if isinstance(side, Difference)]
        if len(differences) == len(sides):
            return
        hint = "compare two differences, A - B and C - D, or two alternatives"
        for first, second in differences:
            if isinstance(first, Token) and isinstance(second, Token):
                name = f"{first}-{second}"
                if self._scope.alternatives.find(name) is not None:
                    hint = f"a name with a hyphen needs double quotes: {quoted(name)}"
        message = "a difference is compared with a single alternative"
        raise line.error(differences[0], "mixed-sides", message, hint)


def values_in_order(
    line: Line[object], profile: Profile, criteria: Names, *, is_partial: bool = False
) -> list[Token]:
    if not any(profile.keys):
        return profile.values
    given = _by_criterion(line, profile, criteria)
    for index, name in enumerate(criteria.names):
        if index not in given and not is_partial:
            message = f"the profile has no value for {shown(name)}"
            hint = "give one for each criterion, or compare profiles that name the same ones"
            raise line.error(profile, "profile-length", message, hint)
    return [given.get(index, _LEFT_OUT) for index in range(len(criteria))]


def _by_criterion(line: Line[object], profile: Profile, criteria: Names) -> dict[int, Token]:
    by_criterion: dict[int, Token] = {}
    for key, value in zip(profile.keys, profile.values, strict=True):
        if key is None:
            hint = "name the criterion of every value, or of none"
            raise line.error(value, "mixed-profile", "this value has no criterion", hint)
        index = look_up(line, key, criteria, "criterion", "criteria")
        if index in by_criterion:
            message = f"the profile gives {shown(read_name(key))} twice"
            raise line.error(key, "duplicate-name", message, "remove one")
        by_criterion[index] = value
    return by_criterion


def _cell_span(line: Line[object], written: Token | list[Token], column: int) -> Span:
    if isinstance(written, list):
        return line.at(written[column])
    start = line.at(written)
    cell = list(re.finditer(r"[^(), ]+", written))[column]
    return Span(start.file, start.line, start.column + cell.start(), len(cell[0]))
