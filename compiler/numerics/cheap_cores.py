"""Cores that a fractional hitting set covers too little, by a linear program.

The cores of rows·z > 0, z ≥ 0 are the supports of the vertices of {y ≥ 0 : y·rows ≤ 0, Σy = 1}
(Gleeson and Ryan). The cheapest support is hard to find, so prices·y is minimised in its place.
That is the dual of: minimise u with rows·z + u ≥ 1 − prices. New prices only move its bounds, so
the dual simplex method goes on from the last basis. Each vertex one pivot away is a core too, and
the one tableau gives them all. Nothing here is trusted.
"""

import numpy as np

from prefdsl.compiler.numerics.exact.simplex import FEASIBLE, Tableaus
from prefdsl.ir.arrays import Bools, Floats, Ints

_SIZE_PRICE = 0.05
"""What a free member costs beside its share, so that small cores are preferred."""
_GIVEN_UP = 10.0
"""The price of a member that is given up whole."""
_COVERED = 0.999
_TIE_BREAK = 1e-13
"""The cost of z, which only steers the first pivots."""
_NOISE = 1e-8
_DRIFT = 1e-11
"""A tableau whose y is further than this from meeting its rows is worked out afresh."""


class CheapCores:
    def __init__(self, rows: Floats, owners: Ints, counted: Bools) -> None:
        """A row's owner is its member, or -1 if it always holds. Σy is over the `counted` rows."""
        self._rows, self._owners, self._counted = np.column_stack([rows, counted]), owners, counted
        self._random = np.random.default_rng(0)
        self._restart()

    def _restart(self) -> None:
        width = self._rows.shape[1]
        costs = np.append(_TIE_BREAK * (1 + self._random.random(width - 1)), 1)
        self._tableaus = Tableaus.of(self._rows[None], 0.0, costs)
        self._bounds = np.zeros(width + len(self._rows))

    @np.errstate(all="ignore")
    def propose(self, shares: Floats, kept: Bools, most: int) -> tuple[Floats, Bools]:
        """Rows of y, the cheapest first; and the members that the program's z meets."""
        width = self._rows.shape[1]
        prices = shares + _SIZE_PRICE * (0.5 + self._random.random(len(shares))) * ~kept
        prices[shares > _COVERED] = _GIVEN_UP
        bounds = np.append(np.zeros(width), self._counted - np.append(prices, 0)[self._owners])
        if not self._solve(bounds):
            self._restart()
            self._solve(bounds)
        met = np.ones(len(shares) + 1, dtype=bool)
        slacks = self._rows[:, :-1] @ self._tableaus.values()[0, : width - 1]
        met[self._owners[slacks < np.where(self._counted, _NOISE, -_NOISE)]] = False
        label_shares = np.append(np.zeros(width), np.append(shares, 0)[self._owners])
        return self._vertices(label_shares, most)[:, width:], met[:-1]

    def _solve(self, bounds: Floats) -> bool:
        tableaus, width = self._tableaus, self._rows.shape[1]
        lower_bounds(tableaus, self._bounds - bounds)
        self._bounds = bounds
        is_solved = tableaus.solve(_NOISE)[0] == FEASIBLE
        binds = tableaus.nonbasic[0] >= width
        sums = tableaus.cells[0, -1, 1:][binds] @ self._rows[tableaus.nonbasic[0, binds] - width]
        return bool(is_solved and sums[:-1].max(initial=0) < _DRIFT)

    def _vertices(self, shares: Floats, most: int) -> Floats:
        """Of this one and its neighbours, the cheapest that are not covered. All is by label."""
        tableaus = self._tableaus
        cells, basic, nonbasic = tableaus.cells[0], tableaus.basic[0], tableaus.nonbasic[0]
        width, own = self._rows.shape[1], cells[-1, 1:]
        entering = np.flatnonzero((basic >= width) & (shares[basic] < _COVERED))
        body = cells[entering, 1:]
        rates = (body / np.maximum(own, _TIE_BREAK)).max(axis=1)
        steps = np.append(0, 1 / np.maximum(rates, _NOISE))
        multipliers = own - steps[:, None] * np.vstack([own, body])
        multipliers = np.where((multipliers > _NOISE) & (multipliers < np.inf), multipliers, 0)
        labels = np.append(0, basic[entering])
        sums = (multipliers > 0) @ shares[nonbasic] + shares[labels]
        # While the multiplier of u ≥ 0 is 1, that of every row is 0.
        is_core = multipliers[:, nonbasic == width - 1].sum(axis=1) < 0.5
        is_core[1:] &= (steps[1:] > _NOISE) & (rates > _NOISE)
        chosen = np.flatnonzero(is_core & (sums < _COVERED))
        chosen = chosen[np.argsort(sums[chosen], kind="stable")[:most]]
        vertices = np.zeros((len(chosen), len(shares)))
        vertices[:, nonbasic] = multipliers[chosen]
        vertices[np.arange(len(chosen)), labels[chosen]] = steps[chosen]
        return vertices


def lower_bounds(tableaus: Tableaus, gains: Floats) -> None:
    """Add to each slack of a single program, by label. Its basis stays dual feasible."""
    cells = tableaus.cells[0]
    cells[:, 0] -= cells[:, 1:] @ gains[tableaus.nonbasic[0]]
    cells[:-1, 0] += gains[tableaus.basic[0]]
