"""Plots of weights: one model's, and a witness's."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from prefdsl.ir.arrays import Floats
from prefdsl.render.blocks import number
from prefdsl.render.comparisons import lead_by_criterion
from prefdsl.report import style
from prefdsl.results.comparison import Comparison, Witness
from prefdsl.results.fit import Fit, GroupWeight

_LINEAR_AXIS = "weight × the criterion's range"
_NO_RANGE = 0.001


@style.styled
def shares_figure(rows: Sequence[GroupWeight]) -> Figure:
    """Bars for shares of the total, and lines for their ranges. Groups are bold, members pale."""
    figure, axes = style.named_rows([each.name for each in rows])
    weight, low, high = np.array([(r.weight, r.lowest, r.highest) for r in rows], dtype=float).T
    inner = {name for each in rows for name in each.members}
    colours = [style.LIGHT_BLUE if each.name in inner else style.MIDDLE_BLUE for each in rows]
    places, ends = np.arange(len(rows)), np.nan_to_num(np.fmax(weight, high))
    axes.barh(places, np.nan_to_num(weight), 0.66, color=colours)
    is_open = high - low > _NO_RANGE
    axes.hlines(places[is_open], low[is_open], high[is_open], color=style.INK, linewidth=1.2)
    for end in low, high:
        axes.plot(end[is_open], places[is_open], "|", color=style.INK, clip_on=False)
    for row, (each, name) in enumerate(zip(rows, axes.get_yticklabels(), strict=True)):
        text = "" if each.weight is None else f"{each.weight:.0%}"
        text += f" ({low[row]:.0%}–{high[row]:.0%})" * bool(is_open[row])
        axes.annotate(text, (ends[row], row), (5, 0), textcoords="offset points", va="center")
        name.set_fontweight("bold" if each.members else "normal")
    style.in_percent(axes, (ends.max() or 1.0) * (1.4 if is_open.any() else 1.12))
    axes.set_xlabel("share of the total weight")
    return figure


@style.styled
def weights_figure(fit: Fit, spans: Mapping[str, float]) -> Figure:
    """Of a linear model: bars for weights, lines for ranges, and an arrow for a missing end."""
    weights, ranges = fit.weights or {}, fit.ranges or {}
    names = list(weights or ranges)
    figure, axes = style.named_rows(names)
    values = np.array([weight * spans.get(name, 1.0) for name, weight in weights.items()])
    if weights:
        bars = axes.barh(
            range(len(names)), values, 0.62, color=style.LIGHT_BLUE if ranges else style.BLUE
        )
        if not ranges:
            texts = [number(round(value, 9), 3) for value in values]
            axes.bar_label(bars, texts, padding=3)
            axes.margins(x=0.1)
    if ranges:
        rows = np.array([names.index(name) for name in ranges])  # Some weights may have none.
        scale = np.array([[spans.get(name, 1.0)] for name in ranges])
        ends = np.array(list(ranges.values()), dtype=np.float64) * scale
        endless = ~np.isfinite(ends)
        reach = 1.2 * (np.abs([*ends[~endless], *values]).max(initial=0.0) or 1.0)
        ends = np.where(endless, [-reach, reach], ends)
        axes.hlines(rows, ends[:, 0], ends[:, 1], color=style.BLUE, linewidth=3)
        for (row, side), end in np.ndenumerate(ends):
            marker = "<>"[side] if endless[row, side] else "o"
            axes.plot(end, rows[row], marker, color=style.BLUE, clip_on=False)
    axes.axvline(0, color=style.GREY, linewidth=0.8)
    axes.set_xlabel(_LINEAR_AXIS if spans else "weight")
    return figure


@style.styled
def witnesses_figure(comparison: Comparison) -> Figure:
    """Side by side, the admitted functions that show each side of the verdict."""
    witnesses = comparison.witnesses or ()
    shown = [_shown(witness) for witness in witnesses]
    names = list(shown[0][1])
    figure = style.new_figure(0.85 + style.rows_height(names))
    panels = figure.subplots(1, len(witnesses), sharex=True, sharey=True, squeeze=False)[0]
    for axes, witness, (meaning, values) in zip(panels, witnesses, shown, strict=True):
        style.name_rows(axes, names)
        winner = comparison.left if witness.difference > 0 else comparison.right
        colour = style.BLUE if witness.difference > 0 else style.ORANGE
        axes.set_title(f"{style.label(winner, 18)} wins" if witness.difference else "They tie")
        lengths = [values[name] for name in names]
        bars = axes.barh(
            range(len(names)), lengths, 0.62, color=colour if witness.difference else style.GREY
        )
        mark = "×" * bool(witness.scaling)
        axes.bar_label(bars, [mark + number(round(each, 6), 2) for each in lengths], padding=3)
        axes.axvline(0, color=style.GREY, linewidth=0.8)
        axes.margins(x=0.35)
        axes.locator_params(axis="x", nbins=4)
        axes.set_xlabel(meaning)
    return figure


@style.styled
def difference_figure(left: str, right: str, parts: Mapping[str, float]) -> Figure:
    figure, axes = style.named_rows(list(parts), 0.25)
    colours = [style.BLUE if part > 0 else style.ORANGE for part in parts.values()]
    axes.barh(range(len(parts)), list(parts.values()), 0.62, color=colours)
    reach = 1.1 * max(map(abs, parts.values())) or 1.0
    axes.set_xlim(-reach, reach)
    axes.axvline(0, color=style.GREY, linewidth=0.8)
    axes.set_title(style.wrapped(f"← for {right}", 18), color=style.ORANGE)
    axes.set_title(style.wrapped(f"for {left} →", 18), color=style.BLUE, loc="right")
    axes.set_xlabel("difference in score")
    return figure


def spread(count: int) -> Floats:
    """Offsets that keep dots in one lane apart, without chance."""
    golden_ratio = (1 + math.sqrt(5)) / 2
    return np.asarray(((0.5 + np.arange(count) * golden_ratio) % 1 - 0.5) * 0.6)


def _shown(witness: Witness) -> tuple[str, Mapping[str, float]]:
    if scaling := witness.scaling:
        least = min(scaling.values())
        return "column multiplied by", {name: factor / least for name, factor in scaling.items()}
    if parts := lead_by_criterion(witness):
        return "difference in score", parts
    return "share of the total weight", witness.shares or witness.weights
