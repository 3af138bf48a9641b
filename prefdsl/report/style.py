"""The look that all plots share."""

from collections.abc import Callable, Sequence
from functools import wraps
from textwrap import wrap
from typing import Any, ParamSpec, TypeVar

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from prefdsl.compiler.backends.translation.names import printable

INK, GREY, PALE = "#1f2933", "#7b8794", "#e4e7eb"
BLUE, LIGHT_BLUE, ORANGE, RED = "#3b6ea5", "#b9d0ea", "#e08a2e", "#cf222e"
MIDDLE_BLUE, LIGHT_ORANGE = "#86add9", "#f8e0c3"
PALETTE = (
    *(BLUE, ORANGE, "#4f9d69", "#c8553d", "#8d6cab"),
    *("#5bb3c4", "#d9b93c", "#a0714f", "#e08fb5", GREY),
)
WIDTH = 5.8
"""In inches, as all sizes are. A wider plot could not be read on a phone."""
ROW_HEIGHT = 0.22
CHARACTER = 0.078
"""The width of an average one."""
MOST_DOTS = 1500
"""More are drawn as one image."""
MOST_NAMED = 30
"""A plot names this many alternatives; more are shown as a whole, without their names."""
_LONGEST_LABEL = 30
_LINE, _MOST_LINES = 26, 3

_SETTINGS: dict[str, Any] = {
    "text.parse_math": False,  # A name may hold dollar signs.
    "svg.fonttype": "none",  # Text stays text, which the browser can search and set in any script.
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "grid.color": PALE,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
}

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def styled(draw: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Draw with these settings, whatever the user's own are, and leave those as they were."""

    @wraps(draw)
    def within_style(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        with matplotlib.style.context(["default", _SETTINGS]):
            return draw(*arguments, **options)

    return within_style


def new_figure(height: float, width: float = WIDTH) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def named_rows(names: Sequence[str], extra_height: float = 0.0) -> tuple[Figure, Axes]:
    """A plot with row 0 on top."""
    figure = new_figure(0.6 + extra_height + rows_height(names))
    axes = figure.subplots()
    name_rows(axes, names)
    return figure, axes


def rows_height(names: Sequence[str]) -> float:
    breaks = max((wrapped(name).count("\n") for name in names), default=0)
    return (ROW_HEIGHT + 0.13 * breaks) * len(names)


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), [wrapped(name) for name in names], parse_math=False)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0, pad=6)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")


def name_columns(axes: Axes, names: Sequence[str]) -> None:
    width = max(6, 52 // len(names))
    axes.set_xticks(range(len(names)), [wrapped(name, width) for name in names], parse_math=False)


def in_percent(axes: Axes, end: float) -> None:
    """A horizontal scale of shares, from 0 to `end`."""
    ticks = [x for x in MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(0, end) if x <= 1]
    axes.set_xticks(ticks, [f"{100 * tick:g}%" for tick in ticks])
    axes.set_xlim(0, end)


def legend(figure: Figure, handles: Sequence[Any], names: Sequence[str]) -> None:
    labels = [label(name, 22) for name in names]
    columns = min(len(labels), 72 // (max(map(len, labels)) + 6))
    figure.set_figheight(figure.get_figheight() + 0.2 * ((len(labels) - 1) // columns))
    figure.legend(handles, labels, loc="outside upper right", ncols=columns, handlelength=1.2)


def wrapped(name: str, width: int = _LINE) -> str:
    """On a few lines, so that a long name stays whole."""
    lines = wrap(printable(name), width)
    return "\n".join(
        [*lines[: _MOST_LINES - 1], label(" ".join(lines[_MOST_LINES - 1 :]), width)]
    ).rstrip()


def label(name: str, longest: int = _LONGEST_LABEL) -> str:
    """Long names lose their middle, because they often differ at the end."""
    text = printable(name)
    tail = longest // 3
    return text if len(text) <= longest else f"{text[: longest - tail - 1]}…{text[-tail:]}"
