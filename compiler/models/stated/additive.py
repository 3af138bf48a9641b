"""The stated distribution under `cone` and `robust`: the prior, conditioned on the statements.

The chains see a working set of the rows. Every draw is then checked against all of them, and counts
only if it meets them, or those of some repair. Rows join the working set until most draws do.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from prefdsl.compiler.models.distribution.draws import Distribution, Draws
from prefdsl.compiler.models.stated.chains import Chains
from prefdsl.compiler.models.stated.face import Face
from prefdsl.compiler.models.stated.region import Region
from prefdsl.compiler.models.stated.scoring import draw_work, scores_and_weights, thresholds_of
from prefdsl.compiler.models.stated.state import State
from prefdsl.compiler.models.stated.table import Table
from prefdsl.compiler.numerics.row_generation import add_most_violated, evenly_spread
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.statements.thresholds import threshold_columns
from prefdsl.ir.arrays import Bools, Floats
from prefdsl.ir.diagnostics import Diagnostic, UncertainError
from prefdsl.ir.points import Points

_FIRST_ROWS = 300
_LEAST_KEPT = 0.7
_CHAINS = (100, 512), (1500, 256), (np.inf, 128)
"""Up to so many rows and coordinates, or a tenth as many points, there are so many chains."""


class Conditioned(Distribution):
    def __init__(
        self, table: Table, repairs: Bools, settings: Settings, budget: float = np.inf
    ) -> None:
        """Each row of `repairs` marks the rows that one repair drops.

        With a `budget` for the warm-up, as `Chains` takes it, the draws are only a guide.
        """
        self._table, self._settings, self._repairs = table, settings, repairs
        self._budget = budget
        self._is_hard = np.asarray(~repairs.any(axis=0))
        self._is_soft = ~self._is_hard & ~repairs.all(axis=0)

    @property
    def cases(self) -> str:
        has_shapes = any(each.size > 1 for each in self._table.marginals)
        drawn = "weights and shapes" if has_shapes else "weights"
        cases = f"The cases are drawn evenly from the {drawn} that agree with the statements."
        wide = " They need splines with negative increments, so all monotone ones are drawn."
        return cases + wide * any(each.overhang for each in self._table.marginals)

    def draws(self, points: Points) -> Iterator[Draws]:
        """The points are some of the alternatives."""
        table = self._table
        numbers = {name: row for row, name in enumerate(table.spec.points.names)}
        asked = table.place[[numbers[name] for name in points.names]]
        chains, batch = self._warmed_up()
        while True:
            yield replace(batch, scores=batch.scores[:, :, asked])
            chains.advance()
            batch = self._batch(chains.state)[0]

    def lost_dimensions(self, row_sets: Bools) -> Floats:
        """How many independent equalities each set of the rows implies; inf if it is empty."""
        working = self._first_rows()
        region = Region.of(self._table, self._table.rows.take(working))
        parts = (region.take(own[working]) for own in row_sets)
        faces = (Face.of(part, np.zeros(0, dtype=bool), self._settings) for part in parts)
        return np.array([face.lost_dimensions if face else np.inf for face in faces])

    def _first_rows(self) -> Bools:
        return evenly_spread(len(self._is_hard), _FIRST_ROWS) & self._is_hard | self._is_soft

    def _warmed_up(self) -> tuple[Chains, Draws]:
        found, marginals = self._generated(), self._table.marginals
        if found is None and any(each.spline.needs_polynomials for each in marginals):
            self._table = replace(self._table, marginals=[each.widened() for each in marginals])
            found = self._generated()
        if found is None:
            raise _no_room_error(self._table)
        return found

    def _generated(self) -> tuple[Chains, Draws] | None:
        """Chains on enough of the rows, and their first draws. None if no draw can meet them."""
        table, working = self._table, self._first_rows()
        while True:
            region = Region.of(table, table.rows.take(working))
            if (face := Face.of(region, self._is_soft[working], self._settings)) is None:
                return None
            size = max(sum(region.matrix.shape), len(table.source) / 10)
            count = next(count for most, count in _CHAINS if size <= most)
            state = State(face, self._repairs[:, self._is_soft], count)
            chains = Chains(state, draw_work(table), self._settings, self._budget)
            batch, broken = self._batch(chains.state)
            broken &= self._is_hard
            if 1 - broken.any(axis=1).mean() >= _LEAST_KEPT:
                return chains, batch
            shares = broken.mean(axis=0)
            if not add_most_violated(working, -shares, shares > 0, _FIRST_ROWS // 2):
                return None

    def _batch(self, state: State) -> tuple[Draws, Bools]:
        """With the rows that each draw breaks."""
        scores, weights = scores_and_weights(self._table, state)
        batch = Draws(scores[None], weights[None], thresholds_of(state)[None])
        broken = self._broken(scores, batch.thresholds[0], batch.tolerance)
        slips = broken[:, self._is_soft] @ ~self._repairs[:, self._is_soft].T
        kept = np.asarray(~(broken & self._is_hard).any(axis=1) & ~slips.all(axis=1))
        return replace(batch, kept=kept[None]), broken

    def _broken(self, scores: Floats, thresholds: Floats, tolerance: float) -> Bools:
        rows = self._table.rows
        slacks = rows.over(scores.T.copy()).T / rows.sizes
        slacks += thresholds @ threshold_columns(rows, thresholds.shape[1]).T
        return np.asarray(slacks < np.where(rows.strict, tolerance, -tolerance))


def _no_room_error(table: Table) -> UncertainError:
    message = "the statements leave too thin a set of functions to draw from"
    hint = "write `~` where a tie is meant; `rank` and `best` are exact at any width"
    if any(len(each.unknown) for each in table.marginals):
        message = "no values were found for the unknown cells that suit all the statements at once"
        hint = (
            "widen an interval, or correct a statement; `rank` and `best` take each at its kindest"
        )
    return UncertainError(Diagnostic("nothing-to-draw", message, hint=hint))
