"""The parts of the page as HTML. All text is escaped here or in `render.html`."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

from matplotlib.figure import Figure

from prefdsl.render.blocks import Block, Table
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

    def blocks(self, blocks: Iterable[Block]) -> None:
        """Long tables scroll."""
        for block in blocks:
            html = blocks_html([block], MOST_ROWS)
            self.raw(
                f'<div class="table">{html}</div>' if html and isinstance(block, Table) else html
            )

    def folded(self, blocks: Sequence[Block], title: str = "The figures") -> None:
        """They open on a click, and are printed only then: a plot or a sentence sums them up."""
        if blocks:
            self.raw(f"<details><summary>{escape(title)}</summary>")
            self.blocks(blocks)
            self.raw("</details>")
