"""What the checks of one spec share: its files, its diagnostics and the names declared so far."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lark import Token

from prefdsl.frontend.files import Files
from prefdsl.frontend.log import Log
from prefdsl.frontend.names import Names, fold, read_name, shown, suggest
from prefdsl.frontend.syntax import Line
from prefdsl.frontend.tables.table import Table
from prefdsl.ir import limits
from prefdsl.ir.criteria import Criterion, CriterionSet
from prefdsl.ir.diagnostics import Label, Span


class Listing(NamedTuple):
    """A table of alternatives, whose first row is alternative number `start`."""

    table: Table
    name_column: int | None
    start: int

    def span(self, alternative: int) -> Span:
        return self.table.span(alternative - self.start, self.name_column or 0)


class Scope:
    def __init__(self, files: Files, frames: Mapping[str, object]) -> None:
        self.files, self.frames, self.log = files, frames, Log()
        self.unused_frames = dict.fromkeys(frames)
        self.criteria: tuple[Criterion, ...] = ()
        self.sets: tuple[CriterionSet, ...] = ()
        """Each criterion alone, and then the groups."""
        self.set_names = Names()
        self.listings: list[Listing] = []
        self.alternatives = Names()
        self.held_alternatives: list[int] = []
        """Those whose rank or class in their table is held out."""
        self.classes = Names()
        self.class_spans: list[Span] = []
        self.models = Names()
        self.model_kinds: list[str] = []
        self.model_spans: list[Span] = []

    def listing_of(self, alternative: int) -> Listing:
        return next(each for each in reversed(self.listings) if each.start <= alternative)


def look_up(line: Line[object], token: Token, names: Names, singular: str, plural: str) -> int:
    name = read_name(token)
    index = names.find(name)
    if index is None:
        code = f"unknown-{singular.replace(' ', '-')}"
        message = f"there is no {singular} called {shown(name)}"
        raise line.error(token, code, message, suggest(name, names.names, plural))
    return index


def declare(line: Line[object], token: Token, declared: dict[str, Span], singular: str) -> str:
    """A new name, which must differ from the earlier ones by more than letter case."""
    name = read_name(token).strip()
    if not name:
        raise line.error(
            token, "empty-name", f"a {singular} needs a name", "type one in the quotes"
        )
    if fold(name) in declared:
        first = Label(declared[fold(name)], "first declared here")
        message = f"there is already a {singular} called {shown(name)}"
        raise line.error(token, "duplicate-name", message, "rename or remove one of them", first)
    declared[fold(name)] = line.at(token)
    return name


def declare_order(
    line: Line[object], tokens: Sequence[Token], singular: str, plural: str
) -> list[str]:
    """The names of `a < b < c`."""
    if len(tokens) < 2:
        hint = "list them from the lowest to the highest: low < medium < high"
        raise line.error(tokens[0], "too-few", f"there must be at least two {plural}", hint)
    if len(tokens) > limits.LEVELS:
        message = f"there are more than {limits.LEVELS:,} {plural}"
        raise line.error(tokens[limits.LEVELS], "too-large", message, "merge some of them")
    declared: dict[str, Span] = {}
    return [declare(line, token, declared, singular) for token in tokens]
