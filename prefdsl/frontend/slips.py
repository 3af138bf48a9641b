"""What people are likely to type instead of the language's own forms, and a hint for each."""

import re

from prefdsl.frontend.lark_parser import STATEMENT_KEYWORDS
from prefdsl.frontend.names import closest
from prefdsl.ir.catalog import QUERY_KINDS

_FIRST_WORDS = {
    "exclude eliminate reject filter veto must knockout constraint only": (
        "say what an alternative must meet, with `require`: require price <= 500"
    ),
    "importance priority weighting": "weights are stated with `weight`: weight price = 40%",
    "maximize maximise minimize minimise": "declare a criterion: criterion price decreasing",
    "because by on and where holdout missing using": "keep `{0}` on its statement's line",
}

_OWN_LINE = "a weight has a line of its own: weight price = 40%"
_AT_ERROR = (
    # The statement's keyword, the text before the error, the text from there on, and the hint.
    ("weight", "", r"\+", "name the sum: group cost = price, upkeep, and then weight cost = 40%"),
    ("weight", "%", r",\s*\D", "give each weight its own line"),
    ("weight", r"[^%\d]", ",", "give each weight its own line, or name a `group`"),
    ("weight|tradeoff", r"\bin\s+\S+", r"[-–]|to\b", "write a range with `..`: LOW..HIGH"),
    ("weight", r"[<>]", r"[<>]", "say how much more, with a ratio: weight price >= 3 * delivery"),
    ("weight", "", "/", "write a share as 33.3%, and a ratio as weight price = 2 * delivery"),
    ("weight", r"[<>=]\s*[\d.]+", r"\w", "write a share as 40%, and a ratio as 2 * delivery"),
    ("weight", "%", r"of\b", "for a share of a group, write weight price = 0.7 * cost"),
    ("weight", "", r":|[\d.]+ ?%", "write it with a sign: weight price = 40%"),
    ("tradeoff", "tradeoff", r".*=", "give both amounts: tradeoff 1 delivery = 500 price"),
    ("tradeoff", "tradeoff", r"[^=]*,", "to ask for a rate, write `query tradeoff A, B`"),
    ("criterion", "", r"weight\b|[\d.]+ ?%$", _OWN_LINE),
    ("criterion", "", r"(linear|concave|convex)\b", "put it right after the direction"),
    ("criterion", r"\bcategories\b.*", "<", "separate categories with `,`; `levels` have an order"),
    ("group", "", r"\+", "separate the members with `,`"),
    ("group|criterion", "", r"\(?[\d.]+ ?%", _OWN_LINE),
    ("require", "", r"(in|between)\b", "write both ends: require age >= 2 and age <= 5"),
    (r"\w+", r"\b(require|where|holdout)\b.*", r"or\b", "conditions are joined by `and` alone"),
    (r"\w+", r"\b(require|where|holdout)\b.*<", ">", "write `!=` for not equal"),
    ("require", "", r"&|,\s*\D", "join conditions with `and`"),
    (r"\w+", "=", "=", "write a single `=`"),
    (r"\w+", "=", "[<>]", "write `>=` or `<=`"),
    (r"\w+", "", "on$", "name a criterion or a group after `on`"),
    ("expect", "", r"(is|best|first|top)\b", "write expect best A, or expect A in top 3"),
)


def keyword_meant(word: str) -> str | None:
    """Of a word that starts no statement. `exclude` is close to `include` in spelling alone."""
    return None if first_word_hint(word) else closest(word, STATEMENT_KEYWORDS)


def first_word_hint(word: str) -> str:
    word = word.lower()
    if word in QUERY_KINDS and word not in STATEMENT_KEYWORDS:
        return f"to ask for it, write `query {word}`"
    hints = (hint.format(word) for words, hint in _FIRST_WORDS.items() if word in words.split())
    return next(hints, "")


def slip_hint(keyword: str, before: str, rest: str) -> str:
    before, rest = before.rstrip()[-200:].lower(), rest.strip()[:200].lower()
    for statement, ending, start, hint in _AT_ERROR:
        fits = re.fullmatch(statement, keyword) and re.search(f"{ending}$", before)
        if fits and re.match(start, rest):
            return hint
    return ""
