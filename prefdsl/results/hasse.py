"""A partial order as its Hasse diagram: only the links that no other links imply."""

from dataclasses import dataclass

import numpy as np

from prefdsl.ir.requests import Verdict
from prefdsl.results.order import CODE, VerdictMatrix


@dataclass(frozen=True, slots=True)
class Link:
    upper: int
    lower: int
    """Both are indices into `Hasse.nodes`."""
    strict: bool
    """`>` and not only `>=`."""


@dataclass(frozen=True)
class Hasse:
    nodes: tuple[tuple[int, ...], ...]
    """The rows of the alternatives that are tied with each other, by layer and then by row."""
    layers: tuple[int, ...]
    """For each node, the number of links on the longest path down to it."""
    links: tuple[Link, ...]
    """`A > C` is left out only where a path from A to C holds a strict link."""


def hasse(matrix: VerdictMatrix) -> Hasse:
    if not len(matrix):
        return Hasse((), (), ())
    tied = (matrix == CODE[Verdict.EQUAL]) | np.eye(len(matrix), dtype=bool)
    leader = tied.argmax(axis=1)
    leaders = np.unique(leader)
    codes = matrix[np.ix_(leaders, leaders)]
    strict = codes == CODE[Verdict.BETTER]
    over = strict | (codes == CODE[Verdict.NOT_WORSE])

    # Products of 0/1 matrices count paths; only zero or not matters, so float32 will do.
    steps, strict_steps = over.astype(np.float32), strict.astype(np.float32)
    direct = over & (steps @ steps == 0)
    if (over & ~strict).any():
        direct |= strict & (steps @ strict_steps + strict_steps @ steps == 0)

    layers = np.zeros(len(leaders), dtype=np.int64)
    for node in np.argsort(over.sum(axis=0), kind="stable"):
        layers[node] = layers[over[:, node]].max(initial=-1) + 1
    order = np.argsort(layers, kind="stable")
    upper, lower = np.nonzero(direct[np.ix_(order, order)])
    is_strict = strict[order[upper], order[lower]]
    return Hasse(
        nodes=tuple(tuple(np.flatnonzero(leader == row).tolist()) for row in leaders[order]),
        layers=tuple(layers[order].tolist()),
        links=tuple(map(Link, upper.tolist(), lower.tolist(), is_strict.tolist())),
    )
