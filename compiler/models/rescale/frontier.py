"""Vertex enumeration by breadth-first search, as in the multi-objective simplex method.

The frontier is the closure of the rescale-optimal set: the points of the polyhedron that are
Pareto-minimal in the |w_j|. Its vertices are connected by its edges. The walk can stop and go on.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from prefdsl.compiler.models.rescale.bases import Bases
from prefdsl.compiler.models.rescale.pivoting import Pivoting
from prefdsl.compiler.numerics.exact.numbers import UNDERFLOW, Vector, integers, rounding, signs_of
from prefdsl.compiler.numerics.exact.polyhedron import Polyhedron
from prefdsl.compiler.numerics.exact.simplex import batches
from prefdsl.ir.arrays import Bools, Floats, Ints, Objects

_CELLS_A_STEP = 600_000
_VERTICES_AN_EXACT_TEST = 4


class Frontier:
    def __init__(self, polyhedron: Polyhedron) -> None:
        self.polyhedron = polyhedron
        self._pivoting = Pivoting(polyhedron)
        self._planes = self._pivoting.planes
        self.starts = 0
        """The vertices are numbered anew at each."""
        self._start()

    def _start(self) -> None:
        self.starts += 1
        first = self._pivoting.first()
        self._waiting = deque([first])
        self._seen = set(first.keys())
        self._walked = first.take(slice(0))
        self._errors = np.zeros(0)
        self._exact: dict[int, Vector] = {}
        self._is_torn = False
        """Ctrl-C struck in mid-step, so vertices may be lost."""

    def __len__(self) -> int:
        return len(self._walked)

    @property
    def is_complete(self) -> bool:
        return not self._waiting and not self._is_torn

    @property
    def in_sight(self) -> int:
        """The vertices that are known of, but not yet walked."""
        return len(self._seen) - len(self)

    @property
    def least_cost(self) -> int:
        """Of the whole walk, in vertices. Degenerate data makes it dearer."""
        return len(self._seen) + _VERTICES_AN_EXACT_TEST * self._pivoting.exact_tests

    @property
    def points(self) -> Floats:
        """In the user's units. A degenerate vertex may come more than once."""
        return self._walked.points * self._planes.units

    @property
    def errors(self) -> Floats:
        return self._errors[:, None] * self._planes.units

    def walk(self, budget: int, report: Callable[[int], None]) -> None:
        """Go on until the frontier ends or holds `budget` vertices. `report` may raise to stop."""
        if self._is_torn:
            self._start()
        size = max(1, _CELLS_A_STEP // self._planes.normals.size)
        walked, errors, count = [self._walked], [self._errors], len(self)
        is_between_steps = self._is_torn = True
        try:
            while self._waiting and count < budget:
                report(count)
                is_between_steps = False
                batch = self._next(min(size, budget - count))
                points, error, neighbours = self._pivoting.expand(batch, self._seen)
                if len(neighbours):
                    self._waiting.append(neighbours)
                walked.append(Bases(batch.planes, batch.signs, points))
                errors.append(error)
                count += len(batch)
                is_between_steps = True
        finally:
            if is_between_steps:
                if len(walked) > 1:
                    self._walked, self._errors = Bases.joined(walked), np.concatenate(errors)
                self._is_torn = False

    def _next(self, size: int) -> Bases:
        parts = [self._waiting.popleft()]
        while self._waiting and sum(map(len, parts)) < size:
            parts.append(self._waiting.popleft())
        joined = Bases.joined(parts)
        if len(joined) > size:
            self._waiting.appendleft(joined.take(slice(size, None)))
        return joined.take(slice(size))

    def vertex(self, index: int) -> Vector:
        if index not in self._exact:
            self._exact[index] = self._planes.vertex(self._walked.planes[index])
        return self._exact[index]

    def homogeneous(self, vertices: Ints) -> Objects:
        """A row for each vertex: its numerators, then its denominator."""
        corners = map(self.vertex, vertices.tolist())
        return integers([[*corner.numerators.tolist(), corner.denominator] for corner in corners])

    def values(self, conditions: Polyhedron, vertices: Ints) -> tuple[Floats, Floats]:
        """rows·v − bounds, in balanced units, for each row and vertex; and bounds on the errors."""
        rows, bounds, _ = conditions.balanced
        points = self._walked.points[vertices]
        errors = self._errors[vertices] + rounding(rows.shape[1]) * np.abs(points).max(axis=1)
        slack = np.outer(np.abs(rows).sum(axis=1), errors) + rounding(0) * np.abs(bounds)[:, None]
        return rows @ points.T - bounds[:, None], slack + UNDERFLOW

    def signs(self, conditions: Polyhedron, vertices: Ints) -> Ints:
        """The exact signs of `values`."""
        values, errors = self.values(conditions, vertices)
        signs = np.sign(values).astype(np.int64)
        doubtful = ~(np.abs(values) > errors)
        rows, columns = np.flatnonzero(doubtful.any(axis=1)), np.flatnonzero(doubtful.any(axis=0))
        if len(rows):
            asked = conditions.homogeneous[rows]
            row, column = np.nonzero(doubtful[np.ix_(rows, columns)])
            exact = (asked[row] * self.homogeneous(vertices[columns])[column]).sum(axis=1)
            signs[rows[row], columns[column]] = signs_of(exact)
        return signs

    def rows_in_reach(self, vertices: Ints) -> Bools:
        """The polyhedron's rows that may be tight at one of the vertices."""
        tight = np.zeros(len(self.polyhedron), dtype=bool)
        for batch in batches(len(vertices), len(tight)):
            values, errors = self.values(self.polyhedron, vertices[batch])
            tight |= (values <= errors).any(axis=1)
        return tight
