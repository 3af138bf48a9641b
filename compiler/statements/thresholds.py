"""Class thresholds: as further points, as variables, or eliminated."""

from dataclasses import replace

import numpy as np

from prefdsl.compiler.statements.content import Content
from prefdsl.compiler.statements.rows import Rows, above, stacked, statement_rows
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE, Form


def lowered_rows(content: Content, offset: int, *, every: bool = False) -> tuple[int, Rows]:
    """The number of thresholds, and the rows with each threshold as a point.

    A threshold with no example on one of its sides can get out of the way, so it is left out
    unless `every` one is wanted.
    """
    rows, statements = content.rows, content.distinct.statements
    lowest, highest = statements.classes[statements.form == Form.ASSIGNMENT].T
    first = int(highest.min()) if len(highest) else 0
    count = max(int(lowest.max(initial=0)) - first, 0)
    if every:
        first, count = 0, len(content.source.classes) - 1
    is_assignment = rows.threshold != NONE
    rows = rows.take(
        ~is_assignment | ((rows.threshold >= first) & (rows.threshold < first + count))
    )
    is_assignment = rows.threshold != NONE
    base = offset + len(content.points)
    points, signs = np.where(rows.signs != 0, rows.points + offset, NONE), rows.signs.copy()
    points[is_assignment, 1] = base + rows.threshold[is_assignment] - first
    signs[is_assignment, 1] = -signs[is_assignment, 0]
    later = base + np.arange(1, count)
    lowered = replace(rows, points=points, signs=signs)
    return count, stacked(lowered, above(later, later - 1, strict=False))


def separations(rows: Rows, classes: int) -> list[tuple[Ints, Ints]]:
    """For each threshold, the rows of the examples that are at or above it, and of those below.

    Thresholds exist exactly if each of the first is above each of the second. That eliminates them.
    """
    is_floor, is_ceiling = (
        (rows.threshold != NONE) & ~rows.strict,
        (rows.threshold != NONE) & rows.strict,
    )
    return [
        (
            np.flatnonzero(is_floor & (rows.threshold >= threshold)),
            np.flatnonzero(is_ceiling & (rows.threshold <= threshold)),
        )
        for threshold in range(classes - 1)
    ]


def has_margin(spec: Spec) -> bool:
    """Does some statement, or some pair of examples, put one value strictly above another?"""
    rows = statement_rows(spec)
    is_separated = any(
        len(over) and len(under) for over, under in separations(rows, len(spec.classes))
    )
    return is_separated or bool(rows.strict[rows.threshold == NONE].any())


def threshold_columns(rows: Rows, count: int) -> Floats:
    """What each row gains from each threshold, for a program that has them as variables."""
    return np.where(rows.threshold[:, None] == np.arange(count), -rows.signs[:, :1], 0.0)
