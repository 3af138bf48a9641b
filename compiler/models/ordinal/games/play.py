"""Matrix games: the z ≥ 0 of sum 1 whose lowest row is highest, and the mix of rows that caps it.

If the value is clearly positive, z meets every row. If it is clearly negative, the mix is
negative in every column, so only z = 0 meets them all. A value of 0 is common, where a column is
exactly 0 in all the rows of the mix; then no z meets them if one of them is strict. All claims
are checked with error bounds, and a game that passes no check is left to exact arithmetic.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from prefdsl.compiler.models.ordinal.games.orthant import Orthant, RoughRows
from prefdsl.compiler.numerics.exact.games import favoured
from prefdsl.compiler.numerics.exact.simplex import Tableaus
from prefdsl.compiler.numerics.row_generation import add_worst_of_each, evenly_spread
from prefdsl.ir.arrays import Bools, Floats, Ints

_SHIFT = 2.0
"""Makes every payoff positive, so that the game is: minimise Σx with (payoffs + shift)·x ≥ 1."""

_CELLS = 1 << 17  # a batch of tableaus that stays in the processor's cache


@dataclass(frozen=True, eq=False)
class Outcomes:
    functions: Floats
    """A z for each game."""
    met: Bools
    """The z is an admitted function that makes the game's own row positive."""
    refuted: Bools
    """Every admitted function whose z is not 0 makes the game's own row negative."""


