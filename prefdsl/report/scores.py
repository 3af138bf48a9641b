"""Plots of one function's scores: their parts, the class thresholds, and the statements."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import Form
from prefdsl.report import style
from prefdsl.report.weights import spread


@style.styled
def split_figure(
    names: Sequence[str],
    parts: Floats,
    criteria: Sequence[str],
    thresholds: Mapping[str, float],
    *,
    totals: bool,
) -> Figure:
    """A bar for each row of `parts`, in their order: gains to the right and losses to the left."""
    parts, criteria = _at_most_ten(parts, criteria)
    figure, axes = style.named_rows(names, 0.3 + 0.25 * bool(thresholds))
    rows = np.arange(len(names))
    gains, losses = np.maximum(parts, 0), np.minimum(parts, 0)
    starts = np.where(parts < 0, losses.cumsum(axis=1) - losses, gains.cumsum(axis=1) - gains)
    bars = [
        axes.barh(rows, part, 0.7, left=start, color=colour)
        for part, start, colour in zip(parts.T, starts.T, style.PALETTE, strict=False)
    ]
    axes.use_sticky_edges = not (has_losses := bool((parts < -1e-9).any()))
    if has_losses:
        style.legend(
            figure,
            [*bars, *axes.plot(parts.sum(axis=1), rows, "D", color=style.INK, ms=4)],
            [*criteria, "total"],
        )
    else:
        style.legend(figure, bars, criteria)
        if totals:
            axes.bar_label(bars[-1], [f"{total:.3f}" for total in parts.sum(axis=1)], padding=3)
            axes.set_xlim(0, 1.12 * parts.sum(axis=1).max(initial=0.01))
    _draw_thresholds(axes, thresholds)
    axes.set_xlabel("score")
    return figure


@style.styled
def whole_split_figure(parts: Floats, criteria: Sequence[str]) -> Figure:
    """Too many rows to name: the mean parts of each few neighbours in the ranking."""
    parts, criteria = _at_most_ten(parts, criteria)
    edges = np.unique(np.linspace(0, len(parts), 51).round().astype(int))
    means = np.add.reduceat(parts, edges[:-1]) / np.diff(edges)[:, None]
    figure = style.new_figure(3.0)
    axes = figure.subplots()
    for side in (np.minimum(means, 0), np.maximum(means, 0)):
        tops = side.cumsum(axis=1)
        bands = [
            axes.stairs(top, edges + 0.5, baseline=top - part, fill=True, color=colour, linewidth=0)
            for top, part, colour in zip(tops.T, side.T, style.PALETTE, strict=False)
        ]
    style.legend(figure, bands, criteria)
    axes.margins(x=0)
    axes.set(xlabel="rank", ylabel="mean score")
    axes.grid(axis="y")
    return figure


@style.styled
def thresholds_figure(
    spec: Spec, scores: Floats, classes: Ints, thresholds: Mapping[str, float]
) -> Figure:
    """The candidates on the scale of scores, in lanes by the class that they were given."""
    statements, count = spec.statements, len(spec.points.names)
    given = np.tile([-len(spec.classes), len(spec.classes)], (count, 1))
    examples = (statements.form == Form.ASSIGNMENT) & (statements.points[:, 0] < count)
    given[statements.points[examples, 0]] = statements.classes[examples]
    given = np.delete(given, [each.alternative for each in spec.exclusions], axis=0)
    ends, lane = np.unique(-given, axis=0, return_inverse=True)
    names = [spec.class_range(low, high) if low >= 0 else "not assigned" for low, high in -ends]
    figure, axes = style.named_rows(names, 0.5 + 0.2 * len(names))
    is_missed = (classes < given[:, 0]) | (classes > given[:, 1])
    _draw_dots(
        axes, scores, lane.ravel() + spread(len(scores)), is_missed, "outside its given class"
    )
    _draw_thresholds(axes, thresholds)
    axes.set(xlabel="score", ylabel="given class")
    return figure


@style.styled
def statements_figure(preferred: Floats, other: Floats, is_violated: Bools) -> Figure:
    figure = style.new_figure(3.0, 4.4)
    axes = figure.subplots()
    middle = float(other.mean())
    axes.axline((middle, middle), slope=1, color=style.GREY, linewidth=0.8)
    _draw_dots(axes, other, preferred, is_violated, "violated")
    axes.set(xlabel="score of the other", ylabel="score of the preferred")
    return figure


def _draw_dots(axes: Axes, x: Floats, y: Floats, is_wrong: Bools, wrong: str) -> None:
    size = 5 if len(x) < 100 else 3
    for chosen, marker, colour in ((~is_wrong, "o", style.BLUE), (is_wrong, "X", style.RED)):
        dots = axes.plot(x[chosen], y[chosen], marker, color=colour, alpha=0.7, mew=0)[0]
        dots.set(markersize=size + 1.5 * (marker == "X"), rasterized=len(x) > style.MOST_DOTS)
    if is_wrong.any() and isinstance(axes.figure, Figure):
        axes.figure.legend([dots], [wrong], loc="outside upper right")


def _draw_thresholds(axes: Axes, thresholds: Mapping[str, float]) -> None:
    """Classes that start at the same score share one label; close ones take turns in two rows."""
    starting: dict[float, list[str]] = {}
    for name, score in thresholds.items():
        if np.isfinite(score):  # A class that no example bounds starts at infinity.
            starting.setdefault(round(score, 6), []).append(name)
    for turn, (score, names) in enumerate(starting.items()):
        axes.axvline(score, color=style.INK, linewidth=1, linestyle="--")
        lift = 3 + 11 * (turn % 2) * (len(starting) > 2)
        text = f"{style.label(', '.join(names), 18)} →"
        axes.annotate(text, (score, 1), (0, lift), ("data", "axes fraction"), "offset points")


def _at_most_ten(parts: Floats, criteria: Sequence[str]) -> tuple[Floats, Sequence[str]]:
    """There are ten colours, so the criteria that matter least share the last."""
    if len(criteria) <= len(style.PALETTE):
        return parts, criteria
    order = np.argsort(-np.abs(parts).sum(axis=0), kind="stable")
    kept, rest = np.sort(order[: len(style.PALETTE) - 1]), order[len(style.PALETTE) - 1 :]
    names = [*(criteria[at] for at in kept), f"{len(rest)} others"]
    return np.column_stack([parts[:, kept], parts[:, rest].sum(axis=1)]), names
