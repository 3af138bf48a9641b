"""The Lark parser for the grammar, built once and cached beside it."""

import contextlib
import os
import re
import sys
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import lark
from lark.parsers.lalr_interactive_parser import InteractiveParser

from prefdsl import grammar
from prefdsl.frontend.tree_builder import TreeBuilder

STATEMENT_KEYWORDS = (
    "title",
    "criterion",
    "group",
    "alternatives",
    "require",
    "weight",
    "tradeoff",
    "prefer",
    "choices",
    "classes",
    "assign",
    "include",
    "model",
    "query",
    "expect",
)


@cache
def lark_parser() -> lark.Lark:
    """The cache is a pickle, so it lives with the bytecode, which is trusted just as much."""
    folder = Path(grammar.__file__).parent
    text = (folder / "pref.lark").read_text(encoding="utf-8")
    key = f"{sys.implementation.cache_tag}-lark{lark.__version__}-{zlib.crc32(text.encode()):x}"
    saved = folder / "__pycache__" / f"pref.{key}.pickle"
    if saved.exists():
        return _build(text, saved)
    # Lark writes in place; another process must not see half a file.
    draft = saved.with_suffix(f".{os.getpid()}")
    with contextlib.suppress(OSError):
        saved.parent.mkdir(exist_ok=True)
    parser = _build(text, draft)
    with contextlib.suppress(OSError):
        draft.replace(saved)
    return parser


@cache
def terminal(name: str) -> re.Pattern[str]:
    """A terminal of the grammar, for code that must agree with it."""
    return re.compile(lark_parser().get_terminal(name).pattern.to_regexp())


def tokens_of(text: str) -> Iterator[lark.Token]:
    """Every token, punctuation too. Only a parse can tell a keyword from a name."""
    return lark_parser().parse_interactive(text).iter_parse()


def next_terminals(parser: InteractiveParser) -> set[str]:
    return set(parser.accepts())  # type: ignore[no-untyped-call]


def _build(text: str, cache_file: Path) -> lark.Lark:
    return lark.Lark(text, parser="lalr", transformer=TreeBuilder(), cache=str(cache_file))
