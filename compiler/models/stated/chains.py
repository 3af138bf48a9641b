"""Warm-up: rounds of growing length, until the chains forget within one round where they were.

Between rounds the moves are fitted to the chains. Gibbs steps come first, and joint steps are
added once a round of those would cost no more. Dear draws are then taken up to a round apart.
"""

import math

import numpy as np

from prefdsl.compiler.models.distribution.draws import not_mixed_error
from prefdsl.compiler.models.stated.gibbs import Gibbs
from prefdsl.compiler.models.stated.joint import Joint
from prefdsl.compiler.models.stated.state import State
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats

_MOST_JOINT = 1500
"""Coordinates that joint steps can take."""
_GROWTH = 1.4
_FIRST_ROUNDS = 3
_MEMORY = 0.45
"""The correlation that a row may keep over a round."""
_DRIFT = 4.5
"""Standard errors by which a row's mean may move in a round."""
_MOST_WORK = 12_000_000
"""For one chain's round: about 12 ms, and so five minutes for an answer."""
_JOINT_FROM = 5
"""A joint step costs about as much as a Gibbs step for every so many coordinates."""
_STILL = 1e-13
_LEAST_KEPT = 0.15
"""The share of the chains that must be within some repair."""
_HARDENING, _HARDEST = 0.3, 25


class Chains:
    def __init__(
        self, state: State, draw_work: float, settings: Settings, budget: float = math.inf
    ) -> None:
        """`draw_work` is about the nanoseconds that it takes to score and count a draw.

        The warm-up ends after about `budget` nanoseconds of work, whether it has mixed or not.
        """
        self.state, self._settings, self._budget = state, settings, budget
        self._moves: list[Gibbs | Joint] = [gibbs := Gibbs(state)]
        self._thinning = 1
        region = state.face.region
        self._can_join = bool(region.simplices) and region.width <= _MOST_JOINT
        self._can_join &= not region.loads[state.face.ties].any()
        if not gibbs.keeps_ties:
            if not self._can_join:
                raise not_mixed_error(
                    "the ties bind the shapes or the unknown cells in too many ways"
                )
            self._join()
        self._can_join &= region.width**3 < budget
        self._warm_up()
        # The least time to a given error, if correlations decay exponentially.
        best = (draw_work / self._work * self._thinning**2) ** (1 / 3)
        self._thinning = max(int(min(best, self._thinning)), 1)

    @property
    def _work(self) -> int:
        return sum(move.work for move in self._moves)

    def advance(self) -> None:
        """To the next draw."""
        self._budget -= self._thinning * self._work * self.state.count
        for _ in range(self._thinning):
            self._settings.check_time()
            for move in self._moves:
                move.step()

    def _warm_up(self) -> None:
        state, rounds = self.state, 0
        while True:
            self._settings.step("warming up", rounds := rounds + 1)
            before = self._watched()
            self.advance()
            if self._budget < 0:
                self._thinning = 1
                return
            is_mixed = self._is_mixed(before)
            if state.face.soft.start < state.face.soft.stop and self._has_many_slips():
                state.hardness += _HARDENING
                if state.hardness > _HARDEST:
                    raise not_mixed_error("few draws agree with any repair of the conflicts")
            elif is_mixed and rounds > _FIRST_ROUNDS:
                break
            elif rounds >= _FIRST_ROUNDS and not is_mixed:
                self._lengthen()
            for move in self._moves:
                move.adapt()
        # Two more rounds, with the moves as they will stay. They may show that a shorter one does.
        before, length, self._thinning = self._watched(), self._thinning, 1
        forgotten = []
        for _ in range(2 * length):
            self.advance()
            forgotten.append(self._is_mixed(before))
        self._thinning = 1 + [*forgotten[: length - 1], True].index(True)

    def _lengthen(self) -> None:
        self._thinning = math.ceil(self._thinning * _GROWTH)
        if self._can_join and self._thinning > max(self.state.face.region.width / _JOINT_FROM, 4):
            self._join()
            self._thinning = 2
        if self._thinning * self._work > _MOST_WORK:
            raise not_mixed_error("the statements leave too narrow a set of functions")

    def _join(self) -> None:
        self._moves.append(Joint(self.state))
        self._can_join = False

    def _has_many_slips(self) -> bool:
        return bool((self.state.penalties(self.state.forms) == 0).mean() < _LEAST_KEPT)

    def _is_mixed(self, before: Floats) -> bool:
        """What stands still may be fixed by the ties. A cell or a mix may also just be stuck."""
        after, first = self._watched(), self.state.face.soft.stop
        redrawn = slice(first, first + len(self.state.shares) if len(self._moves) > 1 else None)
        moved = (after[redrawn] != before[redrawn]).mean(axis=1)
        return bool((moved > _MEMORY).all()) and _has_forgotten(before, after)

    def _watched(self) -> Floats:
        """The rows, the cells, and the running sums of the mixes."""
        state, region = self.state, self.state.face.region
        sums = [np.cumsum(state.mixes[each.columns[:-1]], axis=0) for each in region.simplices]
        return np.vstack([state.forms[: state.face.soft.stop], state.shares, *sums])


def _has_forgotten(before: Floats, after: Floats) -> bool:
    moving = after.std(axis=1) > _STILL
    before, after = before[moving], after[moving]
    variances, changes = after.var(axis=1), after - before
    # Half the variance of the change, over the variance, is 1 less the correlation.
    is_free = changes.var(axis=1) > (1 - _MEMORY) * (variances + before.var(axis=1))
    is_steady = changes.mean(axis=1) ** 2 < _DRIFT**2 * 2 * variances / after.shape[1]
    return bool((is_free & is_steady).all())
