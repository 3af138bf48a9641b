"""The source and docs/diagnostics.md know the same codes."""

import ast
import re

from shell_tools import ROOT

CODE = re.compile(r"[a-z]+(-[a-z]+)*")
MAKERS = {"Diagnostic": 0, "warn": 0, "refuse": 0, "error": 1}
"""The calls that make a diagnostic, and which argument is its code."""
NODES = [
    node
    for folder in ("prefdsl", "compiler")
    for path in (ROOT / folder).rglob("*.py")
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
]
DOCUMENTED = {
    code
    for row in re.findall(
        r"^\| (`.*?`) \|", (ROOT / "docs/diagnostics.md").read_text("utf-8"), re.M
    )
    for code in re.findall(r"`(.*?)`", row)
}


def texts(nodes):
    return {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}


def test_every_code_in_the_source_has_a_row():
    codes = set()
    for call in (node for node in NODES if isinstance(node, ast.Call)):
        place = MAKERS.get(getattr(call.func, "id", None) or getattr(call.func, "attr", None))
        if place is not None and len(call.args) > place:
            codes |= set(filter(CODE.fullmatch, texts(ast.walk(call.args[place]))))
    codes |= {text for text in texts(NODES) if re.fullmatch(r"(unknown|no)(-[a-z]+)+", text)}
    assert len(codes) > 60
    assert codes - DOCUMENTED == set()


def test_every_row_has_its_code_in_the_source():
    """Some are put together, as `unknown-` and the kind of thing that was looked up."""
    words = texts(NODES)
    prefixes = {word for word in words if word.endswith("-") and CODE.fullmatch(word[:-1])}
    joined = {prefix + word.replace(" ", "-") for prefix in prefixes for word in words}
    assert DOCUMENTED - words - joined == set()
