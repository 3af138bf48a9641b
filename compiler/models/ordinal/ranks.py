"""The checks for rank ranges, each a linear program warm-started from the basis of the last."""

import numpy as np

from prefdsl.compiler.models.feasibility.system import Core, System
from prefdsl.compiler.models.finding.outcomes import Find
from prefdsl.compiler.models.finding.rank_checks import RankChecks
from prefdsl.compiler.models.ordinal.admitted import AdmittedSet
from prefdsl.compiler.numerics.hitting_sets import Check, Held
from prefdsl.compiler.numerics.matrix_games import WarmGame
from prefdsl.compiler.statements.rows import Rows, stacked
from prefdsl.ir.arrays import Floats, Ints


class GameChecks(RankChecks):
    def __init__(self, admitted: AdmittedSet, find: Find) -> None:
        super().__init__(find, admitted.points)
        self.admitted = admitted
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

    def _note(self, function: Floats) -> None:
        losses, margin = -self.admitted.scores(function), 4 * self.admitted.orthant.error
        ordered = np.sort(losses)
        surely_above = np.searchsorted(ordered, losses - margin)
        self.reached(surely_above + 1, np.searchsorted(ordered, losses + margin, side="right"))


class StepChecks(RankChecks):
    """Where every value is a knot: one program holds all the conditions, and switches them."""

    def __init__(self, admitted: AdmittedSet, find: Find) -> None:
        super().__init__(find, admitted.points)
        self.admitted = admitted

    def checker(self, conditions: Rows) -> Check:
        admitted, stated = self.admitted, self.admitted.system.rows
        whole = System.on_rows(
            admitted.system.features, stacked(stated, conditions), admitted.settings
        )

        def check(kept: Ints) -> Held | Ints:
            chosen = np.arange(len(whole.rows)) < len(stated)
            chosen[len(stated) + kept] = True
            outcome = whole.taking(chosen).solve()
            if isinstance(outcome, Core):
                members = np.flatnonzero(chosen)[outcome.rows] - len(stated)
                return members[members >= 0]
            return self.held(admitted.ranks(outcome), conditions)

        return check
