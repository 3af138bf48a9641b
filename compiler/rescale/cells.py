"""The set of `within = K`, face by face.

Its part in one face is a polyhedron: the mixes w of the face's vertices for which a mix θ of the
face's tight rows has each θ_j between w_j and K²·w_j. Few faces have such a part, and those
have few vertices, so a question is a batch of small games.
"""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from prefdsl.compiler.exact import games
from prefdsl.compiler.exact.numbers import UNDERFLOW, rounding
from prefdsl.compiler.exact.polyhedron import Polyhedron
from prefdsl.compiler.exact.simplex import batches
from prefdsl.compiler.rescale.faces import Faces
from prefdsl.compiler.settings import check_time
from prefdsl.ir.arrays import Bools, Floats, Ints

_INSIDE = 1e-9
"""Proposals stay this far inside the bound, so that they still obey it after rounding."""


class Cells:
    def __init__(self, faces: Faces, members: Bools, within: Fraction) -> None:
        """`members` flags the vertices of every face. Columns are vertices, rows, then a blank."""
        self._frontier = frontier = faces.frontier
        rows, _, units = faces.rows.balanced
        # A balanced θ is the user's times the units, so w is put on that scale too.
        weights, self._square = frontier.points * units, float(within) ** 2
        size, below = np.abs(weights).max(), [(0, len(rows) + 1), (0, 0)]
        errors = (frontier.errors * units + rounding(0) * np.abs(weights)) / size + UNDERFLOW
        self._weights, self._errors = np.pad(weights / size, below), np.pad(errors, below)
        self._mixed = np.pad(rows, [(len(frontier), 1), (0, 0)])
        self._members = members = members[np.argsort(members.sum(axis=1), kind="stable")]
        tight, self._sides = faces.common(members)
        used = np.hstack([members, tight])
        self._counts = used.sum(axis=1)
        self._columns = np.argsort(~used, axis=1, kind="stable")[:, : self._counts.max()].copy()
        self._columns[np.arange(self._columns.shape[1]) >= self._counts[:, None]] = used.shape[1]
        outcomes = self._play(np.arange(len(members)), np.ones((1, len(frontier))))
        self._live = np.flatnonzero(np.concatenate([~cores.any(axis=1) for cores, _ in outcomes]))

    def ask(self, conditions: Polyhedron) -> tuple[Bools, Floats]:
        """Conditions that surely no point meets, even weakly. If floats find none, then the
        logarithms of some multipliers that are likely to meet them, a row each."""
        values, errors = self._frontier.values(conditions, np.arange(len(self._frontier)))
        highs = values + errors
        misses = self._members[self._live].astype(np.float32) @ ~(highs <= 0).T == 0
        is_missed = misses.any(axis=1)
        blamed = np.isin(np.arange(len(highs)), misses[is_missed].argmax(axis=1))
        for cores, logs in self._play(self._live[~is_missed], highs):
            if len(logs):
                return blamed & False, logs
            blamed |= cores.any(axis=0)
        return blamed, np.zeros((0, len(conditions.signs)))

    def _play(self, cells: Ints, highs: Floats) -> Iterator[tuple[Bools, Floats]]:
        """Batch by batch: each cell's core, and the multipliers in those that have none."""
        directions = self._frontier.polyhedron.signs
        asked = np.pad(highs.T, [(0, len(self._weights) - highs.shape[1]), (0, 0)])
        is_asked = np.arange(2 * len(directions) + len(highs)) >= 2 * len(directions)
        for batch in batches(len(cells), len(is_asked) * self._columns.shape[1]):
            check_time()
            columns = self._columns[cells[batch], : self._counts[cells[batch]].max()]
            weights, mixed, errors = (
                self._weights[columns],
                self._mixed[columns],
                self._errors[columns],
            )
            sides = self._sides[cells[batch], None]
            # A direction can hold a weight at 0 against θ.
            is_held = (sides == 0) & (directions != 0)
            sides = np.where(sides, sides, np.where(directions, directions, 1))
            enough = (sides * (mixed - weights) + errors) * ~is_held
            not_over = sides * (self._square * weights - mixed) + self._square * errors
            matrices = np.concatenate([enough, not_over, asked[columns]], axis=2).mT
            mixes, cores = games.play(matrices, is_asked)
            left = ~cores.any(axis=1)
            with np.errstate(all="ignore"):
                stretches = (mixes[left, None] @ weights[left]) / (mixes[left, None] @ mixed[left])
            stretches = np.where(stretches > 0, stretches, 1)[:, 0].clip(1 / self._square, 1)
            yield cores[:, is_asked], np.log(stretches) / 2 * (1 - _INSIDE)
