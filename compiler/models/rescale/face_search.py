"""Depth-first search of a complete frontier's faces, for a point that meets some conditions.

A node is a set of vertices. If the inside of their least face is rescale-optimal, one linear
program looks there. If it is not, a Farkas certificate names the constraints of which any
rescale-optimal face within it makes one more tight. That holds for every question, so it is kept.
"""

import numpy as np

from prefdsl.compiler.models.rescale.faces import Faces
from prefdsl.compiler.models.rescale.vertices import Vertices
from prefdsl.compiler.numerics.exact.numbers import Vector, integers
from prefdsl.compiler.numerics.exact.polyhedron import Feasible, Polyhedron
from prefdsl.compiler.numerics.masks import row_masks
from prefdsl.ir.arrays import Bools


class FaceSearch:
    def __init__(self, faces: Faces, vertices: Vertices) -> None:
        self._faces, self._vertices = faces, vertices
        self._searched: list[int] = []

    def find(self, members: Bools) -> Vector | None:
        """A point in the convex hull of these. If there is none, the vertices hold a core."""
        members = self._vertices.narrowed(members)
        (mask,) = row_masks(members[None])
        if not mask or any(not mask & ~searched for searched in self._searched):
            return None
        self._faces.settings.step("search", len(self._searched))
        point = None if self._vertices.hull_misses(members) else self._within(members)
        self._searched.append(mask)
        return point

    def _within(self, members: Bools) -> Vector | None:
        if (smaller := self._faces.subfaces(members)) is None:
            return self._inside(members)
        largest_first = smaller[np.argsort(-smaller.sum(axis=1), kind="stable")]
        return next(filter(None, map(self.find, largest_first)), None)

    def _inside(self, members: Bools) -> Vector | None:
        """Give every vertex a share of at least 1. If that fails, some vertices can have none."""
        table = self._faces.frontier.homogeneous(np.flatnonzero(members))
        crossing = np.flatnonzero(self._vertices.crossing(members))
        values = self._vertices.asked.homogeneous[crossing] @ table.T
        strict = self._vertices.strict[crossing]
        bounds = integers(strict * 1) - values.sum(axis=1)
        outcome = Polyhedron(values, bounds, np.ones(len(table), np.int64)).find()
        if isinstance(outcome, Feasible):
            shares = outcome.point.numerators + outcome.point.denominator
            return Vector.from_homogeneous(shares @ table)
        self._vertices.in_core[crossing[outcome.rows]] = True
        if strict[outcome.rows].any():
            return None
        fewer = members.copy()
        fewer[members] = outcome.multipliers @ values[outcome.rows] == 0
        return self.find(fewer)
