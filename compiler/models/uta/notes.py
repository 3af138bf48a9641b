"""What a reader must be told of a fit: its shapes, and the criteria that it ignores."""

from collections import defaultdict

from prefdsl.compiler.families.splines.function import TIE, AdditiveFunction
from prefdsl.compiler.families.splines.spline import Spline
from prefdsl.compiler.models.uta.space import Space


def shape_notes(space: Space) -> list[str]:
    """One note for each shape in use."""
    users = defaultdict(list)
    for spline in space.splines_in_spec_order():
        users[_shape(spline)].append(spline.criterion.name)
    return [
        f"{'every criterion' if len(users) == 1 else ', '.join(names)}: {shape}"
        for shape, names in users.items()
    ]


def weight_notes(function: AdditiveFunction) -> list[str]:
    ignored = [name for name, weight in function.weights().items() if weight <= TIE]
    if not ignored:
        return []
    return [f"the fit gives no weight to {', '.join(ignored)}, so no score depends on that"]


def _shape(spline: Spline) -> str:
    if not spline.size:
        return "flat, as the value never varies"
    if spline.criterion.levels:
        return "a step between each two levels"
    if spline.pieces == 1:
        return f"1 piece of degree {spline.degree}"
    is_even = spline.widths.max() - spline.widths.min() < 1e-9
    shape = f"{spline.pieces} {'even' if is_even else 'uneven'} pieces of degree {spline.degree}"
    return shape if spline.degree == 1 else f"{shape} with continuity {spline.continuity}"
