"""Plots of weights: one model's, a witness's, and those of many groups."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from prefdsl.ir.arrays import Floats
from prefdsl.render.blocks import number
from prefdsl.render.comparisons import lead_by_criterion
from prefdsl.report import style
from prefdsl.results.comparison import Comparison, Witness
from prefdsl.results.fit import Fit

_LINEAR_AXIS = "weight × the criterion's range"


@style.styled
def weights_figure(fit: Fit, spans: Mapping[str, float]) -> Figure:
    """Bars for weights, lines for their ranges, and an arrow where a range has no end."""
    weights, ranges = fit.weights or {}, fit.ranges or {}
    names = list(weights or ranges)
    figure, axes = style.named_rows(names)
    values = np.array([weight * spans.get(name, 1.0) for name, weight in weights.items()])
    if weights:
        bars = axes.barh(
            range(len(names)), values, 0.62, color=style.LIGHT_BLUE if ranges else style.BLUE
        )
        if not ranges:
            texts = [number(round(value, 9), 3) if spans else f"{value:.1%}" for value in values]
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
    figure = style.new_figure(0.95 + style.ROW_HEIGHT * len(names))
    panels = figure.subplots(1, len(witnesses), sharex=True, sharey=True, squeeze=False)[0]
    for axes, witness, (meaning, values) in zip(panels, witnesses, shown, strict=True):
        style.name_rows(axes, names)
        winner = comparison.left if witness.difference > 0 else comparison.right
        colour = style.BLUE if witness.difference > 0 else style.ORANGE
        axes.set_title(f"{style.label(winner)} wins" if witness.difference else "They tie")
        lengths = [values[name] for name in names]
        bars = axes.barh(
            range(len(names)), lengths, 0.62, color=colour if witness.difference else style.GREY
        )
        mark = "×" * bool(witness.scaling)
        axes.bar_label(bars, [mark + number(round(each, 6), 3) for each in lengths], padding=3)
        axes.axvline(0, color=style.GREY, linewidth=0.8)
        axes.margins(x=0.2)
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
    axes.set_title(f"← speaks for {style.label(right)}", color=style.ORANGE)
    axes.set_title(f"speaks for {style.label(left)} →", color=style.BLUE, loc="right")
    axes.set_xlabel("difference in score")
    return figure


@style.styled
def group_weights_figure(
    weighed: Sequence[tuple[Mapping[str, float], Mapping[str, float]]],
) -> Figure:
    """A dot for each group, given as its weights and its ranges' widths; a bar at the median."""
    names = list(weighed[0][0])
    shares = np.array([list(_shares(*each).values()) for each in weighed])
    figure, axes = style.named_rows(names, 0.15 * len(names))
    rows = np.arange(len(names))
    lanes = rows + spread(len(shares))[:, None]
    axes.plot(
        shares.ravel(),
        lanes.ravel(),
        "o",
        color=style.BLUE,
        alpha=0.5,
        ms=4 if len(shares) > 50 else 6,
        mew=0,
    )
    axes.vlines(np.median(shares, axis=0), rows - 0.4, rows + 0.4, color=style.ORANGE, zorder=3)
    axes.axvline(0, color=style.GREY, linewidth=0.8)
    axes.set_xlabel("share of the total weight: a dot for each group, a bar at the median")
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


def _shares(weights: Mapping[str, float], spans: Mapping[str, float]) -> dict[str, float]:
    swings = {name: weight * spans.get(name, 1.0) for name, weight in weights.items()}
    total = sum(map(abs, swings.values())) or 1.0
    return {name: swing / total for name, swing in swings.items()}
