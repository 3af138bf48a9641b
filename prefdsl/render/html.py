"""Blocks as HTML, for notebooks and the report."""

import re
from collections.abc import Iterable
from html import escape

from prefdsl.render.blocks import Block, Heading, Sentence, Table, cell_text

_NOTEBOOK_ROWS = 60
_QUOTED_CODE = re.compile(r"(?<![^\s(])`([^`]+)`(?!\w)")

STYLE = """
.prefdsl .good { color: #1a7f37; }
.prefdsl .bad { color: #cf222e; }
.prefdsl .doubt { color: #9a6700; }
.prefdsl .aside { opacity: 0.7; font-weight: normal; }
.prefdsl table td, .prefdsl table th { text-align: left; }
.prefdsl table .number { text-align: right; font-variant-numeric: tabular-nums; }
.prefdsl .bar { width: 10em; }
.prefdsl .bar div { height: 0.8em; background: #4c78a8; }
"""
"""For blocks inside an element of the class `prefdsl`."""


def notebook_html(blocks: Iterable[Block]) -> str:
    # The last two classes keep MathJax from reading the dollars in a name as mathematics.
    body = blocks_html(blocks, _NOTEBOOK_ROWS)
    return f'<style>{STYLE}</style><div class="prefdsl tex2jax_ignore mathjax_ignore">{body}</div>'


def blocks_html(blocks: Iterable[Block], max_rows: int | None = None) -> str:
    parts = []
    for block in blocks:
        if isinstance(block, Heading):
            aside = f' <small class="aside">{escape(block.aside)}</small>' if block.aside else ""
            parts.append(f"<h3>{escape(block.text)}{aside}</h3>")
        elif isinstance(block, Sentence):
            words = _QUOTED_CODE.sub(r"<code>\1</code>", escape(block.text))
            parts.append(f'<p class="{block.tone}">{words}</p>')
        elif block.rows:
            parts.append(_table_html(block, max_rows))
    return "\n".join(parts)


def _table_html(table: Table, max_rows: int | None) -> str:
    classes = [' class="number"' * numeric for numeric in table.numeric_columns()]
    bars = _bars(table.bar_lengths())

    def cells(tag: str, texts: Iterable[str]) -> str:
        pairs = zip(classes, texts, strict=True)
        return "".join(f"<{tag}{class_}>{escape(text)}</{tag}>" for class_, text in pairs)

    head = ""
    if table.headers:
        head = f"<thead><tr>{cells('th', table.headers)}{'<th></th>' * bool(bars)}</tr></thead>"
    rows = [
        f"<tr>{cells('td', map(cell_text, row))}{bars[index] if bars else ''}</tr>"
        for index, row in enumerate(table.rows[:max_rows])
    ]
    hidden = len(table.rows) - len(rows)
    more = f'<p class="aside">… and {hidden:,} more rows</p>' if hidden else ""
    return f"<table>{head}<tbody>{''.join(rows)}</tbody></table>{more}"


def _bars(lengths: list[float]) -> list[str]:
    below, above = -min([0.0, *lengths]), max([0.0, *lengths])
    whole = below + above or 1
    return [
        f'<td class="bar"><div style="margin-left: {(below + min(length, 0)) / whole:.1%}; '
        f'width: {abs(length) / whole:.1%}"></div></td>'
        for length in lengths
    ]
