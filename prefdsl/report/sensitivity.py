"""The plot of `sensitivity`: for each weight, the stretch over which the winner stays."""

from matplotlib.figure import Figure

from prefdsl.render.weights import named_leeways
from prefdsl.report import style
from prefdsl.results.explanation import Sensitivity

_LONGEST_NAME = 13


@style.styled
def sensitivity_figure(answer: Sensitivity) -> Figure:
    leeways = named_leeways(answer)
    figure, axes = style.named_rows([name for name, _ in leeways], 0.3)
    rows = [
        (row, each, each.lowest, each.highest)
        for row, (_, each) in enumerate(leeways)
        if each.lowest is not None and each.highest is not None
    ]
    places, lows = [row for row, *_ in rows], [low for _, _, low, _ in rows]
    widths = [high - low for _, _, low, high in rows]
    lost = axes.barh(places, 1, 0.62, color=style.LIGHT_ORANGE)
    kept = axes.barh(places, widths, 0.62, left=lows, color=style.LIGHT_BLUE)
    now = axes.plot(
        [one.weight for _, one in leeways], range(len(leeways)), "D", color=style.INK, ms=5
    )
    for row, each, low, high in rows:
        for end, names, side in (low, each.below, "right"), (high, each.above, "left"):
            if names:
                name = style.label(", ".join(names), _LONGEST_NAME)
                text = f"{name} ◂ " if side == "right" else f" ▸ {name}"
                axes.text(end, row, text, ha=side, va="center", in_layout=False)
    style.in_percent(axes, 1)
    room = _room(answer)
    left = min([0.0, *(low - room for _, each, low, _ in rows if each.below)])
    axes.set_xlim(left, max([1.0, *(high + room for _, each, _, high in rows if each.above)]))
    axes.set_xlabel("share of the total weight")
    if rows:
        holds = f"{style.label(', '.join(answer.winners), _LONGEST_NAME)} first"
        style.legend(figure, [*now, kept, lost], ["weight now", holds, "another first"])
    return figure


def _room(answer: Sensitivity) -> float:
    """Beside the scale, as a share of it, for the name of whoever takes over."""
    leeways = named_leeways(answer)
    takers = [", ".join(names) for _, each in leeways for names in (each.below, each.above)]
    text = style.CHARACTER * (2 + min(max(map(len, takers)), _LONGEST_NAME))
    lines = [line for name, _ in leeways for line in style.wrapped(name).splitlines()]
    return text / (style.WIDTH - style.CHARACTER * max(map(len, lines), default=0) - 2 * text)
