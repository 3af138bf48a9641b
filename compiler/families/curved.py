"""The columns of a linear, concave or convex criterion in an additive function.

Each is a hinge: straight from the steep end of the criterion up to some value, and then flat. A
spline's hinges round that corner. Its slope is a spline too, and their weights are its increments.
"""

from dataclasses import replace

import numpy as np

from prefdsl.compiler.families.columns import Columns, stretch_names
from prefdsl.compiler.families.features import Slope
from prefdsl.compiler.families.hinges import Hinges
from prefdsl.compiler.families.splines.exact import ExactSpline
from prefdsl.compiler.families.splines.spline import bend_of
from prefdsl.compiler.numerics.exact.numbers import integers, machine_integers, unit_rows
from prefdsl.ir.arrays import Floats, Ints, Objects
from prefdsl.ir.criteria import Criterion, Curvature
from prefdsl.ir.points import Points


def side_of(criterion: Criterion) -> int:
    """Hinges run from the low end (1) or from the high (-1)."""
    return bend_of(criterion) or 1


def hinges_of(criterion: Criterion, column: Points, codes: Ints, knots: Floats) -> Hinges:
    """One for each knot of `step_codes`, counted from the steep end."""
    rows = len(column) + np.arange(len(knots))
    rows[codes] = np.arange(len(column))
    places = column.followed_by(Points(knots[:, None])).take(rows).integers()[0][:, 0]
    inside = np.flatnonzero((knots >= criterion.low) & (knots <= criterion.high))
    ends = inside[[0, -1 if criterion.low < criterion.high else 0]]
    if (side := side_of(criterion)) < 0:
        places, ends = places[::-1], len(knots) - 1 - ends[::-1]
    places = side * (places - places[0])
    places = machine_integers(places // (np.gcd.reduce(places) or 1))
    return Hinges(places, criterion.curvature is Curvature.LINEAR, (ends[0], ends[1]))


def hinge_columns(criterion: Criterion, column: Points, codes: Ints, knots: Floats) -> Columns:
    hinges, side = hinges_of(criterion, column, codes, knots), side_of(criterion)
    cells = side * hinges.cells(codes if side > 0 else len(knots) - 1 - codes)
    knots, rises = knots[::side], hinges.rises

    def names() -> list[str]:
        return stretch_names(criterion, (sorted(knots[[0, top]]) for top in hinges.tops))

    return Columns(integers(cells), hinges.scales, rises > 0, names, rises=rises)


def bent_spline_columns(spline: ExactSpline, column: Points) -> list[Columns]:
    """The spline's hinges, which go on straight past its steep end, and those outside its range."""
    criterion, side = spline.criterion, side_of(spline.criterion)
    values, ends = spline.in_one_unit(column)
    steep, flat = side * ends[::side][[0, -1]]
    places = np.append(side * values, [steep, flat])
    knots, rows = np.unique(places, return_index=True)
    shown = np.append(column.values, spline.breaks[::side][[0, -1]])[rows]
    tops = np.flatnonzero((knots <= steep) | (knots > flat))
    tops = tops[tops > 0]
    climbs = np.minimum(places[:, None], knots[tops]) - knots[0]
    scales = knots[tops] - knots[0]
    rises = np.asarray((climbs[-1] - climbs[-2]) / scales, dtype=np.float64)

    def names() -> list[str]:
        return stretch_names(criterion, (sorted(shown[[0, top]]) for top in tops.tolist()))

    outside = Columns(side * climbs[:-2], scales, rises > 0, names, rises=rises)
    if not spline.size:
        return [outside]
    return [_spline_hinges(spline, values, ends, np.minimum(side * values - steep, 0)), outside]


def _spline_hinges(spline: ExactSpline, values: Objects, ends: Objects, past: Objects) -> Columns:
    """`past` is each value's distance beyond the steep end, as a negative number."""
    side, (cells, scales) = side_of(spline.criterion), spline.exact_features(values, ends)
    runs, unit = spline.runs_between(ends), np.lcm.reduce(scales)
    factors = runs * (unit // scales)
    stretches = integers(np.tri(spline.size, dtype=np.int64).T[::side, ::side])
    cells = np.cumsum((cells * factors)[:, ::side], axis=1)[:, ::side]
    cells += (side * past * spline.degree * unit)[:, None]
    # One factor for all keeps the cells within their scales, and the weights' sum in proportion.
    stretch = 1 - min(past, default=0) * spline.degree // min(runs)
    tops = unit * (runs @ stretches)
    on_range, rises = np.ones(spline.size, dtype=bool), np.full(spline.size, 1 / stretch)
    names = [f"{spline.criterion.name} hinge {k + 1}" for k in range(spline.size)]
    columns = Columns(cells, tops * stretch, on_range, lambda: names, rises=rises)
    if not spline.needs_polynomials:
        return columns
    sign, bends = -side * int(spline.criterion.direction), []
    for piece, slopes in enumerate(spline.exact_slopes(scales)):
        local = spline.local[piece]
        own = local[:-1] if side > 0 else local[1:]
        increments = factors[local, None] * stretches[np.ix_(local, own)]
        exact = sign * np.diff(slopes, axis=0) @ increments
        floats = unit_rows((exact * (np.lcm.reduce(tops[own]) // tops[own])).ravel())
        ends_shown = spline.breaks[piece : piece + 2].tolist()
        name = f"bend {stretch_names(spline.criterion, [ends_shown])[0]}"
        bends.append(Slope(name, own, floats.reshape(exact.shape), exact))
    return replace(columns, slopes=tuple(bends))
