"""Rescale dominance by brute force, in rational arithmetic, sharing no code with the product.

The rescale-optimal points are the zm-pointwise undominated ones (Wilson and Montazery,
Theorem 4). That property is the same all over the inside of a face of the polyhedron cut by the
coordinate planes, so it is enough to list the bounded faces and test one point of each.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

import numpy as np

DIRECTIONS = {1: "increasing", -1: "decreasing", 0: "free"}
VERDICTS = {(1,): ">", (0, 1): ">=", (0,): "~", (-1, 0): "<=", (-1,): "<"}


def dot(left, right):
    return sum(a * b for a, b in zip(left, right, strict=True))


def sign(value):
    return (value > 0) - (value < 0)


def negated(row):
    return tuple(-cell for cell in row)


def axis(width, j, side=1):
    return tuple(side * (column == j) for column in range(width))


def solvable(system):
    """Fourier-Motzkin on homogeneous (row, strict) pairs."""
    while system and system[0][0]:
        rest = [(row[1:], strict) for row, strict in system if row[0] == 0]
        for up, up_strict in system:
            for down, down_strict in system if up[0] > 0 else ():
                if down[0] < 0:
                    row = [a * -down[0] + b * up[0] for a, b in zip(up[1:], down[1:], strict=True)]
                    common = math.gcd(*row) or 1
                    rest.append((tuple(cell // common for cell in row), up_strict or down_strict))
        system = list(set(rest))
    return not any(strict for _, strict in system)


def meet(planes):
    table = [[Fraction(cell) for cell in (*row, bound)] for row, bound in planes]
    for j in range(len(table)):
        pivot = next((i for i in range(j, len(table)) if table[i][j]), None)
        if pivot is None:
            return None
        table[j], table[pivot] = table[pivot], table[j]
        for i, row in enumerate(table):
            if i != j and row[j]:
                factor = row[j] / table[j][j]
                table[i] = [a - factor * b for a, b in zip(row, table[j], strict=True)]
    return tuple(row[-1] / row[j] for j, row in enumerate(table))


@dataclass
class Instance:
    directions: list
    statements: list
    """(difference, relation) pairs."""

    @property
    def rows(self):
        width = len(self.directions)
        rows = [(row, int(relation == ">")) for row, relation in self.statements]
        rows += [(negated(row), 0) for row, relation in self.statements if relation == "~"]
        return rows + [(axis(width, j, side), 0) for j, side in enumerate(self.directions) if side]

    def text(self, *lines, powers=None):
        origin = self.profile([0] * len(self.directions))
        return "\n".join(
            [f"criterion c{j} {DIRECTIONS[side]}" for j, side in enumerate(self.directions)]
            + [
                f"prefer {self.profile(row, powers)} {kind} {origin}"
                for row, kind in self.statements
            ]
            + [*lines, ""]
        )

    def profile(self, row, powers=None):
        powers = powers or [0] * len(row)
        return f"({', '.join(f'{cell}e{power}' for cell, power in zip(row, powers, strict=True))})"


def degenerate_instance(seed, widths=(2, 3, 3, 4), most=6):
    """Consistent, with small integers, zeros, repeats, parallels, weak statements and ties."""
    random = np.random.default_rng(seed)
    width = random.choice(widths)
    hidden = random.integers(-2, 3, width)
    hidden[random.integers(width)] = random.choice([-2, -1, 1, 2])
    directions = [
        int(sign(int(w)) or random.choice([-1, 1])) * int(random.random() < 0.5) for w in hidden
    ]
    statements, count = [], random.integers(1, most + 1)
    while len(statements) < count or all(kind != ">" for _, kind in statements):
        row = random.integers(-2, 3, width) * (random.random(width) < 0.8)
        if statements and random.random() < 0.15:
            row = np.array(statements[random.integers(len(statements))][0]) * random.integers(1, 3)
        row = row if row @ hidden >= 0 else -row
        kinds = [">", ">", ">", ">", ">="] if row @ hidden else [">=", "~"]
        statements.append((tuple(row.tolist()), str(random.choice(kinds))))
    return Instance(directions, statements), random


class Oracle:
    def __init__(self, instance):
        self.rows, self.width = instance.rows, len(instance.directions)
        planes = {*self.rows, *((axis(self.width, j), 0) for j in range(self.width))}
        points = {meet(chosen) for chosen in combinations(planes, self.width)} - {None}
        vertices = {self.pattern(p): p for p in points if min(self.pattern(p)[0]) >= 0}
        # The corners and edges of an undominated face are undominated, so faces grow from them.
        corners = {key: p for key, p in vertices.items() if not self.dominated(key, zeros=False)}
        faces, fresh = set(corners), set(corners)
        while fresh:
            joined = {join(face, corner) for face in fresh for corner in corners} - faces - {None}
            faces |= joined
            fresh = {face for face in joined if not self.dominated(face, zeros=False)}
        self.faces = {
            face: [p for key, p in corners.items() if join(face, key) == face]
            for face in faces
            if not self.dominated(face, zeros=True)
        }

    def pattern(self, point):
        slacks = tuple(sign(dot(row, point) - bound) for row, bound in self.rows)
        return slacks, tuple(map(sign, point))

    def dominated(self, face, zeros):
        """Can some move shrink a weight and grow none, but for those at 0 if `zeros` is set?"""
        slacks, signs = face
        system = [(row, False) for (row, _), s in zip(self.rows, slacks, strict=True) if not s]
        for j, side in enumerate(signs):
            sides = [-side] if side else [] if zeros else [1, -1]
            system += [(axis(self.width, j, way), False) for way in sides]
        return solvable([*system, (negated(signs), True)])

    def verdict(self, difference):
        sides = set()
        for points in self.faces.values():
            sides |= {sign(dot(difference, point)) for point in points} - {0} or {0}
        return VERDICTS.get(tuple(sorted(sides)), "?")

    def reaches(self, conditions):
        """Is some rescale-optimal point in line with (row, strict) conditions?"""
        asked = [((*row, 0), strict) for row, strict in conditions]
        return any(solvable(self.inside(face) + asked) for face in self.faces)

    def inside(self, face):
        planes = [(*row, -bound) for row, bound in self.rows]
        planes += [axis(self.width + 1, j) for j in range(self.width + 1)]
        system = []
        for plane, side in zip(planes, (*face[0], *face[1], 1), strict=True):
            ways = [side] if side else [1, -1]
            system += [(tuple(way * cell for cell in plane), bool(side)) for way in ways]
        return system


def join(face, other):
    """The pattern of the points between two others; None if they lie in different orthants."""
    if any(a * b < 0 for a, b in zip(face[1], other[1], strict=True)):
        return None
    return tuple(
        tuple(a or b for a, b in zip(mine, theirs, strict=True))
        for mine, theirs in zip(face, other, strict=True)
    )
