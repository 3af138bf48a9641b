"""What stands at a place in a spec, and what may: found by parsing up to there."""

import re
from typing import NamedTuple

from lark import Token, UnexpectedInput

from prefdsl.frontend.lark_parser import STATEMENT_KEYWORDS, lark_parser, next_terminals, terminal
from prefdsl.frontend.syntax_errors import QUOTED_SO_FAR, first_word, without_comment
from prefdsl.ir.catalog import QUERY_KINDS

_OPERANDS = {"pair": ("alternative",), "alternative": ("alternative",), "criteria": ("criterion",)}
_SETS = ("criterion", "group")
_NAMES_AFTER = {"ON": _SETS, "COMPARISON": ("level",), "BY": (), "ENCODING": (), "SHEET": ()}


class Cursor(NamedTuple):
    word: str
    start: int
    """The column, from 0, where the word starts; the word is empty between words."""
    before: list[Token]
    """The statement's tokens up to the word."""
    expected: set[str]
    """Terminals of the grammar; none inside a comment or a table, or after an error."""

    @property
    def roles(self) -> tuple[str, ...]:
        """What a name here can stand for."""
        if not self.before:
            return () if self.expected else ("criterion", "alternative", "class", "level")
        types = [token.type for token in self.before]
        statement, last = types[0], types[-1]
        if last == "_USING" or types == ["MODEL"]:
            return ("model",)
        if last in _NAMES_AFTER:
            return _NAMES_AFTER[last]
        if statement in ("GROUP", "WEIGHT"):
            return ("group",) if types == ["GROUP"] else _SETS
        if statement == "TRADEOFF":
            return ("criterion",)
        if statement == "MODEL":
            if "_OPEN" not in types:
                return ("model kind",)
            return {"_EQUALS": ("value",), "_DOT": ("option",)}.get(last, ("option", "criterion"))
        if types.count("OPEN_PROFILE") > types.count("_CLOSE"):
            return ("level",) if last == "_EQUALS" else ("criterion", "level")
        if statement == "CRITERION":
            return ("level",) if len(types) > 1 else ("criterion",)
        if statement in ("REQUIRE", "ALTERNATIVES") or "_FROM" in types:
            return ("criterion", "column")
        if statement == "CLASSES" or "_TO" in types or "_IN" in types:
            return ("class",)
        if last in ("EXTREME", "_BY"):
            return ("criterion", "column")
        if types == ["QUERY"]:
            return ("query",)
        kind = QUERY_KINDS.get(self.before[1].lower()) if statement == "QUERY" else None
        return _OPERANDS.get(kind.operands, ("flag",)) if kind else ("alternative",)


def cursor_at(rows: list[str], row: int, column: int) -> Cursor:
    text = rows[row] if row < len(rows) else ""
    if "#" in text[len(without_comment(text)) : column]:
        return Cursor("", column, [], set())
    words = re.compile(f"{QUOTED_SO_FAR.pattern}|{terminal('NAME').pattern}").finditer(text)
    word = next((word for word in words if word.start() <= column <= word.end()), None)
    start = word.start() if word else column
    first = row
    while first > 0 and not (first < len(rows) and _starts_statement(rows[first - 1], rows[first])):
        first -= 1
    before, expected = _parse_so_far("\n".join([*rows[first:row], text[:start]]))
    if not expected and not text[:start].strip() and not text.startswith((" ", "\t")):
        before, expected = _parse_so_far("")
    return Cursor(word[0] if word else "", start, before, expected)


def _starts_statement(above: str, row: str) -> bool:
    """A column, or a name on a line that runs on, may well be called `weight`."""
    is_inside = row.startswith((" ", "\t")) and without_comment(above).endswith(("{", "(", ","))
    return first_word(row) in STATEMENT_KEYWORDS and not is_inside


def _parse_so_far(text: str) -> tuple[list[Token], set[str]]:
    """A name is put after a last space, as only what follows tells that `on` is a keyword."""
    parser = lark_parser().parse_interactive(text + "0" * text.endswith((" ", "\t")))
    tokens: list[Token] = []
    try:
        for token in parser.iter_parse():
            if (token.end_pos or 0) > len(text) and token.type not in ("END", "_BREAK"):
                break
            if token.type == "END":
                tokens.clear()
            elif token.type != "_BREAK":
                tokens.append(token)
    except UnexpectedInput as error:
        if (error.pos_in_stream or 0) < len(text):
            return [], set()
    return tokens, next_terminals(parser)
