"""The values of each criterion that the user gave, which place knots and reference curves.

The cells that the lowering makes up, for rules and beside the criteria of an `on`, are not among
them. An interval counts as its middle, and the whole range not at all.
"""

import numpy as np

from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE


def judged_cells(spec: Spec, stand_ins: Ints) -> Bools:
    """The cells of the spec's points that statements speak of, each in its point's stand-in."""
    cells = np.zeros(spec.points.values.shape, dtype=bool)
    statements = spec.statements
    if spec.written is None or statements.written is None:
        cells[stand_ins[stand_ins != NONE]] = True
        return cells
    counts = np.ones((len(statements.origins), len(spec.criteria)), dtype=bool)
    for row, origin in zip(counts, statements.origins, strict=True):
        if origin.on:
            row[:] = np.isin(np.arange(len(row)), origin.on.criteria)
    own, slots = np.nonzero(statements.points != NONE)
    written = spec.written.statements.points[statements.written[own], slots]
    is_named = written < len(spec.points.names)
    rows = np.where(is_named, written, stand_ins[statements.points[own, slots]])
    np.logical_or.at(cells, rows, counts[statements.origin[own]])
    return cells


def samples(spec: Spec, cells: Bools) -> list[Floats]:
    """Each column's chosen cells in ascending order; with none, the middle of its range."""
    values, upper = spec.points.values, spec.points.upper
    if spec.written is None and cells.any():
        return list(np.sort(values[cells[:, 0]].T))
    lows, highs = np.array([(each.low, each.high) for each in spec.criteria]).T
    if upper is not None:
        cells = cells & ((values > lows) | (upper.values < highs))
        values = np.where(spec.points.is_unknown, values / 2 + upper.values / 2, values)
    columns = zip(values.T, cells.T, lows / 2 + highs / 2, strict=True)
    return [np.sort(own[at]) if at.any() else np.array([middle]) for own, at, middle in columns]


def varies(spec: Spec, cells: Bools) -> Bools:
    """For each column, whether the chosen cells differ."""
    found = np.zeros(len(spec.criteria), dtype=bool)
    for ends in spec.points, spec.points.upper:
        if ends is not None:
            least = ends.values.min(axis=0, initial=np.inf, where=cells)
            found |= least < ends.values.max(axis=0, initial=-np.inf, where=cells)
    return found
