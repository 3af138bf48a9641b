"""An additive function says nothing beyond the range that it was built on."""

from collections.abc import Sequence

import numpy as np

from prefdsl.ir.criteria import Criterion, Points
from prefdsl.ir.diagnostics import Diagnostic, InputError

_SHOWN = 10


def refuse_outside(criteria: Sequence[Criterion], points: Points) -> None:
    low, high = np.array([(criterion.low, criterion.high) for criterion in criteria]).T
    inside = (points.values >= low) & (points.values <= high)
    if not inside.all():
        cells = np.argwhere(~inside)[:_SHOWN].tolist()
        raise InputError(
            *(_outside(criteria[column], points, row, column) for row, column in cells)
        )


def _outside(criterion: Criterion, points: Points, row: int, column: int) -> Diagnostic:
    who = points.names[row] if row < len(points.names) else f"row {row + 1}"
    value = points.decimal(row, column).removesuffix(".0")
    ends = f"{criterion.show(criterion.low)}..{criterion.show(criterion.high)}"
    return Diagnostic(
        "outside-range",
        f"{who} has {criterion.name} = {value}, outside the range {ends} that the model covers",
        criterion.span,
        hint=f"an additive model does not extrapolate: give {criterion.name} a wider range "
        "with `in LOW..HIGH` and fit again",
    )
