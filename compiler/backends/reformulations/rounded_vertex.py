"""The duals of a vertex, from a solver that prints only their first digits.

Rounding leaves a reduced cost on the variables that are at no bound, and large values turn that
into a duality gap. The least change to the duals in use, found by LSMR, takes it away.
"""

import numpy as np
from scipy.sparse.linalg import lsmr

from prefdsl.compiler.backends.program import Program
from prefdsl.ir.arrays import Floats


def refined_duals(program: Program, point: Floats, duals: Floats) -> Floats:
    """Of a linear program. They are a proposal, which has yet to be verified."""
    rows, refined = np.flatnonzero(duals), duals.copy()
    free = np.flatnonzero((program.lower < point) & (point < program.upper))
    if len(rows) and len(free):
        reduced = (program.cost - duals @ program.matrix)[free]
        basis = program.matrix.take(rows).take_columns(free).for_scipy()
        refined[rows] += lsmr(basis.T, reduced)[0]
    return refined
