"""The dual simplex method on many wide programs at once, each of whose solutions is sparse.

Each asks for an x ≥ 0 that makes the rows of bound 1 positive, and those of bound 0 at least 0.
All share their rows and columns but for one last row and a few last columns. Only the square
of tight rows and used columns is inverted, so a pivot costs one shared matrix product and little
else. The costs merely steer the search, and the results are proposals.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Bools, Floats, Ints

_TOLERANCE = 1e-9
_CANDIDATES = 4
_EASE_OF_X = 0.03
_POSITIVE = 1e-4
_GROWTH = 8
_CELLS = 16_000_000
_BATCH = 96


@dataclass(frozen=True, eq=False)
class Proposals:
    """A row for each program, all 0 where it has none. With whole data, these are near whole."""

    solutions: Floats
    """A multiple of an x that meets the rows."""
    multipliers: Floats
    """Or Farkas multipliers: a sum of the rows that is nowhere positive, though its bound is."""


class SparseSimplex:
    def __init__(self, rows: Floats, settings: Settings) -> None:
        self.rows, self.settings = rows, settings
        self.batch_size = min(max(_CELLS // ((len(rows) + 1) * (min(rows.shape) + 1)), 8), _BATCH)
        # Pivots are fewest if rows that few columns help go first, and such rows are spared.
        helpers = (rows > 0).sum(axis=1) + 1.0
        self._ease = helpers / (helpers.mean() if len(rows) else 1)

    def solve(self, columns: Floats, last_rows: Floats, bounds: Floats) -> Proposals:
        """For each program, its own columns over the shared rows, its own row, and all bounds."""
        count, height, width = len(columns), len(self.rows), last_rows.shape[1]
        found = Proposals(np.zeros((count, width)), np.zeros((count, height + 1)))
        costs = np.hstack([np.tile(self._costs(self.rows.T), (count, 1)), self._costs(columns)])
        costs *= 1 + 0.01 * np.random.default_rng(0).random(width)  # against cycling
        bases = _Bases(self.rows, np.append(self._ease, 1), bounds, columns, last_rows, costs)
        with np.errstate(all="ignore"):
            for _ in range(100 + 20 * min(height, width)):
                self.settings.check_time()
                bases.pivot(found)
                if not bases.is_live.any():
                    break
        return found

    def _costs(self, columns: Floats) -> Floats:
        return np.asarray((columns < 0) @ self._ease**-2.5 + 0.01)


class _Bases:
    """Slots hold the tight rows and the used columns; -1 marks a free one.

    `used` has a row for each slot: its column, a 0 for the row -1, and then a unit vector. So the
    product with the slots' values gives every basic variable, whether a slack or an x.
    """

    def __init__(
        self, rows: Floats, ease: Floats, bounds: Floats, own: Floats, last: Floats, costs: Floats
    ) -> None:
        count, self.height = len(own), len(rows) + 1
        self.rows, self.ease, self.bounds = (
            rows,
            np.append(ease, 1),
            np.pad(bounds, ((0, 0), (0, 1))),
        )
        self.own, self.last, self.costs = own, last, costs
        self.origin, self.is_live = np.arange(count), np.ones(count, dtype=bool)
        self.determinant = np.ones(count)
        self.tight, self.basic = np.zeros((2, count, 0), dtype=np.int64)
        self.inverse, self.prices = np.zeros((count, 0, 0)), np.zeros((count, 0))
        self.used = np.zeros((count, 0, self.height + 1))

    def pivot(self, found: Proposals) -> None:
        self._resize()
        each, shared = np.arange(len(self.origin)), self.rows.shape[1]
        sizes = (self.inverse @ self.bounds[each[:, None], self.tight, None])[:, :, 0]
        leaving, by_tight, is_met = self._leaving(sizes)
        is_row = leaving < self.height
        multipliers = np.zeros((len(each), self.height + 1))
        multipliers[each[:, None], self.tight] = -by_tight
        multipliers[each, np.where(is_row, leaving, -1)] = 1
        by_column = multipliers[:, -2:-1] * self.last
        by_column[:, :shared] += multipliers[:, :-2] @ self.rows
        by_column[:, shared:] += (self.own @ multipliers[:, :-2, None])[:, :, 0]

        column, column_rate = _steepest(by_column, self.costs)
        slot, slot_rate = _steepest(by_tight, self.prices)
        is_column, rate = column_rate > slot_rate, np.maximum(column_rate, slot_rate)
        if (ended := self.is_live & (is_met | ~(rate > 0))).any():
            self._report(found, ended & is_met, ended & ~is_met, sizes, multipliers[:, :-1])
        pivots = np.where(is_column, by_column[each, column], by_tight[each, slot])
        step = np.where(is_column, self.costs[each, column], self.prices[each, slot]) / pivots
        for prices, rates in (self.costs, by_column), (self.prices, by_tight):
            prices -= step[:, None] * rates
            np.maximum(prices, 0, out=prices)
        self.determinant *= pivots

        entering = self._columns(column) * is_column[:, None]
        moves = -(self.inverse @ entering[each[:, None], self.tight][:, :, None])[:, :, 0]
        slot = np.where(is_column, self.tight.argmin(axis=1), slot)
        moves += self.inverse[each, :, slot]  # a free slot's column is 0
        self.inverse[each, :, slot] = 0
        solved = -by_tight / pivots[:, None]
        solved[each, slot] = is_row / pivots
        self.inverse += np.einsum("ps,pt->pst", moves, solved)
        self.tight[each, slot] = np.where(is_row, leaving, -1)
        self.prices[each, slot] = step * is_row
        place = np.where(is_row, self.basic.argmin(axis=1), leaving - self.height - 1)
        self.inverse[each, place] = solved * is_column[:, None]
        self.basic[each, place] = np.where(is_column, column, -1)
        self.used[each, place, : self.height + 1] = entering

    def _leaving(self, sizes: Floats) -> tuple[Ints, Floats, Bools]:
        """The steepest of a few broken variables, with its row of the basis's inverse."""
        each, count = np.arange(len(sizes)), self.height + 1
        values = (sizes[:, None] @ self.used)[:, 0]
        # A row that is merely not yet positive can wait for those that are negative.
        values[:, :count] -= 0.1 * self.bounds * (values[:, :count] < _POSITIVE)
        ease = np.append(self.ease, np.full(sizes.shape[1], _EASE_OF_X))
        urgency = values / np.sqrt(ease)
        some = np.empty((len(each), _CANDIDATES), dtype=np.int64)
        for chosen in some.T:
            chosen[:] = urgency.argmin(axis=1)
            urgency[each, chosen] = 0
        rows = self.used[each[:, None], :, some] @ self.inverse
        lengths = (rows**2 @ self.ease[self.tight][:, :, None])[:, :, 0] + ease[some] * (
            some < count
        )
        shortfalls = -values[each[:, None], some]
        is_broken = shortfalls > _TOLERANCE * (1 + sizes.max(axis=1, keepdims=True))
        best = np.where(is_broken, shortfalls**2 / lengths, -1).argmax(axis=1)
        return some[each, best], rows[each, best], ~is_broken.any(axis=1)

    def _columns(self, chosen: Ints) -> Floats:
        each, shared = np.arange(len(chosen)), self.rows.shape[1]
        columns, is_own = np.zeros((len(chosen), self.height + 1)), chosen >= shared
        columns[~is_own, :-2] = self.rows.T[chosen[~is_own]]
        columns[is_own, :-2] = self.own[is_own, chosen[is_own] - shared]
        columns[:, -2] = self.last[each, chosen]
        return columns

    def _report(
        self, found: Proposals, met: Bools, refuted: Bools, sizes: Floats, multipliers: Floats
    ) -> None:
        """By Cramer's rule, the basis's determinant clears the fractions."""
        scales = self.determinant[:, None]
        program, slot = np.nonzero(met[:, None] & (self.basic >= 0))
        whole = (sizes * scales)[program, slot]
        found.solutions[self.origin[program], self.basic[program, slot]] = whole
        found.multipliers[self.origin[refuted]] = multipliers[refuted] * scales[refuted]
        self.is_live &= ~(met | refuted)

    def _resize(self) -> None:
        """Finished programs stay in the batch until compacting it is cheaper."""
        live = self.is_live
        is_full = not (self.basic[live] < 0).any(axis=1).all()
        if is_full or 4 * live.sum() <= 3 * len(live):
            more, (slots, width) = _GROWTH * is_full, self.used.shape[1:]
            for name in "own", "last", "bounds", "costs", "origin", "is_live", "determinant":
                setattr(self, name, getattr(self, name)[live])
            self.tight = _grown(self.tight[live], more, -1)
            self.basic = _grown(self.basic[live], more, -1)
            self.prices = _grown(self.prices[live], more)
            self.inverse, self.used = (
                _grown(self.inverse[live], more),
                _grown(self.used[live], more),
            )
            self.used[:, slots:, width:] = np.eye(more)


def _steepest(rates: Floats, prices: Floats) -> tuple[Ints, Floats]:
    """The ratio test: the variable that helps most for its price, and how much."""
    ratios = rates - 100 * _TOLERANCE
    ratios /= prices + _TOLERANCE
    best = ratios.argmax(axis=1)
    return best, ratios[np.arange(len(best)), best]


def _grown(cells: NDArray[Any], more: int, fill: int = 0) -> NDArray[Any]:
    if not more:
        return cells
    larger = np.full((len(cells), *(size + more for size in cells.shape[1:])), fill, cells.dtype)
    larger[tuple(map(slice, cells.shape))] = cells
    return larger
