"""Probing: whether a polyhedron can meet each of many further rows, by warm-started dual simplex.

The solved tableau is kept, so a row costs a few pivots. A refutation stands beyond a bound on its
rounding error, or else in integers.
"""

from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.numerics.exact.numbers import inverses_with_errors
from prefdsl.compiler.numerics.exact.polyhedron import Feasible, Infeasible, Polyhedron
from prefdsl.compiler.numerics.exact.simplex import FEASIBLE, Tableaus, batches
from prefdsl.ir.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Probes:
    refuted: Bools
    """The region surely has no point that meets the row. The other rows are only likely met."""
    reasons: Bools
    """For each refuted row, the rows of the region that rule it out."""


class Region:
    def __init__(self, polyhedron: Polyhedron, tableau: Tableaus | None = None) -> None:
        self.polyhedron = polyhedron
        self._tableau = polyhedron.tableau() if tableau is None else tableau
        self._stuck = self._tableau.solve()[0]

    def within(self, more: Polyhedron) -> "Region":
        rows, bounds = self._split(more)
        return Region(self.polyhedron + more, self._tableau.with_rows(rows[None], bounds))

    def find(self) -> Feasible | Infeasible:
        return self.polyhedron.claim(self._tableau.take(0), self._stuck) or self.polyhedron.find()

    def probe(self, trials: Polyhedron) -> Probes:
        """Try each row of `trials` by itself."""
        count, height = len(trials), len(self.polyhedron)
        probes = Probes(np.zeros(count, bool), np.zeros((count, height), bool))
        rows, bounds = self._split(trials)
        for batch in batches(count, self._tableau.cells.size):
            places = np.arange(count)[batch]
            tableaus = self._tableau.take(places * 0).with_rows(
                rows[batch, None], bounds[batch, None]
            )
            stuck = tableaus.solve()
            failed = np.flatnonzero(stuck != FEASIBLE)
            if not len(failed):
                continue
            places, tableaus, stuck = places[failed], tableaus.take(failed), stuck[failed]
            sure, reasons = self._certified(trials.take(places), tableaus, stuck)
            probes.refuted[places], probes.reasons[places] = sure, reasons & sure[:, None]
            for index in np.flatnonzero(~sure).tolist():
                both = self.polyhedron + trials.take([places[index]])
                outcome = both.claim(tableaus.take(index), stuck[index]) or both.find()
                if isinstance(outcome, Infeasible):
                    probes.refuted[places[index]] = True
                    probes.reasons[places[index], outcome.rows[outcome.rows < height]] = True
        return probes

    def _split(self, more: Polyhedron) -> tuple[Floats, Floats]:
        coordinate, side = self.polyhedron.halves
        rows, bounds, _ = more.balanced
        return rows[:, coordinate] * side, bounds

    @np.errstate(all="ignore")
    def _certified(
        self, trials: Polyhedron, tableaus: Tableaus, stuck: Ints
    ) -> tuple[Bools, Bools]:
        """Is the stuck row a clearly negative combination of the basis's planes, in floats?"""
        rows, bounds, _ = self.polyhedron.balanced
        coordinate, _ = self.polyhedron.halves
        (height, width), count = rows.shape, len(stuck)
        each = np.arange(count)[:, None]
        # The planes are the region's rows, then the coordinates, then the trials.
        normals = np.vstack([rows, np.diag(self.polyhedron.signs), trials.balanced[0]])
        offsets = np.concatenate([bounds, np.zeros(width), trials.balanced[1]])
        plane = np.concatenate([height + coordinate, np.arange(height), [height + width]])
        held = np.ones((count, height + width + 1), dtype=bool)
        held[each, plane[tableaus.basic]] = False
        basis = np.argsort(~held, axis=1, kind="stable")[:, :width]
        used = np.column_stack([basis, plane[tableaus.basic[each[:, 0], stuck]]])
        reasons = np.zeros_like(held)
        reasons[each, used] = True
        used = used + each * (used == height + width)

        # A free coordinate at 0 is no constraint: its plane is blank, so its basis is singular.
        squares, broken = normals[used[:, :-1]], normals[used[:, -1:]]
        whole = squares.any(axis=2).all(axis=1)
        squares[~whole] = np.eye(width)
        inverses, error_bound = inverses_with_errors(squares)
        duals = -(broken @ inverses)[:, 0]
        error = 2 * width * error_bound[:, None] * np.abs(inverses).max(axis=1)
        excess = offsets[used[:, -1]] + (duals * offsets[used[:, :-1]]).sum(axis=1)
        margin = 2 * (error * np.abs(offsets[used[:, :-1]])).sum(axis=1)
        clear = excess > margin + error_bound * np.abs(offsets[used[:, -1]])
        return whole & clear & (duals > error).all(axis=1), reasons[:, :height]
