"""The search for rank ranges, with each check started from the basis of the one before."""

import numpy as np

from prefdsl.compiler.models.feasibility.system import Core, System
from prefdsl.compiler.models.finding.outcomes import Find
from prefdsl.compiler.models.finding.rank_checks import RankChecks
from prefdsl.compiler.models.ordinal.field import Field
from prefdsl.compiler.models.ordinal.games.play import WarmGame
from prefdsl.compiler.numerics.hitting_sets import Check, Held
from prefdsl.compiler.statements.rows import Rows, stacked
from prefdsl.ir.arrays import Floats, Ints


class GameChecks(RankChecks):
    def __init__(self, field: Field, find: Find) -> None:
        super().__init__(find, field.points)
        self.field = field
        for function in field.first_samples:
            self._note(function)

    def checker(self, conditions: Rows) -> Check:
        field, exactly = self.field, super().checker(conditions)
        rows = field.rough_rows(conditions)
        game = WarmGame(field.games, rows, excludes_zero=field.excludes_zero)

        def check(kept: Ints) -> Held | Ints:
            function, core = game.play(kept)
            if function is not None:
                self._note(function)
                return Held(rows.cells @ function <= rows.errors)
            return exactly(kept) if core is None else core

        return check

    def _note(self, function: Floats) -> None:
        losses, margin = -self.field.scores(function), 4 * self.field.orthant.error
        ordered = np.sort(losses)
        surely_above = np.searchsorted(ordered, losses - margin)
        self.reached(surely_above + 1, np.searchsorted(ordered, losses + margin, side="right"))


class StepChecks(RankChecks):
    """Where every value is a knot: one program holds all the conditions, and switches them."""

    def __init__(self, field: Field, find: Find) -> None:
        super().__init__(find, field.points)
        self.field = field

    def checker(self, conditions: Rows) -> Check:
        field, stated = self.field, self.field.system.rows
        whole = System.guided(field.system.features, stacked(stated, conditions), field.settings)

        def check(kept: Ints) -> Held | Ints:
            chosen = np.arange(len(whole.rows)) < len(stated)
            chosen[len(stated) + kept] = True
            outcome = whole.taking(chosen).solve()
            if isinstance(outcome, Core):
                members = np.flatnonzero(chosen)[outcome.rows] - len(stated)
                return members[members >= 0]
            return self.held(field.ranks(outcome), conditions)

        return check
