"""Pairs of examples where the one in the lower class Pareto-dominates the other.

Each is a conflict under every model, and takes no linear program to find. A greedy matching of
them gives the search for repairs its first lower bound.
"""

import numpy as np

from prefdsl.compiler.statements.codes import order_codes, pareto
from prefdsl.compiler.statements.content import Content
from prefdsl.compiler.statements.thresholds import separations
from prefdsl.ir.arrays import Ints

_MOST_EXAMPLES = 3000
"""On each side of a threshold. Any more are left out."""


def disjoint_inversions(content: Content) -> list[Ints]:
    """Pairs of distinct statements."""
    rows, criteria = content.rows, content.source.criteria
    codes, points = order_codes(content.points, criteria), rows.points[:, 0]
    is_free, pairs = np.ones(len(content), dtype=bool), []
    for over, under in separations(rows, len(content.source.classes)):
        over, under = over[:_MOST_EXAMPLES], under[:_MOST_EXAMPLES]
        inverted = pareto(codes, criteria, points[under], points[over, None])
        uppers, lowers = rows.statement[over], rows.statement[under]
        for at in np.flatnonzero(inverted.any(axis=1)).tolist():
            if is_free[uppers[at]] and len(rivals := lowers[inverted[at] & is_free[lowers]]):
                pairs.append(np.array([uppers[at], rivals[0]]))
                is_free[pairs[-1]] = False
    return pairs
