"""One step along the frontier, for many vertices at once.

The frontier's vertices minimise Σ c_j·|w_j| over the polyhedron, for some c > 0. Each is fixed by
a basis of n planes: rows that are tight, and coordinates that are 0. Leaving one plane follows an
edge, which stays on the frontier exactly when some non-negative mix of the rows still tight has
the sign of w in every coordinate that is not 0 along it. That is a matrix game.

Lowering the bounds by random, infinitely small amounts parts the planes that meet in one
vertex, so degenerate data has a well-defined next basis. Floats decide a step only beyond a
bound on their error; the other steps are taken in integers.
"""

import random
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from prefdsl.compiler.exact import games
from prefdsl.compiler.exact.numbers import EPSILON, Vector, integers, inverses_with_doubt, solve
from prefdsl.compiler.exact.polyhedron import Feasible, Polyhedron
from prefdsl.compiler.exact.simplex import Tableaus, batches
from prefdsl.ir.arrays import Bools, Floats, Ints, Objects

_NUDGE_BITS = 128


@dataclass(frozen=True, eq=False)
class Corners:
    """Bases: each has n sorted planes, the rows numbered first and the coordinates after them."""

    planes: Ints
    signs: Ints
    """Each coordinate's side of 0; 0 where its own plane is in the basis."""
    points: Floats
    """In balanced units."""

    def __len__(self) -> int:
        return len(self.planes)

    def take(self, chosen: Ints | Bools | slice) -> "Corners":
        return Corners(self.planes[chosen], self.signs[chosen], self.points[chosen])

    def keys(self) -> list[bytes]:
        packed = np.ascontiguousarray(self.planes, dtype=np.int32)
        keys: list[bytes] = packed.view(f"V{4 * packed.shape[1]}").ravel().tolist()
        return keys

    @staticmethod
    def joined(parts: list["Corners"]) -> "Corners":
        return Corners(
            *map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True))
        )


@dataclass(frozen=True, eq=False)
class _Edges:
    corner: Ints
    slot: Ints
    """The place, in the corner's basis, of the plane that is left."""
    side: Ints

    def take(self, chosen: Ints | Bools | slice) -> "_Edges":
        return _Edges(self.corner[chosen], self.slot[chosen], self.side[chosen])


