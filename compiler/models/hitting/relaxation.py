"""The linear relaxation of a hitting set: minimise weights·x, where x ≥ 0 sums to 1 on each core.

HiGHS starts from its last basis, and holds only the cores that lately mattered. Its multipliers
y ≥ 0 are not trusted: the bound is worked out from them by weak duality, which holds for any y.
So a poor solve can weaken a bound, and never falsify it.
"""

from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.backends.solution import Status
from prefdsl.compiler.backends.solvers.highs_model import HighsModel
from prefdsl.compiler.numerics.masks import flag_rows
from prefdsl.compiler.numerics.sparse import Sparse
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Bools, Floats, Ints

TOLERANCE = 1e-6
"""Within which a share is whole, and a core is covered."""
_ROUNDING = 1e-9
"""Far above the relative error of a bound's sums."""
_DEVEX = 1
_OPTIONS = {"simplex_scale_strategy": 0, "simplex_dual_edge_weight_strategy": _DEVEX}
_ROWS_AT_ONCE = 60
"""So many cores are added at most, and so many slack ones are deleted at least."""


@dataclass(frozen=True, eq=False)
class Relaxed:
    value: float
    """No hitting set of the node weighs less."""
    prices: Floats
    """To give up a free member adds at least this to the value."""
    counts: Ints
    """The number of binding cores that each member is in."""
    shares: Floats
    """How much of each member is given up. If the solver failed, half of each free one."""
    is_solved: bool


class Relaxation:
    def __init__(self, weights: Ints, cores: list[int], settings: Settings) -> None:
        """The list of `cores` may grow between solves."""
        self._weights, self._cores = weights, cores
        self._members, self._starts = np.zeros((2, 0), dtype=np.int64)
        """The cores' members end to end, and where each core begins."""
        self._rows = np.arange(0)
        """The cores in the program."""
        self._shares, self._model = np.zeros(len(weights)), HighsModel(settings, _OPTIONS)
        no_entries = Sparse.from_dense(np.zeros((len(weights), 0)))
        self._model.add_columns(no_entries, weights.astype(float), (self._shares, self._shares + 1))

    def sums(self, shares: Floats) -> Floats:
        """For each core."""
        if new := self._cores[len(self._starts) :]:
            # Each ends with a member of no share, so that none is empty.
            flags = np.pad(flag_rows(new, len(shares)), ((0, 0), (0, 1)), constant_values=True)
            sizes = flags.sum(axis=1)
            self._starts = np.append(self._starts, len(self._members) + np.cumsum(sizes) - sizes)
            self._members = np.append(self._members, np.nonzero(flags)[1])
        return np.add.reduceat(np.append(shares, 0).take(self._members), self._starts)

    def solve(self, given_up: Bools, kept: Bools, limit: int) -> Relaxed:
        """With more of the cores than the last time. It stops once it rules out the limit."""
        model, is_free = self._model, ~(given_up | kept)
        self._exchange_rows(given_up + is_free * self._shares)
        model.set_column_bounds((given_up.astype(float), (~kept).astype(float)))
        model.set_option("objective_bound", limit - 0.99)
        is_solved = model.run() is Status.OPTIMAL
        shares, multipliers = model.values(), model.duals()
        if shares is not None and np.isfinite(shares).all():
            self._shares = shares
        if len(multipliers) != len(self._rows):
            multipliers = np.zeros(len(self._rows))
        binds = multipliers > 0
        multipliers = np.minimum(multipliers[binds], self._weights.max())
        row, members = np.divmod(np.flatnonzero(self._flags(self._rows[binds])), len(kept))
        loads = np.bincount(members, multipliers[row], len(kept))
        prices = self._weights.astype(float) - loads
        value = multipliers.sum() + prices[given_up | (is_free & (prices < 0))].sum()
        value -= _ROUNDING * (loads.sum() + self._weights.sum())
        if not is_solved and value <= limit - 1 and not self.sums((~kept).astype(float)).all():
            value = limit  # A whole core is kept.
        shares = given_up + is_free * (self._shares if is_solved else 0.5)
        counts = np.bincount(members, minlength=len(kept))
        return Relaxed(float(value), prices, counts, shares, is_solved)

    def _exchange_rows(self, guess: Floats) -> None:
        """Out go cores that the last solution covers well, and in those that a guess does least."""
        sums = self.sums(guess)
        sums[self._rows] = 1
        short = np.flatnonzero(sums < 1 - TOLERANCE)
        slack = np.flatnonzero(self._model.row_values() > 1.01)
        if len(slack) > _ROWS_AT_ONCE:
            self._model.delete_rows(slack)
            self._rows = np.delete(self._rows, slack)
        if len(short):
            most = max(_ROWS_AT_ONCE, len(self._rows) // 2)
            short = short[np.argsort(sums[short], kind="stable")[:most]]
            ones = np.ones(len(short))
            self._model.add_rows(
                Sparse.from_dense(self._flags(short).astype(float)), (ones, ones * np.inf)
            )
            self._rows = np.append(self._rows, short)

    def _flags(self, chosen: Ints) -> Bools:
        return flag_rows([self._cores[core] for core in chosen.tolist()], len(self._weights))
