"""The syntax tree. Its leaves are Lark's tokens: strings that know their line and column."""

from typing import Generic, NamedTuple, TypeAlias, TypeVar

from lark import Token

from prefdsl.ir.diagnostics import Diagnostic, InputError, Label, Span


class Profile(NamedTuple):
    bracket: Token
    keys: list[Token | None]
    values: list[Token]


Operand: TypeAlias = Token | Profile
"""A token is a name or, if its type is NUMBERS, a whole profile of plain numbers."""


class Difference(NamedTuple):
    first: Operand
    second: Operand


Side: TypeAlias = Operand | Difference


class Source(NamedTuple):
    path: Token
    clauses: list[list[Token]]
    """Each is a keyword, such as WHERE, and then its arguments."""


class CriterionNode(NamedTuple):
    name: Token
    direction: Token
    range: list[Token]
    levels: list[Token]
    unit: Token | None


class AlternativesNode(NamedTuple):
    table: Token | Source


class PreferNode(NamedTuple):
    sides: list[Side]
    relations: list[Token]
    source: Source | None


class PreferByNode(NamedTuple):
    extreme: Token
    column: Token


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
    """A verdict, or the ends of a range of classes."""
    model: Token | None


Node_co = TypeVar("Node_co", covariant=True)


class Line(Generic[Node_co]):
    """One statement and its place, which may run over several lines of text."""

    __slots__ = ("end", "file", "keyword", "node")

    def __init__(self, keyword: Token, node: Node_co, end: Token) -> None:
        self.keyword, self.node, self.end = keyword, node, end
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


def operands_of(side: Side) -> tuple[Operand, ...]:
    return side if isinstance(side, Difference) else (side,)
