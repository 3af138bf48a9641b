"""Plots of how people differ: in their first choice, their weights and their rates."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from prefdsl.render.chances import chance_text
from prefdsl.report import style
from prefdsl.report.weights import spread
from prefdsl.results.consensus import FirstPlaces
from prefdsl.results.explanation import Tradeoff

_MOST_IN_COLOUR = 8
_MOST_RATES = 300
_MARKERS = "osD^vPX*"


@style.styled
def first_places_figure(places: Sequence[FirstPlaces]) -> Figure:
    places = places[: style.MOST_NAMED]
    figure, axes = style.named_rows([each.name for each in places])
    sure = [each.first or each.lowest or 0 for each in places]
    able = [each.first or each.highest or 0 for each in places]
    bars = axes.barh(range(len(places)), able, 0.62, color=style.LIGHT_BLUE)
    axes.barh(range(len(places)), sure, 0.62, color=style.BLUE)
    ends = zip(sure, able, strict=True)
    axes.bar_label(bars, ["–".join(dict.fromkeys(map(chance_text, e))) for e in ends], padding=3)
    style.in_percent(axes, 1.2 * max(able))
    key = "; dark: it must be first, light: it can be" * (places[0].first is None)
    axes.set_xlabel(f"share of the people{key}")
    return figure


@style.styled
def people_weights_figure(
    shares: Mapping[str, Mapping[str, float]], spreads: Mapping[str, tuple[float, float, float]]
) -> Figure:
    """A dot for each person, and a few people by name."""
    names = list(spreads)
    table = np.array([[own[name] for name in names] for own in shares.values()])
    figure, axes = style.named_rows(names, 0.15 * len(names) + 0.2)
    rows = np.arange(len(names))
    lanes = rows + spread(len(table))[:, None]
    if len(table) <= _MOST_IN_COLOUR:
        looks = zip(table, lanes, _MARKERS, style.PALETTE, strict=False)
        dots = [axes.plot(x, y, mark, color=colour, ms=6)[0] for x, y, mark, colour in looks]
        style.legend(figure, dots, list(shares))
    else:
        size = 3 if len(table) > 50 else 5
        dots = axes.plot(table.ravel(), lanes.ravel(), "o", color=style.BLUE, alpha=0.5, mew=0)
        dots[0].set(markersize=size, rasterized=table.size > style.MOST_DOTS)
    low, median, high = np.array([*spreads.values()]).T
    axes.barh(rows, high - low, 0.8, left=low, color=style.PALE, zorder=1)
    axes.vlines(median, rows - 0.4, rows + 0.4, color=style.INK, zorder=3)
    style.in_percent(axes, 1.05 * table.max())
    band = "; grey: the middle 80%" * (len(table) > _MOST_IN_COLOUR)
    axes.set_xlabel(f"a dot for each person, a bar at the median{band}")
    return figure


@style.styled
def rates_figure(answers: Sequence[Tradeoff]) -> Figure:
    """In rising order, each with its interval if it has one."""
    rates = np.array([(one.rate, one.lowest, one.highest) for one in answers], dtype=np.float64)
    rates = rates[np.isfinite(rates[:, 0])]
    order = np.argsort(rates[:, 0], kind="stable")[:: 1 + len(rates) // _MOST_RATES]
    places, (rate, low, high) = np.arange(len(order)), rates[order].T
    figure = style.new_figure(2.4)
    axes = figure.subplots()
    top = 2 * np.quantile(np.abs(rate), 0.95) or 1.0
    axes.vlines(places, low, np.minimum(high, 2 * top), color=style.LIGHT_BLUE)
    axes.plot(places, rate, "o", color=style.BLUE, ms=4)
    axes.set_ylim(min(rate.min(), 0), top)
    key = "; lines: intervals" * bool(np.isfinite(low).any())
    key += "; some lie above" * bool(rate.max() > top or len(rates) < len(answers))
    first = answers[0]
    axes.set(xticks=[], xlabel=f"people, in rising order{key}")
    axes.set_ylabel(style.label(first.units[1] or first.second))
    axes.grid(axis="y")
    return figure
