"""Minimise cost·x + Σ price_i·(what row i falls short of its bound), over x ≥ 0.

A row with an infinite price must hold. HiGHS proposes x, from the dual program, which has only a
row for each x. Where that will not do, a slower run gives an exact vertex or proves there is none.
"""

from functools import cached_property
from typing import Any

import numpy as np

from prefdsl.compiler.numerics.exact.numbers import integers
from prefdsl.compiler.numerics.exact.polyhedron import Feasible, Polyhedron
from prefdsl.ir.arrays import Floats, Objects

_MARGIN = 1e-6
"""By which a proposal meets its rows, so that it still does after rounding."""
_STEPS = 2**40


class Proposer:
    @cached_property
    def _highs(self) -> Any:
        import highspy  # Most runs never search.

        highs = highspy.Highs()  # type: ignore[no-untyped-call]
        for option, value in ("output_flag", False), ("presolve", "off"):
            highs.setOptionValue(option, value)
        return highs

    def propose(self, rows: Floats, bounds: Floats, cost: Floats, prices: Floats) -> Objects | None:
        """An unchecked positive multiple of x."""
        (height, width), column_wise, maximise = rows.shape, 1, -1
        self._highs.passModel(
            *(height, width, rows.size, column_wise, maximise, 0.0, bounds + _MARGIN),
            *(np.zeros(height), prices, np.full(width, -np.inf), cost),
            *(np.arange(height + 1) * width, np.tile(np.arange(width), height), rows.ravel()),
            np.zeros(height, np.int32),
        )
        self._highs.run()
        point = np.array(self._highs.getSolution().row_dual)
        if len(point) != width or not 0 < point.max() < np.inf:
            return None
        return integers(np.rint(np.maximum(point / point.max(), 0) * _STEPS).astype(np.int64))


def exact_vertex(rows: Objects, bounds: Objects, cost: Floats, prices: Floats) -> Objects | None:
    """A positive multiple of x; None if the rows that must hold cannot."""
    soft = np.flatnonzero(np.isfinite(prices))
    excuses = np.zeros((len(rows), len(soft)), dtype=object)
    excuses[soft, np.arange(len(soft))] = np.abs(rows[soft]).max(axis=1)
    ones = np.ones(len(cost) + len(soft), np.int64)
    program = Polyhedron(np.hstack([rows, excuses]), bounds, ones, ones.astype(np.float64))
    leaning = np.ceil(np.concatenate([cost, prices[soft]]) * _STEPS).astype(np.int64)
    outcome = program.find(integers(leaning))
    return outcome.point.numerators[: len(cost)] if isinstance(outcome, Feasible) else None
