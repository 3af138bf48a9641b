"""A point in the relative interior of a polytope, by facial reduction.

A linear program maximises the least slack. If that is 0, the rows with a multiplier are 0 all over
the polytope: they become equalities, and the program is solved again.
"""

from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.backends.solution import Status
from prefdsl.compiler.backends.solvers.highs_model import HighsModel
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Bools, Floats

THINNEST = 1e-9
"""A polytope with less room than this counts as flat."""
_OPTIONS = dict.fromkeys(("primal_feasibility_tolerance", "dual_feasibility_tolerance"), 1e-10)
_LEAST_MULTIPLIER = 1e-7


@dataclass(frozen=True, eq=False)
class Interior:
    point: Floats
    is_zero: Bools
    """The coordinates that are 0 all over the polytope."""
    is_tight: Bools
    """The same of the rows."""


def interior(
    rows: Floats, sums: Floats, totals: Floats, scales: Floats, settings: Settings
) -> Interior | None:
    """Of the x ≥ 0 with rows·x ≥ 0 and sums·x = totals, a bounded set. None if there is none.

    The rows' largest magnitudes are about 1, and `scales` has the coordinates' typical sizes.
    """
    height, width = rows.shape
    is_zero, is_tight = np.zeros(width, dtype=bool), np.asarray(~rows.any(axis=1))
    while True:
        # The variables are the least slack t, and x less t times its scale.
        floors = scales * ~is_zero
        least = np.append(rows @ floors - ~is_tight, sums @ floors)
        matrix = np.column_stack([np.vstack([rows, sums]), least])
        lower = np.append(np.zeros(height), totals)
        upper = np.append(np.where(is_tight, 0, np.inf), totals)
        program = HighsModel(settings, {**_OPTIONS, "small_matrix_value": 1e-12})
        program.load(
            np.append(np.zeros(width), 1),
            (np.append(np.zeros(width), -1), np.append(np.where(is_zero, 0, np.inf), 1)),
            Sparse.from_dense(matrix),
            (lower, upper),
            maximise=True,
        )
        status, values = program.run(), program.values()
        settings.check_time()
        if status is not Status.OPTIMAL or values is None or values[-1] < -THINNEST:
            return None
        if values[-1] > THINNEST:
            break
        duals = program.duals()
        is_zero |= np.abs(duals @ matrix[:, :-1]) > _LEAST_MULTIPLIER
        is_tight |= np.abs(duals[:height]) > _LEAST_MULTIPLIER
        if np.array_equal(floors, scales * ~is_zero) and np.array_equal(
            is_tight, upper[:height] == 0
        ):
            return None
    # The solver's tolerance is far wider than that of a tie.
    point = (values[:-1] + values[-1] * floors)[~is_zero]
    equalities = np.vstack([rows[is_tight], sums])[:, ~is_zero]
    wanted = np.append(np.zeros(is_tight.sum()), totals)
    floors[~is_zero] = point - np.linalg.lstsq(equalities, equalities @ point - wanted, 1e-10)[0]
    return Interior(floors, is_zero, is_tight)
