"""The set of `within = K` as a union of polyhedra, one cell for each face of the frontier.

A cell holds the convex combinations w of a face's vertices for which a conic combination θ of its
tight rows has each θ_j between w_j and K²·w_j. Few faces have a cell, and those have few vertices.
So a question is a batch of small matrix games, and integers settle those that floats leave.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prefdsl.compiler.models.rescale.faces import Faces
from prefdsl.compiler.models.rescale.vertices import Vertices
from prefdsl.compiler.numerics.exact import games
from prefdsl.compiler.numerics.exact.numbers import UNDERFLOW, Vector, rounding, with_zero_column
from prefdsl.compiler.numerics.exact.polyhedron import Feasible
from prefdsl.compiler.numerics.exact.simplex import batches
from prefdsl.ir.arrays import Bools, Ints


class Cells:
    def __init__(self, faces: Faces, members: Bools, within: Fraction) -> None:
        """`members` flags the vertices of every face. Columns are vertices, rows, then a blank."""
        self._faces, self._square, frontier = faces, within**2, faces.frontier
        rows, _, units = faces.rows.balanced
        # A balanced θ is the user's times the units, so w is put on that scale too.
        weights = frontier.points * units
        size, below = np.abs(weights).max(), [(0, len(rows) + 1), (0, 0)]
        errors = (frontier.errors * units + rounding(0) * np.abs(weights)) / size + UNDERFLOW
        self._weights, self._errors = np.pad(weights / size, below), np.pad(errors, below)
        self._normals = np.pad(rows, [(len(frontier), 1), (0, 0)])
        members = members[np.argsort(members.sum(axis=1), kind="stable")]
        self._arrange(members)
        nothing = Vertices(frontier, frontier.polyhedron.take(slice(0)), np.zeros(0, dtype=bool))
        self._arrange(members[list(self._unrefuted(np.arange(len(members)), nothing))])

    def _arrange(self, members: Bools) -> None:
        self._members, (self._tight, self._sides) = members, self._faces.common(members)
        used = np.hstack([members, self._tight])
        self._counts = used.sum(axis=1)
        self._columns = np.argsort(~used, axis=1, kind="stable")[:, : self._counts.max()].copy()
        self._columns[np.arange(self._columns.shape[1]) >= self._counts[:, None]] = used.shape[1]

    def find(self, vertices: Vertices) -> Vector | None:
        """A point that meets the conditions. If there is none, the vertices hold a core."""
        can_meet = vertices.signs >= vertices.strict[:, None]
        misses = self._members.astype(np.float32) @ can_meet.T == 0
        is_missed = misses.any(axis=1)
        vertices.in_core[misses[is_missed].argmax(axis=1)] = True
        cells = self._unrefuted(np.flatnonzero(~is_missed), vertices)
        return next(filter(None, (self._exactly(cell, vertices) for cell in cells)), None)

    def _unrefuted(self, cells: Ints, vertices: Vertices) -> Iterator[int]:
        asked = np.vstack([vertices.highs, np.ones(vertices.highs.shape[1])]).T
        asked = np.pad(asked, [(0, len(self._weights) - len(asked)), (0, 0)])
        strict, square = self._strict(vertices), float(self._square)
        for batch in batches(len(cells), len(strict) * self._columns.shape[1]):
            self._faces.settings.check_time()
            some = cells[batch]
            columns = self._columns[some, : self._counts[some].max()]
            weights, normals = self._weights[columns], self._normals[columns]
            limits = self._limits(self._sides[some, None], weights, square * weights, normals)
            limits += square * np.tile(self._errors[columns], 2)
            _, cores = games.play(np.concatenate([limits, asked[columns]], axis=2).mT, strict)
            vertices.in_core |= cores[:, limits.shape[2] : -1].any(axis=0)
            yield from some[~cores.any(axis=1)].tolist()

    def _exactly(self, cell: int, vertices: Vertices) -> Vector | None:
        self._faces.settings.check_time()
        corners = self._faces.frontier.homogeneous(np.flatnonzero(self._members[cell]))
        rows = with_zero_column(self._faces.rows.rows[self._tight[cell]])
        points, normals = np.vstack([corners, rows * 0]), np.vstack([corners * 0, rows])
        low, high = (points[:, :-1] * part for part in self._square.as_integer_ratio()[::-1])
        limits = self._limits(self._sides[cell], low, high, normals[:, :-1])
        matrix = np.hstack([limits, points @ vertices.asked.homogeneous.T, points[:, -1:]]).T
        outcome = games.solved_exactly(matrix, self._strict(vertices))
        if isinstance(outcome, Feasible):
            return Vector.from_homogeneous(outcome.point.numerators @ points)
        asked = limits.shape[1] + np.arange(len(vertices.strict))
        vertices.in_core |= np.isin(asked, outcome.rows)
        return None

    def _strict(self, vertices: Vertices) -> Bools:
        """A game's rows are the limits on θ, the conditions, and the vertices' total share."""
        return np.concatenate([np.zeros(2 * self._sides.shape[1], bool), vertices.strict, [True]])

    def _limits(
        self, sides: Ints, low: NDArray[Any], high: NDArray[Any], normals: NDArray[Any]
    ) -> NDArray[Any]:
        """θ − w and K²·w − θ, on the side of w. A direction can hold a weight at 0 against θ."""
        directions = self._faces.rows.signs
        is_held = (sides == 0) & (directions != 0)
        sides = np.where(sides, sides, np.where(directions, directions, 1))
        return np.concatenate(
            [(normals - low) * (sides * ~is_held), (high - normals) * sides], axis=-1
        )
