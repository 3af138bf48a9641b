"""A quick proof that no function of a shape reproduces the statements.

Most people in a survey contradict themselves somewhere, and the program of the widest gap takes
several times as long as the rest of their fit. The dual simplex method proposes Farkas multipliers
instead, for the statements that a guess breaks most. Their sum bounds the gap of every function of
weight 1.
"""

import numpy as np

from prefdsl.compiler.models.uta.agreement import row_values, slacks
from prefdsl.compiler.models.uta.formulation import matrix_of
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.numerics.exact.simplex import FEASIBLE, Tableaus
from prefdsl.ir.arrays import Floats

_MOST_CELLS, _LEAST_WIDTH = 20_000, 100


def refutes(space: Space, guess: Floats, gap: float, box: float) -> bool:
    """True if no gap is that wide, given a limit on the parameters that are no part of the weight.

    False proves nothing.
    """
    stated, is_weight = space.training.stated, space.monotone_weight > 0
    if space.size**2 > _MOST_CELLS or np.isinf(space.lower[is_weight]).any():
        return False
    if len(stated) > (most := _MOST_CELLS // max(space.size, _LEAST_WIDTH)):
        values = row_values(stated, space.scores(guess), space.cuts(guess))
        stated = stated.take(np.argsort(slacks(stated, values, 0.0), kind="stable")[:most])
    rows = matrix_of(stated, space.features, space.training.thresholds)
    rows = np.vstack([rows, -rows[stated.tie]])
    margins = np.append(stated.has_margin, np.zeros(len(rows) - len(stated)))
    split = np.hstack([rows, -rows[:, np.isinf(space.lower)]])
    tableau = Tableaus.of(split[None], margins, 1.0)
    if (stuck := tableau.solve())[0] == FEASIBLE:
        return False
    multipliers = np.maximum(tableau.multipliers(stuck)[0, split.shape[1] :], 0.0)
    total = multipliers @ rows
    gains = np.where(np.isinf(space.lower), np.abs(total), np.maximum(total, 0.0))
    widest = gains[is_weight].max(initial=0.0) + box * gains[~is_weight].sum()
    return bool(widest < gap * (multipliers @ margins))
