"""Zero-sum matrix games that share most of their rows, by the simplex method and row generation.

A game asks for the z ≥ 0 of sum 1 whose lowest row is highest. If its value is clearly positive, z
meets every row. If it is clearly negative, the other player's strategy gives Farkas multipliers,
and only z = 0 meets them all. A value of 0 is common, where a column is exactly 0 in all the rows
with a multiplier; then no z meets them if one of them is strict. All claims are checked with error
bounds, and a game that passes no check is left to exact arithmetic.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from prefdsl.compiler.numerics.cheap_cores import lower_bounds
from prefdsl.compiler.numerics.exact.games import inflated, refutes
from prefdsl.compiler.numerics.exact.simplex import Tableaus
from prefdsl.compiler.numerics.row_generation import add_worst_of_each, evenly_spread
from prefdsl.ir.arrays import Bools, Floats, Ints

_SHIFT = 2.0
"""Makes every payoff positive, so that the game is: minimise Σx with (payoffs + shift)·x ≥ 1."""
_CELLS_IN_CACHE = 1 << 17
_NOISE = 1e-13
_CLEAR_WIN = 1e-9
"""With its own rows above this, a game's multipliers are not worth checking."""


@dataclass(frozen=True, eq=False)
class RoughRows:
    """Rows in floats, of magnitude at most 1."""

    cells: Floats
    errors: Floats
    """For each row, bounds the error of any of its cells."""
    strict: Bools
    support: Callable[[Ints], Bools]
    """For some rows, the cells that may be other than exactly 0. It takes exact arithmetic."""

    def __len__(self) -> int:
        return len(self.cells)

    def ceilings(self, chosen: Ints) -> Floats:
        """No cell is above these. The rows may be chosen in any shape."""
        highs = self.cells[chosen] + self.errors[chosen][..., None]
        return np.asarray(highs * self.support(chosen.ravel()).reshape(highs.shape))


@dataclass(frozen=True, eq=False)
class Outcomes:
    strategies: Floats
    """A z for each game."""
    met: Bools
    """The z makes every shared row and the game's own rows positive."""
    refuted: Bools
    """Every z but 0 that meets the necessary rows makes one of the game's own rows negative."""


