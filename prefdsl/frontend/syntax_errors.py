"""Syntax errors in the words of the language, never those of the parser."""

import re
from typing import NamedTuple

from prefdsl.frontend.lark_parser import STATEMENT_KEYWORDS, terminal
from prefdsl.frontend.names import closest, shown
from prefdsl.frontend.slips import first_word_hint, keyword_meant, slip_hint
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.diagnostics import Diagnostic, Span
from prefdsl.ir.wording import either


class Failure(NamedTuple):
    """Rows and columns count from 0."""

    first_row: int
    row: int
    column: int
    expected: set[str]
    cut_short: bool


QUOTED_SO_FAR = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
"""The closing quote is optional: looking for it again from each later quote is quadratic."""

_SPELLED_AS_NAMED = """
    NEAR CATEGORIES _BY _IN _LEVELS _UNIT _TO _FROM _AND WHERE HOLDOUT PER CHOSEN TASK SHEET DECIMAL
    ENCODING TRANSPOSED _UNKNOWN _HEADER _ROW _ROWS BEST _TOP ON BY BECAUSE _USING
"""
_KEYWORDS = {
    "DIRECTION": ("increasing", "decreasing", "free"),
    "CURVATURE": ("linear", "concave", "convex"),
    "EXTREME": ("lowest", "highest"),
    "MARK": ("comma", "point"),
    "_BY_COLUMN": ("by",),
    "NAMED": ("named by",),
    "MISSING": ("missing unknown",),
    "HEADER": ("header row",),
    "NO_HEADER": ("no header",),
    "SKIP": ("skip rows",),
    **{name: (name.lstrip("_").lower(),) for name in _SPELLED_AS_NAMED.split()},
    **{keyword.upper(): (keyword,) for keyword in STATEMENT_KEYWORDS},
}
_DESCRIPTIONS = {
    "NAME": "a name",
    "NUMBER": "a number",
    "STRING": "text in double quotes",
    "OPEN_PROFILE": "a profile",
    "TABLE": "a table in `{ }`",
    "RELATION": "a relation (`>`, `>=`, `~`)",
    "SIGN": "a sign (`=`, `>`, `>=`, `<`, `<=`)",
    "COMPARISON": "a sign (`=`, `!=`, `<`, `<=`, `>`, `>=`)",
    "PERCENT": "a percentage",
    "_BELOW": "`<`",
    "_EQUALS": "`=`",
    "_COMMA": "`,`",
    "_DOTS": "`..`",
    "_OPEN": "`(`",
    "_CLOSE": "`)`",
    "_OPEN_LIST": "a list in `[ ]`",
    "_CLOSE_LIST": "`]`",
}
_EXAMPLES = {
    "title": 'title "Where to stay"',
    "group": "group cost = price, upkeep",
    "require": "require certified = yes",
    "weight": "weight price = 40%, or weight price >= 2 * delivery",
    "tradeoff": "tradeoff 1 delivery = 500 price",
    "choices": 'choices from "survey.csv" chosen picked task question',
    "criterion": "criterion price decreasing in 50..250",
    "alternatives": 'alternatives from "hotels.csv"',
    "prefer": "prefer Plaza > Miramar >= Hilton",
    "classes": "classes bad < fair < good",
    "assign": "assign Plaza, Miramar to good",
    "include": 'include "criteria.pref"',
    "model": "model smooth = uta(pieces = 2)",
    "query": "query compare Plaza, Hilton using smooth",
    "expect": "expect Plaza > Hilton using smooth",
}
_LOOKALIKES = {
    **dict.fromkeys("“”„‘’'", 'quote with straight double quotes: "like this"'),
    **dict.fromkeys("−–—‐‑", "write a plain `-`"),
    "≥": "write `>=`",
    "≤": "write `<=`",
    "…": "write `..`",
    ";": "write one statement a line, with no `;`, and separate values with `,`",
}


def keywords_among(terminals: set[str]) -> list[str]:
    return [word for name, words in _KEYWORDS.items() if name in terminals for word in words]


def first_word(row: str) -> str:
    return re.split(r"\W", row.lstrip(), maxsplit=1)[0].lower()


def without_comment(row: str) -> str:
    code = re.match(r'(?:[^"#]++|"(?:[^"\\]++|\\.)*+"|"[^#]*+)*+', row)
    return code[0].rstrip() if code else row


