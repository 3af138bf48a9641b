"""The simplex bases and edges of a polyhedron that is cut by the coordinate planes."""

from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.numerics.exact.numbers import Vector, integers, solve
from prefdsl.compiler.numerics.exact.polyhedron import Polyhedron
from prefdsl.ir.arrays import Bools, Floats, Ints, Objects


@dataclass(frozen=True, eq=False)
class Bases:
    """Bases: each has n sorted planes, the rows numbered first and the coordinates after them."""

    planes: Ints
    signs: Ints
    """Each coordinate's side of 0; 0 where its own plane is in the basis."""
    points: Floats
    """In balanced units."""

    def __len__(self) -> int:
        return len(self.planes)

    def take(self, chosen: Ints | Bools | slice) -> "Bases":
        return Bases(self.planes[chosen], self.signs[chosen], self.points[chosen])

    def keys(self) -> list[bytes]:
        return _keys(self.planes)

    def keys_with(self, edges: "Edges", edge: int, entering: list[int]) -> list[bytes]:
        """The keys of the corners at which these planes would end an edge."""
        planes = self.planes[[edges.corner[edge]] * len(entering)]
        planes[:, edges.slot[edge]] = entering
        return _keys(np.sort(planes, axis=1))

    @staticmethod
    def joined(parts: list["Bases"]) -> "Bases":
        return Bases(
            *map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True))
        )


@dataclass(frozen=True, eq=False)
class Edges:
    corner: Ints
    slot: Ints
    """The place, in the corner's basis, of the plane that is left."""
    side: Ints

    def take(self, chosen: Ints | Bools | slice) -> "Edges":
        return Edges(self.corner[chosen], self.slot[chosen], self.side[chosen])


class Planes:
    """The polyhedron's rows, and after them the coordinate planes; in floats and in integers."""

    def __init__(self, polyhedron: Polyhedron) -> None:
        self.height, self.width = polyhedron.rows.shape
        rows, bounds, self.units = polyhedron.balanced
        self.normals = np.vstack([rows, np.eye(self.width)])
        self.offsets = np.pad(bounds, (0, self.width))
        self.exact_normals = np.vstack(
            [polyhedron.rows, integers(np.eye(self.width, dtype=np.int64))]
        )
        self.exact_offsets = integers([*polyhedron.bounds, *[0] * self.width])
        self.sides = np.concatenate([np.ones(self.height, np.int64), polyhedron.signs])
        """The side to which each plane can be left; 0 for either."""

    def solved(self, basis: Ints, offsets: Objects) -> Vector:
        solution = solve(self.exact_normals[basis], offsets)
        assert solution is not None, "a basis is independent"
        return solution

    def vertex(self, basis: Ints) -> Vector:
        return self.solved(basis, self.exact_offsets[basis])

    def edges(self, corners: Bases) -> Edges:
        sides = self.sides[corners.planes]
        corner, slot, falling = np.nonzero(np.stack([sides >= 0, sides <= 0], axis=2))
        return Edges(corner, slot, 1 - 2 * falling)

    def signs_along(self, corners: Bases, edges: Edges) -> Ints:
        signs = corners.signs[edges.corner]
        coordinate = corners.planes[edges.corner, edges.slot] - self.height
        freed = np.flatnonzero(coordinate >= 0)
        signs[freed, coordinate[freed]] = edges.side[freed]
        return signs

    def across(self, corners: Bases, edges: Edges, entering: Ints, ends: Floats) -> Bases:
        """The corners at the far ends of the edges."""
        planes = corners.planes[edges.corner]
        planes[np.arange(len(planes)), edges.slot] = entering
        signs = self.signs_along(corners, edges)
        zeroed = np.flatnonzero(entering >= self.height)
        signs[zeroed, entering[zeroed] - self.height] = 0
        return Bases(np.sort(planes, axis=1), signs, ends)


def _keys(planes: Ints) -> list[bytes]:
    packed = np.ascontiguousarray(planes, dtype=np.int32)
    keys: list[bytes] = packed.view(f"V{4 * packed.shape[1]}").ravel().tolist()
    return keys
