"""Brute force for `cone` and `robust` on tiny cases, sharing nothing with the product.

Feasibility is Fourier-Motzkin elimination in fractions, which keeps strict rows strict.
"""

import random
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations, pairwise

import numpy as np
from scipy.optimize import linprog

DIRECTIONS = {1: "increasing", -1: "decreasing", 0: "free"}
CLASSES = ["low", "mid", "high"]
TOP = 4


def eliminate(rows):
    """Is there an x with row·x > 0 for the strict rows and ≥ 0 for the others?"""
    while True:
        rows = {(_unit(row), strict) for row, strict in rows}
        if any(strict and not any(row) for row, strict in rows):
            return False
        rows = [(row, strict) for row, strict in rows if any(row)]
        if not rows:
            return True
        live = [j for j in range(len(rows[0][0])) if any(row[j] for row, _ in rows)]
        j = min(live, key=lambda j: sum(r[j] > 0 for r, _ in rows) * sum(r[j] < 0 for r, _ in rows))
        rows = [(row, strict) for row, strict in rows if not row[j]] + [
            (tuple(a * -down[j] + b * up[j] for a, b in zip(up, down, strict=True)), s or t)
            for up, s in rows
            if up[j] > 0
            for down, t in rows
            if down[j] < 0
        ]


def _unit(row):
    size = max(map(abs, row)) or 1
    return tuple(Fraction(entry) / size for entry in row)


def by_linprog(rows):
    """For more columns than elimination can bear. Small entries leave floats no doubt."""
    matrix = np.array([row for row, _ in rows], dtype=float)
    bounds = np.array([strict for _, strict in rows], dtype=float)
    result = linprog(np.zeros(matrix.shape[1]), -matrix, -bounds, bounds=(None, None))
    assert result.status in (0, 2)
    return result.status == 0