class Games:
    """Games of an orthant's rows with one more row each."""

    def __init__(self, orthant: Orthant, count: int) -> None:
        """Only the first `count` of the orthant's rows take part."""
        self.orthant = orthant
        self.rows, self.errors = orthant.rows.cells[:count], orthant.rows.errors[:count]
        self.working = evenly_spread(count)

    @property
    def batch_size(self) -> int:
        return max(_CELLS // ((int(self.working.sum()) + 2) * (self.rows.shape[1] + 1)), 1)

    def play(self, own: RoughRows, each: int = 1) -> Outcomes:
        """Each game has `each` of these rows as its own."""
        count, width = len(own) // each, own.cells.shape[1]
        outcomes = Outcomes(np.zeros((count, width)), *np.zeros((2, count), dtype=bool))
        live, stated = np.arange(count), self.orthant.rows
        while len(live):
            chosen, places = np.flatnonzero(self.working), each * live[:, None] + np.arange(each)
            cells, errors = own.cells[places], own.errors[places]
            payoffs = np.empty((len(live), len(chosen) + each, width))
            payoffs[:, :-each], payoffs[:, -each:] = _shifted(self.rows[chosen]), _shifted(cells)
            functions, mixes = _strategies(Tableaus.of(payoffs, 1.0, 1.0))
            mixes, shares = mixes[:, :-each], mixes[:, None, -each:]
            caps = (mixes @ self.rows[chosen] + (shares @ cells)[:, 0]).max(axis=1)
            doubts = mixes @ self.errors[chosen] + (shares[:, 0] * errors).sum(axis=1)
            refuted = caps + doubts < 0
            close = ~refuted & (caps <= doubts) & mixes[:, stated.strict[chosen]].any(axis=1)
            if close.any():
                ceilings = own.ceilings(places[close].ravel()).reshape(-1, each, width)
                ceilings = (shares[close] @ ceilings)[:, 0] + mixes[close] @ stated.ceilings(chosen)
                refuted[close] = (ceilings <= 0).all(1)
            is_valid = ~mixes[:, chosen >= self.orthant.necessary].any(axis=1)
            outcomes.refuted[live], outcomes.functions[live] = refuted & is_valid, functions
            hopeful = (np.einsum("gc,grc->gr", functions, cells) > errors).all(axis=1)
            inside, widened = self.admit(functions[hopeful], 1 + len(chosen) // (4 * count))
            live = live[hopeful]
            outcomes.met[live] = inside & (len(self.rows) == len(stated))
            live = live[widened]
        return outcomes

    def admit(self, functions: Floats, most: int = 1) -> tuple[Bools, Bools]:
        """Which meet every row; and which break new rows, of which the worst join the others."""
        inside, widened = np.ones(len(functions), dtype=bool), np.zeros(len(functions), dtype=bool)
        known = self.working.copy()
        size = max(8 * _CELLS // (len(self.rows) + 1), 1)
        for start in range(0, len(functions), size):
            part = slice(start, start + size)
            slacks = functions[part] @ self.rows.T - self.errors
            inside[part], extended = (slacks > 0).all(axis=1), known.copy()
            widened[part] = add_worst_of_each(extended, slacks, slacks <= 0, most)
            self.working |= extended
        return inside, widened


class WarmGame:
    """One game whose last rows are switched on and off, each time from the basis before."""

    def __init__(self, games: Games, own: RoughRows, *, excludes_zero: bool) -> None:
        self._games, self._own, self._excludes_zero = games, own, excludes_zero
        self._restart()

    def _restart(self) -> None:
        stated, own = self._games.orthant.rows, self._own
        self._chosen = chosen = np.flatnonzero(self._games.working)
        self._payoffs = np.vstack([stated.cells[chosen], own.cells])
        self._errors = np.concatenate([stated.errors[chosen], own.errors])
        self._strict = np.concatenate([stated.strict[chosen], own.strict])
        self._ceilings = cache(
            lambda: np.vstack([stated.ceilings(chosen), own.ceilings(np.arange(len(own)))])
        )
        self._tableaus = Tableaus.of(_shifted(self._payoffs)[None], 1.0, 1.0)
        self._bounds = np.concatenate([np.zeros(own.cells.shape[1]), np.ones(len(self._payoffs))])

    def play(self, kept: Ints) -> tuple[Floats | None, Ints | None]:
        """An admitted z that meets the kept rows, or a core among them, or neither."""
        while True:
            first = len(self._chosen)
            self._switch(kept + first)
            functions, mixes = _strategies(self._tableaus)
            mix = mixes[0] * self._bounds[self._payoffs.shape[1] :]
            if self._refutes(mix):
                is_valid = not mix[:first][self._chosen >= self._games.orthant.necessary].any()
                return None, np.flatnonzero(mix[first:]) if is_valid else None
            if (self._own.cells[kept] @ functions[0] <= self._own.errors[kept]).any():
                self._restart()
                return None, None
            inside, widened = self._games.admit(functions)
            if inside[0]:
                return functions[0], None
            is_stale = widened[0] or self._games.working.sum() > first
            self._restart()
            if not is_stale:
                return None, None

    def _refutes(self, mix: Floats) -> bool:
        cap, doubt = (mix @ self._payoffs).max(), mix @ self._errors
        is_strict = bool(mix[self._strict].any())
        if cap + doubt < 0:
            return is_strict or self._excludes_zero
        return bool(cap <= doubt and is_strict and (mix @ self._ceilings() <= 0).all())

    def _switch(self, on: Ints) -> None:
        """A row with bound 0 always holds, as its shifted payoffs are positive."""
        width, tableaus = self._payoffs.shape[1], self._tableaus
        bounds = self._bounds.copy()
        bounds[width + len(self._chosen) :] = 0
        bounds[width + on] = 1
        gain, self._bounds = self._bounds - bounds, bounds
        cells = tableaus.cells[0]
        cells[:, 0] -= cells[:, 1:] @ gain[tableaus.nonbasic[0]]
        cells[:-1, 0] += gain[tableaus.basic[0]]


def _shifted(payoffs: Floats) -> Floats:
    """Slightly favoured too, so that a mix of value 0 has room for the errors of its check."""
    return np.asarray(favoured(payoffs) + _SHIFT)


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
    amounts = np.where((amounts > 1e-13) & (amounts < 1e13), amounts, 0)
    return np.asarray(amounts / np.maximum(amounts.sum(axis=1, keepdims=True), 1e-13))
