"""Text to statements. After a syntax error, parsing starts again at the next statement."""

import re
from typing import NamedTuple, cast

from lark import Token, UnexpectedInput

from prefdsl.frontend.lark_parser import STATEMENT_KEYWORDS, lark_parser, next_terminals
from prefdsl.frontend.slips import keyword_meant
from prefdsl.frontend.syntax import Line
from prefdsl.frontend.syntax_errors import Failure, bare_code, explain, first_word, without_comment
from prefdsl.ir import limits
from prefdsl.ir.diagnostics import Diagnostic, Span

_CONTINUATION = re.compile(r"[{~]|[<>](?![<>])")


class Parsed(NamedTuple):
    lines: list[Line[object]]
    diagnostics: list[Diagnostic]
    broken: set[str]
    """The keywords of statements that did not parse."""


def parse(text: str, file: str) -> Parsed:
    """The text's line ends must all be `\\n`."""
    if len(text) > limits.SPEC_SEPARATORS and (
        sum(map(text.count, "\n,<>~?")) > limits.SPEC_SEPARATORS
    ):
        message = f"the spec has over {limits.SPEC_SEPARATORS:,} lines, commas and relation signs"
        hint = 'move the data to tables, and read them with `from "FILE"`'
        refusal = Diagnostic("too-large", message, Span(file, 1, 1), hint)
        return Parsed([], [refusal], set(STATEMENT_KEYWORDS))
    try:
        parsed = Parsed(_statements(text), [], set())
    except UnexpectedInput:
        parsed = _recover(text.split("\n"), file)
    for line in parsed.lines:
        line.file = file
    return parsed


def _statements(text: str) -> list[Line[object]]:
    return cast(list[Line[object]], lark_parser().parse(text + "\n"))


def _recover(rows: list[str], file: str) -> Parsed:
    parsed = Parsed([], [], set())

    def parse_rows(start: int, stop: int) -> None:
        parsed.lines.extend(_statements("\n" * start + "\n".join(rows[start:stop])))

    start = 0
    while start < len(rows):
        if len(parsed.diagnostics) > limits.DIAGNOSTICS:
            parsed.broken.update(STATEMENT_KEYWORDS)
            break
        try:
            parse_rows(start, len(rows))
            break
        except UnexpectedInput as error:
            failure = _failure(error, rows)
        parse_rows(start, failure.first_row)
        parsed.diagnostics.append(explain(failure, rows, file))
        keyword = keyword_meant(first_word(rows[failure.first_row]))
        parsed.broken.update([keyword] if keyword else [])
        start = failure.row + 1 if failure.cut_short else _next_statement(rows, failure)
    return parsed


def _failure(error: UnexpectedInput, rows: list[str]) -> Failure:
    parser = error.interactive_parser
    expected = next_terminals(parser)
    stack = parser.parser_state.value_stack
    tokens = [value for value in stack if isinstance(value, Token) and value.type != "_BREAK"]
    at_end = getattr(getattr(error, "token", None), "type", "") == "$END"
    row, column = (len(rows), 0) if at_end else (error.line - 1, error.column - 1)
    first_row = row if "PREFER" in expected else (tokens[0].line or 1) - 1
    swallowed = (
        later
        for later in range(first_row + 1, min(row + 1, len(rows)))
        if first_word(rows[later]) in STATEMENT_KEYWORDS and not rows[later][0].isspace()
    )
    # An open bracket or a trailing sign has run on into the next statement, or off the end.
    stop = next(swallowed, len(rows) if at_end else None)
    if stop is None or any(token.type == "TABLE" for token in tokens):
        return Failure(first_row, row, column, expected, cut_short=False)
    row = next(last for last in range(stop - 1, -1, -1) if without_comment(rows[last]))
    return Failure(first_row, row, len(without_comment(rows[row])), expected, cut_short=True)


def _next_statement(rows: list[str], failure: Failure) -> int:
    """The first row after the error that does not look like the rest of its statement."""
    depth, continues = 0, False
    for row in range(failure.first_row, len(rows)):
        code = bare_code(rows[row])
        if not code:
            continue
        inside = depth > 0 or continues or bool(_CONTINUATION.match(code)) or rows[row][0].isspace()
        is_keyword = first_word(code) in STATEMENT_KEYWORDS
        if row > failure.row and (not inside or (is_keyword and not _is_header(rows, row))):
            return row
        depth += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
        continues = bool(re.search(r"(?i)([-,<>=~]|\b(and|because))$", code))
    return len(rows)


def _is_header(rows: list[str], row: int) -> bool:
    """A table's first column may well be called `model`."""
    return without_comment(rows[row - 1]).endswith("{")
