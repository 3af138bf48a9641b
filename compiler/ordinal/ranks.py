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
