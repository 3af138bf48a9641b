"""The least ratio of two rows over a polyhedral cone, exactly, by Charnes and Cooper's program.

Minimise z subject to z ≥ top·x ≥ 0, bottom·x ≥ 1, rows·x ≥ 0 and signs ⊙ x ≥ 0.
"""

from fractions import Fraction

import numpy as np

from prefdsl.compiler.numerics.exact.numbers import integers, with_zero_column
from prefdsl.compiler.numerics.exact.polyhedron import Feasible, Polyhedron
from prefdsl.ir.arrays import Ints, Objects


def least_ratio_in_cone(rows: Objects, signs: Ints, sides: Objects) -> Fraction:
    """`sides` are the top and the bottom. Some point of the cone has a bottom above 0."""
    top, bottom = sides
    z = integers([*0 * top, 1])
    matrix = with_zero_column(integers(np.vstack([bottom, top, -top, rows])))
    matrix[2] += z
    bounds = integers([1] + [0] * (len(matrix) - 1))
    nearest = Polyhedron(matrix, bounds, np.append(signs, 1)).cheapest(z)
    assert isinstance(nearest, Feasible), "the ratio has a value"
    return nearest.point.fractions()[-1]