class Games:
    def __init__(self, shared: RoughRows, necessary: int, *, relaxed: bool = False) -> None:
        """Only the first `necessary` rows may serve in a proof. If `relaxed`, only they play."""
        self.shared, self.necessary = shared, necessary
        count = necessary if relaxed else len(shared)
        self.rows, self.errors = shared.cells[:count], shared.errors[:count]
        self.working = evenly_spread(count)

    @property
    def batch_size(self) -> int:
        return max(_CELLS_IN_CACHE // ((int(self.working.sum()) + 2) * (self.rows.shape[1] + 1)), 1)

    def play(self, own: RoughRows, each: int = 1) -> Outcomes:
        """Each game has `each` of these rows as its own."""
        count, width = len(own) // each, own.cells.shape[1]
        outcomes = Outcomes(np.zeros((count, width)), *np.zeros((2, count), dtype=bool))
        live = np.arange(count)
        while len(live):
            chosen, places = np.flatnonzero(self.working), each * live[:, None] + np.arange(each)
            cells, errors = own.cells[places], own.errors[places]
            payoffs = _stacked(_shifted(self.rows[chosen]), _shifted(cells))
            strategies, multipliers = _strategies(Tableaus.of(payoffs, 1.0, 1.0))
            least = (np.einsum("gc,grc->gr", strategies, cells) - errors).min(axis=1)
            is_valid = ~multipliers[:, :-each][:, chosen >= self.necessary].any(axis=1)
            hopeful, lost = least > 0, is_valid & (least < _CLEAR_WIN)
            rough = _stacked(self.rows[chosen], cells[lost])
            margins = _stacked(self.errors[chosen, None], errors[lost, :, None])
            outcomes.refuted[live[lost]] = _certified(
                multipliers[lost],
                (rough - margins, rough + margins),
                np.append(self.shared.strict[chosen], np.zeros(each, dtype=bool)),
                partial(self._ceilings, chosen, own, places[lost]),
            )
            outcomes.strategies[live], live = strategies, live[hopeful]
            inside, widened = self.admit(strategies[hopeful], 1 + len(chosen) // (4 * count))
            outcomes.met[live] = inside & (len(self.rows) == len(self.shared))
            live = live[widened]
        return outcomes

    def admit(self, strategies: Floats, most: int = 1) -> tuple[Bools, Bools]:
        """Which meet every row; and which break new rows, of which the worst join the others."""
        inside, widened = np.zeros((2, len(strategies)), dtype=bool)
        known, size = self.working.copy(), 8 * _CELLS_IN_CACHE // (len(self.rows) + 1) + 1
        for start in range(0, len(strategies), size):
            part = slice(start, start + size)
            slacks = strategies[part] @ self.rows.T - self.errors
            inside[part], extended = (slacks > 0).all(axis=1), known.copy()
            widened[part] = add_worst_of_each(extended, slacks, slacks <= 0, most)
            self.working |= extended
        return inside, widened

    def _ceilings(self, chosen: Ints, own: RoughRows, places: Ints, games: Bools) -> Floats:
        return _stacked(self.shared.ceilings(chosen), own.ceilings(places[games]))


class WarmGame:
    """One game whose own rows are switched on and off, each time from the basis before."""

    def __init__(self, games: Games, own: RoughRows) -> None:
        self._games, self._own = games, own
        self._restart()

    def _restart(self) -> None:
        shared, own = self._games.shared, self._own
        self._chosen = chosen = np.flatnonzero(self._games.working)
        payoffs = np.vstack([shared.cells[chosen], own.cells])[None]
        errors = np.concatenate([shared.errors[chosen], own.errors])[:, None]
        self._intervals = payoffs - errors, payoffs + errors
        self._strict = np.concatenate([shared.strict[chosen], own.strict])
        self._ceilings = cache(
            lambda: _stacked(shared.ceilings(chosen), own.ceilings(np.arange(len(own))[None]))
        )
        self._tableaus = Tableaus.of(_shifted(payoffs), 1.0, 1.0)
        self._bounds = np.repeat([0.0, 1.0], payoffs.shape[:0:-1])

    def play(self, kept: Ints) -> tuple[Floats | None, Ints | None]:
        """A z that meets the shared and the kept rows, or a core among the latter, or neither."""
        own = self._own
        while True:
            first = len(self._chosen)
            self._switch(kept + first)
            strategies, multipliers = _strategies(self._tableaus)
            if (own.cells[kept] @ strategies[0] <= own.errors[kept]).any():
                multipliers *= self._bounds[own.cells.shape[1] :]
                if not _certified(multipliers, self._intervals, self._strict, self._exactly)[0]:
                    self._restart()
                    return None, None
                is_valid = not multipliers[0, :first][self._chosen >= self._games.necessary].any()
                return None, np.flatnonzero(multipliers[0, first:]) if is_valid else None
            inside, widened = self._games.admit(strategies)
            if inside[0]:
                return strategies[0], None
            is_stale = widened[0] or self._games.working.sum() > first
            self._restart()
            if not is_stale:
                return None, None

    def _exactly(self, _: Bools) -> Floats:
        return self._ceilings()

    def _switch(self, on: Ints) -> None:
        """A row with bound 0 always holds, as its shifted payoffs are positive."""
        width = self._own.cells.shape[1]
        bounds = self._bounds.copy()
        bounds[width + len(self._chosen) :] = 0
        bounds[width + on] = 1
        lower_bounds(self._tableaus, self._bounds - bounds)
        self._bounds = bounds


def _certified(
    multipliers: Floats,
    intervals: tuple[Floats, Floats],
    strict: Bools,
    ceilings: Callable[[Bools], Floats],
) -> Bools:
    """Which games no z but 0 wins. Only close calls need the `ceilings` that know exact zeros."""
    refuted = refutes(multipliers, intervals[1], strict, but_for_zero=True)
    if not refuted.all() and (close := ~refuted & refutes(multipliers, intervals[0], strict)).any():
        refuted[close] = refutes(multipliers[close], ceilings(close), strict)
    return refuted


def _stacked(shared: Floats, own: Floats) -> Floats:
    """For each game, the shared rows and then its own."""
    return np.concatenate([np.broadcast_to(shared, (len(own), *shared.shape)), own], axis=1)


def _shifted(payoffs: Floats) -> Floats:
    """Inflated too, so that multipliers of value 0 have room for the errors of their check."""
    return np.asarray(inflated(payoffs) + _SHIFT)


def _strategies(tableaus: Tableaus) -> tuple[Floats, Floats]:
    """Solve the games. Whatever the floats did, both strategies are finite and not negative."""
    width = tableaus.nonbasic.shape[1]
    with np.errstate(all="ignore"):
        tableaus.solve()
        values = tableaus.values()
        prices = np.zeros(values.shape)
        prices[np.arange(len(prices))[:, None], tableaus.nonbasic] = tableaus.cells[:, -1, 1:]
        return _shares(values[:, :width]), _shares(prices[:, width:])


def _shares(amounts: Floats) -> Floats:
    amounts = np.where((amounts > _NOISE) & (amounts < 1 / _NOISE), amounts, 0)
    return np.asarray(amounts / np.maximum(amounts.sum(axis=1, keepdims=True), _NOISE))
