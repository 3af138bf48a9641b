"""Where every value is a knot: a sparse program in HiGHS that proposes functions and cores.

Its variables are the marginals' values at the knots of the statements' points. A question adds
its own knots and rows, is solved from the statements' basis, and is taken out again. Nothing here
is trusted: `System` checks each proposal in integers.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from prefdsl.compiler.ordinal.steps import StepFeatures
from prefdsl.compiler.rows import Rows
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.sparse import Sparse
from prefdsl.ir.arrays import Bools, Floats, Ints

_OPTIONS = {
    "output_flag": False,
    "presolve": "off",
    "simplex_scale_strategy": 0,
    "simplex_dual_edge_weight_strategy": 1,  # Devex, whose weights cost nothing to set up again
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
        import highspy  # noqa: PLC0415 (slow to import, and small models do without)

        self._settings, self._statuses = settings, highspy.HighsModelStatus
        self._highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        for option, value in _OPTIONS.items():
            self._highs.setOptionValue(option, value)
        self._bounds = rows.strict.astype(np.float64)
        self._kept = np.ones(len(rows), dtype=bool)
        self._extend(features, np.zeros(0, np.int64), rows, self._bounds)
        self._height = self._highs.getNumRow()
        self._run()
        self._basis = self._highs.getBasis()

    def propose(
        self, features: StepFeatures, own: Ints, kept: Bools, conditions: Rows, bounds: Floats
    ) -> Proposal:
        """`own` are the statements' knots in these features, and `kept` the rows that count."""
        highs = self._highs
        if len(changed := np.flatnonzero(kept != self._kept)):
            lower = np.where(kept, self._bounds, -np.inf)[changed]
            highs.changeRowsBounds(len(changed), changed, lower, np.full(len(changed), np.inf))
            self._kept = kept
        if len(conditions) or not len(changed):
            # So that the evidence for one question does not depend on those before it.
            highs.clearSolver()
            highs.setBasis(self._basis)
        knots = self._extend(features, own, conditions, bounds)
        try:
            status = self._run()
            if status == self._statuses.kOptimal:
                return Proposal(steps=_steps(features, knots, highs.getSolution().col_value))
            if status != self._statuses.kInfeasible:
                return Proposal()
            ray = np.abs(highs.getDualRay()[2])
            added = ray[self._height :][: len(conditions)]
            return Proposal(multipliers=np.append(ray[: len(kept)][kept], added))
        finally:
            rows, columns = highs.getNumRow() - self._height, len(knots) - len(own)
            highs.deleteRows(rows, self._height + np.arange(rows))
            highs.deleteCols(columns, len(own) + np.arange(columns))

    def _extend(self, features: StepFeatures, own: Ints, rows: Rows, bounds: Floats) -> Ints:
        """Add the rows, and their new knots with a link to each neighbour. Gives every knot."""
        column = np.full(len(features.chain), -1)
        column[own] = np.arange(len(own))
        new = knots_of(features, rows)
        new = new[column[new] < 0]
        column[new] = len(own) + np.arange(len(new))
        self._highs.addVars(len(new), np.zeros(len(new)), np.full(len(new), np.inf))

        used = np.flatnonzero(column >= 0)
        lower, upper = used[:-1], used[1:]
        is_link = np.maximum(column[lower], column[upper]) >= len(own)
        is_link &= features.chain[lower] == features.chain[upper]
        signs = features.chain_signs[features.chain[upper]]
        is_link &= signs != 0
        ends = np.column_stack([lower[is_link], upper[is_link]])
        row, place = np.nonzero(rows.signs)
        chains = len(features.lengths)
        matrix = Sparse.from_entries(
            np.append(row.repeat(chains), len(rows) + np.arange(len(ends)).repeat(2)),
            column[np.append(features.knots[rows.points[row, place]], ends)],
            np.append(rows.signs[row, place].repeat(chains), signs[is_link, None] * [-1, 1]),
            (len(rows) + len(ends), len(used)),
        )
        self._highs.addRows(
            *(matrix.height, np.append(bounds, np.zeros(len(ends)))),
            *(np.full(matrix.height, np.inf), len(matrix.values)),
            *(matrix.starts[:-1], matrix.columns, matrix.values),
        )
        return np.append(own, new)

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
    """Integers in proportion: exactly, if the values are near fractions with a small denominator."""
    largest = np.abs(values).max(initial=0) or 1.0
    scale = 1.0
    while scale * largest < 1e6:
        errors = np.abs(values * scale - np.rint(values * scale))
        if errors.max(initial=0) <= _NOISE * max(1, scale * largest / 100):
            return np.rint(values * scale).astype(np.int64)
        fraction = Fraction(values[errors.argmax()] * scale).limit_denominator(10**5)
        scale *= max(fraction.denominator, 2)
    return np.rint(values * (_LARGEST / largest)).astype(np.int64)


def _steps(features: StepFeatures, knots: Ints, solution: list[float]) -> Floats:
    """The whole rise between two knots of the program goes to the last step before the upper."""
    order = np.argsort(knots)
    knots, values = knots[order], np.array(solution)[order]
    rises = np.zeros(len(features.chain))
    rises[knots[1:]] = np.diff(values) * (np.diff(features.chain[knots]) == 0)
    steps = rises[features.tops]
    return np.where((np.abs(steps) > _NOISE) & (steps * features.directions >= 0), steps, 0)
