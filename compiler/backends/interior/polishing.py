"""Solution polishing: the exact optimum of the face that an interior point has come close to.

Where a constraint is tight at the optimum but has no multiplier, the method nears it only by the
square root of the duality gap. That is enough to split a tie, or to put a score below a threshold
on which it lies. So the nearly tight constraints are taken for equations, and solved directly.
"""

import numpy as np

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.backends.verification import infeasibility
from prefdsl.ir.arrays import Floats

_TIGHT, _NEARLY_TIGHT = 1e-11, 1e-7
_FURTHEST = 1e-5
_ROUNDING = 1e-13
_MOST_CELLS = 250_000
"""Of the dense equations."""


def polished(program: Program, x: Floats) -> Floats:
    """x itself, unless the point on the face is feasible and as good."""
    places = np.append(x, program.matrix @ x)
    ends = np.hstack([[program.lower, program.upper], [program.row_lower, program.row_upper]])
    below, above = ends - places
    moves = np.where(-below < above, below, above)
    is_near = np.abs(moves) < _NEARLY_TIGHT
    free, rows = np.flatnonzero(~is_near[: len(x)]), np.flatnonzero(is_near[len(x) :])
    is_small = len(free) * max(len(free), len(rows)) <= _MOST_CELLS
    if not (program.quadratic and is_small and (np.abs(moves[is_near]) > _TIGHT).any()):
        return x
    y, matrix = x + np.where(is_near, moves, 0.0)[: len(x)], program.matrix.take(rows)
    equations = matrix.take_columns(free).dense()
    y[free] += np.linalg.lstsq(equations, moves[len(x) + rows] - matrix @ (y - x))[0]
    sizes, axes = np.linalg.eigh(equations.T @ equations)
    along = axes[:, sizes <= _ROUNDING * sizes.max(initial=0.0)]
    hessian = along.T @ program.quadratic.take(free).take_columns(free).dense() @ along
    gradient = (program.cost + program.quadratic @ y)[free] @ along
    y[free] -= along @ np.linalg.lstsq(hessian, gradient)[0]
    y = np.clip(y, program.lower, program.upper)
    is_sound = np.abs(y - x).max() <= _FURTHEST and infeasibility(program, y) <= _ROUNDING
    return y if is_sound and program.objective(y) <= program.objective(x) + _TIGHT else x
