"""Places for a Hasse diagram's nodes, after Sugiyama: in layers, with few crossings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from prefdsl.results.hasse import Link

_BEND_WIDTH = 0.2
_SWEEPS = 8


@dataclass(frozen=True)
class Layout:
    across: list[float]
    """The middle of each node, where a node is 1 wide and each layer is centred on 0."""
    routes: list[list[float]]
    """For each link, its place in every layer that it touches."""
    breadth: float


def lay_out(layers: Sequence[int], links: Sequence[Link]) -> Layout:
    # A long link gets a narrow stop in each layer between, so that it never runs behind a node.
    # Links of one kind from one node share their stops.
    stops: dict[tuple[int, bool, int], int] = {}
    chains = []
    for link in links:
        between = range(layers[link.upper] + 1, layers[link.lower])
        keys = [(link.upper, link.strict, layer) for layer in between]
        passed = [stops.setdefault(key, len(layers) + len(stops)) for key in keys]
        chains.append([link.upper, *passed, link.lower])
    layer_of = [*layers, *(layer for _, _, layer in stops)]
    widths = [1.0] * len(layers) + [_BEND_WIDTH] * len(stops)
    above, below = defaultdict(list), defaultdict(list)
    for upper, lower in (step for chain in chains for step in pairwise(chain)):
        above[lower].append(upper)
        below[upper].append(lower)
    rows: list[list[int]] = [[] for _ in range(max(layers) + 1)]
    for stop, layer in enumerate(layer_of):
        rows[layer].append(stop)
    across = [0.0] * len(layer_of)
    for sweep in range(2 * _SWEEPS + 1):
        neighbours = below if sweep % 2 else above
        for row in rows[:: -1 if sweep % 2 else 1]:
            pull = {stop: fmean(across[n] for n in neighbours[stop] or [stop]) for stop in row}
            row.sort(key=pull.__getitem__)
            edge = -sum(widths[stop] for stop in row) / 2
            for stop in row:
                across[stop] = edge + widths[stop] / 2
                edge += widths[stop]
    routes = [[across[stop] for stop in chain] for chain in chains]
    breadth = max(sum(widths[stop] for stop in row) for row in rows)
    return Layout(across[: len(layers)], routes, breadth)
