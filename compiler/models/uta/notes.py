"""What a reader must be told of a fit: its shapes, and the criteria that it ignores."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from prefdsl.compiler.families.splines.function import TIE, AdditiveFunction
from prefdsl.compiler.families.splines.spline import Spline
from prefdsl.compiler.models.uta.space import Space
from prefdsl.ir.criteria import Curvature
from prefdsl.results.notes import MethodNote


def shape_notes(space: Space) -> list[str]:
    """One note for each shape in use."""
    users = defaultdict(list)
    centres = space.rules.centre[np.argsort(space.training.columns)].tolist()
    for spline, centre in zip(space.splines_in_spec_order(), centres, strict=True):
        shape = _shape(spline) if centre else "flat, as the rules leave it no weight"
        users[shape].append(spline.criterion.name)
    return [
        MethodNote(f"{'every criterion' if len(users) == 1 else ', '.join(names)}: {shape}")
        for shape, names in users.items()
    ]


def weight_notes(function: AdditiveFunction) -> list[str]:
    ignored = [name for name, weight in function.weights().items() if weight <= TIE]
    if not ignored:
        return []
    return [f"the fit gives no weight to {', '.join(ignored)}, so no score depends on that"]


def _shape(spline: Spline) -> str:
    criterion = spline.criterion
    if not spline.size:
        return "flat, as the value never varies"
    if criterion.curvature is Curvature.LINEAR:
        return "a straight line"
    if not criterion.is_ordered:
        return "a value for each category"
    return _pieces(spline) + f", {criterion.curvature}" * (criterion.curvature is not Curvature.ANY)


def _pieces(spline: Spline) -> str:
    if spline.criterion.levels:
        return "a step between each two levels"
    if spline.pieces == 1:
        return f"1 piece of degree {spline.degree}"
    ends = (spline.breaks / 2).tolist()
    widths = [right - left for left, right in pairwise(ends)]
    is_even = max(widths) - min(widths) < 1e-9 * (ends[-1] - ends[0])
    shape = f"{spline.pieces} {'even' if is_even else 'uneven'} pieces of degree {spline.degree}"
    return shape if spline.degree == 1 else f"{shape} with continuity {spline.continuity}"
