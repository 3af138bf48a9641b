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


@style.styled
def marginals_figure(fit: AdditiveFit, spec: Spec) -> Figure:
    """All on one scale, so that a curve's height is its criterion's weight."""
    weights = fit.weights or {}
    heaviest = sorted(range(len(spec.criteria)), key=lambda at: -weights[spec.criteria[at].name])
    shown = sorted(heaviest[:MOST_CURVES])
    used = np.unique(spec.statements.points[spec.statements.points != NONE])
    stated = spec.points.take(used).as_typed(spec.criteria).values
    rows = math.ceil(len(shown) / 4)
    columns = math.ceil(len(shown) / rows)
    figure = style.new_figure(2.2 * rows, min(style.WIDTH, 3.6 * columns))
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
        axes.set_title(style.label(criterion.name, 24), fontweight="bold")
        axes.set_xlabel(style.label(criterion.unit))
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
        MaxNLocator(4 if np.abs(x).max() < 1e4 else 3, steps=[1, 2, 2.5, 5, 10])
    )


def _draw_levels(axes: Axes, criterion: Criterion, pieces: Sequence[Piece], colour: str) -> None:
    levels = range(len(criterion.levels))
    values = [marginal_value(pieces, level) for level in levels]
    axes.bar(levels, values, 0.6, color=colour, alpha=0.25)
    axes.plot(levels, values, "o", color=colour, ms=5)
    names = [style.label(level, 14) for level in criterion.levels]
    is_crowded = max(map(len, names)) * len(names) > 24
    angle, end = (35, "right") if is_crowded else (0, "center")
    axes.set_xticks(levels, names, parse_math=False, rotation=angle, ha=end, rotation_mode="anchor")


def _draw_rug(axes: Axes, observed: Floats) -> None:
    """Ticks at the values in the statements: far from them, the curve is a guess."""
    ticks = observed[:: math.ceil(len(observed) / _MOST_TICKS_IN_RUG) or 1]
    along = axes.get_xaxis_transform()
    axes.vlines(ticks, 0, 0.035, transform=along, color=style.GREY, linewidth=0.5)
