"""Plots of what a set of functions leaves open: ranks, classes and pairs."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from prefdsl.ir.requests import Verdict
from prefdsl.report import style
from prefdsl.results.order import CODE, VERDICTS, PlaceRange, PossibleClasses, VerdictMatrix

_MOST_PIXELS = 1000
_PAIR_COLOURS = {
    Verdict.BETTER: ("row is better", style.BLUE),
    Verdict.NOT_WORSE: ("row is no worse", style.LIGHT_BLUE),
    Verdict.EQUAL: ("equal", style.INK),
    Verdict.NOT_BETTER: ("row is no better", style.LIGHT_ORANGE),
    Verdict.WORSE: ("row is worse", style.ORANGE),
    Verdict.OPEN: ("open", "#f3f4f6"),
    Verdict.UNKNOWN: ("unknown", style.RED),
}


@style.styled
def rank_ranges_figure(places: Sequence[PlaceRange]) -> Figure:
    """Pale bars are only bounds on the range."""
    figure, axes = style.named_rows([place.name for place in places])
    best = np.array([place.best_rank for place in places])
    worst = np.array([place.worst_rank for place in places])
    colours = [style.LIGHT_BLUE if place.unknown else style.BLUE for place in places]
    bars = axes.barh(range(len(places)), worst - best + 0.8, 0.62, left=best - 0.4, color=colours)
    texts = [
        f"{low}–{high}" if low < high else str(low) for low, high in zip(best, worst, strict=True)
    ]
    axes.bar_label(bars, texts, padding=3, color=style.GREY)
    axes.set_xlim(0.5, worst.max() * 1.12 + 0.5)
    axes.set_xticks(_rank_ticks(int(worst.max())))
    axes.set_xlabel("rank")
    return figure


@style.styled
def whole_rank_ranges_figure(places: Sequence[PlaceRange]) -> Figure:
    ends = np.array(sorted(((place.best_rank, place.worst_rank) for place in places), key=sum))
    figure = style.new_figure(3.0)
    axes = figure.subplots()
    colour = style.LIGHT_BLUE if any(place.unknown for place in places) else style.BLUE
    edges = np.arange(len(ends) + 1) + 0.5
    axes.stairs(ends[:, 1] + 0.5, edges, baseline=ends[:, 0] - 0.5, fill=True, color=colour)
    axes.set(xlim=edges[[0, -1]], ylim=edges[[-1, 0]], yticks=_rank_ticks(len(ends)))
    axes.set(xlabel="alternatives, by the middle of their range", ylabel="rank")
    axes.grid(axis="y")
    return figure


@style.styled
def possible_classes_figure(rows: Sequence[PossibleClasses], classes: Sequence[str]) -> Figure:
    """A line for each alternative or, if they are many, for each set of possible classes."""

    def middle(row: PossibleClasses) -> tuple[float, int]:
        places = [classes.index(name) for name in (*row.classes, *(row.unknown or ()))]
        return -sum(places) / max(len(places), 1), len(places)

    rows = sorted(rows, key=middle)
    kinds = [(row.classes, row.unknown or ()) for row in rows]
    names = [row.name for row in rows]
    if len(rows) > style.MOST_NAMED:
        counts = Counter(kinds)
        kinds = list(counts)
        names = [f"{counts[kind]:,} of {len(rows):,}" for kind in kinds]
    figure, axes = style.named_rows(names)
    for row, (possible, unknown) in enumerate(kinds):
        colour = style.BLUE if len(possible + unknown) == 1 else style.LIGHT_BLUE
        starts = [classes.index(name) - 0.48 for name in possible + unknown]
        fills = [colour] * len(possible) + [style.PALE] * len(unknown)
        axes.barh(row, 0.96, 0.76, starts, color=fills)
    style.name_columns(axes, classes)
    axes.set_xlim(-0.5, len(classes) - 0.5)
    axes.grid(False)
    doubt = "; grey: unknown" * any(unknown for _, unknown in kinds)
    axes.set_xlabel(f"dark: the only possible class; light: one of several{doubt}")
    return figure


@style.styled
def pairs_figure(matrix: VerdictMatrix) -> Figure:
    """Every pair as a pixel, with the alternatives that win most often first."""
    wins = (matrix == CODE[Verdict.BETTER]).sum(axis=1) - (matrix == CODE[Verdict.WORSE]).sum(
        axis=1
    )
    order = np.argsort(-wins, kind="stable")[:: 1 + len(matrix) // _MOST_PIXELS]
    shown = matrix[np.ix_(order, order)]
    figure = style.new_figure(4.0, 6.0)
    axes = figure.subplots()
    colours = ListedColormap([_PAIR_COLOURS[verdict][1] for verdict in VERDICTS])
    end = len(matrix) + 0.5
    axes.imshow(colours(shown.astype(np.int64)), extent=(0.5, end, end, 0.5))
    present = [_PAIR_COLOURS[VERDICTS[code]] for code in np.unique(shown)]
    patches = [
        Patch(facecolor=colour, edgecolor=style.PALE, label=words) for words, colour in present
    ]
    axes.legend(handles=patches, loc="upper left", bbox_to_anchor=(1.02, 1))
    axes.set_xlabel("alternatives, those that win most often first")
    return figure


def _rank_ticks(last: int) -> list[int]:
    ticks = MaxNLocator(10, integer=True, steps=[1, 2, 5, 10]).tick_values(1, max(last, 2))
    return [1, *(int(tick) for tick in ticks if 1 < tick <= last)]
