"""The checks for rank ranges, each a linear program warm-started from the basis of the last."""

import math
from functools import cache
from itertools import compress

import numpy as np

from prefdsl.compiler.models.feasibility.system import Core, System
from prefdsl.compiler.models.finding.outcomes import Find
from prefdsl.compiler.models.finding.rank_checks import RankChecks
from prefdsl.compiler.models.hitting.separation import Separator
from prefdsl.compiler.models.ordinal.admitted import AdmittedSet
from prefdsl.compiler.numerics.cheap_cores import CheapCores
from prefdsl.compiler.numerics.exact.games import inflated, refutes
from prefdsl.compiler.numerics.hitting_sets import Check, Held, Separate
from prefdsl.compiler.numerics.matrix_games import WarmGame
from prefdsl.compiler.statements.rows import Rows, stacked
from prefdsl.ir.arrays import Bools, Floats, Ints
from prefdsl.ir.statements import NONE

_CORES_A_SOLVE = 4
_CELLS_A_STEP = 2000


class GameChecks(RankChecks):
    def __init__(self, admitted: AdmittedSet, find: Find) -> None:
        super().__init__(find, admitted.points)
        self.admitted = admitted
        self.step_cost = 1 + math.sqrt(admitted.orthant.points.size / _CELLS_A_STEP)
        for function in admitted.first_samples:
            self._note(function)

    def checker(self, conditions: Rows) -> Check:
        admitted, exactly = self.admitted, super().checker(conditions)
        rows = admitted.rough_rows(conditions)
        game = WarmGame(admitted.games, rows)

        def check(kept: Ints) -> Held | Ints:
            function, core = game.play(kept)
            if function is not None:
                self._note(function)
                return Held(rows.cells @ function <= rows.errors)
            return exactly(kept) if core is None else core

        return check

    def separator(self, conditions: Rows) -> Separate:
        exactly = super().checker(conditions)

        @cache
        def prepared() -> tuple[CheapCores, Floats, Bools]:
            games, own = self.admitted.games, self.admitted.rough_rows(conditions)
            chosen = np.flatnonzero(games.working[: games.necessary])
            ceilings = np.vstack([games.shared.ceilings(chosen), own.ceilings(np.arange(len(own)))])
            owners = np.append(np.full(len(chosen), NONE), np.arange(len(own)))
            strict = np.append(games.shared.strict[chosen], own.strict)
            return CheapCores(inflated(ceilings), owners, owners != NONE), ceilings, strict

        def separate(shares: Floats, kept: Bools) -> tuple[list[Ints], Bools]:
            program, ceilings, strict = prepared()
            multipliers, met = program.propose(shares, kept, _CORES_A_SOLVE)
            is_sure = refutes(multipliers, ceilings, strict, but_for_zero=True)
            cores = [np.flatnonzero(each[-len(shares) :]) for each in multipliers]
            if cores and not is_sure.any():
                outcome = exactly(cores[0])
                return [] if isinstance(outcome, Held) else [outcome], met
            return list(compress(cores, is_sure)), met

        return separate

    def _note(self, function: Floats) -> None:
        losses, margin = -self.admitted.scores(function), 4 * self.admitted.orthant.error
        ordered = np.sort(losses)
        surely_above = np.searchsorted(ordered, losses - margin)
        self.reached(surely_above + 1, np.searchsorted(ordered, losses + margin, side="right"))


class StepChecks(RankChecks):
    """Where every value is a knot: one program holds all the conditions, and switches them."""

    step_cost = 8.0

    def __init__(self, admitted: AdmittedSet, find: Find) -> None:
        super().__init__(find, admitted.points)
        self.admitted = admitted

    def checker(self, conditions: Rows) -> Check:
        admitted, stated, whole = self.admitted, self.admitted.system.rows, self._with(conditions)

        def check(kept: Ints) -> Held | Ints:
            chosen = np.arange(len(whole.rows)) < len(stated)
            chosen[len(stated) + kept] = True
            outcome = whole.taking(chosen).solve()
            if isinstance(outcome, Core):
                members = np.flatnonzero(chosen)[outcome.rows] - len(stated)
                return members[members >= 0]
            return self.held(admitted.ranks(outcome), conditions)

        return check

    def separator(self, conditions: Rows) -> Separate:
        owners = np.append(np.full(len(self.admitted.system.rows), NONE), range(len(conditions)))
        prepared = cache(lambda: Separator(self._with(conditions), owners))
        return lambda shares, kept: prepared()(shares, kept)

    def _with(self, conditions: Rows) -> System:
        system = self.admitted.system
        return System.on_rows(system.features, stacked(system.rows, conditions), system.settings)
