"""Curvatures, `near`, categories and rules as plain linear programs, apart from the product.

A marginal is a list of pieces in powers of the value, with its derivatives held on a grid.
"""

import random
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, pairwise
from math import perm

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import linprog

CURVATURES = {"": (), "concave": (-1,), "convex": (1,), "linear": (-1, 1)}
"""The signs that the second derivative must have."""
LEVELS = ["l0", "l1", "l2", "l3"]
TOP, TARGET = 8, 3


@dataclass
class Marginal:
    way: str
    """increasing, decreasing, free, near or categories."""
    curvature: str = ""
    has_levels: bool = False

    @property
    def sign(self):
        return {"increasing": 1, "decreasing": -1, "near": -1}.get(self.way, 0)

    def line(self, name):
        if self.way == "categories":
            return f"criterion {name} categories {', '.join(LEVELS)}"
        if self.way == "near":
            return f"criterion {name} near {TARGET}"
        levels = f"levels {' < '.join(LEVELS)}" * self.has_levels
        return f"criterion {name} {self.way} {self.curvature} {levels}"

    def show(self, value):
        return LEVELS[value] if self.has_levels else str(value)

    def seen(self, value):
        return abs(value - TARGET) if self.way == "near" else value

    def draw(self, rng, margin=0):
        return rng.randrange(len(LEVELS)) if self.has_levels else rng.randint(-margin, TOP + margin)


class Pieces:
    def __init__(self, knots, degrees, continuity, sign, bends):
        self.knots, self.degrees = knots, degrees
        self.starts = np.cumsum([0, *(degree + 1 for degree in degrees)])
        self.equal, self.rows = [self.at(knots[0])], []
        for piece, (low, high) in enumerate(pairwise(knots)):
            for x in np.linspace(low, high, 2 if degrees[piece] < 4 else 200):
                self.rows += [sign * self.at(x, 1, piece)]
                self.rows += [bend * self.at(x, 2, piece) for bend in bends]
            if piece:
                jumps = [self.at(low, n, piece) - self.at(low, n, piece - 1) for n in range(6)]
                is_inner = min(degrees[piece - 1 : piece + 1]) > 1
                self.equal += jumps[: 1 + continuity * is_inner]
                self.rows += [bend * jumps[1] for bend in bends]

    def at(self, x, order=0, piece=None):
        if piece is None:
            piece = min(np.searchsorted(self.knots, x, "right"), len(self.degrees)) - 1
        row, x = np.zeros(self.starts[-1]), x - self.knots[piece]
        for power in range(order, self.degrees[piece] + 1):
            row[self.starts[piece] + power] = perm(power, order) * x ** (power - order)
        return row


