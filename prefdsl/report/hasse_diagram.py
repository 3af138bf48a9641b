"""The Hasse diagram of a partial order, or the top of one that is too large to read."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.requests import Verdict
from prefdsl.report import style
from prefdsl.report.hasse_layout import lay_out
from prefdsl.results.hasse import Hasse, hasse
from prefdsl.results.order import CODE, VerdictMatrix

_MOST_NODES = 40
_MOST_LINKS = 90
_MOST_LAYERS = 20
_MOST_COLUMNS = 4
_MOST_ABREAST = 10
_PADDING = 0.3


def readable_top(matrix: VerdictMatrix) -> tuple[Ints, Hasse]:
    """As many alternatives as can be read, and their diagram.

    Those that stand above most others come first, so whatever is above one comes with it.
    """
    is_above = (matrix == CODE[Verdict.BETTER]) | (matrix == CODE[Verdict.NOT_WORSE])
    order = np.argsort(-is_above.sum(axis=1), kind="stable")
    count = min(len(order), _MOST_NODES)
    while True:
        rows = np.sort(order[:count])
        diagram = hasse(matrix[np.ix_(rows, rows)])
        depth = max(diagram.layers) + 1
        is_narrow = depth <= _MOST_COLUMNS or np.bincount(diagram.layers).max() <= _MOST_ABREAST
        if is_narrow and depth <= _MOST_LAYERS and len(diagram.links) <= _MOST_LINKS:
            return rows, diagram
        count -= 1


@style.styled
def hasse_figure(diagram: Hasse, names: Sequence[str]) -> Figure:
    """Better is higher or, where the layers are too broad for the page, further left."""
    layout = lay_out(diagram.layers, diagram.links)
    depth = max(diagram.layers) + 1
    texts = [" ~ ".join(names[row] for row in rows) for rows in diagram.nodes]
    wanted = _PADDING + style.CHARACTER * min(max(map(len, texts)), 24)
    is_sideways = wanted * layout.breadth > style.WIDTH and depth <= _MOST_COLUMNS
    if is_sideways:
        room = min(wanted, style.WIDTH / depth - 0.4)
        along, across = min(style.WIDTH / depth, room + 1.6), 0.3
        size = depth * along, layout.breadth * across + 0.3
    else:
        room = min(wanted, max(style.WIDTH / layout.breadth, 0.9))
        along = min(0.4 + 0.045 * len(diagram.links) / depth, 1.1)
        across = min(room + 0.35, max(style.WIDTH / layout.breadth, room))
        size = max(layout.breadth * across, 4.0), depth * along + 0.3
    figure = Figure(figsize=size)
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    extents = [(-0.5, depth - 0.5), (-layout.breadth / 2, layout.breadth / 2)]
    if is_sideways:
        axes.set(xlim=extents[0], ylim=(extents[1][1] + 1, extents[1][0]))
    else:
        half = size[0] / across / 2
        axes.set(xlim=(-half, half), ylim=(depth - 0.5 + 0.3 / along, -0.5))
    turn = slice(None, None, 1 if is_sideways else -1)
    letters = int((room - _PADDING) / style.CHARACTER + 0.5)
    labels = [_node_label([names[row] for row in rows], max(letters, 6)) for rows in diagram.nodes]
    # Links leave a node at its edge, and pass straight by the nodes of the layers between.
    reach = (room - 0.1 if is_sideways else 0.22) / 2 / along
    for link, route in zip(diagram.links, layout.routes, strict=True):
        points = _curve(diagram.layers[link.upper], route, reach)
        codes = [Path.MOVETO, *[Path.CURVE4] * (len(points) - 1)]
        dashes = "-" if link.strict else "--"
        axes.add_artist(
            PathPatch(Path(points[:, turn], codes), fill=False, color=style.GREY, lw=0.8, ls=dashes)
        )
    for text, layer, place in zip(labels, diagram.layers, layout.across, strict=True):
        box = {
            "boxstyle": "round,pad=0.35",
            "fc": "#eef4fb" if layer else style.LIGHT_BLUE,
            "ec": style.BLUE,
        }
        x, y = (layer, place) if is_sideways else (place, layer)
        axes.text(x, y, text, ha="center", va="center", bbox=box)
    key = f"Better is {'further left' if is_sideways else 'higher'}."
    if not all(link.strict for link in diagram.links):
        key += " Dashed: at least as good."
    if any(len(rows) > 1 for rows in diagram.nodes):
        key += " ~: tied."
    figure.text(0.5, 0.06 / size[1], key, ha="center", color=style.GREY)
    return figure


def _node_label(tied: Sequence[str], letters: int) -> str:
    if len(tied) == 1 or len(" ~ ".join(tied)) <= letters:
        return style.label(" ~ ".join(tied), letters)
    others = f" ~ +{len(tied) - 1}"
    return style.label(tied[0], max(letters - len(others), 4)) + others


def _curve(first_layer: int, route: Sequence[float], reach: float) -> Floats:
    """Cubic Bézier points, as (layer, place across)."""
    points = [(float(first_layer), route[0])]
    for layer, place in enumerate(route, start=first_layer):
        if layer > first_layer:
            before = points[-1][1]
            points += [(layer - 0.5, before), (layer - 0.5, place), (layer - reach, place)]
        points += [(layer + reach * (layer < first_layer + len(route) - 1), place)] * 3
    return np.array(points)
