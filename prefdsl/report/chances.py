"""Plots of chances: a shaded table of ranks, and one of classes."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from prefdsl.render.chances import chance_text
from prefdsl.report import style
from prefdsl.results.chances import Chances

_MOST_RANKS = 12
_SHADES = LinearSegmentedColormap.from_list("chance", ["white", style.BLUE])
_LEAST_LABELLED = 0.005


def chances_figures(answer: Chances) -> dict[str, Figure]:
    """By title. Of many alternatives, they show those that are most often first."""
    rows = answer.likeliest_first[: style.MOST_NAMED]
    names, count = [each.name for each in rows], len(answer.alternatives)
    some = f", for the leading {len(rows)} of {count:,}" * (len(rows) < count)
    ranks = [each.ranks[:_MOST_RANKS] for each in rows]
    numbers = [str(rank + 1) for rank in range(len(ranks[0]))]
    title = f"The chance of each rank{f' up to {_MOST_RANKS}' * (count > _MOST_RANKS)}{some}"
    figures = {title: _shaded_figure(names, numbers, ranks, "rank")}
    if classes := rows[0].classes:
        shares = [list((each.classes or {}).values()) for each in rows]
        figures[f"The chance of each class{some}"] = _shaded_figure(
            names, [*classes], shares, "class"
        )
    return figures


@style.styled
def _shaded_figure(
    names: Sequence[str], columns: Sequence[str], chances: Sequence[Sequence[float]], meaning: str
) -> Figure:
    table = np.array(chances)
    figure, axes = style.named_rows(names)
    shades = np.sqrt(table / table.max())  # so that small chances still show
    edges = [np.arange(size + 1) - 0.5 for size in table.shape]
    axes.pcolormesh(edges[1], edges[0], shades, cmap=_SHADES, vmin=0, edgecolor="white", lw=1)
    for row, column in np.argwhere(table >= _LEAST_LABELLED).tolist():
        colour = "white" if shades[row, column] > 0.7 else style.INK
        text = chance_text(table[row, column])
        axes.text(
            column, row, text, ha="center", va="center", color=colour, size=8, in_layout=False
        )
    style.name_columns(axes, columns)
    axes.grid(False)
    axes.set_xlabel(meaning)
    return figure
