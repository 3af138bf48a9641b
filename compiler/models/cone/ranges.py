"""The range of each weight under `cone`, by exact linear programs."""

import numpy as np

from prefdsl.compiler.families.linear import LinearFamily
from prefdsl.compiler.models.feasibility.system import System
from prefdsl.compiler.numerics.exact.numbers import integers, with_zero_column
from prefdsl.compiler.numerics.exact.polyhedron import Feasible, Polyhedron
from prefdsl.ir.arrays import Ints
from prefdsl.results.fit import WeightRanges


def weight_ranges(system: System, family: LinearFamily) -> WeightRanges:
    """Admitted weights stay admitted when scaled up, so only the end nearer 0 can be finite."""
    rows, denominator = system.features.exact_rows(system.rows)
    bounds = integers(system.rows.strict * 1) * denominator
    whole = Polyhedron(rows, bounds, system.features.signs)

    def end(axis: Ints, side: int) -> float | None:
        if system.can_be_positive(side * axis):
            return None
        polyhedron = whole
        if (axis < 0).any():
            polyhedron, axis = _with_coordinate(whole, axis), np.append(0 * axis, 1)
        nearest = polyhedron.cheapest(integers(axis))
        assert isinstance(nearest, Feasible), "the statements are consistent"
        return float(nearest.point.fractions()[axis.argmax()])

    axes = np.pad(family.declared_rows, ((0, 0), (0, system.features.width - len(family.names))))
    pairs = zip(family.declared_names, axes, strict=True)
    return {name: (end(axis, -1), end(axis, 1)) for name, axis in pairs}


def _with_coordinate(polyhedron: Polyhedron, axis: Ints) -> Polyhedron:
    """A last coordinate that equals axis·x."""
    tie = integers(np.append(axis, -1))
    rows = np.vstack([with_zero_column(polyhedron.rows), tie, -tie])
    return Polyhedron(rows, integers([*polyhedron.bounds, 0, 0]), np.append(polyhedron.signs, 0))