class Pivoting:
    def __init__(self, polyhedron: Polyhedron) -> None:
        self.polyhedron = polyhedron
        self.height, self.width = polyhedron.rows.shape
        rows, bounds, self.units = polyhedron.balanced
        self.normals = np.vstack([rows, np.eye(self.width)])
        self.offsets = np.pad(bounds, (0, self.width))
        self._normals = np.vstack([polyhedron.rows, integers(np.eye(self.width, dtype=np.int64))])
        self._offsets = integers([*polyhedron.bounds, *[0] * self.width])
        # By Hadamard's bound, no nudge outweighs a difference between unnudged slacks.
        bits = int(np.abs(self._normals).max()).bit_length() + self.width.bit_length()
        self._shift = (self.width + 1) * bits + _NUDGE_BITS + 2
        source = random.Random(0)
        nudges = [source.getrandbits(_NUDGE_BITS) for _ in range(self.height)] + [0] * self.width
        self._nudged = (self._offsets << self._shift) - integers(nudges)

    def first(self) -> Corners:
        nudged = Polyhedron(
            self.polyhedron.rows, self._nudged[: self.height], self.polyhedron.signs
        )
        cost = Vector.of([1 / Fraction(unit) for unit in self.units]).numerators
        start = nudged.cheapest(cost)
        assert isinstance(start, Feasible), "lower bounds keep a polyhedron from being empty"
        signs = start.point.signs()
        planes = np.concatenate([np.sort(start.rows), self.height + np.flatnonzero(signs == 0)])
        return Corners(planes[None], signs[None], np.zeros((1, self.width)))

    def vertex(self, planes: Ints) -> Vector:
        return self._solved(planes, self._offsets[planes])

    @np.errstate(all="ignore")
    def expand(self, corners: Corners, seen: set[bytes]) -> tuple[Floats, Floats, Corners]:
        """The corners' points, bounds on their errors, and the neighbours that are not yet seen."""
        inverses, doubt = inverses_with_doubt(self.normals[corners.planes])
        points = (inverses @ self.offsets[corners.planes][:, :, None])[:, :, 0] * (
            corners.signs != 0
        )
        size = np.abs(points).max(axis=1)
        errors = doubt * (size + np.abs(self.offsets[corners.planes]).max(axis=1))
        for corner in np.flatnonzero(np.isinf(doubt)):
            points[corner] = self.vertex(corners.planes[corner]).floats() / self.units
            errors[corner] = EPSILON * np.abs(points[corner]).max()

        edges = self._edges(corners)
        directions = inverses[edges.corner, :, edges.slot]
        directions *= (edges.side / np.abs(directions).max(axis=1))[:, None]
        signs = corners.signs[edges.corner]
        outward = (directions * signs > doubt[edges.corner, None]) | (signs == 0)
        inward = ~outward.all(axis=1)
        edges, directions = edges.take(inward), directions[inward]

        entering, lengths, rivals = self._ratio_test(
            corners, points, errors, doubt, edges, directions
        )
        ends = points[edges.corner] + lengths[:, None] * directions
        sure = rivals.sum(axis=1) == 1
        keys = self._across(corners, edges, entering, ends).keys()
        fresh = np.flatnonzero(~sure | np.array([key not in seen for key in keys], dtype=bool))
        fresh = fresh[self._on_frontier(corners, edges.take(fresh))]
        for edge in fresh[~sure[fresh]]:
            entering[edge] = self._exact_ratio_test(corners, edges, edge, rivals[edge])
        neighbours = self._across(corners, edges.take(fresh), entering[fresh], ends[fresh])
        new = {key: index for index, key in enumerate(neighbours.keys()) if key not in seen}
        seen.update(new)
        return points, errors, neighbours.take(np.array(list(new.values()), dtype=np.int64))

    def _edges(self, corners: Corners) -> _Edges:
        allowed = np.concatenate([np.ones(self.height), self.polyhedron.signs])[corners.planes]
        corner, slot, falling = np.nonzero(np.stack([allowed >= 0, allowed <= 0], axis=2))
        return _Edges(corner, slot, 1 - 2 * falling)

    def _ratio_test(
        self,
        corners: Corners,
        points: Floats,
        errors: Floats,
        doubt: Floats,
        edges: _Edges,
        directions: Floats,
    ) -> tuple[Ints, Floats, Bools]:
        """The plane that ends each edge, its distance, and every plane that might be first."""
        slacks = points @ self.normals.T - self.offsets
        slacks[:, self.height :] *= corners.signs
        np.maximum(slacks, 1e-300, out=slacks)
        slacks[np.arange(len(corners))[:, None], corners.planes] = np.inf
        slacks = slacks[edges.corner]
        falls = directions @ -self.normals.T
        falls[:, self.height :] *= corners.signs[edges.corner]
        each, entering = np.arange(len(slacks)), (falls / slacks).argmax(axis=1)
        fall = falls[each, entering]
        lengths = slacks[each, entering] / fall
        fall_error = (self.width + 2) * doubt[edges.corner]
        slack_error = (self.width + 2) * errors[edges.corner] + lengths * fall_error
        tolerance = slack_error * (2 + 4 * self.width / fall)
        tolerance[~(fall > 2 * fall_error)] = np.nan
        return entering, lengths, ~(slacks - lengths[:, None] * falls > tolerance[:, None])

    def _exact_ratio_test(self, corners: Corners, edges: _Edges, edge: int, rivals: Bools) -> int:
        planes, signs = corners.planes[edges.corner[edge]], corners.signs[edges.corner[edge]]
        point = self._solved(planes, self._nudged[planes])
        leaving = integers(edges.side[edge] * (np.arange(self.width) == edges.slot[edge]))
        direction = self._solved(planes, leaving)
        rivals[planes] = False
        candidates = np.flatnonzero(rivals)
        sides = np.concatenate([np.ones(self.height, np.int64), signs])[candidates]
        normals = self._normals[candidates]
        slacks = (normals @ point.numerators - self._nudged[candidates] * point.denominator) * sides
        falls = (normals @ direction.numerators) * -sides
        first = None
        for index in np.flatnonzero(falls > 0):
            if first is None or slacks[index] * falls[first] < slacks[first] * falls[index]:
                first = index
        assert first is not None, "an edge of the frontier has two ends"
        return int(candidates[first])

    def _across(self, corners: Corners, edges: _Edges, entering: Ints, ends: Floats) -> Corners:
        planes = corners.planes[edges.corner]
        planes[np.arange(len(planes)), edges.slot] = entering
        signs = self._signs_along(corners, edges)
        zeroed = np.flatnonzero(entering >= self.height)
        signs[zeroed, entering[zeroed] - self.height] = 0
        return Corners(np.sort(planes, axis=1), signs, ends)

    def _signs_along(self, corners: Corners, edges: _Edges) -> Ints:
        signs = corners.signs[edges.corner]
        coordinate = corners.planes[edges.corner, edges.slot] - self.height
        freed = np.flatnonzero(coordinate >= 0)
        signs[freed, coordinate[freed]] = edges.side[freed]
        return signs

    def _on_frontier(self, corners: Corners, edges: _Edges) -> Bools:
        """Play each edge's game, starting from the solved game of its corner."""
        columns = (self.normals[corners.planes] * (corners.planes < self.height)[:, :, None]).mT
        cells = games.favoured(columns * corners.signs[:, :, None])
        starts = Tableaus.of(cells, np.abs(corners.signs), 1)
        starts.solve()
        outcome = np.zeros(len(edges.corner), dtype=bool)
        for batch in batches(len(outcome), self.width**2):
            outcome[batch] = self._play(corners, edges.take(batch), columns, starts)
        return outcome

    def _play(self, corners: Corners, edges: _Edges, columns: Floats, starts: Tableaus) -> Bools:
        each, signs = np.arange(len(edges.corner)), self._signs_along(corners, edges)
        matrices = columns[edges.corner] * signs[:, :, None]
        matrices[each, :, edges.slot] = 0
        # One more constraint: a row's share is 0, or a freed coordinate agrees in sign.
        coordinate = corners.planes[edges.corner, edges.slot] - self.height
        freed = np.flatnonzero(coordinate >= 0)
        added = -np.eye(self.width)[edges.slot]
        added[freed] = games.favoured(matrices[freed, coordinate[freed]])
        tableaus = starts.take(edges.corner).with_row(added, coordinate >= 0)
        mixes, refutations = games.proposals(tableaus, tableaus.solve())
        refutations[freed, coordinate[freed]] = refutations[freed, -1]
        won, lost = games.certain_outcomes(matrices, signs != 0, mixes, refutations[:, :-1])
        if len(unsure := np.flatnonzero(won == lost)):
            planes = corners.planes[edges.corner[unsure]]
            kept = (planes < self.height) & (np.arange(self.width) != edges.slot[unsure, None])
            exact = (self._normals[planes] * kept[:, :, None]).mT * signs[unsure, :, None]
            won[unsure] = games.won_exactly(exact, signs[unsure] != 0)
        return won

    def _solved(self, planes: Ints, right: Objects) -> Vector:
        solution = solve(self._normals[planes], right)
        assert solution is not None, "a basis is independent"
        return solution