def bare_code(row: str) -> str:
    """The row less its comment and the text in its quotes, so that brackets can be counted."""
    return QUOTED_SO_FAR.sub('""', without_comment(row)).strip()


def explain(failure: Failure, rows: list[str], file: str) -> Diagnostic:
    row = rows[failure.row]
    before, rest = row[: failure.column], without_comment(row[failure.column :])
    word = terminal("NAME").match(rest.lstrip())
    found = word[0] if word else rest.lstrip()[:1]
    column = failure.column + len(rest) - len(rest.lstrip())
    span = Span(file, failure.row + 1, column + 1, max(len(found), 1))
    keyword = first_word(rows[failure.first_row])
    example = f"for example: {_EXAMPLES[keyword]}" if keyword in _EXAMPLES else ""

    if "PREFER" in failure.expected:
        return _unknown_statement(found, rest, span)
    if failure.cut_short:
        return _unfinished(rows[failure.first_row : failure.row + 1], span, example)
    if found == '"':
        return Diagnostic("unclosed", "this quote is never closed", span, 'end the text with `"`')
    if found == "{" and "TABLE" in failure.expected:
        hint = "end it with `}`; a cell that holds `{`, `}` or `#` needs double quotes"
        return Diagnostic("unclosed", "this table is never closed", span, hint)
    if found in ("(", "[") and before.rstrip().endswith(("(", "[")):
        return Diagnostic("syntax", "brackets do not nest here", span, example)

    words = keywords_among(failure.expected)
    wanted = [text for name, text in _DESCRIPTIONS.items() if name in failure.expected]
    wanted += [f"`{keyword}`" for keyword in words]
    wanted += ["the end of the line"] * ("END" in failure.expected and bool(found))
    seen = f"found {shown(found)}" if found else "but the line ends"
    hint = slip_hint(keyword, before, rest) or _hint(before, found, words, failure.expected)
    return Diagnostic("syntax", f"expected {either(wanted)}, {seen}", span, hint or example)


def _unknown_statement(found: str, rest: str, span: Span) -> Diagnostic:
    if rest.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        return Diagnostic("syntax", "a merge conflict is marked here", span, "finish the merge")
    if slip := first_word_hint(found):
        hint = slip
    elif guess := keyword_meant(found):
        hint = f"did you mean `{guess}`?"
    elif rest.startswith(("//", "--", "/*", "%")):
        hint = "a comment starts with `#`"
    elif found in tuple("<>~,{"):
        hint = f"to continue a statement, put `{found}` at the end of the line before"
    else:
        hint = f"a statement starts with {either([f'`{word}`' for word in STATEMENT_KEYWORDS])}"
    return Diagnostic("unknown-statement", f"{shown(found)} does not start a statement", span, hint)


def _unfinished(rows: list[str], span: Span, example: str) -> Diagnostic:
    code = " ".join(map(bare_code, rows))
    for opening, closing in ("[]", "()"):
        if code.count(opening) > code.count(closing):
            return Diagnostic(
                "unclosed", f"a `{opening}` is never closed", span, f"add `{closing}`"
            )
    return Diagnostic(
        "syntax", f"the statement stops after {shown(code.rstrip()[-1:])}", span, example
    )


def _hint(before: str, found: str, keywords: list[str], expected: set[str]) -> str:
    last = before.rstrip()[-1:]
    if found in _LOOKALIKES:
        return _LOOKALIKES[found]
    if guess := closest(found, keywords):
        return f"did you mean `{guess}`?"
    if found == "=" and "RELATION" in expected:
        return "write `~` for equally good, and `>=` for at least as good"
    if found in (">", ",") and "_BELOW" in expected:
        return "list them from the lowest to the highest, with `<` between"
    if found == "," and before[-1:].isdigit() and "_COMMA" not in expected:
        return "write numbers with a decimal point and no thousands separator"
    if "STRING" in expected and found:
        return "put it in double quotes"
    if found in MODEL_KINDS or (found in ("<", ">") and "_COMMA" in expected):
        return ""
    is_word = found[:1].isalnum()
    if last.isalnum() and found and (last == before[-1:] or is_word) and "_DOTS" not in expected:
        comma = "separate names with `,`; " * ("_COMMA" in expected and is_word)
        return f'{comma}a name with spaces or punctuation needs double quotes: "Hotel W"'
    return ""
