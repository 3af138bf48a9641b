"""The syntax tree. Its leaves are Lark's tokens: strings that know their line and column."""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from lark import Token

from prefdsl.ir.diagnostics import Diagnostic, InputError, Label, Span


class Profile(NamedTuple):
    bracket: Token
    keys: list[Token | None]
    values: list[Token]
    """Each is a cell as a table would hold it, which may be `?` or `100..130`."""


Operand: TypeAlias = Token | Profile
"""A token is a name or, if its type is NUMBERS, a whole profile of plain numbers."""


class Difference(NamedTuple):
    first: Operand
    second: Operand


Side: TypeAlias = Operand | Difference


Clause: TypeAlias = list[Token]
"""A keyword, such as SHEET, and then its arguments.

Those of WHERE and HOLDOUT are for `conditions_of`. SKIP has the first and last row of each run.
"""


class Source(NamedTuple):
    path: Token
    clauses: list[Clause]


class Condition(NamedTuple):
    column: Token
    sign: Token
    """One of = != < <= > >=."""
    value: Token
    """A name, a number or a percentage."""


class TitleNode(NamedTuple):
    text: Token


class CriterionNode(NamedTuple):
    name: Token
    direction: Token
    """Or the word `near`, or `categories`, whose names are then the levels."""
    range: list[Token]
    levels: list[Token]
    unit: Token | None
    curvature: Token | None = None
    target: Token | None = None
    """The number after `near`."""


class GroupNode(NamedTuple):
    name: Token
    members: list[Token]


class AlternativesNode(NamedTuple):
    table: Token | Source
    clauses: Sequence[Clause] = ()
    """Those after a table in braces."""


class RequireNode(NamedTuple):
    conditions: list[Condition]


class Term(NamedTuple):
    """`price`, `2 * price`, or the share `40%`, which has no name."""

    number: Token | None
    name: Token | None


class WeightNode(NamedTuple):
    terms: list[Term]
    signs: list[Token]
    """One between each two terms. With none, the first term lies between the other two."""


class TradeoffNode(NamedTuple):
    amount: Token
    criterion: Token
    sign: Token | None
    worth: list[Token]
    """One number after a sign, or else the ends of a range."""
    other: Token


class PreferNode(NamedTuple):
    sides: list[Side]
    relations: list[Token]
    source: Source | None


class PreferByNode(NamedTuple):
    extreme: Token
    column: Token


class ChoicesNode(NamedTuple):
    source: Source


class ClassesNode(NamedTuple):
    names: list[Token]


class AssignNode(NamedTuple):
    operands: list[Operand]
    classes: list[Token]


class AssignByNode(NamedTuple):
    column: Token


class IncludeNode(NamedTuple):
    path: Token


class Option(NamedTuple):
    criterion: Token | None
    name: Token
    value: Token | list[Token]


class ModelNode(NamedTuple):
    name: Token
    kind: Token
    options: list[Option]


class QueryNode(NamedTuple):
    kind: Token
    sides: list[Side]
    model: Token | None


class ExpectNode(NamedTuple):
    sides: list[Side]
    outcome: Token | list[Token]
    """A verdict, the word `best`, the number after `top`, or the ends of a range of classes."""
    model: Token | None


Node_co = TypeVar("Node_co", covariant=True)


class Line(Generic[Node_co]):
    """One statement and its place, which may run over several lines of text."""

    __slots__ = ("end", "file", "keyword", "node", "remarks")

    def __init__(
        self, keyword: Token, node: Node_co, end: Token, remarks: Sequence[Clause] | None = None
    ) -> None:
        """The remarks are the clauses ON, BY and BECAUSE."""
        self.keyword, self.node, self.end, self.remarks = keyword, node, end, remarks or ()
        self.file = ""

    @property
    def span(self) -> Span:
        start, end = self.keyword, self.end
        column = start.column or 0
        length = (end.column or 0) - column if end.line == start.line else len(start)
        return Span(self.file, start.line or 0, column, length)

    def at(self, part: Side) -> Span:
        """Where a part of the statement stands."""
        while not isinstance(part, Token):
            part = part[0]
        return Span(self.file, part.line or 0, part.column or 0, len(part.partition("\n")[0]))

    def error(
        self, part: Side | None, code: str, message: str, hint: str = "", *labels: Label
    ) -> InputError:
        """An error at one part of the statement, or at all of it."""
        span = self.span if part is None else self.at(part)
        return InputError(Diagnostic(code, message, span, hint, labels))


def conditions_of(tokens: Sequence[Token]) -> list[Condition]:
    return [Condition(*tokens[start : start + 3]) for start in range(0, len(tokens), 3)]


def operands_of(side: Side) -> tuple[Operand, ...]:
    return side if isinstance(side, Difference) else (side,)
