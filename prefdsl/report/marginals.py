"""The marginal value curves of a fitted additive function, in the user's units."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from prefdsl.ir.arrays import Floats
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE
from prefdsl.render.fits import marginal_value
from prefdsl.report import style
from prefdsl.results.fit import AdditiveFit, Piece

MOST_CURVES = 24
_MOST_TICKS_IN_RUG = 200
_ROOM = 27
"""Characters under one small plot."""


def marginals_figures(fit: AdditiveFit, spec: Spec) -> dict[str, Figure]:
    """By title. Levels whose names do not fit under a small plot get a row each."""
    weights = fit.weights or {}
    heaviest = sorted(range(len(spec.criteria)), key=lambda at: -weights[spec.criteria[at].name])
    shown = sorted(heaviest[:MOST_CURVES])
    some = f", for the {MOST_CURVES} heaviest criteria" * (len(heaviest) > MOST_CURVES)
    wordy = [
        at for at in shown if _is_wordy(spec.criteria[at]) and fit.marginals[spec.criteria[at].name]
    ]
    figures = {}
    if curves := [at for at in shown if at not in wordy]:
        figures[f"What each value is worth{some}"] = _curves_figure(fit, spec, curves)
    if wordy:
        figures[f"What each level is worth{some}"] = _levels_figure(fit, spec, wordy)
    return figures


def _is_wordy(criterion: Criterion) -> bool:
    return (max(map(len, criterion.levels), default=0) + 1) * len(criterion.levels) > _ROOM


@style.styled
def _levels_figure(fit: AdditiveFit, spec: Spec, shown: Sequence[int]) -> Figure:
    names, values, colours = [], [], []
    for at in shown:
        criterion = spec.criteria[at]
        pieces = fit.marginals[criterion.name]
        names += [criterion.name, *criterion.levels]
        values += [math.nan, *(marginal_value(pieces, x) for x in range(len(criterion.levels)))]
        colours += [style.PALETTE[at % len(style.PALETTE)]] * (1 + len(criterion.levels))
    figure, axes = style.named_rows(names)
    bars = axes.barh(range(len(names)), np.nan_to_num(values), 0.62, color=colours)
    axes.bar_label(bars, ["" if math.isnan(x) else f"{x:z.3f}" for x in values], padding=3)
    for name, value in zip(axes.get_yticklabels(), values, strict=True):
        name.set_fontweight("bold" if math.isnan(value) else "normal")
    axes.margins(x=0.15)
    axes.set_xlabel("adds to the score")
    return figure


@style.styled
def _curves_figure(fit: AdditiveFit, spec: Spec, shown: Sequence[int]) -> Figure:
    """All on one scale, so that a curve's height is its criterion's weight."""
    used = np.unique(spec.statements.points[spec.statements.points != NONE])
    stated = spec.points.take(used).as_typed(spec.criteria).values
    rows = math.ceil(len(shown) / 3)
    columns = math.ceil(len(shown) / rows)
    figure = style.new_figure(1.8 * rows, min(style.WIDTH, 3.2 * columns))
    grid = figure.subplots(rows, columns, sharey=True, squeeze=False)
    for axes in grid.flat[len(shown) :]:
        axes.remove()
    for axes, at in zip(grid.flat, shown, strict=False):
        criterion = spec.criteria[at]
        colour = style.PALETTE[at % len(style.PALETTE)]
        pieces = fit.marginals[criterion.name]
        if pieces and criterion.levels:
            _draw_levels(axes, criterion, pieces, colour)
        elif pieces:
            _draw_curve(axes, pieces, colour)
            _draw_rug(axes, np.unique(stated[np.isfinite(stated[:, at]), at]))
        axes.set_title(style.wrapped(criterion.name, 17), fontweight="bold")
        axes.set_xlabel(style.wrapped(criterion.unit, 24))
        axes.tick_params(labelsize=8)
        axes.grid(axis="y")
    for axes in grid[:, 0]:
        axes.set_ylabel("adds to the score")
    return figure


def _draw_curve(axes: Axes, pieces: Sequence[Piece], colour: str) -> None:
    places, values = [], []
    for piece in pieces:
        t = np.linspace(0, 1, 2 if len(piece.coefficients) <= 2 else 40)
        places.append(piece.from_ + t * (piece.to - piece.from_))
        values.append(np.polynomial.polynomial.polyval(t, piece.coefficients))
    x, y = np.concatenate(places), np.concatenate(values)
    knots = [0, *(np.cumsum([len(part) for part in places]) - 1).tolist()]
    axes.fill_between(x, y, color=colour, alpha=0.12, linewidth=0)
    axes.plot(x, y, "o-", color=colour, linewidth=2, ms=4, markevery=knots)
    axes.xaxis.set_major_locator(
        MaxNLocator(4 if np.abs(x).max() < 1e3 else 2, steps=[1, 2, 2.5, 5, 10])
    )


def _draw_levels(axes: Axes, criterion: Criterion, pieces: Sequence[Piece], colour: str) -> None:
    levels = range(len(criterion.levels))
    values = [marginal_value(pieces, level) for level in levels]
    axes.bar(levels, values, 0.6, color=colour, alpha=0.25)
    axes.plot(levels, values, "o", color=colour, ms=5)
    axes.set_xticks(levels, [style.label(level) for level in criterion.levels], parse_math=False)


def _draw_rug(axes: Axes, observed: Floats) -> None:
    """Ticks at the values in the statements: far from them, the curve is a guess."""
    ticks = observed[:: math.ceil(len(observed) / _MOST_TICKS_IN_RUG) or 1]
    along = axes.get_xaxis_transform()
    axes.vlines(ticks, 0, 0.035, transform=along, color=style.GREY, linewidth=0.5)
