"""Simplex pivots along the frontier's edges, for many vertices at once.

The frontier's vertices minimise Σ c_j·|w_j| over the polyhedron, for some c > 0. Each is fixed by
a basis of n planes: rows that are tight, and coordinates that are 0. Leaving one follows an edge.

A symbolic perturbation lowers the bounds by random, infinitely small amounts, so degenerate data
has a well-defined next basis. Floats decide a ratio test only beyond a bound on their error; the
others are done in integers.
"""

import random
from fractions import Fraction

import numpy as np

from prefdsl.compiler.models.rescale.bases import Bases, Edges, Planes
from prefdsl.compiler.models.rescale.edge_games import on_frontier
from prefdsl.compiler.numerics.exact.numbers import EPSILON, Vector, integers, inverses_with_errors
from prefdsl.compiler.numerics.exact.polyhedron import Feasible, Polyhedron
from prefdsl.ir.arrays import Bools, Floats, Ints

_PERTURBATION_BITS = 128
_FLOAT_PERTURBATION = 1e-7


class Pivoting:
    def __init__(self, polyhedron: Polyhedron) -> None:
        self.polyhedron = polyhedron
        self.planes = planes = Planes(polyhedron)
        self.exact_tests = 0
        # By Hadamard's bound, no perturbation outweighs a difference between unperturbed slacks.
        bits = int(np.abs(planes.exact_normals).max()).bit_length() + planes.width.bit_length()
        shift = (planes.width + 1) * bits + _PERTURBATION_BITS + 2
        source = random.Random(0)
        self._perturbations = integers(
            [source.getrandbits(_PERTURBATION_BITS) for _ in range(planes.height)]
        )
        self._perturbed = planes.exact_offsets << shift
        self._perturbed[: planes.height] -= self._perturbations

    def first(self) -> Bases:
        polyhedron = self.polyhedron
        cost = Vector.of([1 / Fraction(unit) for unit in self.planes.units]).numerators
        # Floats cannot hold the perturbed bounds, so they propose a basis for far lower ones.
        tableau, perturbations = (
            polyhedron.tableau(cost),
            polyhedron.alike(polyhedron.rows, self._perturbations),
        )
        tableau.cells[0, :-1, 0] += (
            _FLOAT_PERTURBATION * perturbations.balanced[1] / perturbations.balanced[1].max()
        )
        stuck = tableau.solve()[0]
        perturbed = Polyhedron(
            polyhedron.rows, self._perturbed[: len(polyhedron)], polyhedron.signs
        )
        start = perturbed.claim(tableau.take(0), stuck, cost) or perturbed.cheapest(cost)
        assert isinstance(start, Feasible), "lower bounds keep a polyhedron from being empty"
        signs = start.point.signs()
        planes = np.concatenate(
            [np.sort(start.rows), self.planes.height + np.flatnonzero(signs == 0)]
        )
        return Bases(planes[None], signs[None], np.zeros((1, self.planes.width)))

    @np.errstate(all="ignore")
    def expand(self, corners: Bases, seen: set[bytes]) -> tuple[Floats, Floats, Bases]:
        """The corners' points, bounds on their errors, and the neighbours that are not yet seen."""
        inverses, error_bound = inverses_with_errors(self.planes.normals[corners.planes])
        points = (inverses @ self.planes.offsets[corners.planes][:, :, None])[:, :, 0] * (
            corners.signs != 0
        )
        size = np.abs(points).max(axis=1)
        errors = error_bound * (size + np.abs(self.planes.offsets[corners.planes]).max(axis=1))
        for corner in np.flatnonzero(np.isinf(error_bound)):
            points[corner] = self.planes.vertex(corners.planes[corner]).floats() / self.planes.units
            errors[corner] = EPSILON * np.abs(points[corner]).max()

        edges = self.planes.edges(corners)
        directions = inverses[edges.corner, :, edges.slot]
        directions *= (edges.side / np.abs(directions).max(axis=1))[:, None]
        signs = corners.signs[edges.corner]
        outward = (directions * signs > error_bound[edges.corner, None]) | (signs == 0)
        inward = ~outward.all(axis=1)
        edges, directions = edges.take(inward), directions[inward]

        entering, lengths, rivals, ahead = self._ratio_test(
            corners, points, errors, error_bound, edges, directions
        )
        ends = points[edges.corner] + lengths[:, None] * directions
        sure = rivals.sum(axis=1) == 1
        keys = self.planes.across(corners, edges, entering, ends).keys()
        fresh = np.flatnonzero(~sure | np.array([key not in seen for key in keys], dtype=bool))
        fresh = fresh[on_frontier(self.planes, corners, edges.take(fresh))]
        edges, entering, ends = edges.take(fresh), entering[fresh], ends[fresh]
        new = []
        for edge, key in enumerate(keys[index] for index in fresh.tolist()):
            if not sure[fresh[edge]]:
                # A known corner ahead is the edge's end, unless a free weight may cross 0 first.
                near = rivals[fresh[edge]]
                likely = np.flatnonzero(near & ahead[fresh[edge]]).tolist()
                is_known = not seen.isdisjoint(corners.keys_with(edges, edge, likely))
                if is_known and self.planes.sides[near].all():
                    continue
                entering[edge] = self._exact_ratio_test(corners, edges, edge, near)
                (key,) = corners.keys_with(edges, edge, [entering[edge]])
            if key not in seen:
                seen.add(key)
                new.append(edge)
        chosen = np.array(new, dtype=np.int64)
        neighbours = self.planes.across(corners, edges.take(chosen), entering[chosen], ends[chosen])
        return points, errors, neighbours

    def _ratio_test(
        self,
        corners: Bases,
        points: Floats,
        errors: Floats,
        error_bound: Floats,
        edges: Edges,
        directions: Floats,
    ) -> tuple[Ints, Floats, Bools, Bools]:
        """The plane that ends each edge, its distance, every plane that might be first, and those
        that the edge surely approaches."""
        slacks = points @ self.planes.normals.T - self.planes.offsets
        slacks[:, self.planes.height :] *= corners.signs
        np.maximum(slacks, 1e-300, out=slacks)
        slacks[np.arange(len(corners))[:, None], corners.planes] = np.inf
        slacks = slacks[edges.corner]
        falls = directions @ -self.planes.normals.T
        falls[:, self.planes.height :] *= corners.signs[edges.corner]
        each, entering = np.arange(len(slacks)), (falls / slacks).argmax(axis=1)
        fall = falls[each, entering]
        lengths = slacks[each, entering] / fall
        fall_error = (self.planes.width + 2) * error_bound[edges.corner]
        slack_error = (self.planes.width + 2) * errors[edges.corner] + lengths * fall_error
        tolerance = slack_error * (2 + 4 * self.planes.width / fall)
        tolerance[~(fall > 2 * fall_error)] = np.nan
        rivals = ~(slacks - lengths[:, None] * falls > tolerance[:, None])
        return entering, lengths, rivals, falls > 2 * fall_error[:, None]

    def _exact_ratio_test(self, corners: Bases, edges: Edges, edge: int, rivals: Bools) -> int:
        self.exact_tests += 1
        planes, signs = corners.planes[edges.corner[edge]], corners.signs[edges.corner[edge]]
        point = self.planes.solved(planes, self._perturbed[planes])
        leaving = integers(edges.side[edge] * (np.arange(self.planes.width) == edges.slot[edge]))
        direction = self.planes.solved(planes, leaving)
        rivals[planes] = False
        candidates = np.flatnonzero(rivals)
        sides = np.concatenate([np.ones(self.planes.height, np.int64), signs])[candidates]
        normals = self.planes.exact_normals[candidates]
        slacks = (
            normals @ point.numerators - self._perturbed[candidates] * point.denominator
        ) * sides
        falls = (normals @ direction.numerators) * -sides
        first = None
        for index in np.flatnonzero(falls > 0):
            if first is None or slacks[index] * falls[first] < slacks[first] * falls[index]:
                first = index
        assert first is not None, "an edge of the frontier has two ends"
        return int(candidates[first])