@dataclass
class Case:
    kind: str
    """cone, any (monotone function), pieces (two of them) or quadratic."""
    signs: list
    points: list
    statements: list = field(default_factory=list)
    """(relation, a, b), (relation, a, b, c, d) or ("in", a, lowest, highest)."""

    @property
    def model(self):
        shapes = {"any": "", "pieces": "pieces = 2, ", "quadratic": "degree = 2, "}
        return "cone(" if self.kind == "cone" else f"robust({shapes[self.kind]}"

    def text(self, queries="", conflicts="refuse", scales=None, shuffle=None):
        scales = scales or [0] * len(self.signs)
        table = [
            f"a{row} " + " ".join(f"{x}e{s}" for x, s in zip(point, scales, strict=True))
            for row, point in enumerate(self.points)
        ]
        criteria = [
            f"criterion c{j} {DIRECTIONS[sign]} in 0..{TOP}e{scale}"
            for j, (sign, scale) in enumerate(zip(self.signs, scales, strict=True))
        ]
        lines = [self.line(statement) for statement in self.statements]
        for part in (lines, table, criteria) if shuffle else ():
            shuffle.shuffle(part)
        header = "name " + " ".join(f"c{j}" for j in range(len(self.signs)))
        ending = [
            f"classes {' < '.join(CLASSES)}",
            f"model m = {self.model}conflicts = {conflicts})",
        ]
        return "\n".join(
            [*lines, *criteria, "alternatives {", header, *table, "}", *ending, queries]
        )

    @staticmethod
    def line(statement):
        relation, *rest = statement
        if relation == "in":
            return f"assign a{rest[0]} to {CLASSES[rest[1]]}..{CLASSES[rest[2]]}"
        names = [f"a{row}" for row in rest]
        half = len(names) // 2
        return f"prefer {' - '.join(names[:half])} {relation} {' - '.join(names[half:])}"

    def marginal(self, j, x):
        if self.kind == "cone":
            return [x]
        if self.kind == "quadratic":
            return [2 * x * TOP - x * x, x * x]
        knots = sorted({0, TOP, *(point[j] for point in self.points)})
        knots = [0, TOP // 2, TOP] if self.kind == "pieces" else knots
        return [min(max(x - low, 0), high - low) for low, high in pairwise(knots)]

    def value(self, row):
        cells = [cell for j, x in enumerate(self.points[row]) for cell in self.marginal(j, x)]
        return np.array([*cells, 0, 0], dtype=object)

    def rows_of(self, statement):
        relation, *rest = statement
        if relation == "in":
            point, lowest, highest = rest
            thresholds = np.eye(len(self.value(0)), dtype=int)[-2:].astype(object)
            return [(self.value(point) - thresholds[k], False) for k in range(lowest)] + [
                (thresholds[k] - self.value(point), True) for k in range(highest, 2)
            ]
        signs = (1, -1, -1, 1)
        row = sum(sign * self.value(point) for sign, point in zip(signs, rest, strict=False))
        return [(row, relation == ">"), *([(-row, False)] if relation == "~" else [])]

    def holds(self, *more, statements=None, signs=None):
        statements = self.statements if statements is None else statements
        signs = [s for j, s in enumerate(signs or self.signs) for _ in self.marginal(j, 0)]
        unit = np.eye(len(signs) + 2, dtype=int).astype(object)
        rows = [row for statement in [*statements, *more] for row in self.rows_of(statement)]
        rows += [(unit[j] * sign, False) for j, sign in enumerate(signs)]
        rows.append((unit[-1] - unit[-2], False))
        feasible = eliminate if len(signs) <= 3 else by_linprog
        if not feasible(rows):
            return False
        if any(strict and not row[-2:].any() for row, strict in rows):
            return True
        ways = [unit[j] * side for j, s in enumerate(signs) for side in ((s,) if s else (1, -1))]
        return any(feasible([*rows, (way, True)]) for way in ways)

    def verdict(self, *operands):
        swapped = (*operands[len(operands) // 2 :], *operands[: len(operands) // 2])
        higher, lower = self.holds((">", *operands)), self.holds((">", *swapped))
        if higher == lower:
            return "?" if higher else "~"
        return (">" if higher else "<") + "=" * self.holds(("~", *operands))

    def rank_range(self, a):
        others = [b for b in range(len(self.points)) if b != a]

        def most(condition):
            return next(
                size
                for size in range(len(others), -1, -1)
                if any(self.holds(*map(condition, some)) for some in combinations(others, size))
            )

        return len(self.points) - most(lambda b: (">=", a, b)), 1 + most(lambda b: (">", b, a))

    def classes(self, a):
        return [name for k, name in enumerate(CLASSES) if self.holds(("in", a, k, k))]

    def smallest_drops(self):
        indices = range(len(self.statements))
        for size in range(len(self.statements) + 1):
            if found := [
                some
                for some in combinations(indices, size)
                if self.holds(statements=[self.statements[i] for i in indices if i not in some])
            ]:
                return found
        raise AssertionError("no statements are always consistent")


def random_case(seed, *, points=5, statements=3, consistent=True):
    rng = random.Random(seed)
    kind = rng.choice(["cone", "cone", "any", "pieces", "quadratic"])
    signs = [rng.choice([1, 1, -1, 0]) for _ in range(rng.randint(2, 3))]
    case = Case(kind, signs, [[rng.randint(0, TOP) for _ in signs] for _ in range(points)])
    for _ in range(rng.randint(0, statements) if consistent else statements):
        relation = rng.choice([">", ">", ">", ">", ">=", "~", "in", "in"])
        if relation == "in":
            lowest = rng.randint(0, 2)
            statement = (
                "in",
                rng.randrange(points),
                lowest,
                min(lowest + rng.choice([0, 0, 1]), 2),
            )
        else:
            statement = (relation, *rng.sample(range(points), rng.choice([2, 2, 2, 2, 4])))
        if not consistent or case.holds(statement):
            case.statements.append(statement)
    return case
