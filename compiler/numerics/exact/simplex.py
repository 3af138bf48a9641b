"""The dual simplex method on many small programs at once, in floats or in rationals.

Each program is: minimise cost·x with rows·x ≥ bounds and x ≥ 0, where cost ≥ 0. Its tableau
gives the basic variables, and in the last row the cost, as a constant (column 0) plus multiples
of the others. Labels number the x first and the rows' slacks after them.

Solver libraries offer neither rational arithmetic nor a call cheap enough for the hundreds of
thousands of tiny programs that a frontier needs. Results in floats are proposals only.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from prefdsl.compiler.numerics.exact.numbers import rationals
from prefdsl.compiler.settings import check_time
from prefdsl.ir.arrays import Bools, Ints

Numbers = NDArray[Any]

FEASIBLE = -1
NOISE = 1e-11

_CELLS_IN_CACHE = 200_000


def batches(programs: int, cells_each: int) -> Iterator[slice]:
    """Slices of the programs, each small enough to stay in the processor's cache."""
    size = max(1, _CELLS_IN_CACHE // max(cells_each, 1))
    return (slice(start, start + size) for start in range(0, programs, size))


@dataclass(eq=False)
class Tableaus:
    cells: Numbers
    basic: Ints
    nonbasic: Ints

    @staticmethod
    def of(rows: Numbers, bounds: ArrayLike, cost: ArrayLike) -> "Tableaus":
        """Rows of Python integers are solved exactly."""
        programs, height, width = rows.shape
        cells = np.zeros((programs, height + 1, width + 1), dtype=rows.dtype)
        cells[:, :-1, 0] = -np.asarray(bounds)
        cells[:, :-1, 1:] = rows
        cells[:, -1, 1:] = cost
        if rows.dtype == object:
            cells = rationals(cells)
        labels = np.tile(np.arange(width + height), (programs, 1))
        return Tableaus(cells, labels[:, width:], labels[:, :width])

    def take(self, chosen: Numbers | int) -> "Tableaus":
        return Tableaus(self.cells[chosen], self.basic[chosen], self.nonbasic[chosen])

    def with_rows(self, rows: Numbers, bounds: ArrayLike) -> "Tableaus":
        """Each program with some more constraints, to be solved from where it stands."""
        (programs, count, width), height = rows.shape, self.basic.shape[1]
        each = np.arange(programs)[:, None]
        by_label = np.zeros((programs, width + height, count), dtype=rows.dtype)
        by_label[:, :width] = rows.mT
        added = by_label[each, self.basic].mT @ self.cells[:, :-1]
        added[:, :, 0] -= bounds
        added[:, :, 1:] += by_label[each, self.nonbasic].mT
        cells = np.concatenate([self.cells[:, :-1], added, self.cells[:, -1:]], axis=1)
        labels = np.broadcast_to(height + width + np.arange(count), (programs, count))
        return Tableaus(cells, np.hstack([self.basic, labels]), self.nonbasic.copy())

    def values(self) -> Numbers:
        """Every variable's value, by label."""
        return self._by_label(self.basic, self.cells[:, :-1, 0])

    def multipliers(self, row: Ints) -> Numbers:
        """By label, the constraints' multiples whose sum shows that a row cannot be mended."""
        programs = np.arange(len(row))
        multiples = self._by_label(self.nonbasic, -self.cells[programs, row, 1:])
        multiples[programs, self.basic[programs, row]] = 1
        return multiples

    def shift(self, amounts: Numbers) -> None:
        """Raise each variable's lower bound by its amount, and measure it from there."""
        each = np.arange(len(amounts))[:, None]
        self.cells[:, :, :1] += self.cells[:, :, 1:] @ amounts[each, self.nonbasic, None]
        self.cells[:, :-1, 0] -= amounts[each, self.basic]

    def _by_label(self, labels: Ints, values: Numbers) -> Numbers:
        size = self.basic.shape[1] + self.nonbasic.shape[1]
        spread = np.zeros((len(labels), size), dtype=values.dtype)
        spread[np.arange(len(labels))[:, None], labels] = values
        return spread

    @np.errstate(all="ignore")
    def solve(self, noise: float = NOISE, fixed: Bools | None = None) -> Ints:
        """Pivot in place. Gives, for each program, FEASIBLE or a row that cannot be mended.

        Floats no larger than `noise` count as 0. `fixed` flags, by label, variables that must be 0.
        """
        exact = self.cells.dtype == object
        tolerance = 0 if exact else noise
        patience = 20 + 6 * min(self.cells.shape[1:])
        outcome = np.full(len(self.cells), FEASIBLE)
        live, origin = self, np.arange(len(self.cells))
        if not self.basic.size:
            return outcome
        if fixed is not None:
            held, barred = fixed[origin[:, None], self.basic], fixed[origin[:, None], self.nonbasic]
        elif len(outcome) == 1 and not exact:
            return np.array([self._solve_alone(patience, noise)])
        for step in count():
            if exact:  # A rational pivot can take a second.
                check_time()
            programs = np.arange(len(origin))
            constants = live.cells[:, :-1, 0]
            if fixed is not None:
                constants = np.where(held, -np.abs(constants), constants)
            # Bland's rule cannot cycle. Floats give up instead, and fail their later check.
            by_label = step > patience
            row = _least_label(constants < 0, live.basic) if by_label else constants.argmin(axis=1)
            gains = pivot_rows = live.cells[programs, row]
            if fixed is not None:  # A fixed variable may have to come down, and never comes back.
                gains = pivot_rows * -np.sign(pivot_rows[:, :1])
                gains[:, 1:][barred] = 0
            helps = gains[:, 1:] > tolerance
            broken = constants[programs, row] < -tolerance
            going = broken & helps.any(axis=1) & (exact or not by_label)
            if not going.all():
                done = ~going
                outcome[origin[done & broken]] = row[done & broken]
                if live is not self:
                    self._put(origin[done], live.take(done))
                if not going.any():
                    break
                live, origin = live.take(going), origin[going]
                row, pivot_rows, gains, helps = (a[going] for a in (row, pivot_rows, gains, helps))
                if fixed is not None:
                    held, barred, programs = held[going], barred[going], programs[: len(row)]
            ratios = live.cells[:, -1, 1:] / np.where(helps, gains[:, 1:], 1)
            ratios = np.where(helps, ratios, ratios.max() + 1 if exact else np.inf)
            if by_label:
                column = _least_label(ratios == ratios.min(axis=1, keepdims=True), live.nonbasic)
            else:
                column = ratios.argmin(axis=1)
            if fixed is not None:
                barred[programs, column], held[programs, row] = held[programs, row], False
            live._pivot(row, column, pivot_rows)
        return outcome

    def _solve_alone(self, patience: int, noise: float) -> int:
        """One program in floats, whose time goes by NumPy calls. Steepest edge saves pivots."""
        cells, basic, nonbasic = self.cells[0], self.basic[0], self.nonbasic[0]
        constants, body, costs = cells[:-1, 0], cells[:-1, 1:], cells[-1, 1:]
        for step in range(patience + 1):
            if cells.size > _CELLS_IN_CACHE:  # Such a program can take a minute.
                check_time()
            broken = (constants < -noise).nonzero()[0]
            if not len(broken):
                return FEASIBLE
            rows = body[broken]
            row = broken[(constants[broken] ** 2 / (np.vecdot(rows, rows) + 1)).argmax()]
            helps = (body[row] > noise).nonzero()[0]
            if not len(helps) or step == patience:
                break
            column = helps[(costs[helps] / body[row][helps]).argmin()]
            pivot = body[row, column]
            pivot_row, entering = cells[row] / -pivot, cells[:, column + 1, None].copy()
            pivot_row[column + 1], cells[:, column + 1] = 1 / pivot, 0
            cells += entering.dot(pivot_row[None])
            cells[row] = pivot_row
            basic[row], nonbasic[column] = nonbasic[column], basic[row]
        return int(row)

    def _put(self, places: Ints, source: "Tableaus") -> None:
        self.cells[places] = source.cells
        self.basic[places] = source.basic
        self.nonbasic[places] = source.nonbasic

    def _pivot(self, row: Ints, column: Ints, pivot_rows: Numbers) -> None:
        programs, place = np.arange(len(row)), column + 1
        pivots = pivot_rows[programs, place]
        pivot_rows[programs, place] = -1
        pivot_rows /= -pivots[:, None]
        entering = self.cells[programs, :, place]
        self.cells[programs, :, place] = 0
        self.cells += np.einsum("pi,pj->pij", entering, pivot_rows)
        self.cells[programs, row] = pivot_rows
        leaving = self.basic[programs, row]
        self.basic[programs, row] = self.nonbasic[programs, column]
        self.nonbasic[programs, column] = leaving


def _least_label(eligible: Numbers, labels: Ints) -> Ints:
    return np.asarray(np.where(eligible, labels, np.iinfo(np.int64).max).argmin(axis=1))
