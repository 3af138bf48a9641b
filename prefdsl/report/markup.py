"""The parts of the page as HTML. All text is escaped here or in `render.html`."""

from collections.abc import Iterable, Mapping
from html import escape

from matplotlib.figure import Figure

from prefdsl.ir.wording import counted
from prefdsl.render.blocks import Block, Table, some
from prefdsl.render.html import blocks_html
from prefdsl.report.svg import inline_svg

MOST_ROWS = 2000


class Markup:
    def __init__(self) -> None:
        self.parts: list[str] = []

    def raw(self, html: str) -> None:
        self.parts.append(html)

    def heading(self, level: int, text: str, aside: str = "") -> None:
        small = f' <small class="aside">{escape(aside)}</small>' if aside else ""
        self.raw(f"<h{level}>{escape(text)}{small}</h{level}>")

    def figures(self, figures: Mapping[str, Figure]) -> None:
        for title, figure in figures.items():
            svg = inline_svg(figure, key=str(len(self.parts)))
            self.raw(f"<figure><figcaption>{escape(title)}</figcaption>{svg}</figure>")

    def blocks(self, blocks: Iterable[Block], *, fold: bool = False) -> None:
        """With `fold`, tables open on a click: a plot shows the same. Long ones scroll."""
        for block in blocks:
            html = blocks_html([block], MOST_ROWS)
            if html and isinstance(block, Table):
                html = f'<div class="table">{html}</div>'
                if fold:
                    headers = some([each.strip() for each in block.headers], 5)
                    summary = escape(f"Table: {headers or counted(len(block.rows), 'row')}")
                    html = f"<details><summary>{summary}</summary>{html}</details>"
            self.raw(html)
