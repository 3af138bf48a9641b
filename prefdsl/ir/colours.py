"""Colour refinement (Weisfeiler and Leman) of a table's rows and columns.

A colour is a hash of content alone. It depends on no name, unit or order of rows or columns, so
sorting by it is fair. Two rows or columns keep one colour where the data treat them alike.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from prefdsl.ir.arrays import Floats

Colours = NDArray[np.uint64]

_GRID = 1e7 * np.sqrt(2)
"""Irrational, so that no round share lies where the rounding of a change of unit could tip it."""
_MOST_ROUNDS = 12


def hashed(*parts: ArrayLike) -> Colours:
    """Whole numbers, broadcast together and mixed in order by SplitMix64."""
    keys = np.zeros(1, dtype=np.uint64)
    for part in parts:
        keys = keys + np.asarray(part).astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
            keys = (keys ^ (keys >> np.uint64(shift))) * np.uint64(factor)
        keys ^= keys >> np.uint64(31)
    return keys


def grid_places(values: Floats) -> Floats:
    """Each cell's place between its column's ends, as a whole number that no unit changes."""
    halves = np.asfortranarray(values) / 2  # so that no difference overflows
    halves -= halves.min(axis=0, initial=np.inf)
    spans = halves.max(axis=0, initial=0)
    halves /= np.where(spans > 0, spans, 1)
    return np.asarray(np.rint(halves * _GRID))


def refined(
    places: Floats,
    rows: Colours,
    columns: Colours,
    linked: Callable[[Colours], Colours] = hashed,
) -> tuple[Colours, Colours]:
    """The colours of the rows and the columns, once no round tells more of them apart.

    `linked` gives the rows new colours from those of the rows that they are linked to.
    """
    cells, told_apart = hashed(places), 0
    for _ in range(_MOST_ROUNDS):
        rows = linked(hashed(rows, hashed(cells + columns).sum(axis=1)))
        columns = hashed(columns, hashed(cells + rows[:, None]).sum(axis=0))
        before, told_apart = told_apart, len(np.unique(rows)) + len(np.unique(columns))
        if told_apart in (before, len(rows) + len(columns)):
            break
    return rows, columns
