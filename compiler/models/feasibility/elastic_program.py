"""A linear program with elastic slacks: minimise cost·x + prices·s with rows·x + s ≥ bounds.

Both x and s are non-negative, and a row with an infinite price has no slack. HiGHS proposes x from
the dual program, which has only a row for each x. Where that will not do, a slower run gives an
exact vertex or proves that there is none.
"""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from prefdsl.compiler.backends.solution import SolverError
from prefdsl.compiler.numerics.exact.numbers import integers
from prefdsl.compiler.numerics.exact.polyhedron import Feasible, Polyhedron
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.compiler.settings import ANSWERING, Settings, check_time
from prefdsl.ir.arrays import Floats, Objects

if TYPE_CHECKING:
    from prefdsl.compiler.backends.solvers.highs_model import HighsModel

_MARGIN = 1e-6
"""By which a proposal meets its rows, so that it still does after rounding."""
_STEPS = 2**40


class ElasticProgram:
    @cached_property
    def _model(self) -> "HighsModel":
        from prefdsl.compiler.backends.solvers.highs_model import HighsModel  # slow to import

        return HighsModel(ANSWERING.get(Settings()), {})

    def propose(self, rows: Floats, bounds: Floats, cost: Floats, prices: Floats) -> Objects | None:
        """An unchecked positive multiple of x."""
        box, sides = (np.zeros(len(rows)), prices), (np.full(len(cost), -np.inf), cost)
        try:
            self._model.load(bounds + _MARGIN, box, Sparse.from_dense(rows.T), sides, maximise=True)
        except SolverError:
            return None
        self._model.run()
        check_time()
        point = self._model.duals()
        if len(point) != len(cost) or not 0 < point.max() < np.inf:
            return None
        return integers(np.rint(np.maximum(point / point.max(), 0) * _STEPS).astype(np.int64))


def exact_vertex(rows: Objects, bounds: Objects, cost: Floats, prices: Floats) -> Objects | None:
    """A positive multiple of x; None if the rows that must hold cannot."""
    soft = np.flatnonzero(np.isfinite(prices))
    slacks = np.zeros((len(rows), len(soft)), dtype=object)
    slacks[soft, np.arange(len(soft))] = np.abs(rows[soft]).max(axis=1)
    ones = np.ones(len(cost) + len(soft), np.int64)
    program = Polyhedron(np.hstack([rows, slacks]), bounds, ones, ones.astype(np.float64))
    objective = np.ceil(np.concatenate([cost, prices[soft]]) * _STEPS).astype(np.int64)
    outcome = program.find(integers(objective))
    return outcome.point.numerators[: len(cost)] if isinstance(outcome, Feasible) else None
