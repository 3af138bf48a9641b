"""The search for rank ranges, with each step tried first as a game from the last basis."""

import numpy as np

from prefdsl.compiler.ordinal.field import Field
from prefdsl.compiler.ordinal.games import WarmGame
from prefdsl.compiler.rows import Rows
from prefdsl.compiler.search.fewest import Check, Held
from prefdsl.compiler.search.finder import Finder
from prefdsl.compiler.search.ranks import RankSearch
from prefdsl.ir.arrays import Floats, Ints


class RankGames(RankSearch):
    def __init__(self, model: Finder, field: Field) -> None:
        super().__init__(model, field.points)
        self.field = field
        for function in field.samples(63, 8):
            self._note(function)

    def checker(self, conditions: Rows) -> Check:
        field, exactly = self.field, super().checker(conditions)
        rows, errors = field.differences(conditions.points[:, 0], conditions.points[:, 1])
        game = WarmGame(field.games, rows, errors)

        def check(kept: Ints) -> Held | Ints:
            function, core = game.play(kept)
            if function is not None:
                self._note(function)
                return Held(rows @ function <= errors)
            if core is not None and (field.excludes_zero or conditions.strict[core].any()):
                return core
            return exactly(kept)

        return check

    def _note(self, function: Floats) -> None:
        losses, margin = -self.field.scores(function), 4 * self.field.orthant.error
        ordered = np.sort(losses)
        surely_above = np.searchsorted(ordered, losses - margin)
        self.reached(surely_above + 1, np.searchsorted(ordered, losses + margin, side="right"))
