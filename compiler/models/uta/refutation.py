"""A quick proof that no function of a shape reproduces some statements.

Most people in a survey contradict themselves somewhere, and the program of the widest gap takes
several times as long as the rest of their fit. The dual simplex method proposes Farkas multipliers
instead. Their sum of the rows bounds the gap of every function of weight 1.
"""

import numpy as np

from prefdsl.compiler.families.splines.function import TIE
from prefdsl.compiler.models.uta.formulation import matrix_of
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.numerics.exact.simplex import FEASIBLE, Tableaus
from prefdsl.compiler.statements.conditions import Conditions

LEAST_GAP = 4 * TIE
"""Half of it must still tell two scores apart."""
MOST_ROWS, _MOST_PARAMETERS = 200, 150
_LARGEST = 100.0
"""No threshold's step and no coefficient of a free criterion counts beyond this."""


def refutes(space: Space, stated: Conditions) -> bool:
    """False proves nothing. Rules and curvatures take part."""
    is_weight, is_signed = space.monotone_weight > 0, np.isinf(space.lower)
    if space.size > _MOST_PARAMETERS or (is_weight & is_signed).any():
        return False
    rules, bends = space.rules, space.basis.bend_rows
    rows = matrix_of(stated, space.features, space.training.thresholds)
    rows = np.concatenate([rows, rules.matrix @ space.weight_rows])
    others = [-rows[np.append(stated.tie, rules.tie)], bends @ np.eye(bends.shape[1], space.size)]
    rows = np.concatenate([rows, *others])
    margins = np.zeros(len(rows))
    margins[: len(stated) + len(rules)] = np.append(stated.has_margin, rules.margins)
    split = np.hstack([rows, -rows[:, is_signed]])
    tableau = Tableaus.of(split[None], margins, 1.0)
    if (stuck := tableau.solve())[0] == FEASIBLE:
        return False
    multipliers = np.maximum(tableau.multipliers(stuck)[0, split.shape[1] :], 0.0)
    total = multipliers @ rows
    gains = np.where(is_signed, np.abs(total), np.maximum(total, 0.0))
    widest = gains[is_weight].max(initial=0.0) + _LARGEST * gains[~is_weight].sum()
    return bool(widest < LEAST_GAP * (multipliers @ margins))
