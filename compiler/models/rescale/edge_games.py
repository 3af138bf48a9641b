"""The efficiency test of multi-objective linear programming: which edges stay on the frontier.

An edge does exactly when some conic combination of the rows that are tight along it has the sign
of w in every coordinate that is not 0 there. That is a matrix game.
"""

import numpy as np

from prefdsl.compiler.models.rescale.bases import Bases, Edges, Planes
from prefdsl.compiler.numerics.exact import games
from prefdsl.compiler.numerics.exact.polyhedron import Feasible
from prefdsl.compiler.numerics.exact.simplex import Tableaus, batches
from prefdsl.ir.arrays import Bools, Floats


def on_frontier(planes: Planes, corners: Bases, edges: Edges) -> Bools:
    """Play each edge's game, starting from the solved game of its corner."""
    columns = (planes.normals[corners.planes] * (corners.planes < planes.height)[:, :, None]).mT
    cells = games.inflated(columns * corners.signs[:, :, None])
    starts = Tableaus.of(cells, np.abs(corners.signs), 1)
    games.solve(starts)
    outcome = np.zeros(len(edges.corner), dtype=bool)
    for batch in batches(len(outcome), planes.width**2):
        outcome[batch] = _play(planes, corners, edges.take(batch), columns, starts)
    return outcome


def _play(planes: Planes, corners: Bases, edges: Edges, columns: Floats, starts: Tableaus) -> Bools:
    each, signs = np.arange(len(edges.corner)), planes.signs_along(corners, edges)
    matrices = columns[edges.corner] * signs[:, :, None]
    matrices[each, :, edges.slot] = 0
    # One more constraint: a row's share is 0, or a freed coordinate agrees in sign.
    coordinate = corners.planes[edges.corner, edges.slot] - planes.height
    freed = np.flatnonzero(coordinate >= 0)
    added = -np.eye(planes.width)[edges.slot]
    added[freed] = games.inflated(matrices[freed, coordinate[freed]])
    tableaus = starts.take(edges.corner).with_rows(added[:, None], coordinate[:, None] >= 0)
    strategies, multipliers = games.proposals(tableaus)
    multipliers[freed, coordinate[freed]] = multipliers[freed, -1]
    won, lost = games.certain_outcomes(matrices, signs != 0, strategies, multipliers[:, :-1])
    for edge in np.flatnonzero(won == lost):
        basis = np.delete(corners.planes[edges.corner[edge]], edges.slot[edge])
        exact = (planes.exact_normals[basis[basis < planes.height]] * signs[edge]).T
        strict = signs[edge] != 0
        won[edge] = isinstance(games.solved_exactly(exact, strict), Feasible)
    return won