@dataclass
class Case:
    marginals: list
    points: list
    model: str = "robust"
    shape: tuple = ()
    """Pieces, degree and continuity."""
    profiles: list = field(default_factory=list)
    """They follow the points, and may lie past the ranges."""
    statements: list = field(default_factory=list)
    """(relation, a, b), or (relation, criterion, percentage) with the sign of a rule."""

    def text(self, *more):
        options = "(pieces = {}, degree = {}, continuity = {})".format(*self.shape or "000")
        names = [f"c{j}" for j in range(len(self.marginals))]
        table = (f"a{row} {' '.join(self.cells(row))}" for row in range(len(self.points)))
        lines = [each.line(name) for each, name in zip(self.marginals, names, strict=True)]
        lines += ["alternatives {", f"name {' '.join(names)}", *table, "}"]
        lines += map(self.line, self.statements)
        return "\n".join([*lines, f"model m = {self.model}{options * bool(self.shape)}", *more])

    def cells(self, row):
        return list(map(Marginal.show, self.marginals, (self.points + self.profiles)[row]))

    def name(self, row):
        return f"a{row}" if row < len(self.points) else f"({', '.join(self.cells(row))})"

    @staticmethod
    def line(statement):
        relation, a, b = statement
        if relation in ("=", "in"):
            return f"weight c{a} {relation} {b}%" + "..100%" * (relation == "in")
        return f"prefer a{a} {relation} a{b}"

    @cached_property
    def ranges(self):
        found = []
        for each, column in zip(self.marginals, zip(*self.points, strict=True), strict=True):
            seen = [each.seen(x) for x in range(min(column), max(column) + 1)]
            found.append((0, len(LEVELS) - 1) if each.has_levels else (min(seen), max(seen)))
        return found

    @cached_property
    def pieces(self):
        columns = zip(*self.points, *self.profiles, strict=True)
        return list(map(self._pieces, self.marginals, self.ranges, columns))

    def _pieces(self, each, ends, column):
        values, (low, high) = {*map(each.seen, column), *ends}, ends
        count, degree, continuity = self.shape or (0, 1, 0)
        bends = CURVATURES[each.curvature]
        if each.has_levels:
            values, degree = range(len(LEVELS)), 1
        elif self.model != "robust":
            bends = CURVATURES["linear"]
        elif count:
            values = {x for x in values if not low < x < high} | {*np.linspace(*ends, count + 1)}
        knots = sorted(values)
        degrees = [degree if low <= a and b <= high else 1 for a, b in pairwise(knots)]
        return Pieces(knots, degrees, continuity, each.sign, bends)

    def value(self, row):
        cells = zip(self.pieces, self.marginals, (self.points + self.profiles)[row], strict=True)
        return np.concatenate([pieces.at(each.seen(x)) for pieces, each, x in cells])

    def rise(self, j, low, high):
        parts = (
            own.at(high) - own.at(low) if own is self.pieces[j] else 0 * own.at(own.knots[0])
            for own in self.pieces
        )
        return np.concatenate(list(parts))

    def weight(self, j):
        return self.marginals[j].sign * self.rise(j, *self.ranges[j])

    @property
    def total(self):
        return sum(map(self.weight, range(len(self.marginals))))

    def rows_of(self, statement):
        relation, a, b = statement
        if relation in ("=", "in"):
            row = self.weight(a) - b / 100 * self.total
        else:
            row = self.value(a) - self.value(b)
        return [(row, relation == ">"), *[(-row, 0)] * (relation in ("=", "~"))]

    def solve(self, rows, cost=None):
        shape = block_diag(*(own.rows for own in self.pieces))
        equal = block_diag(*(own.equal for own in self.pieces))
        matrix = np.vstack([shape, *(row for row, _ in rows)])
        bounds = np.append(np.zeros(len(shape)), [bound for _, bound in rows])
        cost = np.zeros(shape.shape[1]) if cost is None else cost
        found = linprog(cost, -matrix, -bounds, equal, np.zeros(len(equal)), bounds=(None, None))
        assert found.status in (0, 2), found.message
        return found

    def holds(self, *more):
        rows = [row for statement in [*self.statements, *more] for row in self.rows_of(statement)]
        ways = [self.total]
        for j, each in enumerate(self.marginals):
            low, high = self.ranges[j]
            knots = [x for x in self.pieces[j].knots if low < x <= high and not each.sign]
            ways += [side * self.rise(j, low, x) for x in knots for side in (1, -1)]
        return any(self.solve([*rows, (way, 1)]).success for way in ways)

    def verdict(self, a, b):
        higher, lower = self.holds((">", a, b)), self.holds((">", b, a))
        if higher == lower:
            return "?" if higher else "~"
        return (">" if higher else "<") + "=" * self.holds(("~", a, b))

    def verdicts(self):
        pairs = combinations(range(len(self.points)), 2)
        found = ([f"a{a}", self.verdict(a, b), f"a{b}"] for a, b in pairs)
        return [pair for pair in found if pair[1] != "?"]

    def possible(self):
        everyone = range(len(self.points))
        return [f"a{a}" for a in everyone if self.holds(*((">=", a, b) for b in everyone))]

    def share_range(self, j):
        rows = [(row, 0) for each in self.statements for row, _ in self.rows_of(each)]
        rows += [(self.total, 1), (-self.total, -1)]
        return [side * self.solve(rows, side * self.weight(j)).fun for side in (1, -1)]


def random_case(seed, model="robust", shape=(), points=5, statements=5):
    """Its statements are consistent, and every criterion varies."""
    rng, marginals = random.Random(seed), []
    is_high = shape and shape[1] > 2
    for _ in range(3):
        way = rng.choice(["increasing", "decreasing"] * 4 + ["near", "categories"] * (not is_high))
        if way in ("near", "categories"):
            marginals.append(Marginal(way, has_levels=way == "categories"))
        else:
            curvature = rng.choice(["concave", "convex"] * 2 + ["linear"] + [""] * (not is_high))
            marginals.append(Marginal(way, curvature, rng.random() < 0.25))
    table = [[0] * 3]
    while any(
        len({*map(m.seen, c)}) < 2 for m, c in zip(marginals, zip(*table, strict=True), strict=True)
    ):
        table = [[each.draw(rng) for each in marginals] for _ in range(points)]
    profiles = [[each.draw(rng, 4) for each in marginals] for _ in range(2)]
    case = Case(marginals, table, model, shape, profiles)
    relations = [">"] * 4 + [">=", "~"] + ["=", "in"] * all(each.sign for each in marginals)
    for relation in rng.choices(relations, k=rng.randint(0, statements)):
        statement = relation, *rng.sample(range(points), 2)
        if relation in ("=", "in"):
            statement = relation, rng.randrange(3), rng.choice([10, 25, 40, 12.34567])
        if case.holds(statement):
            case.statements.append(statement)
    return case
