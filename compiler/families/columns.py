"""One criterion's columns in an additive function: steps, or a spline with steps past its range.

Past the range a marginal need only keep its direction and curvature. So each value out there is one
more knot, with a step or a hinge of its own, and no function on the range is gained or lost.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from prefdsl.compiler.families.features import Integers, Slope
from prefdsl.compiler.families.splines.exact import ExactSpline
from prefdsl.compiler.statements.codes import column_codes
from prefdsl.ir.arrays import Bools, Floats, Ints, Objects
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.points import Points


@dataclass(frozen=True, eq=False)
class Columns:
    """Each column rises from 0 to its scale, so its weight is an increment of the marginal."""

    cells: Integers
    scales: Objects
    on_range: Bools
    names: Callable[[], list[str]]
    slopes: tuple[Slope, ...] = ()
    rises: Floats | None = None
    """As in `Features`."""

    def floats(self) -> Floats:
        scaled = self.cells / self.scales if self.cells.dtype == object else self.cells
        return scaled.astype(np.float64)


def step_codes(criterion: Criterion, column: Points, more: list[float]) -> tuple[Ints, Floats]:
    """Each point's place among the knots, which are its column's values, the ends and `more`."""
    values = column.values[:, 0]
    further = np.setdiff1d([criterion.low, criterion.high, *more], values)
    every = np.concatenate([values, further])[:, None]
    spelled = column.spelled
    if spelled is not None:
        spelled = np.vstack([spelled, np.zeros((len(further), 1), dtype=spelled.dtype)])
    codes = column_codes(Points(every, (), spelled), 0)
    knots = np.empty(codes.max() + 1)
    knots[codes] = every[:, 0]
    return codes[: len(values)], knots


def steps_on_range(criterion: Criterion, knots: Floats) -> Bools:
    is_inside = (knots[:-1] >= criterion.low) & (knots[1:] <= criterion.high)
    return np.asarray(is_inside & (criterion.low < criterion.high))


def step_columns(criterion: Criterion, codes: Ints, knots: Floats) -> Columns:
    cells = (codes[:, None] > np.arange(len(knots) - 1)).astype(np.int8)
    scales, on_range = np.ones(len(knots) - 1, dtype=object), steps_on_range(criterion, knots)
    return Columns(cells, scales, on_range, lambda: _step_names(criterion, knots))


def spline_columns(spline: ExactSpline, column: Points) -> list[Columns]:
    """The steps below the range, the spline, and the steps above it."""
    criterion, (values, ends) = spline.criterion, spline.in_one_unit(column)
    cells, scales = spline.exact_features(values, ends)
    on_range = np.full(spline.size, criterion.low < criterion.high)
    names = partial(_step_names, criterion, spline.breaks) if spline.degree == 1 else spline.labels
    slopes = _slopes(spline, scales) if spline.needs_polynomials and spline.size else ()
    parts = [Columns(cells, scales, on_range, names, slopes)]

    def steps_past(clamp: np.ufunc, end: slice) -> Columns:
        """Every value that is not past this end counts as the end itself."""
        places = clamp(np.concatenate([values, ends[end]]), ends[end])
        _, rows, codes = np.unique(places, return_index=True, return_inverse=True)
        knots = clamp(np.append(column.values, spline.breaks[end]), spline.breaks[end])[rows]
        steps = step_columns(criterion, codes[:-1], knots)
        return replace(steps, on_range=np.zeros_like(steps.on_range))

    if min(values, default=ends[0]) < ends[0]:
        parts.insert(0, steps_past(np.minimum, slice(1)))
    if max(values, default=ends[-1]) > ends[-1]:
        parts.append(steps_past(np.maximum, slice(-1, None)))
    return parts


def _slopes(spline: ExactSpline, scales: Objects) -> tuple[Slope, ...]:
    sign, exact = int(spline.criterion.direction), spline.exact_slopes(scales)
    names = _step_names(spline.criterion, spline.breaks)
    return tuple(
        Slope(f"slope {name}", spline.local[at], sign * spline.slopes[at], sign * exact[at])
        for at, name in enumerate(names)
    )


def _step_names(criterion: Criterion, knots: Floats) -> list[str]:
    if not criterion.is_ordered:
        knots = np.argsort(criterion.places or range(len(knots))).astype(np.float64)
    return stretch_names(criterion, pairwise(knots))


def stretch_names(criterion: Criterion, stretches: Iterable[Sequence[float]]) -> list[str]:
    show, name = criterion.show, f"{criterion.name}{' off by' if criterion.near else ''}"
    return [f"{name} {show(low)}..{show(high)}" for low, high in stretches]
