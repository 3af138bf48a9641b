"""Where every value is a knot: a program in HiGHS that proposes functions and cores.

Its variables are the few steps that can matter to the statements. A question adds its own steps
and rows, is solved from the statements' basis, and is taken out again. Nothing here is trusted:
each proposal is checked in integers.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from prefdsl.compiler.ordinal.features import Integers
from prefdsl.compiler.ordinal.steps import StepFeatures
from prefdsl.compiler.rows import Rows
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.sparse import Sparse
from prefdsl.ir.arrays import Bools, Floats, Ints

_OPTIONS: dict[str, str | int] = {
    "output_flag": False,
    "presolve": "off",
    "simplex_scale_strategy": 0,
}
_LARGEST = 2**40
_NOISE = 1e-7


@dataclass(frozen=True, eq=False)
class Proposal:
    steps: Floats | None = None
    """A function, by its columns."""
    multipliers: Floats | None = None
    """Or a mix of the statements' rows, then the conditions, that no function meets."""


class StepProgram:
    """It serves any features that hold the same statements' points, whatever their others."""

    def __init__(self, features: StepFeatures, rows: Rows, settings: Settings) -> None:
        import highspy

        self._settings, self._statuses = settings, highspy.HighsModelStatus
        self._highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        for option, value in _OPTIONS.items():
            self._highs.setOptionValue(option, value)
        self._bounds = rows.strict.astype(np.float64)
        self._kept = np.ones(len(rows), dtype=bool)
        self._tops, self._sides = _useful_steps(features, [rows])
        self._places = np.searchsorted(knots_of(features, rows), self._tops)
        self._add_rows(np.zeros((len(rows), 0), dtype=np.int8), self._bounds)
        self._add_columns(_cells(features, rows, self._tops, self._sides))
        self._run()
        self._basis = self._highs.getBasis()

    def propose(
        self,
        features: StepFeatures,
        own: Ints,
        rows: Rows,
        kept: Bools,
        conditions: Rows,
        bounds: Floats,
    ) -> Proposal:
        """`own` and `rows` are the statements' knots and rows here; only the `kept` count."""
        highs = self._highs
        if len(changed := np.flatnonzero(kept != self._kept)):
            lower = np.where(kept, self._bounds, -np.inf)[changed]
            highs.changeRowsBounds(len(changed), changed, lower, np.full(len(changed), np.inf))
            self._kept = kept
        if len(conditions) or not len(changed):
            # So that the evidence for one question does not depend on those before it.
            highs.clearSolver()
            highs.setBasis(self._basis)
        known = own[self._places]
        tops, sides = _useful_steps(features, [rows, conditions])
        is_new = ~np.isin(tops * sides, known * self._sides, kind="table")
        self._add_columns(_cells(features, rows, tops[is_new], sides[is_new]))
        tops, sides = np.append(known, tops[is_new]), np.append(self._sides, sides[is_new])
        self._add_rows(_cells(features, conditions, tops, sides), bounds)
        try:
            status = self._run()
            if status == self._statuses.kOptimal:
                sizes = np.array(highs.getSolution().col_value)
                rises = np.bincount(tops, sides * sizes * (sizes > _NOISE), len(features.chain))
                return Proposal(steps=rises[features.tops].astype(np.float64))
            if status != self._statuses.kInfeasible:
                return Proposal()
            ray = np.abs(highs.getDualRay()[2])
            return Proposal(multipliers=np.append(ray[: len(kept)][kept], ray[len(kept) :]))
        finally:
            highs.deleteRows(len(conditions), len(kept) + np.arange(len(conditions)))
            highs.deleteCols(int(is_new.sum()), np.arange(len(known), len(tops)))

    def _add_rows(self, cells: Integers, lower: Floats) -> None:
        self._highs.addRows(len(cells), lower, np.full(len(cells), np.inf), *_entries(cells))

    def _add_columns(self, cells: Integers) -> None:
        ones = np.ones(cells.shape[1])
        self._highs.addCols(len(ones), ones, 0 * ones, np.inf * ones, *_entries(cells.T))

    def _run(self) -> Any:
        highs = self._highs
        left = max(self._settings.seconds_left(), 0)
        highs.setOptionValue("time_limit", left + highs.getRunTime())
        highs.setOptionValue("simplex_iteration_limit", 1000 + 50 * highs.getNumRow())
        highs.run()
        return highs.getModelStatus()


def knots_of(features: StepFeatures, rows: Rows) -> Ints:
    return np.unique(features.knots[rows.points[rows.signs != 0]])


def whole_multiple(values: Floats) -> Ints:
    """Integers in proportion: exactly, if the values are near fractions of few digits."""
    largest = np.abs(values).max(initial=0) or 1.0
    scale = 1.0
    while scale * largest < 1e6:
        errors = np.abs(values * scale - np.rint(values * scale))
        if errors.max(initial=0) <= _NOISE * max(1, scale * largest / 100):
            return np.rint(values * scale).astype(np.int64)
        fraction = Fraction(values[errors.argmax()] * scale).limit_denominator(10**5)
        scale *= max(fraction.denominator, 2)
    return np.rint(values * (_LARGEST / largest)).astype(np.int64)


def _useful_steps(features: StepFeatures, parts: list[Rows]) -> tuple[Ints, Ints]:
    """The knots that steps lead to, and whether each goes up (1) or down (-1).

    A step up is worth having only from a knot that some row wants low to the next that some row
    wants high. Any other could move on to such a place and do no row any harm.
    """
    wanted = np.zeros((2, len(features.chain)), dtype=bool)
    for rows in parts:
        wanted[0, features.knots[rows.points[rows.signs > 0]]] = True
        wanted[1, features.knots[rows.points[rows.signs < 0]]] = True
    used = np.flatnonzero(wanted.any(axis=0))
    before, top = used[:-1], used[1:]
    chain, sides = features.chain[top], np.array([1, -1])
    is_useful = wanted[:, top] & wanted[::-1, before] & (chain == features.chain[before])
    side, place = np.nonzero(is_useful & (sides[:, None] * features.chain_signs[chain] >= 0))
    return top[place], sides[side]


def _cells(features: StepFeatures, rows: Rows, tops: Ints, sides: Ints) -> Integers:
    cells, chains = np.zeros((len(rows), len(tops)), dtype=np.int8), features.chain[tops]
    for points, signs in zip(rows.points.T, rows.signs.T.astype(np.int8), strict=True):
        if signs.any():
            cells += signs[:, None] * (features.knots[points][:, chains] >= tops)
    return cells * sides.astype(np.int8)


def _entries(cells: Integers) -> tuple[int, Ints, Ints, Floats]:
    matrix = Sparse.from_dense(cells)
    return len(matrix.values), matrix.starts[:-1], matrix.columns, matrix.values
