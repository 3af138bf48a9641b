"""The one layout of a spec. It works on tokens, so no comment or spelling is lost."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from lark import Token, UnexpectedInput

from prefdsl.frontend.files import plain_lines
from prefdsl.frontend.lark_parser import tokens_of
from prefdsl.frontend.numerals import is_number
from prefdsl.frontend.parser import parse
from prefdsl.frontend.tables.inline import split_row
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span

_WIDTH = 100
_INDENT = "    "
_AS_WRITTEN = ("NAME", "NUMBER", "PERCENT", "STRING")
_NO_SPACE_AFTER = ("_OPEN", "OPEN_PROFILE", "_OPEN_LIST")
_NO_SPACE_BEFORE = ("_OPEN", "_CLOSE", "_CLOSE_LIST", "_COMMA")
_BREAK_AFTER = ("RELATION", "SIGN", "_BELOW", "_COMMA", "_AND", "BECAUSE")
_ALIGNED = {"CRITERION": (1, 2), "GROUP": (1,), "MODEL": (1,)}
"""The tokens that are padded to line up with those of neighbouring statements."""


class _Statement(NamedTuple):
    tokens: list[Token]
    end: Token


def format_text(text: str, file: str) -> str:
    text = plain_lines(text)
    if errors := parse(text, file).diagnostics:
        raise InputError(*errors)
    tokens = list(tokens_of(text + "\n"))
    formatted = _layout(tokens)
    try:
        is_same = list(_content(tokens)) == list(_content(list(tokens_of(formatted + "\n"))))
    except UnexpectedInput:
        is_same = False
    if not is_same:
        message = "the new layout would change the meaning, so the file is left as it is"
        hint = "put double quotes around names with unusual characters"
        raise InputError(Diagnostic("format-unsafe", message, Span(file, 1, 1), hint))
    return formatted


def _layout(tokens: list[Token]) -> str:
    rows: list[str] = []
    if tokens[0].type == "_BREAK":
        rows += [row.strip() for row in tokens[0].split("\n")[:-1]]
        tokens = tokens[1:]
    for group in _neighbours(tokens):
        padded = _ALIGNED.get(group[0].tokens[0].type, ())
        columns = {
            place: filter(_is_padded, [_code(each)[place] for each in group]) for place in padded
        }
        widths = {place: max(map(_width, column), default=0) for place, column in columns.items()}
        for statement in group:
            rows += _with_comments(_statement_rows(statement.tokens, widths), statement.end)
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(rows)).strip("\n")
    return text + "\n" if text else ""


def _neighbours(tokens: list[Token]) -> Iterator[list[_Statement]]:
    """Runs of statements of one kind with no blank line between."""
    statements, start, paragraph = [], 0, 0
    for index, token in enumerate(tokens):
        if token.type == "END":
            statements.append(
                ((paragraph, tokens[start].type), _Statement(tokens[start:index], token))
            )
            paragraph += not all(row.strip() for row in token.split("\n")[1:-1])
            start = index + 1
    for _, run in groupby(statements, key=lambda entry: entry[0]):
        yield [statement for _, statement in run]


def _is_padded(token: Token) -> bool:
    """`near` and `categories` stay next to their values."""
    return token.type not in ("NEAR", "CATEGORIES")


def _code(statement: _Statement) -> list[Token]:
    return [token for token in statement.tokens if token.type != "_BREAK"]


def _statement_rows(tokens: list[Token], widths: dict[int, int]) -> list[str]:
    table, rows = list[str](), [""]
    if tokens[1].type == "TABLE":
        *table, closing = _table_rows(tokens[1])
        rows, tokens = [closing], tokens[2:]
    for phrase, comments in _phrases(tokens, widths):
        if not rows[-1].strip():
            rows[-1] += phrase.lstrip()
        elif _width(rows[-1] + phrase) > _WIDTH and phrase.startswith(" "):
            rows.append(_INDENT + phrase.lstrip())
        else:
            rows[-1] += phrase
        if comments is not None:
            rows = [*_with_comments(rows, comments, _INDENT), _INDENT]
    return table + [row.rstrip() for row in rows if row.strip()]


def _phrases(tokens: list[Token], widths: dict[int, int]) -> Iterator[tuple[str, Token | None]]:
    """Stretches after which a line may break; it must if comments come with the stretch."""
    phrase, previous, in_profile, place = "", Token("START", ""), False, 0
    for token in tokens:
        if token.type == "_BREAK":
            if "#" in token:
                yield phrase, token
                phrase = ""
            continue
        if previous.type in _BREAK_AFTER and not in_profile and phrase:
            yield phrase, None
            phrase = ""
        padding = " " * (widths.get(place - 1, 0) - _width(previous)) * _is_padded(previous)
        phrase += padding + " " * _needs_space(previous, token) + _spelling(token)
        in_profile = token.type == "OPEN_PROFILE" or (in_profile and token.type != "_CLOSE")
        previous, place = token, place + 1
    yield phrase, None


def _needs_space(left: Token, right: Token) -> bool:
    if "_DOT" in (left.type, right.type):  # Closing a gap beside digits could make a decimal.
        return left.end_pos != right.start_pos and (is_number(left) or right[0].isdigit())
    if right.type == "_DOTS":
        return left.endswith(".")
    return left.type not in (*_NO_SPACE_AFTER, "_DOTS") and right.type not in _NO_SPACE_BEFORE


def _spelling(token: Token) -> str:
    if token.type == "NUMBERS":
        return token.replace(" ", "").replace(",", ", ")
    return str(token) if token.type in _AS_WRITTEN else token.lower()


def _with_comments(rows: list[str], gap: Token, indent: str = "") -> list[str]:
    trailing, *below = (row.strip() for row in gap.split("\n")[:-1])
    rows[-1] = f"{rows[-1]}  {trailing}" if trailing else rows[-1]
    rows += [indent + row for row in below]
    return rows


def _table_rows(table: Token) -> list[str]:
    rows = [split_row(row) for row in table[1:-1].split("\n")]
    widths: dict[int, int] = {}
    for cells, _ in rows:
        for column, cell in enumerate(cells):
            widths[column] = max(widths.get(column, 0), _width(cell))
    opening = "alternatives {"
    if not rows[0][0]:
        opening = f"{opening}  {rows.pop(0)[1]}".rstrip()
    body = [
        "".join(f"  {cell}{' ' * (widths[i] - _width(cell))}" for i, cell in enumerate(cells))
        + f"  {comment}"
        for cells, comment in rows
    ]
    text = "\n".join(row.rstrip() for row in body).strip("\n")
    return [opening, *([text] if text else []), "}"]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    shown = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in shown)


def _content(tokens: list[Token]) -> Iterator[object]:
    """All that a layout must keep: the words, cells and comments, and where statements end."""
    for token in tokens:
        if token.type in ("END", "_BREAK"):
            yield from [token.type] * (token.type == "END")
            yield from filter(None, map(str.strip, token.split("\n")))
        elif token.type == "TABLE":
            for cells, comment in map(split_row, token[1:-1].split("\n")):
                yield from filter(None, (cells, comment))
        elif token.type == "NUMBERS":
            yield from re.findall(r"[(),]|[^(), ]+", token)
        else:
            yield _spelling(token)
